//! A print's stored features and their hashes.

use sha2::{Digest, Sha256};

use crate::entry::Hash;

/// An extractor's output for one image.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct StoredFeatures {
    /// The extractor's id. The default, which is empty, marks features that must be rebuilt.
    pub extractor_id: String,
    /// The small part, which a search reads for every print.
    pub index_code: Vec<u8>,
    /// The template, which a search reads for its shortlist.
    pub data: Vec<u8>,
}

impl StoredFeatures {
    pub(crate) fn compute_hash(&self) -> Hash {
        hash_parts([self.extractor_id.as_bytes(), &self.index_code, &self.data])
    }
}

/// A row of the `features` table, not yet verified.
///
/// Hashing takes longer than reading, so threads that share a gallery verify outside their lock.
pub struct FeatureRow {
    pub(crate) hash: Hash,
    pub(crate) data: Vec<u8>,
}

impl FeatureRow {
    /// Returns the template's bytes if they were stored with `extractor_id` and `index_code`.
    pub fn verify(self, extractor_id: &str, index_code: &[u8]) -> Option<Vec<u8>> {
        (hash_parts([extractor_id.as_bytes(), index_code, &self.data]) == self.hash)
            .then_some(self.data)
    }
}

fn hash_parts(parts: [&[u8]; 3]) -> Hash {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hasher.finalize().into()
}

/// The checksum that lets a load verify `index_code` without reading the template. `row_hash`
/// binds it to one print.
pub(crate) fn compute_index_checksum(
    row_hash: &Hash,
    extractor_id: &str,
    index_code: &[u8],
) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(row_hash);
    hasher.update(&(extractor_id.len() as u64).to_le_bytes());
    hasher.update(extractor_id.as_bytes());
    hasher.update(index_code);
    hasher.finalize()
}
