//! The two uses of a file's prints.

/// How a file's prints will be used. It determines which records of a transaction are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Its reference records, without markup: their features must depend on their images alone.
    Reference,
    /// Its latent records, or its reference records if it has none, once for each Type-9 record. A
    /// latent whose lateral reversal is unknown gives an unmirrored and a mirrored source.
    Latent,
}
