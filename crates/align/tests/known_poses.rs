//! Every aligner on an analytic finger, under poses that are known exactly.

use ndarray::Array2;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use ridgepair_align::{
    Dlo, DloConfig, ElasticFitConfig, MDlo, OrientationCostConfig, PhaseConfig, PhaseProbe, Voting,
    compute_orientation_cost, fit_registration, pair_minutiae,
};
use ridgepair_core::{
    Aligner, Alignment, Complex32, Direction, Features, Grid, Minutia, Orientation, Phasor, Point,
    Pose, Ridges,
};
use ridgepair_signal::compute_ridge_signal;

const CORE: Point = Point::new(200.0, 170.0);
const DELTA: Point = Point::new(270.0, 280.0);

fn compute_orientation(point: Point) -> Complex32 {
    Complex32::cis((point.relative_to(CORE) * point.relative_to(DELTA).conj()).arg())
}

fn generate_minutiae(seed: u64) -> Vec<Minutia> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let minutia = |_| {
        let position = Point::new(rng.random_range(20.0..380.0), rng.random_range(20.0..380.0));
        let along =
            Direction::new(Orientation::from_doubled(compute_orientation(position)).radians());
        Minutia {
            position,
            direction: if rng.random() { along } else { along.reversed() },
            reliability: 1.0,
        }
    };
    (0..50).map(minutia).collect()
}

/// The finger within `radius` of its core, in an image that `pose` maps to the finger.
fn render_features(minutiae: &[Minutia], pose: Pose, radius: f32, polarity: f32) -> Features {
    let mask = |point: Point| f32::from(u8::from(point.distance(CORE) < radius));
    let phase = |point: Point| {
        0.7 * point.distance(CORE)
            + minutiae
                .iter()
                .zip([1.0, -1.0].into_iter().cycle())
                .map(|(minutia, sign)| sign * point.relative_to(minutia.position).arg())
                .sum::<f32>()
    };
    let (fields, inverse) = (Grid::from_blocks(Array2::from_elem((50, 50), ()), 8), pose.inverse());
    let orientation = fields.map_points(|point| {
        compute_orientation(pose.apply(point))
            * inverse.rotation_vector().powi(2)
            * mask(pose.apply(point))
    });
    let map = Grid::from_blocks(Array2::from_elem((200, 200), ()), 2)
        .map_points(|point| polarity * phase(pose.apply(point)).cos() * mask(pose.apply(point)));
    let visible: Vec<usize> =
        (0..minutiae.len()).filter(|&index| mask(minutiae[index].position) > 0.0).collect();
    let transform = |minutia: Minutia| Minutia {
        position: inverse.apply(minutia.position),
        direction: minutia.direction + inverse.rotation(),
        ..minutia
    };
    Features {
        ridges: Ridges {
            map,
            quality: orientation.map(|vector| vector.norm()),
            orientation: orientation.clone(),
        },
        model_orientation: orientation,
        minutiae: visible.iter().map(|&index| transform(minutiae[index])).collect(),
        virtual_minutiae: Vec::new(),
        // Each descriptor is shared by five minutiae, so that most matching pairs are wrong.
        descriptors: Array2::from_shape_fn((visible.len(), 10), |(row, column)| {
            f32::from(u8::from(visible[row] % 10 == column))
        }),
    }
}

fn render_signal(seed: u64, pose: Pose, radius: f32, polarity: f32) -> Grid<Phasor> {
    compute_ridge_signal(&render_features(&generate_minutiae(seed), pose, radius, polarity).ridges)
}

fn generate_poses() -> impl Iterator<Item = Pose> {
    (0..9).map(|step| {
        Pose::from_correspondence(Point::new(190.0, 205.0), CORE, Direction::new(0.7 * step as f32))
    })
}

#[test]
fn each_aligner_recovers_the_pose_around_the_full_circle() {
    let finger = generate_minutiae(1);
    let reference = render_features(&finger, Pose::IDENTITY, 400.0, 1.0);
    // DLO's tilings are unrelated, so it can only be right to within a cell.
    let cell_spacing = DloConfig::default().spacing;
    let aligners: [(&dyn Aligner, f32); 3] =
        [(&Voting::default(), 0.1), (&MDlo::default(), 3.0), (&Dlo::default(), cell_spacing)];
    for pose in generate_poses() {
        let latent = render_features(&finger, pose, 120.0, 1.0);
        let config = OrientationCostConfig { stride: 1, ..Default::default() };
        let cost = compute_orientation_cost(
            &latent.model_orientation,
            &reference.model_orientation,
            &pose,
            &config,
        );
        assert!(cost.unwrap() < 0.02);
        for (index, (aligner, tolerance)) in aligners.iter().enumerate() {
            let actual = aligner.align(&latent, &reference, 3).unwrap()[0].pose;
            for point in [Point::new(150.0, 200.0), Point::new(240.0, 200.0)] {
                assert!(
                    actual.apply(point).distance(pose.apply(point)) < *tolerance,
                    "aligner {index} at {pose:?}"
                );
            }
        }
    }
}

