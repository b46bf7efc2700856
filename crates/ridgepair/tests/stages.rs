//! Replaced stages: the extractor id, invalid outputs, and templates from a caller's own data.

use std::sync::{Arc, LazyLock};

use ndarray::Array2;
use ridgepair::{
    Aligner, Alignment, DescriptorExtractor, Direction, Enhancer, Error, Extractor,
    ExtractorConfig, Features, Fusion, FusionFeatures, Grid, Minutia, MinutiaDetector, Model,
    OrientationField, OrientationModel, Pair, PairScorer, Pipeline, Point, Pose, Preset, Print,
    Ridges, Segmentation, Segmenter, StageError, Template,
};
use ridgepair_align::MDlo;
use ridgepair_orientation::FomfeConfig;
use ridgepair_synth::{Finger, Pressing, seeded};

static MODEL: LazyLock<Model> = LazyLock::new(|| Model::built_in().unwrap());

fn build_pipeline() -> Pipeline {
    Pipeline::new(&MODEL, Preset::Default)
}

fn generate_print(finger: u64, impression: u64) -> Print {
    let finger = Finger::random(&mut seeded(5, &[finger]));
    finger.press(Pressing::Plain, &mut seeded(6, &[impression])).unwrap().print
}

fn extract_mated_pair(pipeline: &Pipeline) -> (Template, Template) {
    (
        pipeline.latent.extract(&generate_print(0, 0)).unwrap(),
        pipeline.reference.extract(&generate_print(0, 1)).unwrap(),
    )
}

/// A mock of any stage, which returns a clone of its value.
struct Constant<T>(T);

impl Enhancer for Constant<Ridges> {
    fn enhance(&self, _: &Print) -> Result<Ridges, StageError> {
        Ok(self.0.clone())
    }
}

impl OrientationModel for Constant<OrientationField> {
    fn smooth_orientation(&self, _: &OrientationField) -> Result<OrientationField, StageError> {
        Ok(self.0.clone())
    }
}

impl MinutiaDetector for Constant<Minutia> {
    fn detect_minutiae(&self, _: &Ridges) -> Result<Vec<Minutia>, StageError> {
        Ok(vec![self.0])
    }
}

impl DescriptorExtractor for Constant<Array2<f32>> {
    fn extract_descriptors(
        &self,
        _: &Ridges,
        _: &[Minutia],
        _: &[Minutia],
    ) -> Result<Array2<f32>, StageError> {
        Ok(self.0.clone())
    }
}

impl Segmenter for Constant<Segmentation> {
    fn segment(&self, _: &Ridges) -> Result<Segmentation, StageError> {
        Ok(self.0.clone())
    }
}

impl Aligner for Constant<Alignment> {
    fn align(&self, _: &Features, _: &Features, _: usize) -> Result<Vec<Alignment>, StageError> {
        Ok(vec![self.0.clone()])
    }
}

impl PairScorer for Constant<f32> {
    fn score_pair(&self, _: Pair) -> Result<Vec<(String, f32)>, StageError> {
        Ok(vec![("constant".into(), self.0)])
    }
}

impl Fusion for Constant<f32> {
    fn fuse(&self, _: &FusionFeatures) -> Result<f32, StageError> {
        Ok(self.0)
    }
}

/// Asserts that extraction and comparison after `edit` fail with an invalid output of `expected`.
#[track_caller]
fn assert_invalid_output(expected: &str, edit: impl FnOnce(&mut Pipeline)) {
    let mut pipeline = build_pipeline();
    edit(&mut pipeline);
    let result = pipeline.reference.extract(&generate_print(0, 1)).and_then(|reference| {
        pipeline.compare(&pipeline.latent.extract(&generate_print(0, 0))?, &reference)
    });
    assert!(
        matches!(result, Err(Error::InvalidStageOutput { stage, .. }) if stage == expected),
        "{:?}",
        result.err()
    );
}

