//! The steps from a print to a template.

use ndarray::Array2;
use ridgepair_core::{
    Config, Error, Features, InvalidData, Mask, Minutia, PixelMap, Print, Ridges,
};
use ridgepair_enhance::{analyze_enhanced_image, isolate_region};
use ridgepair_minutiae::place_virtual_minutiae;

use crate::extractor::Extractor;
use crate::markup::{Markup, check_minutia_count};
use crate::template::Template;

/// The origin of a template's minutiae.
#[derive(Clone, Copy)]
enum MinutiaSource<'a> {
    /// The detector's minutiae, merged with these marked ones.
    Detected { marked: &'a [Minutia] },
    /// Only these.
    Given(&'a [Minutia]),
}

impl Extractor {
    /// Extracts the template of `print`.
    pub fn extract(&self, print: &Print) -> Result<Template, Error> {
        self.extract_within(print, None)
    }

    /// Extracts the part of `print` in `region`, or all of it.
    pub fn extract_within(&self, print: &Print, region: Option<&Mask>) -> Result<Template, Error> {
        self.extract_region(print, region, &[])
    }

    /// Extracts `print` with an examiner's markup. The template has the coordinates of
    /// [`Markup::correct_print`].
    pub fn extract_marked(&self, print: &Print, markup: &Markup) -> Result<Template, Error> {
        self.extract_rescaled(print, markup, PixelMap::IDENTITY)
    }

    /// [`extract_marked`](Self::extract_marked) for markup of an image that the axis-aligned
    /// `scaling` maps to `print`.
    pub fn extract_rescaled(
        &self,
        print: &Print,
        markup: &Markup,
        scaling: PixelMap,
    ) -> Result<Template, Error> {
        let (region, marked) = markup.map_to_print(print, scaling)?;
        self.extract_region(&*markup.correct_print(print)?, region.as_ref(), &marked)
    }

    /// Extracts the part in `region` of an image that is already enhanced, without running the
    /// enhancer. Its ridges are dark, and its background is any constant level.
    ///
    /// The template has this extractor's id, so that the pipeline accepts it.
    pub fn extract_from_enhanced(
        &self,
        image: &Print,
        region: Option<&Mask>,
    ) -> Result<Template, Error> {
        let mut ridges = analyze_enhanced_image(image, &self.config.enhanced_image)?;
        if let Some(region) = region {
            ridges.apply_mask(region);
        }
        self.extract_from_ridges(&ridges)
    }

    /// Runs the stages after enhancement. The template has this extractor's id.
    pub fn extract_from_ridges(&self, ridges: &Ridges) -> Result<Template, Error> {
        ridges.validate()?;
        self.build_template(ridges, MinutiaSource::Detected { marked: &[] })
    }

    /// Builds a template with exactly these `minutiae`, without running the enhancer or the
    /// detector. The template has this extractor's id.
    pub fn extract_from_minutiae(
        &self,
        ridges: &Ridges,
        minutiae: &[Minutia],
    ) -> Result<Template, Error> {
        ridges.validate()?;
        check_minutia_count(minutiae.len())?;
        InvalidData::ensure(!minutiae.is_empty(), || "minutiae is empty".into())?;
        minutiae.iter().try_for_each(Minutia::validate)?;
        self.build_template(ridges, MinutiaSource::Given(minutiae))
    }

    /// Runs the enhancer, and validates its output.
    pub fn enhance(&self, print: &Print) -> Result<Ridges, Error> {
        let ridges = self.enhancer.enhance(print).map_err(Error::from_stage)?;
        ridges.validate_for(print).map_err(|cause| cause.in_stage("enhancer"))?;
        Ok(ridges)
    }

    fn extract_region(
        &self,
        print: &Print,
        region: Option<&Mask>,
        marked: &[Minutia],
    ) -> Result<Template, Error> {
        let isolated = region
            .map(|region| isolate_region(print, region, &self.config.isolation))
            .transpose()?;
        let print = isolated.as_ref().unwrap_or(print);
        let ridges = self.enhance(print)?;
        let masked = region.map(|region| {
            let mut masked = ridges.clone();
            masked.apply_mask(region);
            masked
        });
        let (resolution, template) = rayon::join(
            || {
                self.resolution_check
                    .map_or(Ok(()), |check| check.check_resolution(&*self.enhancer, print, &ridges))
            },
            || {
                self.build_template(
                    masked.as_ref().unwrap_or(&ridges),
                    MinutiaSource::Detected { marked },
                )
            },
        );
        resolution.and(template)
    }

    fn build_template(&self, ridges: &Ridges, source: MinutiaSource) -> Result<Template, Error> {
        self.config.validate()?;
        if ridges.usable_area() < self.config.min_usable_area {
            return Err(Error::NoRidges);
        }
        let ridges = ridges.trimmed();
        let model_orientation = self
            .orientation_model
            .smooth_orientation(&ridges.orientation)
            .map_err(Error::from_stage)?;
        ridges
            .check_field("the field", &model_orientation)
            .map_err(|cause| cause.in_stage("orientation model"))?;
        let mut minutiae = match source {
            MinutiaSource::Detected { marked } => self.detect_minutiae(&ridges, marked)?,
            MinutiaSource::Given(minutiae) => minutiae.to_vec(),
        };
        if minutiae.is_empty() || ridges.map.values.is_empty() {
            return Err(Error::NoRidges);
        }
        minutiae.sort_by(|a, b| b.reliability.total_cmp(&a.reliability));
        let virtual_minutiae =
            place_virtual_minutiae(&ridges, &minutiae, &self.config.virtual_minutiae)?;
        let descriptors = match &self.descriptor_extractor {
            Some(stage) => stage
                .extract_descriptors(&ridges, &minutiae, &virtual_minutiae)
                .map_err(Error::from_stage)?,
            None => Array2::zeros((minutiae.len() + virtual_minutiae.len(), 0)),
        };
        // The index reads descriptors as contiguous rows.
        let descriptors = descriptors.as_standard_layout().into_owned();
        let features =
            Features { ridges, model_orientation, minutiae, virtual_minutiae, descriptors };
        features.check_descriptors().map_err(|cause| cause.in_stage("descriptor extractor"))?;
        Ok(Template::new(&features, &self.id()))
    }

    /// The `marked` minutiae, followed by the detected ones that do not duplicate them.
    fn detect_minutiae(&self, ridges: &Ridges, marked: &[Minutia]) -> Result<Vec<Minutia>, Error> {
        let mut detected =
            self.minutia_detector.detect_minutiae(ridges).map_err(Error::from_stage)?;
        detected
            .iter()
            .try_for_each(Minutia::validate)
            .map_err(|cause| cause.in_stage("minutia detector"))?;
        detected.retain(|minutia| {
            marked.iter().all(|known| {
                known.position.distance(minutia.position) > self.config.marked_minutia_radius
            })
        });
        Ok([marked, &detected].concat())
    }
}
