//! One layer with its weights, and its forward pass.

use std::cell::RefCell;
use std::sync::OnceLock;

use ndarray::{Array4, ArrayView4};
use rayon::prelude::*;

use crate::band::{Band, Padded, Plan};
use crate::kernel::{BLOCK, Gathered, Packed, multiply};
use crate::winograd::{self, Winograd};
use crate::{Activation, Error, LayerSpec, Resample};

/// A [`LayerSpec`] with weights.
#[derive(Clone, Debug)]
pub struct Layer {
    spec: LayerSpec,
    weights: Vec<f32>,
    bias: Vec<f32>,
    /// Made at the first run, since a model holds networks that a given job never runs.
    prepared: OnceLock<Prepared>,
}

/// The weights as the kernel reads them.
#[derive(Clone, Debug)]
pub(crate) enum Prepared {
    Direct(Packed),
    Tiled(Winograd),
}

thread_local! {
    /// Kept between layers, since making it afresh costs a tenth of a small one's time.
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

/// Buffers that the bands of one thread share.
#[derive(Default)]
struct Scratch {
    padded: Padded,
    pixels: Vec<usize>,
    tiles: winograd::Scratch,
    product: Vec<f32>,
}

impl Layer {
    /// `weights` are `[kernel row, kernel column, input, output]`.
    pub fn new(spec: LayerSpec, weights: Vec<f32>, bias: Vec<f32>) -> Result<Self, Error> {
        spec.validate()?;
        if weights.len() != spec.fan_in() * spec.outputs || bias.len() != spec.outputs {
            return Err(Error::Shape(format!("the weights do not fit {spec:?}")));
        }
        Ok(Self { spec, weights, bias, prepared: OnceLock::new() })
    }

    /// What it computes.
    pub fn spec(&self) -> &LayerSpec {
        &self.spec
    }

    /// The weights, as given to [`Layer::new`].
    pub fn weights(&self) -> &[f32] {
        &self.weights
    }

    /// One value for each output.
    pub fn bias(&self) -> &[f32] {
        &self.bias
    }

    pub(crate) fn is_prepared(&self) -> bool {
        self.prepared.get().is_some()
    }

    pub(crate) fn prepared(&self) -> &Prepared {
        self.prepared.get_or_init(|| match winograd::suits(&self.spec) {
            true => Prepared::Tiled(Winograd::new(&self.spec, &self.weights)),
            false => Prepared::Direct(Packed::new(&self.weights, self.spec.outputs)),
        })
    }

    /// The plan for `input`, and the shape of the result.
    pub(crate) fn plan(&self, input: &ArrayView4<f32>) -> Result<(Plan<'_>, [usize; 4]), Error> {
        let spec = &self.spec;
        let (images, height, width, channels) = input.dim();
        let shape = [images, spec.length(height), spec.length(width), spec.channels()];
        if channels != spec.inputs || height == 0 || width == 0 || shape[1] == 0 || shape[2] == 0 {
            return Err(Error::Shape(format!(
                "an input of {:?} does not fit {spec:?}",
                input.dim()
            )));
        }
        Ok((Plan { spec, images, height, width }, shape))
    }

    /// Runs the layer on the current rayon pool. `skip` has the shape of the result.
    pub fn forward(
        &self,
        input: ArrayView4<f32>,
        skip: Option<ArrayView4<f32>>,
    ) -> Result<Array4<f32>, Error> {
        self.forward_reusing(input, skip, &mut Vec::new())
    }

    /// The same, in one of the `spare` buffers if any is large enough. Fresh memory is slow.
    pub(crate) fn forward_reusing(
        &self,
        input: ArrayView4<f32>,
        skip: Option<ArrayView4<f32>>,
        spare: &mut Vec<Vec<f32>>,
    ) -> Result<Array4<f32>, Error> {
        let (plan, shape) = self.plan(&input)?;
        if skip.is_some_and(|skip| skip.shape() != shape) {
            return Err(Error::Shape(format!(
                "a skip connection does not fit a result of {shape:?}"
            )));
        }
        let input = input.as_standard_layout();
        let input = input.as_slice().unwrap_or_default();
        let skip = skip.as_ref().map(|skip| skip.as_standard_layout());
        let mut skipped = skip.as_ref().and_then(|skip| skip.as_slice()).unwrap_or_default();
        let length = shape.iter().product();
        let fitting = (0..spare.len()).filter(|&index| spare[index].capacity() >= length);
        let mut result = match fitting.min_by_key(|&index| spare[index].capacity()) {
            Some(index) => spare.swap_remove(index),
            None => vec![0.0; length],
        };
        result.resize(length, 0.0);
        let mut rest = result.as_mut_slice();
        let jobs: Vec<_> = (plan.bands().into_iter())
            .filter_map(|band| {
                let lines = band.images.len() * self.spec.resampled(band.rows.len());
                let values = ..lines * shape[2] * shape[3];
                Some((band, skipped.split_off(values), rest.split_off_mut(values)?))
            })
            .collect();
        let ((runs, run_length), pixel_step) = (plan.runs(), plan.pixel_step());
        let prepared = self.prepared();
        jobs.into_par_iter().for_each(|(band, skipped, target)| {
            SCRATCH.with_borrow_mut(|scratch| {
                let Scratch { padded, pixels, tiles, product } = scratch;
                match prepared {
                    Prepared::Tiled(weights) => {
                        weights.convolve(&plan, input, &band, tiles, product)
                    }
                    Prepared::Direct(weights) => {
                        plan.pad(input, &band, padded);
                        pixels.clear();
                        for start in &padded.line_starts {
                            pixels.extend((0..plan.columns()).map(|x| start + x * pixel_step));
                        }
                        let (data, rows) = (&padded.data, &*pixels);
                        let left = Gathered { data, rows, runs: &runs, run_length, step: 1 };
                        multiply(&left, weights, product);
                    }
                }
                match skipped {
                    Some(skipped) => target.copy_from_slice(skipped),
                    None => target.fill(0.0),
                }
                pulp::Arch::new().dispatch(
                    #[inline(always)]
                    || self.finish(product, &band, plan.columns(), target),
                );
            })
        });
        let mut result = Array4::from_shape_vec(shape, result)?;
        if self.spec.activation == Activation::Sigmoid {
            result.mapv_inplace(|logit| 1.0 / (1.0 + (-logit).exp()));
        }
        Ok(result)
    }

    /// Resamples a band's `product` and adds it, with the bias, to `target`.
    #[inline(always)]
    fn finish(&self, product: &mut [f32], band: &Band, columns: usize, target: &mut [f32]) {
        let pixel = self.spec.outputs.next_multiple_of(BLOCK);
        let (line, outputs) = (columns * pixel, self.spec.outputs);
        let product = &mut product[..band.lines() * line];
        let floor = if self.spec.activation == Activation::Relu { 0.0 } else { f32::NEG_INFINITY };
        match self.spec.resample {
            Resample::Keep => {
                for (target, sums) in
                    target.chunks_exact_mut(outputs).zip(product.chunks_exact(pixel))
                {
                    activate(target, sums, &self.bias, floor);
                }
            }
            Resample::Pool => {
                let mut targets = target.chunks_exact_mut(outputs);
                for image in product.chunks_exact_mut(band.rows.len() * line) {
                    for pair in image.chunks_exact_mut(2 * line) {
                        let (upper, lower) = pair.split_at_mut(line);
                        keep_larger(upper, lower);
                        for (block, target) in upper.chunks_exact_mut(2 * pixel).zip(&mut targets) {
                            let (left, right) = block.split_at_mut(pixel);
                            keep_larger(left, right);
                            activate(target, left, &self.bias, floor);
                        }
                    }
                }
            }
            Resample::Spread => {
                let half = outputs / 2;
                for (row, target) in target.chunks_exact_mut(columns * half).enumerate() {
                    let first = row % 2 * half;
                    let sums = product[row / 2 * line..].chunks_exact(pixel);
                    for (target, sums) in target.chunks_exact_mut(half).zip(sums) {
                        activate(target, &sums[first..], &self.bias[first..], floor);
                    }
                }
            }
        }
    }
}

// These loops go by whole blocks first, since a loop of unknown length is slow on so few values.

#[inline(always)]
fn activate(target: &mut [f32], sums: &[f32], bias: &[f32], floor: f32) {
    let apply = |target: &mut f32, sum: f32, bias: f32| {
        let value = *target + sum + bias;
        *target = if value < floor { floor } else { value };
    };
    let (blocks, rest) = target.as_chunks_mut::<BLOCK>();
    let done = blocks.len() * BLOCK;
    for ((target, &sums), &bias) in
        blocks.iter_mut().zip(sums.as_chunks::<BLOCK>().0).zip(bias.as_chunks::<BLOCK>().0)
    {
        (0..BLOCK).for_each(|lane| apply(&mut target[lane], sums[lane], bias[lane]));
    }
    for ((target, &sum), &bias) in rest.iter_mut().zip(&sums[done..]).zip(&bias[done..]) {
        apply(target, sum, bias);
    }
}

#[inline(always)]
pub(crate) fn keep_larger(kept: &mut [f32], others: &[f32]) {
    let apply = |kept: &mut f32, other: f32| *kept = if other > *kept { other } else { *kept };
    let (blocks, rest) = kept.as_chunks_mut::<BLOCK>();
    let done = blocks.len() * BLOCK;
    for (kept, &others) in blocks.iter_mut().zip(others.as_chunks::<BLOCK>().0) {
        (0..BLOCK).for_each(|lane| apply(&mut kept[lane], others[lane]));
    }
    rest.iter_mut().zip(&others[done..]).for_each(|(kept, &other)| apply(kept, other));
}
