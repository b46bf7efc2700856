//! The standard's impression types and friction ridge position codes.

use std::fmt;

use super::Kind;

/// The kind of print that an impression type implies, if it implies one.
pub fn classify_impression(impression: u8) -> Option<Kind> {
    match impression {
        4..=7 | 12..=15 | 32..=39 => Some(Kind::Latent),
        0..=3 | 8..=11 | 20..=27 | 30 | 31 | 41 | 42 => Some(Kind::Reference),
        _ => None,
    }
}

/// The skin that a record shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BodyPart {
    /// Any friction ridge skin, which is treated as a finger.
    Unspecified,
    /// One finger, with its position code if that is known.
    Finger(Option<u8>),
    Slap(Code),
    Palm(Code),
    Foot(Code),
    Other(Code),
}

/// The value that a [`BodyPart`] was derived from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    Position(u8),
    Impression(u8),
}

impl BodyPart {
    /// `positions` are alternatives in descending probability. One that can be a finger suffices.
    pub fn from_positions(positions: &[u8]) -> Self {
        let parts = positions.iter().map(|&position| match position {
            0 => Self::Finger(None),
            1..=12 | 16 | 17 | 19 => Self::Finger(Some(position)),
            18 => Self::Unspecified,
            13..=15 | 40..=55 => Self::Slap(Code::Position(position)),
            20..=38 | 81..=86 => Self::Palm(Code::Position(position)),
            60..=79 => Self::Foot(Code::Position(position)),
            _ => Self::Other(Code::Position(position)),
        });
        let finger = parts.clone().find(|part| part.can_be_finger());
        finger.or_else(|| parts.clone().next()).unwrap_or(Self::Unspecified)
    }

    /// Returns `None` unless the impression type is specific to palms or feet.
    pub fn from_impression(impression: u8) -> Option<Self> {
        match impression {
            10..=15 => Some(Self::Palm(Code::Impression(impression))),
            30..=35 => Some(Self::Foot(Code::Impression(impression))),
            _ => None,
        }
    }

    pub fn can_be_finger(self) -> bool {
        matches!(self, Self::Unspecified | Self::Finger(_))
    }
}

impl fmt::Display for BodyPart {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (name, code) = match self {
            Self::Unspecified | Self::Finger(_) => return formatter.write_str("a finger"),
            Self::Slap(code) => ("a slap of several fingers", code),
            Self::Palm(code) => ("a palm", code),
            Self::Foot(code) => ("a foot", code),
            Self::Other(code) => ("not a known finger", code),
        };
        match code {
            Code::Position(code) => write!(formatter, "{name} (position {code})"),
            Code::Impression(code) => write!(formatter, "{name} (impression type {code})"),
        }
    }
}
