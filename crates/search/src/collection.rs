//! References that can be searched.

use std::borrow::{Borrow, Cow};

use ridgepair_core::Error;
use ridgepair_extract::{IndexCode, Template};

/// References that can be searched, in memory or in any storage.
pub trait Collection: Sync {
    /// The number of references.
    fn count(&self) -> usize;

    /// The [index code](Template::index_code) at `index`, which every search reads. `index` is less
    /// than [`count`](Self::count).
    fn index_code(&self, index: usize) -> &IndexCode;

    /// The template at `index`, or `None` if it is no longer available. A search reads only a few.
    /// Report a failure of the storage as [`Error::Storage`].
    fn template(&self, index: usize) -> Result<Option<Cow<'_, Template>>, Error>;
}

impl<T: Borrow<Template> + Sync> Collection for &[T] {
    fn count(&self) -> usize {
        self.len()
    }

    fn index_code(&self, index: usize) -> &IndexCode {
        self[index].borrow().index_code()
    }

    fn template(&self, index: usize) -> Result<Option<Cow<'_, Template>>, Error> {
        Ok(self.get(index).map(|template| Cow::Borrowed(template.borrow())))
    }
}
