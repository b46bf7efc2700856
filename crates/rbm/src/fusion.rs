//! An RBM that reads its inputs by name.

use std::collections::BTreeSet;

use ridgepair_core::{Fusion, FusionFeatures, StageError};

use crate::{Error, Rbm};

/// An [`Rbm`] with a name for each input. Features with other names are ignored.
#[derive(Clone, Debug, PartialEq)]
pub struct RbmFusion {
    input_names: Vec<String>,
    rbm: Rbm,
}

impl RbmFusion {
    /// Checks that `input_names` has one distinct name for each input of `rbm`, in its order.
    pub fn new(input_names: Vec<String>, rbm: Rbm) -> Result<Self, Error> {
        Error::check_length("input names", rbm.inputs(), input_names.len())?;
        if BTreeSet::from_iter(&input_names).len() < input_names.len() {
            return Err(Error::Malformed("two inputs have the same name"));
        }
        Ok(Self { input_names, rbm })
    }

    /// The name of each input.
    pub fn input_names(&self) -> &[String] {
        &self.input_names
    }

    /// The machine.
    pub fn rbm(&self) -> &Rbm {
        &self.rbm
    }

    /// The log-odds of a mate.
    pub fn compute_log_odds(&self, features: &FusionFeatures) -> Result<f32, Error> {
        let inputs = self.input_names.iter().map(|name| {
            features.get(name).ok_or_else(|| Error::MissingInput {
                name: name.clone(),
                available: features.iter().map(|(name, _)| name.to_owned()).collect(),
            })
        });
        self.rbm.log_odds(&inputs.collect::<Result<Vec<_>, _>>()?)
    }
}

impl Fusion for RbmFusion {
    fn fuse(&self, features: &FusionFeatures) -> Result<f32, StageError> {
        Ok(self.compute_log_odds(features)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inputs_are_matched_by_name_in_any_order() {
        // Without hidden units the log-odds are 0.5 + a + 10 b.
        let rbm = Rbm { mean: vec![0.0; 2], scale: vec![1.0; 2], parameters: vec![0.5, 1.0, 10.0] };
        let build = |names: &[&str]| {
            RbmFusion::new(names.iter().map(|&name| name.into()).collect(), rbm.clone())
        };
        let features = FusionFeatures {
            scores: vec![("b".into(), 2.0), ("unused".into(), 7.0)],
            registration: vec![("a".into(), 3.0)],
        };
        assert_eq!(build(&["a", "b"]).unwrap().compute_log_odds(&features), Ok(23.5));
        let missing = build(&["a", "c"]).unwrap().compute_log_odds(&features);
        assert!(matches!(missing, Err(Error::MissingInput { name, .. }) if name == "c"));
        assert!(build(&["a"]).is_err() && build(&["a", "a"]).is_err());
    }
}
