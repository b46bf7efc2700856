//! Converts a real print to the input of the latent simulator.

use ridgepair_core::{Print, Ridges};
use ridgepair_signal::{gaussian_blur, smoothstep};
use ridgepair_synth::Skin;

/// `print` with a foreground mask that closes small gaps and excludes a card's ruled lines.
pub(crate) fn build_skin(print: &Print, ridges: &Ridges) -> Skin {
    let foreground = ridges.orientation.values.mapv(|vector| smoothstep(vector.norm(), 0.1, 0.5));
    let mask =
        gaussian_blur(foreground.view(), 2.5).mapv(|fraction| smoothstep(fraction, 0.45, 0.7));
    Skin::new(print, ridges.orientation.with_values(mask))
}
