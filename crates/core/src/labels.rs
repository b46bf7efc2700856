//! Canonical forms of the subject and finger values that group prints.

use std::borrow::Cow;

/// Common spellings of a missing value, in upper case.
const PLACEHOLDERS: [&str; 12] =
    ["#N/A", "<NA>", "N.A.", "N/A", "NA", "NAN", "NIL", "NONE", "NULL", "TBD", "UNK", "UNKNOWN"];

/// Returns `subject`, or `None` if it is empty or a placeholder such as `NA`, `unknown` or `-`.
pub fn normalize_subject(subject: &str) -> Option<&str> {
    (!is_placeholder(subject.trim())).then_some(subject)
}

/// Returns the canonical form of a finger label, or `None` if it means that the finger is unknown.
///
/// ```
/// use ridgepair_core::normalize_finger;
///
/// for spelling in ["2", "02", "2.0", "2,0"] {
///     assert_eq!(normalize_finger(spelling).as_deref(), Some("2"));
/// }
/// assert_eq!(normalize_finger("right index").as_deref(), Some("right index"));
/// assert_eq!(normalize_finger("0"), None);
/// assert_eq!(normalize_finger("unknown"), None);
/// ```
pub fn normalize_finger(finger: &str) -> Option<Cow<'_, str>> {
    let trimmed = finger.trim();
    if is_placeholder(trimmed) {
        return None;
    }
    let number = trimmed.replace(',', ".").parse::<f64>().ok();
    match number.filter(|&number| f64::from(number as u32) == number).map(|number| number as u32) {
        Some(0) => None,
        Some(integer) => Some(Cow::Owned(integer.to_string())),
        None => Some(Cow::Borrowed(finger)),
    }
}

/// Used as a key, a placeholder would group all the prints that have it.
fn is_placeholder(text: &str) -> bool {
    let is_surname = matches!(text, "Na" | "Nan");
    !text.contains(char::is_alphanumeric)
        || !is_surname && PLACEHOLDERS.iter().any(|word| text.eq_ignore_ascii_case(word))
}
