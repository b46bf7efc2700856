//! The pair network that each patch spec needs.

use ridgepair_nets::{Architecture, CcnnConfig, PcnnConfig};
use ridgepair_patch::{PatchSpec, TensorKind, WINDOW_STRIDE};

/// A cCNN for single patches, and a pCNN for macro-patches.
pub(crate) fn select_pair_architecture(spec: PatchSpec) -> Box<dyn Architecture> {
    let (pooling_stages, hidden_channels) = match spec.kind() {
        TensorKind::Fit => (2 + usize::from(spec.includes_resized_overlap()), 16),
        TensorKind::Oft => (1 + usize::from(spec.includes_resized_overlap()), 16),
        TensorKind::Agreement => (2, 32),
    };
    let atomic = CcnnConfig {
        window_stride: WINDOW_STRIDE / spec.sample_step(),
        pooling_stages,
        hidden_channels,
        ..CcnnConfig::architecture_i(
            spec.kind().channel_count(),
            spec.patch_size() / spec.sample_step(),
        )
    };
    match spec.cell_config().macro_spacing {
        0 => Box::new(atomic),
        patch_spacing => Box::new(PcnnConfig { atomic, patch_spacing }),
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array4, s};
    use rand::RngExt;
    use ridgepair_synth::seeded;

    use super::*;

    #[test]
    fn dense_pass_equals_a_pass_over_each_window() {
        let rng = &mut seeded(1, &[]);
        for spec in
            PatchSpec::list_paper_specs().into_iter().chain(["agreement-96".parse().unwrap()])
        {
            let network = select_pair_architecture(spec).init_frozen(1).unwrap();
            let (size, stride) =
                (spec.window_size() / spec.sample_step(), WINDOW_STRIDE / spec.sample_step());
            let tensor = Array4::from_shape_simple_fn(
                (1, size + 2 * stride, size + 3 * stride, spec.kind().channel_count()),
                || rng.random_range(-1.0..1.0),
            );
            let dense = network.run(tensor.view()).unwrap().remove(0);
            assert_eq!(dense.dim(), (1, 3, 4, 1), "{spec}");
            for ((_, row, column, _), logit) in dense.indexed_iter() {
                let (top, left) = (row * stride, column * stride);
                let window = tensor.slice(s![.., top..top + size, left..left + size, ..]);
                let single = network.run(window).unwrap().remove(0);
                assert!(single.len() == 1 && (single.sum() - logit).abs() < 1e-5, "{spec}");
            }
        }
    }
}
