//! Which enrolled prints are of one finger.

use ridgepair_core::{FingerKey, ReferenceIdentity};

use crate::Entry;

impl Entry {
    /// The id prefix of a transaction's print whose stored subject is its file name.
    ///
    /// Format-1 galleries can hold such prints. Different people's files share names, so the prefix
    /// identifies the person and the subject does not.
    pub fn get_transaction_id(&self) -> Option<&str> {
        let (prefix, _idc) = self.id.rsplit_once(':')?;
        (self.subject.as_ref() == Some(&self.origin)).then_some(prefix)
    }
}

impl ReferenceIdentity for Entry {
    fn id(&self) -> &str {
        &self.id
    }

    fn finger_key(&self) -> FingerKey<'_> {
        let key = FingerKey::new(&self.id, self.subject.as_deref(), self.finger.as_deref());
        match (key, self.get_transaction_id()) {
            (FingerKey::Named(_, finger), Some(prefix)) => FingerKey::Transaction(prefix, finger),
            (key, _) => key,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stored_entries_group_only_if_they_name_one_finger_of_one_person() {
        let make_entry = |[id, subject, finger]: [&str; 3]| Entry {
            id: id.into(),
            subject: Some(subject.into()),
            finger: Some(finger.into()),
            origin: "card.an2".into(),
            ppi: [500.0; 2],
        };
        for (first, second, expected) in [
            (["a", "ann", "2"], ["b", "ann", "2.0"], true),
            (["a", "ann", "0"], ["b", "ann", "0"], false),
            (["alice:2", "card.an2", "2"], ["bob:2", "card.an2", "2"], false),
            (["alice:1", "card.an2", "1"], ["alice:11", "card.an2", "1"], true),
        ] {
            let [first, second] = [first, second].map(make_entry);
            assert_eq!(first.finger_key() == second.finger_key(), expected, "{first:?}");
        }
    }
}
