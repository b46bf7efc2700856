//! Segmentation of a latent image into separate prints.

use ridgepair_core::{
    Config, InvalidConfig, Mask, Ridges, Segmentation, Segmenter, StageError, define_config,
};
use ridgepair_signal::gaussian_blur;

use crate::components::find_components;

define_config! {
    /// Parameters of [`ComponentSegmenter`].
    pub struct SegmenterConfig {
        /// The quality above which a block is foreground.
        min_quality: f32 = 0.1, 0.0..=1.0;
        /// The blur of the foreground mask, in blocks. With `merge_threshold`, the defaults merge
        /// ridges that are less than 40 px apart.
        merge_sigma: f32 = 2.0, 0.0..=50.0;
        /// The threshold on the blurred mask.
        merge_threshold: f32 = 0.1, 0.0..=1.0;
        /// Below this diagonal in pixels, the foreground may be one fragmented finger, and is also
        /// matched whole.
        max_finger_diagonal: f32 = 560.0, 0.0..=1e6;
        /// The minimum usable area of a segment, in square pixels. A smaller one finds no mate but
        /// costs a whole search.
        min_segment_area: f32 = 3000.0, 0.0..=1e9;
    }
}

/// Segments an image by the connected components of its dilated foreground.
#[derive(Clone, Copy, Debug, Default)]
pub struct ComponentSegmenter {
    config: SegmenterConfig,
}

impl ComponentSegmenter {
    /// Validates `config`.
    pub fn new(config: SegmenterConfig) -> Result<Self, InvalidConfig> {
        config.validate().map(|()| Self { config })
    }
}

impl Segmenter for ComponentSegmenter {
    fn segment(&self, ridges: &Ridges) -> Result<Segmentation, StageError> {
        let (config, quality) = (&self.config, &ridges.quality);
        let foreground = quality.values.mapv(|quality| f32::from(quality > config.min_quality));
        let dilated = gaussian_blur(foreground.view(), config.merge_sigma);
        let components = find_components(dilated.view(), config.merge_threshold);
        if components.len() < 2 {
            return Ok(Segmentation { masks: Vec::new(), includes_whole: true });
        }
        let to_mask = |blocks: Vec<(usize, usize)>| {
            let mut mask = quality.map(|_| false);
            blocks.into_iter().for_each(|block| mask.values[block] = true);
            mask
        };
        let is_large_enough = |mask: &Mask| {
            (ridges.crop_to_mask(mask))
                .is_some_and(|(segment, _)| segment.usable_area() >= config.min_segment_area)
        };
        let mut masks = Vec::from_iter(components.into_iter().map(to_mask).filter(is_large_enough));
        let may_be_one_finger = quality.bounds().size().norm() < config.max_finger_diagonal;
        if masks.len() == 1 && may_be_one_finger {
            masks.clear();
        }
        Ok(Segmentation { includes_whole: masks.is_empty() || may_be_one_finger, masks })
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, s};
    use ridgepair_core::Point;

    use super::*;

    fn segment_two_prints(columns: usize) -> Segmentation {
        let mut quality = Array2::zeros((20, columns));
        quality.slice_mut(s![5..15, ..10]).fill(1.0);
        quality.slice_mut(s![5..15, columns - 10..]).fill(1.0);
        let ridges =
            Ridges::new(Array2::zeros((80, 4 * columns)), Array2::zeros((20, columns)), quality);
        ComponentSegmenter::default().segment(&ridges.unwrap()).unwrap()
    }

    #[test]
    fn prints_are_merged_split_or_both_depending_on_their_distance() {
        let [adjacent, near, far] = [22, 40, 100].map(segment_two_prints);
        assert_eq!((adjacent.masks.len(), adjacent.includes_whole), (0, true));
        assert_eq!((near.masks.len(), near.includes_whole), (2, true));
        assert_eq!((far.masks.len(), far.includes_whole), (2, false));
        let left = Point::new(40.0, 80.0);
        assert!(far.masks[0].contains(left) && !far.masks[1].contains(left));
    }
}
