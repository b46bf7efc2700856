//! Prepares templates and stages for comparison.

use std::borrow::Cow;

use ridgepair_core::{Error, PreparedFeatures};
use ridgepair_extract::{Markup, Template};
use ridgepair_matcher::{Comparator, PreparedLatent, prepare_features};

use super::Pipeline;

impl Pipeline {
    /// This pipeline with the rotation limit of a latent's `markup`.
    ///
    /// ```
    /// use ridgepair::{Direction, Markup, Model, Pipeline, Point, Preset, Region, RotationLimit};
    /// # use ridgepair_synth::{Finger, Pressing, seeded};
    /// # let finger = Finger::random(&mut seeded(1, &[]));
    /// # let [latent, mate] = [0, 1].map(|seed| finger.press(Pressing::Plain, &mut seeded(seed, &[])).unwrap().print);
    ///
    /// let vertices = [(40.0, 100.0), (280.0, 100.0), (280.0, 340.0), (40.0, 340.0)];
    /// let markup = Markup {
    ///     region: Some(Region::Polygon(vertices.map(|(x, y)| Point::new(x, y)).into())),
    ///     rotation: Some(RotationLimit { expected: Direction::new(0.0), tolerance: 45f32.to_radians() }),
    ///     ..Markup::default()
    /// };
    /// let pipeline = Pipeline::new(&Model::built_in()?, Preset::Default);
    /// let (latent, mate) = (pipeline.latent.extract_marked(&latent, &markup)?, pipeline.reference.extract(&mate)?);
    /// assert!(pipeline.guided_by(&markup).compare(&latent, &mate)?.registration_result.is_some());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn guided_by(&self, markup: &Markup) -> Cow<'_, Self> {
        let mut pipeline = Cow::Borrowed(self);
        if let Some(limit) = markup.correct_rotation_limit() {
            pipeline.to_mut().matcher.rotation_limit = Some(limit);
        }
        pipeline
    }

    /// The stages that score a prepared pair, for comparing prints many times each.
    pub fn comparator(&self) -> Comparator<'_> {
        let Self { matcher, scorer, fusion, calibration, .. } = self;
        Comparator { matcher, scorer: &**scorer, fusion: &**fusion, calibration }
    }

    /// Checks a latent's extractor id, and segments it.
    pub fn prepare_latent(&self, latent: &Template) -> Result<PreparedLatent, Error> {
        latent.check_extractor_id(&self.latent.id())?;
        PreparedLatent::new(latent.features(), self.segmenter.as_deref(), self.matcher.config())
    }

    /// Checks a reference's extractor id, and dequantises it.
    pub fn prepare_reference(&self, reference: &Template) -> Result<PreparedFeatures, Error> {
        reference.check_extractor_id(&self.reference.id())?;
        Ok(prepare_features(reference.features()))
    }
}
