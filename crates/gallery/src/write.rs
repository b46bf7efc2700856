//! Enrolling prints and replacing their features.

use rusqlite::{Connection, params};

use crate::catalog::is_enrolled;
use crate::entry::{Hash, compute_sha256};
use crate::features::compute_index_checksum;
use crate::read::{find_print, read_features};
use crate::{Conflict, Entry, Error, Gallery, MissingReplica, StoredFeatures, StoredPrint};

/// A print to enrol.
#[derive(Debug, Clone, PartialEq)]
pub struct NewPrint {
    /// Its details.
    pub entry: Entry,
    /// The encoded image. Its hash is always stored, to recognise it later.
    pub source: Vec<u8>,
    /// Whether to store the image too. Without it the features cannot be rebuilt.
    pub keep_source: bool,
    /// The image's features.
    pub features: StoredFeatures,
}

/// The result of adding one print.
#[derive(Debug, Clone, PartialEq)]
pub enum Outcome {
    /// It is now enrolled.
    Added,
    /// The same image was enrolled with the same id, subject, finger and resolution.
    AlreadyEnrolled,
    /// Its id is in use; the enrolled print is unchanged.
    Conflict(Conflict),
}

/// A print's parts, for [`store_print`].
pub(crate) struct PrintParts<'a> {
    pub entry: &'a Entry,
    pub source_hash: Hash,
    pub image: Option<&'a [u8]>,
    pub features: &'a StoredFeatures,
}

impl Gallery {
    /// Enrols `prints` in one transaction. On success all of it is on disk; on an error none is.
    ///
    /// A print that is already enrolled takes the new features if their extractor differs, and
    /// gains its image if that is now to be kept. Damaged features or a damaged image are replaced.
    pub fn add(&mut self, prints: &[NewPrint]) -> Result<Vec<Outcome>, Error> {
        let transaction = self.begin_write()?;
        let store = |NewPrint { entry, source, keep_source, features }: &NewPrint| {
            let (source_hash, image) = (compute_sha256(source), keep_source.then_some(&source[..]));
            let parts = PrintParts { entry, source_hash, image, features };
            store_print(&transaction, parts, |stored| stored.extractor_id == features.extractor_id)
        };
        let outcomes = prints.iter().map(store).collect::<Result<_, _>>()?;
        transaction.commit()?;
        Ok(outcomes)
    }

    /// Replaces features in one transaction, skipping the prints that were removed or replaced.
    pub fn set_features(&mut self, updates: &[(StoredPrint, StoredFeatures)]) -> Result<(), Error> {
        let transaction = self.begin_write()?;
        for (print, features) in updates {
            if is_enrolled(&transaction, print)? {
                write_features(&transaction, print, features)?;
            }
        }
        Ok(transaction.commit()?)
    }

    /// Adds the replicas that [`Gallery::read_changes`] found missing, in one transaction.
    pub fn write_replicas(&mut self, replicas: &[MissingReplica]) -> Result<(), Error> {
        let transaction = self.begin_write()?;
        for MissingReplica(print) in replicas {
            if is_enrolled(&transaction, print)? {
                write_replica(&transaction, print, print.index_checksum)?;
            }
        }
        Ok(transaction.commit()?)
    }
}

/// Stores the parts of a print that are missing or damaged, unless its id is in use by another.
/// Valid stored features are replaced only if `should_keep` rejects them.
pub(crate) fn store_print(
    connection: &Connection,
    PrintParts { entry, source_hash, image, features }: PrintParts,
    should_keep: impl Fn(&StoredFeatures) -> bool,
) -> Result<Outcome, Error> {
    entry.validate()?;
    let (print, outcome) = match find_print(connection, &entry.id)? {
        Some(print) => {
            match Conflict::detect(&print.entry, entry, print.source_hash == source_hash) {
                Some(conflict) => return Ok(Outcome::Conflict(conflict)),
                None => (print, Outcome::AlreadyEnrolled),
            }
        }
        None => (insert_entry(connection, entry, source_hash)?, Outcome::Added),
    };
    if let Some(image) = image {
        let sql = "INSERT INTO sources VALUES (?1, ?2)
            ON CONFLICT DO UPDATE SET image = ?2 WHERE image IS NOT ?2";
        connection.prepare_cached(sql)?.execute((print.key, image))?;
    }
    if outcome == Outcome::Added
        || !read_features(connection, print.key)?.is_some_and(|stored| should_keep(&stored))
    {
        write_features(connection, &print, features)?;
    }
    Ok(outcome)
}

