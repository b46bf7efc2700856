//! A layer as one custom burn operation on `infer`'s kernels, several times faster than flex's.

use burn::backend::autodiff::checkpoint::base::Checkpointer;
use burn::backend::autodiff::checkpoint::strategy::CheckpointStrategy;
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops, OpsKind};
use burn::backend::flex::FlexTensor;
use burn::backend::tensor::FloatTensor;
use burn::backend::{Autodiff, Backend, Dispatch, Flex, backend_extension};
use burn::tensor::Tensor;
use ndarray::{Array, ArrayView4, Dimension};
use ridgepair_infer::{Layer, LayerSpec, Resample, max_pool, max_pool_gradient};

use super::conversion::to_tensor_data;
use super::operands::LayerOperands;

/// burn's operations cannot return errors, so the caller validates the shapes.
const SHAPES_VALIDATED: &str = "tensor shapes were validated against the layer spec";

/// Whether `ridgepair-infer` can compute the gradients of `spec`.
pub(super) fn supports_layer(spec: &LayerSpec) -> bool {
    spec.stride == 1 || spec.dilation == 1
}

pub(super) fn run_layer(
    spec: LayerSpec,
    LayerOperands { input, weights, bias, skip }: LayerOperands,
) -> Tensor<4> {
    // The operation has a fixed number of operands; `spec` says whether the last is read.
    let skip = skip.unwrap_or_else(|| input.clone());
    Tensor::from_dispatch(Dispatch::fused_layer(
        input.into_dispatch(),
        weights.into_dispatch(),
        bias.into_dispatch(),
        skip.into_dispatch(),
        spec,
    ))
}

#[backend_extension(Autodiff, Flex)]
trait FusedBackend: Backend {
    fn fused_layer(
        input: FloatTensor<Self>,
        weights: FloatTensor<Self>,
        bias: FloatTensor<Self>,
        skip: FloatTensor<Self>,
        spec: LayerSpec,
    ) -> FloatTensor<Self>;
}

impl FusedBackend for Flex {
    fn fused_layer(
        input: FlexTensor,
        weights: FlexTensor,
        bias: FlexTensor,
        skip: FlexTensor,
        spec: LayerSpec,
    ) -> FlexTensor {
        ForwardState::run_forward(spec, [&input, &weights, &bias, &skip]).1
    }
}

impl<C: CheckpointStrategy> FusedBackend for Autodiff<Flex, C> {
    fn fused_layer(
        input: FloatTensor<Self>,
        weights: FloatTensor<Self>,
        bias: FloatTensor<Self>,
        skip: FloatTensor<Self>,
        spec: LayerSpec,
    ) -> FloatTensor<Self> {
        let operands = [&input, &weights, &bias, &skip];
        let (state, output) =
            ForwardState::run_forward(spec, operands.map(|operand| operand.primitive()));
        match FusedBackward
            .prepare::<C>(operands.map(|operand| operand.node()))
            .compute_bound()
            .stateful()
        {
            OpsKind::Tracked(step) => step.finish(state, output),
            OpsKind::UnTracked(step) => step.finish(output),
        }
    }
}

/// The state that the forward pass saves for the backward pass.
#[derive(Clone, Debug)]
struct ForwardState {
    layer: Layer,
    has_pooling: bool,
    input: FlexTensor,
    unpooled: FlexTensor,
}

impl ForwardState {
    fn run_forward(spec: LayerSpec, operands: [&FlexTensor; 4]) -> (Self, FlexTensor) {
        let [input, weights, bias, skip] = operands.map(FlexTensor::to_contiguous);
        let has_pooling = spec.resample == Resample::Pool;
        let spec = if has_pooling { LayerSpec { resample: Resample::Keep, ..spec } } else { spec };
        let layer = Layer::new(spec, as_slice(&weights).to_vec(), as_slice(&bias).to_vec())
            .expect(SHAPES_VALIDATED);
        let unpooled = to_flex_tensor(
            layer
                .forward(as_view(&input), spec.skip.map(|_| as_view(&skip)))
                .expect(SHAPES_VALIDATED),
        );
        let output = if has_pooling {
            to_flex_tensor(max_pool(as_view(&unpooled)))
        } else {
            unpooled.clone()
        };
        (Self { layer, has_pooling, input, unpooled }, output)
    }
}

#[derive(Debug)]
struct FusedBackward;

impl Backward<Flex, 4> for FusedBackward {
    type State = ForwardState;

    fn backward(self, ops: Ops<ForwardState, 4>, grads: &mut Gradients, _: &mut Checkpointer) {
        let ForwardState { layer, has_pooling, input, unpooled } = ops.state;
        let mut gradient = grads.consume::<Flex>(&ops.node).to_contiguous();
        if has_pooling {
            gradient = to_flex_tensor(
                max_pool_gradient(as_view(&unpooled), as_view(&gradient)).expect(SHAPES_VALIDATED),
            );
        }
        let needs_input = ops.parents[0].is_some();
        let layer_gradients = layer
            .backward(as_view(&input), as_view(&unpooled), as_view(&gradient), needs_input)
            .expect(SHAPES_VALIDATED);
        let gradients = [
            layer_gradients.input.map(to_flex_tensor),
            Some(to_flex_tensor(layer_gradients.weights)),
            Some(to_flex_tensor(layer_gradients.bias)),
            layer.spec().skip.map(|_| to_flex_tensor(layer_gradients.skip)),
        ];
        for (parent, gradient) in ops.parents.into_iter().zip(gradients) {
            if let (Some(parent), Some(gradient)) = (parent, gradient) {
                grads.register::<Flex>(parent.id, gradient);
            }
        }
    }
}

fn as_slice(contiguous: &FlexTensor) -> &[f32] {
    contiguous.as_slice().expect(SHAPES_VALIDATED)
}

fn as_view(contiguous: &FlexTensor) -> ArrayView4<'_, f32> {
    ArrayView4::from_shape(contiguous.layout().shape().dims::<4>(), as_slice(contiguous))
        .expect(SHAPES_VALIDATED)
}

fn to_flex_tensor<D: Dimension>(array: Array<f32, D>) -> FlexTensor {
    FlexTensor::from_data(to_tensor_data(array))
}
