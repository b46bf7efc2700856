//! The bytes of ridgepair's trained model, which records the recipe that trained each network.
//!
//! It is trained on NIST's MINEX III validation imagery, which is in the public domain.
//!
//! ```
//! assert!(ridgepair_weights::MODEL.len() < 8_000_000);
//! ```

/// A model file, for `ridgepair::Model::from_bytes`.
pub static MODEL: &[u8] = include_bytes!("../model/ridgepair.safetensors");
