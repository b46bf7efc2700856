//! The named configurations of the pipeline.

/// A named configuration of the pipeline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Preset {
    /// The most accurate and the fastest.
    #[default]
    Default,
    /// The method as Zhu et al. published it.
    Paper,
}

impl Preset {
    /// Every preset.
    pub const ALL: [Self; 2] = [Self::Default, Self::Paper];

    /// The name on the command line and in model files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::Paper => "paper",
        }
    }
}