#[test]
fn elastic_fit_recovers_a_change_of_scale() {
    let reference = render_features(&generate_minutiae(1), Pose::IDENTITY, 400.0, 1.0);
    let mut latent = render_features(&generate_minutiae(1), Pose::IDENTITY, 150.0, 1.0);
    let scale_down = |point: Point| CORE.translated(point.relative_to(CORE) * 0.92);
    latent.minutiae.iter_mut().for_each(|minutia| minutia.position = scale_down(minutia.position));
    let (alignments, config) =
        (Voting::default().align(&latent, &reference, 1).unwrap(), ElasticFitConfig::default());
    let registration = fit_registration(&latent, &reference, &alignments[0], &config).unwrap();
    let pairs =
        pair_minutiae(&latent.minutiae, &reference.minutiae, &registration, &config.pairing);
    assert_eq!(pairs.len(), latent.minutiae.len());
    let point = Point::new(300.0, 220.0);
    assert!(registration.apply(scale_down(point)).distance(point) < 1.5);
}

#[test]
fn phase_is_coherent_for_a_mate_of_either_polarity_and_not_for_an_impostor() {
    let [mate, impostor] = [1, 2].map(|seed| render_signal(seed, Pose::IDENTITY, 400.0, 1.0));
    for (pose, polarity) in generate_poses().zip([1.0, -1.0].into_iter().cycle()) {
        let probe =
            PhaseProbe::new(&render_signal(1, pose, 120.0, polarity), PhaseConfig::default())
                .unwrap();
        let coherence = probe.compute_coherence(&mate, &pose.into());
        assert!(coherence.coarse_coherence > 0.85);
        assert!(
            probe.compute_displaced_coherence(&mate, &pose.into(), coherence.area).coarse_coherence
                < 0.7
        );
        assert!(probe.compute_coherence(&impostor, &pose.into()).coarse_coherence < 0.5);
    }
}

#[test]
fn refinement_corrects_rotation_and_translation_errors() {
    let mate = render_signal(1, Pose::IDENTITY, 400.0, 1.0);
    for pose in generate_poses() {
        let probe =
            PhaseProbe::new(&render_signal(1, pose, 120.0, 1.0), PhaseConfig::default()).unwrap();
        let centre = pose.inverse().apply(CORE);
        let perturbed = Pose::from_correspondence(
            centre,
            CORE.translated(Complex32::new(5.0, -4.0)),
            pose.rotation() + Direction::new(0.09),
        );
        let refined = probe.refine_registration(&mate, perturbed.into());
        let ring =
            (0..8).map(|step| centre.translated(Complex32::from_polar(70.0, 0.785 * step as f32)));
        let residuals = ring.map(|point| refined.apply(point).distance(pose.apply(point)));
        let residual = residuals.sum::<f32>() / 8.0;
        assert!(residual < 3.0, "{residual} px at {pose:?}");
    }
}

#[test]
fn orientation_aligners_need_only_fields_and_minutiae() {
    let finger = generate_minutiae(1);
    let reference = render_features(&finger, Pose::IDENTITY, 400.0, 1.0);
    let (field, centre) = (&reference.model_orientation, Point::new(190.0, 205.0));
    for pose in generate_poses() {
        let latent = render_features(&finger, pose, 120.0, 1.0);
        let dlo = Dlo::default().align_fields(&latent.model_orientation, field, 3).unwrap();
        assert!(dlo[0].pose.apply(centre).distance(CORE) < DloConfig::default().spacing);
        assert!(dlo.is_sorted_by_key(|alignment| alignment.cost));
        let m_dlo = MDlo::default().align_fields(
            (&latent.model_orientation, &latent.minutiae),
            (field, &reference.minutiae),
            1,
        );
        assert!(m_dlo.unwrap()[0].pose.apply(centre).distance(CORE) < 3.0);
    }
    assert!(Dlo::default().align_fields(&field.map(|_| f32::NAN.into()), field, 1).is_err());
}

#[test]
fn inlier_score_of_any_pose_counts_its_descriptor_votes() {
    let finger = generate_minutiae(1);
    let reference = render_features(&finger, Pose::IDENTITY, 400.0, 1.0);
    for pose in generate_poses() {
        let latent = render_features(&finger, pose, 120.0, 1.0);
        let voted = Voting::default().align(&latent, &reference, 1).unwrap().remove(0);
        let distant = Pose::from_correspondence(CORE, Point::new(5e3, 0.0), pose.rotation());
        let mut alignments = [pose, distant].map(Alignment::from);
        Voting::default().score_alignments(&latent, &reference, &mut alignments);
        // Under the exact pose, each pair of identical descriptors has a vote of 1.
        let score = alignments[0].inlier_score.unwrap();
        assert!(score > 5.0 && (score - alignments[0].pairs.len() as f32).abs() < 1e-2);
        assert!((score - voted.inlier_score.unwrap()).abs() < 1e-2);
        assert_eq!(alignments[1].inlier_score, Some(0.0));
    }
}
