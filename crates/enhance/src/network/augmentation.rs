//! Test-time augmentation: the mean of the network's outputs over flips and polarities.

use std::ops::Range;

use ndarray::{Array2, ArrayBase, ArrayView3, Axis, Ix3, RawData, s};
use ridgepair_core::{Bounds, Grid, Ridges, define_config};
use ridgepair_infer::Error;

use super::foreground::ForegroundConfig;
use super::outputs::{Outputs, SIZE_MULTIPLE};

define_config! {
    /// Parameters of test-time augmentation.
    pub struct AugmentationConfig {
        /// The augmented passes run on the bounding box of the blocks above this quality.
        min_quality: f32 = 0.1, 0.0..=1.0;
        /// The margin around that bounding box, in pixels.
        margin: f32 = 32.0, 0.0..=1e4;
        /// Below this sum of squared block quality, the inverted-polarity pass runs on the full
        /// image, not on the foreground's bounding box.
        min_quality_energy: f32 = 60.0, 0.0..=1e9;
    }
}

/// A reflection, which is its own inverse.
#[derive(Clone, Copy)]
enum Flip {
    Vertical,
    Horizontal,
    Transpose,
}

impl Flip {
    fn apply<S: RawData>(self, mut image: ArrayBase<S, Ix3>) -> ArrayBase<S, Ix3> {
        match self {
            Self::Vertical => image.invert_axis(Axis(0)),
            Self::Horizontal => image.invert_axis(Axis(1)),
            Self::Transpose => image.swap_axes(0, 1),
        }
        image
    }

    /// The channel, cos 2θ or sin 2θ, that changes sign.
    fn negated_channel(self) -> usize {
        if matches!(self, Self::Transpose) { 2 } else { 3 }
    }
}

/// The pixel ranges of one pass, which start at multiples of [`SIZE_MULTIPLE`].
struct Crop {
    rows: Range<usize>,
    columns: Range<usize>,
}

impl Crop {
    /// All complete blocks of `input`.
    fn from_input(input: ArrayView3<f32>) -> Self {
        let range = |length: usize| 0..length / Ridges::FIELD_STEP * Ridges::FIELD_STEP;
        Self { rows: range(input.dim().0), columns: range(input.dim().1) }
    }

    /// The part of this crop around the foreground of `quality`, or `None` if there is none.
    fn find_foreground(&self, quality: Array2<f32>, config: &AugmentationConfig) -> Option<Self> {
        let Bounds { low, high } = Grid::from_blocks(quality, Ridges::FIELD_STEP)
            .find_bounds(|&quality| quality > config.min_quality)?
            .expanded(config.margin);
        let range = |low: f32, high: f32, limit: &Range<usize>| {
            let end = (high as usize).next_multiple_of(SIZE_MULTIPLE).min(limit.end);
            (low as usize / SIZE_MULTIPLE * SIZE_MULTIPLE).min(end)..end
        };
        Some(Self {
            rows: range(low.y, high.y, &self.rows),
            columns: range(low.x, high.x, &self.columns),
        })
    }

    /// Crops an array that has `step` pixels between samples.
    fn apply<S: RawData>(&self, array: ArrayBase<S, Ix3>, step: usize) -> ArrayBase<S, Ix3> {
        let [rows, columns] =
            [&self.rows, &self.columns].map(|range| range.start / step..range.end / step);
        array.slice_move(s![rows, columns, ..])
    }

    /// Updates the running `mean` within this crop with pass number `count`.
    fn update_mean(&self, mean: &mut Outputs, pass: &Outputs, count: u8) {
        for ((step, mean), pass) in mean.with_steps_mut().into_iter().zip([&pass.fields, &pass.map])
        {
            let mut mean = self.apply(mean.view_mut(), step);
            for (mut mean, pass) in mean.axis_iter_mut(Axis(2)).zip(pass.axis_iter(Axis(2))) {
                mean.zip_mut_with(&pass, |mean, value| *mean += (value - *mean) / f32::from(count));
            }
        }
    }
}

