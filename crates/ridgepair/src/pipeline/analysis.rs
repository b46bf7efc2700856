//! A latent's quality, and a comparison's heat map.

use ridgepair_core::{Error, Grid};
use ridgepair_extract::Template;
use ridgepair_matcher::{PreparedProbe, RegistrationResult};

use super::Pipeline;

impl Pipeline {
    /// A latent's quality from 0 to 100: the percentage of similar simulated latents whose mate had
    /// rank 1. `None` if the pipeline is not calibrated, or its latent extractor did not make this.
    pub fn quality(&self, latent: &Template) -> Option<u8> {
        latent.check_extractor_id(&self.latent.id()).ok()?;
        self.calibration.estimate_quality(&latent.features())
    }

    /// The scorer's local log-odds and pair quality over the latent, under a comparison's `result`.
    pub fn compute_heat_map(
        &self,
        latent: &Template,
        reference: &Template,
        result: &RegistrationResult,
    ) -> Result<Option<Grid<(f32, f32)>>, Error> {
        latent.check_extractor_id(&self.latent.id())?;
        let probe = PreparedProbe::new(latent.features(), self.matcher.config())?;
        let reference = self.prepare_reference(reference)?;
        self.scorer
            .compute_heat_map(probe.to_pair(&reference, &result.registration))
            .map_err(Error::from_stage)
    }
}
