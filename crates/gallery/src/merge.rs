//! Copying one gallery's prints into another.

use crate::catalog::is_enrolled;
use crate::read::{read_features, read_image};
use crate::write::{PrintParts, store_print};
use crate::{Error, Gallery, Outcome, Problem, StoredFeatures, StoredPrint};

/// A batch ends at either limit, which bounds memory and how long readers wait.
const MAX_BATCH_PRINTS: usize = 256;
const MAX_BATCH_BYTES: usize = 32 << 20;

/// The result of copying one print.
#[derive(Debug, Clone, PartialEq)]
pub struct CopyResult {
    /// The print's id.
    pub id: String,
    /// `None` if too little of it was readable to be copied.
    pub outcome: Option<Outcome>,
    /// The damage that lost the print or its image. Damaged features are no loss if the image is
    /// intact: they are copied as stale, to be rebuilt.
    pub loss: Option<Problem>,
}

/// The readable parts of a print.
struct Record<'a> {
    print: &'a StoredPrint,
    image: Option<Vec<u8>>,
    features: Option<StoredFeatures>,
    loss: Option<Problem>,
}

impl Gallery {
    /// Copies all that is readable of every print of `source` into this gallery.
    ///
    /// A print that is already here keeps its features, because extractor ids have no order. Prints
    /// are committed in batches: after an error the earlier ones remain, and a rerun continues.
    pub fn merge_from(&mut self, source: &Gallery) -> Result<Vec<CopyResult>, Error> {
        let catalog = source.read_catalog()?;
        let mut results = self.copy_prints(source, &catalog.prints)?;
        results.extend(catalog.lost_ids.into_iter().map(|id| CopyResult {
            loss: Some(Problem::Details(id.clone())),
            outcome: None,
            id,
        }));
        Ok(results)
    }

    pub(crate) fn copy_prints<'a>(
        &mut self,
        source: &Gallery,
        prints: impl IntoIterator<Item = &'a StoredPrint>,
    ) -> Result<Vec<CopyResult>, Error> {
        let (mut results, mut batch, mut batch_bytes) = (Vec::new(), Vec::new(), 0);
        for print in prints {
            let Some(record) = source.read_record(print)? else { continue };
            batch_bytes += record.features.as_ref().map_or(0, |features| features.data.len())
                + record.image.as_ref().map_or(0, Vec::len);
            batch.push(record);
            if batch.len() == MAX_BATCH_PRINTS || batch_bytes >= MAX_BATCH_BYTES {
                results.extend(self.store_records(std::mem::take(&mut batch))?);
                batch_bytes = 0;
            }
        }
        results.extend(self.store_records(batch)?);
        Ok(results)
    }

    /// Returns `None` if another process has removed `print`.
    fn read_record<'a>(&self, print: &'a StoredPrint) -> Result<Option<Record<'a>>, Error> {
        let connection = &*self.begin_read()?;
        if !is_enrolled(connection, print)? {
            return Ok(None);
        }
        let features = read_features(connection, print.key)?;
        let (image, mut loss) = match read_image(connection, print) {
            Err(Error::Damaged(problem)) => (None, Some(problem)),
            image => (image?, None),
        };
        if image.is_none() && features.is_none() {
            loss = Some(Problem::Features(print.entry.id.clone()));
        }
        Ok(Some(Record { print, image, features, loss }))
    }

    fn store_records(&mut self, records: Vec<Record>) -> Result<Vec<CopyResult>, Error> {
        let transaction = self.begin_write()?;
        let store = |Record { print, image, features, loss }| {
            let StoredPrint { entry, source_hash, .. } = print;
            let is_usable = image.is_some() || features.is_some();
            let (image, features) = (image.as_deref(), &features.unwrap_or_default());
            let parts = PrintParts { entry, source_hash: *source_hash, image, features };
            let should_keep = |stored: &StoredFeatures| !stored.extractor_id.is_empty();
            let outcome = is_usable.then(|| store_print(&transaction, parts, should_keep));
            Ok(CopyResult { id: entry.id.clone(), outcome: outcome.transpose()?, loss })
        };
        let results = records.into_iter().map(store).collect::<Result<_, Error>>()?;
        transaction.commit()?;
        Ok(results)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::NewPrint;
    use crate::testing::{
        TestDirectory, get_image, list_features, list_ids, make_features, make_print,
    };

    #[test]
    fn merging_has_the_outcomes_of_adding() {
        let directories = [TestDirectory::new(), TestDirectory::new()];
        let [mut target, mut source] = directories.each_ref().map(TestDirectory::open_gallery);
        target.add(&["a", "b"].map(make_print)).unwrap();
        let offered = [
            NewPrint { features: make_features("older", 1), ..make_print("a") },
            NewPrint { source: vec![1], ..make_print("b") },
            NewPrint { keep_source: false, ..make_print("c") },
            make_print("d"),
        ];
        source.add(&offered).unwrap();

        let results = target.merge_from(&source).unwrap().into_iter();
        let (ids, outcomes): (Vec<_>, Vec<_>) =
            results.map(|result| (result.id, result.outcome.unwrap())).unzip();
        assert_eq!(ids, ["a", "b", "c", "d"]);
        use Outcome::{Added, AlreadyEnrolled, Conflict};
        assert!(matches!(outcomes[..], [AlreadyEnrolled, Conflict(_), Added, Added]));
        assert_eq!(list_features(&target), ["a", "b", "c", "d"].map(|id| make_print(id).features));
        assert_eq!(get_image(&target, "d"), Some(make_print("d").source));
        assert!(target.find_print("c").unwrap().unwrap().has_source(&make_print("c").source));
        assert_eq!(target.check().unwrap(), []);
    }

    #[test]
    fn several_batches_merge_even_into_their_own_file() {
        let directories = [TestDirectory::new(), TestDirectory::new()];
        let mut source = directories[1].open_gallery();
        let make_small = |n: usize| NewPrint { source: vec![0], ..make_print(&n.to_string()) };
        source.add(&Vec::from_iter((0..MAX_BATCH_PRINTS + 3).map(make_small))).unwrap();
        for (directory, expected) in
            directories.iter().zip([Outcome::Added, Outcome::AlreadyEnrolled])
        {
            let results = directory.open_gallery().merge_from(&source).unwrap();
            assert_eq!(results.len(), MAX_BATCH_PRINTS + 3);
            assert!(results.iter().all(|result| result.outcome.as_ref() == Some(&expected)));
            assert_eq!(directory.open_gallery().entries().unwrap(), source.entries().unwrap());
        }
    }

    #[test]
    fn the_readable_parts_of_damaged_prints_are_copied() {
        let directories = [TestDirectory::new(), TestDirectory::new()];
        let [mut target, mut source] = directories.each_ref().map(TestDirectory::open_gallery);
        source.add(&["a", "b", "c", "d"].map(make_print)).unwrap();
        let damage = "UPDATE features SET data = x'00' WHERE print IN (1, 3);
                      UPDATE sources SET image = x'00' WHERE print IN (2, 3)";
        source.connection.execute_batch(damage).unwrap();

        let losses = target.merge_from(&source).unwrap().into_iter().map(|result| result.loss);
        let expected =
            [None, Some(Problem::Source("b".into())), Some(Problem::Features("c".into())), None];
        assert_eq!(Vec::from_iter(losses), expected);
        assert_eq!(list_ids(&target), ["a", "b", "d"]);
        assert_eq!(
            list_features(&target)[..2],
            [StoredFeatures::default(), make_print("b").features]
        );
        assert_eq!(get_image(&target, "a"), Some(make_print("a").source));
        assert_eq!(target.check().unwrap(), []);
    }
}