/// Galleries enrolled without their images depend on these ids. Change them only with the weights.
#[test]
fn built_in_extractors_have_the_released_ids() {
    let ids = Preset::ALL
        .map(|preset| Pipeline::new(&MODEL, preset))
        .map(|pipeline| [pipeline.latent.id(), pipeline.reference.id()]);
    assert_eq!(
        ids,
        [
            ["latent-1-48d2d6750c30b659", "learned-1-7071bad84bf94117"],
            ["paper-1-7071bad84bf94117", "stft-1"]
        ]
    );
}

#[test]
fn extractor_id_changes_with_each_stage_and_parameter() {
    let Pipeline { latent, reference, .. } = build_pipeline();
    let compute_id = |edit: &dyn Fn(&mut Extractor)| {
        let mut extractor = reference.clone();
        edit(&mut extractor);
        extractor.id()
    };
    let mut config = ExtractorConfig::for_references(Preset::Default);
    config.network.foreground.min_component_fraction = 0.2;
    let ids = [
        reference.id(),
        Extractor::new(&config, MODEL.networks()).unwrap().id(),
        compute_id(&|extractor| extractor.enhancer = latent.enhancer.clone()),
        compute_id(&|extractor| extractor.enhancer = Extractor::stft().enhancer),
        compute_id(&|extractor| {
            extractor.orientation_model = Arc::new(FomfeConfig { order: 3, ..Default::default() })
        }),
        compute_id(&|extractor| extractor.descriptor_extractor = None),
        compute_id(&|extractor| extractor.config.virtual_minutiae.spacing = 30.0),
        compute_id(&|extractor| extractor.stamp += "-edited"),
    ];
    assert_eq!(std::collections::HashSet::<&String>::from_iter(&ids).len(), ids.len(), "{ids:?}");
    assert_eq!(compute_id(&|extractor| extractor.resolution_check = None), reference.stamp);
    assert_eq!(
        compute_id(&|extractor| extractor.enhancer = build_pipeline().reference.enhancer),
        reference.stamp
    );
}

#[test]
fn template_is_rejected_after_its_enhancer_is_replaced() {
    let mut pipeline = build_pipeline();
    let (latent, reference) = extract_mated_pair(&pipeline);
    pipeline.reference.enhancer = Extractor::stft().enhancer;
    assert!(matches!(
        pipeline.search(&latent, &[reference], 1),
        Err(Error::ExtractorMismatch { .. })
    ));
    assert!(pipeline.search(&latent, &[extract_mated_pair(&pipeline).1], 1).unwrap().is_hit());
}

#[test]
fn invalid_output_of_an_extraction_stage_is_a_typed_error() {
    let (extractor, print) = (build_pipeline().reference, generate_print(0, 1));
    let (ridges, features) =
        (extractor.enhance(&print).unwrap(), extractor.extract(&print).unwrap().features());
    let full_resolution = Grid::from_blocks(Array2::zeros(print.pixels().dim()), Ridges::MAP_STEP);
    let oversized =
        Ridges::new(Array2::zeros((800, 800)), Array2::zeros((200, 200)), Array2::ones((200, 200)));
    for invalid in [
        Ridges { map: ridges.map.map(|_| f32::NAN), ..ridges.clone() },
        Ridges { map: full_resolution, ..ridges.clone() },
        Ridges { quality: Grid { step: 0.0, ..ridges.quality.clone() }, ..ridges.clone() },
        oversized.unwrap(),
    ] {
        assert_invalid_output("enhancer", |pipeline| {
            pipeline.reference.enhancer = Arc::new(Constant(invalid))
        });
    }
    for invalid in
        [features.model_orientation.map(|_| f32::NAN.into()), Grid::new(Array2::zeros((2, 2)), 8.0)]
    {
        assert_invalid_output("orientation model", |pipeline| {
            pipeline.reference.orientation_model = Arc::new(Constant(invalid))
        });
    }
    let invalid = Minutia { direction: Direction::new(f32::NAN), ..features.minutiae[0] };
    assert_invalid_output("minutia detector", |pipeline| {
        pipeline.reference.minutia_detector = Arc::new(Constant(invalid))
    });
    for invalid in [features.descriptors.mapv(|_| f32::NAN), Array2::zeros((1, 96))] {
        assert_invalid_output("descriptor extractor", |pipeline| {
            pipeline.reference.descriptor_extractor = Some(Arc::new(Constant(invalid)))
        });
    }
}

