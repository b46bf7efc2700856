//! Function-preserving initialisation of a wider and deeper network from a trained one.

use ndarray::{ArrayView2, ArrayView4, ArrayViewMut2, ArrayViewMut4, s};
use ridgepair_infer::{Layer, LayerSpec, Network};

use crate::error::Error;

/// `spec` without its channel counts and tensor indices, which differ between the two networks.
fn normalize_spec(spec: &LayerSpec) -> LayerSpec {
    let (source, skip) = (spec.source.map(|_| 0), spec.skip.map(|_| 0));
    LayerSpec { inputs: 0, outputs: 0, source, skip, ..*spec }
}

/// `target`, with weights changed so that it computes the same function as `source`.
///
/// `target` must have the layers of `source`, with at least as many channels, and may have additional
/// residual layers, which become identities. Added channels keep their weights and are not read yet.
pub fn expand_network(source: &Network, target: &Network) -> Result<Network, Error> {
    let mut source_layers = source.layers().iter().peekable();
    let layers = target.layers().iter().map(|layer| {
        let spec = *layer.spec();
        let is_match = |trained: &&Layer| normalize_spec(trained.spec()) == normalize_spec(&spec);
        match source_layers.next_if(is_match) {
            Some(trained) => widen_layer(trained, layer),
            None if spec.skip.is_some() => {
                Ok(Layer::new(spec, vec![0.0; layer.weights().len()], vec![0.0; spec.outputs])?)
            }
            None => Err(Error::IncompatibleExpansion),
        }
    });
    let layers = layers.collect::<Result<_, _>>()?;
    if source_layers.next().is_some() {
        return Err(Error::IncompatibleExpansion);
    }
    Ok(Network::new(layers)?)
}

/// `target`, whose first output channels are those of `source`.
fn widen_layer(source: &Layer, target: &Layer) -> Result<Layer, Error> {
    let spec = *target.spec();
    let (inputs, channels) = (source.spec().inputs, source.spec().channels());
    if inputs > spec.inputs || channels > spec.channels() {
        return Err(Error::IncompatibleExpansion);
    }
    let (mut weights, mut bias) = (target.weights().to_vec(), target.bias().to_vec());
    // A pixel-shuffle layer has four groups of output channels, and each group is widened.
    let (taps, groups) = (spec.kernel * spec.kernel, spec.outputs / spec.channels());
    let mut kernel =
        ArrayViewMut4::from_shape((taps, spec.inputs, groups, spec.channels()), &mut weights)?;
    kernel.slice_mut(s![.., .., .., ..channels]).fill(0.0);
    kernel
        .slice_mut(s![.., ..inputs, .., ..channels])
        .assign(&ArrayView4::from_shape((taps, inputs, groups, channels), source.weights())?);
    ArrayViewMut2::from_shape((groups, spec.channels()), &mut bias)?
        .slice_mut(s![.., ..channels])
        .assign(&ArrayView2::from_shape((groups, channels), source.bias())?);
    Ok(Layer::new(spec, weights, bias)?)
}
