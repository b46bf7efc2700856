//! The identity of a reference print and of its finger.

use std::borrow::Cow;

use crate::labels::{normalize_finger, normalize_subject};

/// A key that is equal for all prints of one finger.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FingerKey<'a> {
    /// A subject and one of their fingers.
    Named(&'a str, Cow<'a, str>),
    /// The id of a transaction whose subject is not known, and one of its fingers.
    Transaction(&'a str, Cow<'a, str>),
    /// The id of a print that lacks either, and so has no known mates.
    Unlabelled(&'a str),
}

impl<'a> FingerKey<'a> {
    /// The key of a print with this metadata.
    pub fn new(id: &'a str, subject: Option<&'a str>, finger: Option<&'a str>) -> Self {
        (subject.and_then(normalize_subject).zip(finger.and_then(normalize_finger)))
            .map_or(Self::Unlabelled(id), |(subject, finger)| Self::Named(subject, finger))
    }
}

/// A reference that candidate lists can order and deduplicate.
pub trait ReferenceIdentity {
    /// The unique id, which orders candidates with equal scores.
    fn id(&self) -> &str;

    /// The key of its finger.
    fn finger_key(&self) -> FingerKey<'_>;
}