#[test]
fn invalid_output_of_a_matching_stage_is_a_typed_error() {
    let empty =
        Segmentation { masks: vec![Grid::new(Array2::default((9, 9)), 8.0)], includes_whole: true };
    assert_invalid_output("segmenter", |pipeline| {
        pipeline.segmenter = Some(Arc::new(Constant(empty)))
    });
    for invalid in [
        Pose::from_correspondence(
            Point::new(f32::NAN, 0.0),
            Point::default(),
            Direction::default(),
        )
        .into(),
        Alignment { inlier_score: Some(f32::NAN), ..Pose::IDENTITY.into() },
        Alignment { pairs: vec![(0, usize::MAX)], ..Pose::IDENTITY.into() },
    ] {
        assert_invalid_output("aligner", |pipeline| {
            pipeline.matcher.aligner = Arc::new(Constant(invalid))
        });
    }
    assert_invalid_output("scorer", |pipeline| pipeline.scorer = Arc::new(Constant(f32::NAN)));
    for invalid in [f32::NAN, f32::NEG_INFINITY] {
        assert_invalid_output("fusion", |pipeline| pipeline.fusion = Arc::new(Constant(invalid)));
    }
}

#[test]
fn built_in_fusion_rejects_a_scorer_with_other_names() {
    let pipeline = Pipeline { scorer: Arc::new(Constant(1.0)), ..build_pipeline() };
    let (latent, reference) = extract_mated_pair(&pipeline);
    let message = pipeline.compare(&latent, &reference).unwrap_err().to_string();
    assert!(message.contains(r#""agreement-96" is missing"#), "{message}");
}

#[test]
fn inlier_score_does_not_depend_on_the_aligner() {
    let mut pipeline = build_pipeline();
    let (latent, reference) = extract_mated_pair(&pipeline);
    let expected = pipeline.compare(&latent, &reference).unwrap().registration_result.unwrap();
    let aligners: [Arc<dyn Aligner>; 2] = [
        Arc::new(MDlo::default()),
        Arc::new(Constant(Alignment::from(expected.registration.pose))),
    ];
    for aligner in aligners {
        pipeline.matcher.aligner = aligner;
        let actual = pipeline.compare(&latent, &reference).unwrap().registration_result.unwrap();
        let ratio = actual.inlier_score / expected.inlier_score;
        assert!(
            expected.inlier_score > 10.0 && (0.8..1.1).contains(&ratio),
            "{} × {ratio}",
            expected.inlier_score
        );
    }
}

#[test]
fn templates_from_an_enhanced_image_or_given_minutiae_find_their_mate() {
    let pipeline = build_pipeline();
    let references =
        [1, 0, 2].map(|finger| pipeline.reference.extract(&generate_print(finger, 1)).unwrap());
    let print = generate_print(0, 0);
    let ridges = pipeline.latent.enhance(&print).unwrap();
    let expected = pipeline.latent.extract(&print).unwrap();
    assert_eq!(pipeline.latent.extract_from_ridges(&ridges).unwrap(), expected);

    let binary = Array2::from_shape_fn(print.pixels().dim(), |(y, x)| {
        f32::from(ridges.map.sample(Point::new(x as f32, y as f32)) < 0.05)
    });
    let from_image =
        pipeline.latent.extract_from_enhanced(&Print::new(binary).unwrap(), None).unwrap();
    let minutiae = &expected.minutiae()[..12];
    let from_minutiae = pipeline.latent.extract_from_minutiae(&ridges, minutiae).unwrap();
    assert_eq!(from_minutiae.minutiae(), minutiae);
    for latent in [from_image, from_minutiae] {
        let ranking = pipeline.search(&latent, &references, 1).unwrap();
        assert!(ranking.candidates[0].reference == 1 && ranking.is_hit());
    }
    let invalid = Minutia { reliability: 80.0, ..minutiae[0] };
    assert!(matches!(
        pipeline.latent.extract_from_minutiae(&ridges, &[invalid]),
        Err(Error::InvalidInput(_))
    ));
}