fn insert_entry(
    connection: &Connection,
    entry: &Entry,
    source_hash: Hash,
) -> Result<StoredPrint, Error> {
    let Entry { id, subject, finger, origin, ppi: [ppi_x, ppi_y] } = entry;
    let row_hash = entry.compute_row_hash(&source_hash);
    let key = connection
        .prepare_cached("INSERT INTO prints VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)")?
        .insert(params![id, subject, finger, origin, ppi_x, ppi_y, source_hash, row_hash])?;
    Ok(StoredPrint { key, entry: entry.clone(), source_hash, row_hash, index_checksum: None })
}

fn write_features(
    connection: &Connection,
    print: &StoredPrint,
    features @ StoredFeatures { extractor_id, index_code, data }: &StoredFeatures,
) -> Result<(), Error> {
    let mut insert = connection.prepare_cached("REPLACE INTO sketches VALUES (?, ?, ?)")?;
    insert.execute((print.key, extractor_id, index_code))?;
    let mut insert = connection.prepare_cached("REPLACE INTO features VALUES (?, ?, ?)")?;
    insert.execute((print.key, features.compute_hash(), data))?;
    let checksum = compute_index_checksum(&print.row_hash, extractor_id, index_code);
    write_replica(connection, print, Some(checksum))
}

fn write_replica(
    connection: &Connection,
    StoredPrint { key, entry, source_hash, row_hash, .. }: &StoredPrint,
    index_checksum: Option<u32>,
) -> Result<(), Error> {
    let Entry { id, subject, finger, origin, ppi: [x, y] } = entry;
    let sql = "REPLACE INTO replicas VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?1, ?10)";
    let values =
        params![key, id, subject, finger, origin, x, y, source_hash, row_hash, index_checksum];
    connection.prepare_cached(sql)?.execute(values)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{
        EXTRACTOR_ID, TestDirectory, get_image, list_features, list_ids, make_features, make_print,
    };

    #[test]
    fn a_rerun_adds_nothing_and_replaces_only_stale_features() {
        let directory = TestDirectory::new();
        let mut gallery = directory.open_gallery();
        let mut repeat = NewPrint { features: make_features(EXTRACTOR_ID, 1), ..make_print("a") };
        repeat.entry.origin = "moved.png".into();
        assert_eq!(
            gallery.add(&[make_print("a"), repeat.clone()]).unwrap(),
            [Outcome::Added, Outcome::AlreadyEnrolled]
        );
        assert_eq!(list_features(&gallery), [make_print("a").features]);

        repeat.features.extractor_id = "next".into();
        assert_eq!(gallery.add(&[repeat]).unwrap(), [Outcome::AlreadyEnrolled]);
        assert_eq!(list_features(&gallery), [make_features("next", 1)]);
        assert_eq!(gallery.entries().unwrap(), [make_print("a").entry]);
    }

    #[test]
    fn a_used_id_is_never_replaced() {
        let directory = TestDirectory::new();
        let mut gallery = directory.open_gallery();
        gallery.add(&[make_print("a")]).unwrap();
        let files_before = directory.read_files();
        let mut conflicting =
            ["a"; 4].map(|id| NewPrint { features: make_features("next", 1), ..make_print(id) });
        conflicting[0].source.push(0);
        conflicting[1].entry.subject = None;
        conflicting[2].entry.finger = Some("7".into());
        conflicting[3].entry.ppi[1] = 1000.0;
        let causes = ["different image", "no subject", "finger \"7\"", "500x1000 ppi"];
        for (outcome, cause) in gallery.add(&conflicting).unwrap().iter().zip(causes) {
            assert!(
                matches!(outcome, Outcome::Conflict(c) if c.to_string().contains(cause)),
                "{outcome:?}"
            );
        }
        assert!(directory.read_files() == files_before);
    }

    #[test]
    fn an_image_is_stored_only_on_request() {
        let directory = TestDirectory::new();
        let (mut gallery, source) = (directory.open_gallery(), make_print("a").source);
        gallery.add(&[NewPrint { keep_source: false, ..make_print("a") }]).unwrap();
        assert_eq!(get_image(&gallery, "a"), None);
        assert!(!directory.contains(&source[..16]));
        assert_eq!(gallery.add(&[make_print("a")]).unwrap(), [Outcome::AlreadyEnrolled]);
        assert_eq!(get_image(&gallery, "a"), Some(source));
    }

    #[test]
    fn an_invalid_entry_fails_its_whole_batch() {
        let directory = TestDirectory::new();
        let mut gallery = directory.open_gallery();
        let mut without_resolution = make_print("b");
        without_resolution.entry.ppi[0] = f32::NAN;
        for invalid in [without_resolution, make_print("")] {
            let result = gallery.add(&[make_print("a"), invalid]);
            assert!(matches!(result, Err(Error::InvalidEntry { .. })));
        }
        assert!(list_ids(&gallery).is_empty());
    }

    #[test]
    fn rebuilt_features_are_not_given_to_a_print_that_reuses_the_key() {
        let directory = TestDirectory::new();
        let mut gallery = directory.open_gallery();
        gallery.add(&["a", "b"].map(make_print)).unwrap();
        let prints = gallery.read_catalog().unwrap().prints;
        gallery.remove(&["b"]).unwrap();
        gallery.add(&[make_print("c")]).unwrap();
        assert_eq!(gallery.find_print("c").unwrap().unwrap().key, prints[1].key);

        let updates = prints.into_iter().map(|print| (print, make_features("next", 2)));
        gallery.set_features(&Vec::from_iter(updates)).unwrap();
        assert_eq!(list_features(&gallery), [make_features("next", 2), make_print("c").features]);
        assert_eq!(gallery.check().unwrap(), []);
    }

    #[test]
    fn a_full_disk_loses_nothing_that_was_reported() {
        for page_count in [22, 35, 49] {
            let directory = TestDirectory::new();
            let mut gallery = directory.open_gallery();
            gallery.connection.pragma_update(None, "max_page_count", page_count).unwrap();
            let prints: Vec<_> = (10..50).map(|number| make_print(&number.to_string())).collect();
            let mut reported_ids = Vec::new();
            let failure = prints.chunks(2).find_map(|batch| {
                let result = gallery.add(batch);
                if result.is_ok() {
                    reported_ids.extend(batch.iter().map(|print| print.entry.id.clone()));
                }
                result.err()
            });
            assert!(matches!(failure, Some(Error::Full)) && !reported_ids.is_empty());

            let mut gallery = Gallery::open(&directory.path).unwrap();
            assert_eq!(list_ids(&gallery), reported_ids);
            assert_eq!(gallery.check().unwrap(), []);
            gallery.add(&prints).unwrap();
            assert_eq!(list_ids(&gallery).len(), 40);
        }
    }

    #[test]
    fn an_interrupted_write_rolls_back() {
        let (directory, committed_files) = TestDirectory::with_interrupted_write();
        let recovered = Gallery::open(&directory.path).unwrap();
        assert_eq!(list_features(&recovered), ["a", "b"].map(|id| make_print(id).features));
        assert!(directory.read_files() == committed_files);
    }
}