/// The mean output of `run_network` for `input` and three flips of it.
///
/// The network is more accurate on dark ridges. So the first flip also has inverted polarity, and
/// the other two have the polarity with the higher quality energy.
pub(super) fn run_augmented(
    input: ArrayView3<f32>,
    config: &AugmentationConfig,
    foreground: &ForegroundConfig,
    run_network: impl Fn(ArrayView3<f32>) -> Result<Outputs, Error> + Sync,
) -> Result<Outputs, Error> {
    let run_pass = |crop: &Crop, flip: Flip, polarity: f32| {
        let mut flipped = flip.apply(crop.apply(input, 1)).to_owned();
        flipped *= polarity;
        let Outputs { mut fields, map } = run_network(flipped.view())?;
        fields.index_axis_mut(Axis(2), flip.negated_channel()).mapv_inplace(|value| -value);
        Ok::<_, Error>(Outputs { fields: flip.apply(fields), map: flip.apply(map * polarity) })
    };
    let compute_quality = |fields: ArrayView3<f32>| foreground.segment_foreground(fields).quality;

    let (full, mut mean) = (Crop::from_input(input), run_network(input)?);
    let quality = compute_quality(mean.fields.view());
    let is_confident = compute_quality_energy(&quality) >= config.min_quality_energy;
    let detected = full.find_foreground(quality, config).filter(|_| is_confident);
    let crop = detected.as_ref().unwrap_or(&full);
    let inverted = run_pass(crop, Flip::Vertical, -1.0)?;
    let [original_energy, inverted_energy] =
        [crop.apply(mean.fields.view(), Ridges::FIELD_STEP), inverted.fields.view()]
            .map(|fields| compute_quality_energy(&compute_quality(fields)));
    let polarity = if inverted_energy > original_energy { -1.0 } else { 1.0 };
    crop.update_mean(&mut mean, &inverted, 2);

    if let Some(crop) = full.find_foreground(compute_quality(mean.fields.view()), config) {
        let (third, fourth) = rayon::join(
            || run_pass(&crop, Flip::Horizontal, polarity),
            || run_pass(&crop, Flip::Transpose, polarity),
        );
        crop.update_mean(&mut mean, &third?, 3);
        crop.update_mean(&mut mean, &fourth?, 4);
    }
    Ok(mean)
}

/// The sum of squared block quality.
fn compute_quality_energy(quality: &Array2<f32>) -> f32 {
    quality.fold(0.0, |sum, quality| sum + quality * quality)
}

#[cfg(test)]
mod tests {
    use ndarray::Array3;
    use ridgepair_signal::downsample_mean;

    use super::*;

    /// A mock network that copies its input, with higher logits where the input is positive.
    fn run_mock_network(input: ArrayView3<f32>) -> Result<Outputs, Error> {
        let downsample =
            |step| downsample_mean(input.index_axis(Axis(2), 0), step).insert_axis(Axis(2));
        let blocks = downsample(Ridges::FIELD_STEP);
        let fields =
            Array3::from_shape_fn((blocks.dim().0, blocks.dim().1, 4), |(y, x, channel)| {
                let block = blocks[[y, x, 0]];
                if channel < 2 { 3.0 * block.abs() + block - 3.0 } else { 0.0 }
            });
        Ok(Outputs { fields, map: downsample(Ridges::MAP_STEP) })
    }

    #[test]
    fn either_polarity_is_detected_and_every_flip_is_inverted() {
        for polarity in [1.0, -1.0] {
            let input = Array3::from_shape_fn((203, 290, 2), |(y, x, _)| {
                let is_foreground = (40..150).contains(&y) && (150..270).contains(&x);
                if is_foreground {
                    polarity * (1.5 + (0.3 * x as f32 + 0.5 * y as f32).sin())
                } else {
                    0.0
                }
            });
            let mean = run_augmented(
                input.view(),
                &Default::default(),
                &Default::default(),
                run_mock_network,
            )
            .unwrap();
            let original = run_mock_network(input.view()).unwrap();
            let inverted = run_mock_network((-&input).view()).unwrap();
            assert!((&mean.map - &original.map).iter().all(|error| error.abs() < 1e-5));
            // Three of the four passes have the polarity with the higher logits.
            let [original, inverted, actual] =
                [original, inverted, mean].map(|outputs| outputs.fields[[12, 26, 0]]);
            assert!(
                (actual - 0.75 * original.max(inverted) - 0.25 * original.min(inverted)).abs()
                    < 1e-4
            );
        }
    }
}
