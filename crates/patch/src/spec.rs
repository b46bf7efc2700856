//! The input of one pair network: a tensor and its windows.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::patches::PatchConfig;

/// Pixels between neighbouring windows of a network, which is the product of its strides.
pub const WINDOW_STRIDE: usize = 16;
const MAX_PATCH_SIZE: usize = 512;
/// Networks with patches of this size also read the whole overlap, resized to one patch.
const RESIZED_PATCH_SIZE: usize = 192;

/// A kind of tensor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TensorKind {
    /// The paper's FIT: the two ridge maps.
    Fit,
    /// The paper's OFT: the two modelled orientations, each as cos 2θ and sin 2θ.
    Oft,
    /// Local similarity features that are invariant to rotation and polarity. The matcher builds it.
    Agreement,
}

impl TensorKind {
    const ALL: [Self; 3] = [Self::Fit, Self::Oft, Self::Agreement];

    /// The number of channels.
    pub const fn channel_count(self) -> usize {
        match self {
            Self::Fit => 2,
            Self::Oft => 4,
            Self::Agreement => 16,
        }
    }

    /// 2 if the tensor is also built with the reference first, and otherwise 1.
    pub fn order_count(self) -> usize {
        if self == Self::Agreement { 1 } else { 2 }
    }

    fn name(self) -> &'static str {
        ["fit", "oft", "agreement"][self as usize]
    }
}

/// The arrangement of patches in a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PatchLayout {
    /// One patch, for a cCNN.
    Single,
    /// Method A, for a pCNN: 3×3 patches with centres 16 px apart.
    MacroA,
    /// Method B, for a pCNN: 3×3 patches with centres 32 px apart.
    MacroB,
}

impl PatchLayout {
    const ALL: [Self; 3] = [Self::Single, Self::MacroA, Self::MacroB];

    fn suffix(self) -> &'static str {
        ["", "a", "b"][self as usize]
    }
}

/// A tensor and its windows. It is serialised as its name, such as `fit-64` or `oft-32a`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct PatchSpec {
    kind: TensorKind,
    patch_size: usize,
    layout: PatchLayout,
}

/// A name or a patch size that is not a valid [`PatchSpec`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "invalid network name {0:?}: expected a name such as fit-64, oft-192 or fit-32b, \
     with a size that is a multiple of {WINDOW_STRIDE} up to {MAX_PATCH_SIZE}"
)]
pub struct InvalidPatchSpec(String);

impl PatchSpec {
    /// Checks that `patch_size` is a multiple of [`WINDOW_STRIDE`], up to 512 pixels.
    pub fn new(
        kind: TensorKind,
        patch_size: usize,
        layout: PatchLayout,
    ) -> Result<Self, InvalidPatchSpec> {
        let spec = Self { kind, patch_size, layout };
        let is_valid =
            (1..=MAX_PATCH_SIZE).contains(&patch_size) && patch_size.is_multiple_of(WINDOW_STRIDE);
        if is_valid { Ok(spec) } else { Err(InvalidPatchSpec(spec.to_string())) }
    }

    /// The specifications of the paper's 8 cCNNs and 16 pCNNs.
    pub fn list_paper_specs() -> Vec<Self> {
        let mut specs = Vec::new();
        for kind in [TensorKind::Fit, TensorKind::Oft] {
            for layout in PatchLayout::ALL {
                let sizes = if layout == PatchLayout::Single {
                    [64, 80, 96, 192]
                } else {
                    [32, 48, 64, 96]
                };
                specs.extend(sizes.map(|patch_size| Self { kind, patch_size, layout }));
            }
        }
        specs
    }

    /// The kind of tensor.
    pub fn kind(self) -> TensorKind {
        self.kind
    }

    /// The side of one patch, in pixels.
    pub fn patch_size(self) -> usize {
        self.patch_size
    }

    /// The arrangement of patches in a window.
    pub fn layout(self) -> PatchLayout {
        self.layout
    }

    /// The window geometry in cells of [`WINDOW_STRIDE`] pixels.
    pub fn cell_config(self) -> PatchConfig {
        PatchConfig {
            size: self.patch_size / WINDOW_STRIDE,
            stride: 1,
            macro_spacing: self.layout as usize,
        }
    }

    /// The side of a whole window, in pixels.
    pub fn window_size(self) -> usize {
        self.cell_config().window_size() * WINDOW_STRIDE
    }

    /// Whether the whole overlap, resized to one window, is an additional window.
    pub fn includes_resized_overlap(self) -> bool {
        self.patch_size == RESIZED_PATCH_SIZE
    }

    /// Pixels between the tensor's samples.
    pub fn sample_step(self) -> usize {
        match self.kind {
            TensorKind::Fit => 2,
            TensorKind::Oft if self.includes_resized_overlap() => 4,
            TensorKind::Oft => 8,
            TensorKind::Agreement => 4,
        }
    }
}

impl fmt::Display for PatchSpec {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}-{}{}", self.kind.name(), self.patch_size, self.layout.suffix())
    }
}

impl FromStr for PatchSpec {
    type Err = InvalidPatchSpec;

    fn from_str(name: &str) -> Result<Self, InvalidPatchSpec> {
        let parse = || {
            let (kind_name, rest) = name.split_once('-')?;
            let kind = TensorKind::ALL.into_iter().find(|kind| kind.name() == kind_name)?;
            let (size, layout) = PatchLayout::ALL
                .into_iter()
                .rev()
                .find_map(|layout| Some((rest.strip_suffix(layout.suffix())?, layout)))?;
            Self::new(kind, size.parse().ok()?, layout).ok().filter(|spec| spec.to_string() == name)
        };
        parse().ok_or_else(|| InvalidPatchSpec(name.to_owned()))
    }
}

impl TryFrom<String> for PatchSpec {
    type Error = InvalidPatchSpec;

    fn try_from(name: String) -> Result<Self, InvalidPatchSpec> {
        name.parse()
    }
}

impl From<PatchSpec> for String {
    fn from(spec: PatchSpec) -> Self {
        spec.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_parsed_and_validated() {
        assert_eq!(PatchSpec::list_paper_specs().len(), 24);
        for (name, window_size) in
            [("fit-48b", 48 + 2 * 32), ("oft-32a", 64), ("agreement-128", 128)]
        {
            assert_eq!(name.parse::<PatchSpec>().unwrap().window_size(), window_size);
        }
        for name in ["fit-65", "fit-0", "fit-064", "fit-64c", "fat-64", "fit", "fit-1024"] {
            assert!(name.parse::<PatchSpec>().is_err(), "{name}");
        }
    }
}
