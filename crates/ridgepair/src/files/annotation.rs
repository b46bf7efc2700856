//! Converts a transaction's Type-9 record to [`Markup`].

use ridgepair_io::ansi_nist::{Annotation, Mirrored};

use crate::{Markup, Region, RotationLimit};

/// Returns one markup, or an unmirrored and a mirrored one if the lateral reversal is unknown.
pub(super) fn convert_annotation(annotation: Annotation) -> Vec<Markup> {
    let Annotation { region, orientation, light_ridges, mirrored, minutiae } = annotation;
    let markup = Markup {
        region: region.map(Region::Polygon),
        minutiae,
        light_ridges,
        rotation: orientation
            .map(|(expected, uncertainty)| RotationLimit::from_upright(expected, uncertainty)),
        ..Markup::default()
    };
    let mirrored_values: &[bool] = match mirrored {
        Mirrored::No => &[false],
        Mirrored::Yes => &[true],
        Mirrored::Unknown => &[false, true],
    };
    mirrored_values.iter().map(|&mirrored| Markup { mirrored, ..markup.clone() }).collect()
}
