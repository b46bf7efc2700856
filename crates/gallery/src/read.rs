//! Verified reads of details, images and features.

use rusqlite::Connection;

use crate::catalog::{is_enrolled, read_catalog, read_print};
use crate::rows::{Lookup, look_up_row};
use crate::{Catalog, Entry, Error, FeatureRow, Gallery, Problem, StoredFeatures, StoredPrint};

impl Gallery {
    /// Reads every print's details, and lists the prints whose details are lost to damage.
    pub fn read_catalog(&self) -> Result<Catalog, Error> {
        let mut catalog = read_catalog(&*self.begin_read()?)?;
        catalog.prints.sort_unstable_by(|a, b| a.entry.id.cmp(&b.entry.id));
        Ok(catalog)
    }

    /// Every print's details, in the byte order of their ids. A lost print is an error.
    pub fn entries(&self) -> Result<Vec<Entry>, Error> {
        let Catalog { prints, lost_ids } = self.read_catalog()?;
        match lost_ids.into_iter().next() {
            Some(id) => Err(Error::Damaged(Problem::Details(id))),
            None => Ok(prints.into_iter().map(|print| print.entry).collect()),
        }
    }

    /// Finds the print with this `id`.
    pub fn find_print(&self, id: &str) -> Result<Option<StoredPrint>, Error> {
        find_print(&*self.begin_read()?, id)
    }

    /// Whether `print` has been neither removed nor replaced since it was read.
    pub fn is_enrolled(&self, print: &StoredPrint) -> Result<bool, Error> {
        is_enrolled(&*self.begin_read()?, print)
    }

    /// Reads and verifies the image of `print`. Returns `None` if it was not kept.
    pub fn read_image(&self, print: &StoredPrint) -> Result<Option<Vec<u8>>, Error> {
        read_image(&self.connection, print)
    }

    /// Reads and verifies the features of `print`. Returns `None` if they are damaged or removed.
    pub fn read_features(&self, print: &StoredPrint) -> Result<Option<StoredFeatures>, Error> {
        read_features(&*self.begin_read()?, print.key)
    }

    /// Reads only the template of `print`, for a caller that holds its index code. Returns `None`
    /// if it is unreadable or removed.
    pub fn read_feature_row(&self, print: &StoredPrint) -> Result<Option<FeatureRow>, Error> {
        read_feature_row(&self.connection, print.key)
    }
}

pub(crate) fn find_print(connection: &Connection, id: &str) -> Result<Option<StoredPrint>, Error> {
    let sql = "SELECT key FROM prints WHERE id = ?1";
    let print = match look_up_row(connection, sql, [id], |row| row.get(0))? {
        Lookup::Absent => return Ok(None),
        Lookup::Found(key) => read_print(connection, key)?,
        Lookup::Damaged => None,
    };
    let print = print.filter(|print| print.entry.id == id);
    print.map(Some).ok_or_else(|| Error::Damaged(Problem::Details(id.to_owned())))
}

pub(crate) fn read_image(
    connection: &Connection,
    print: &StoredPrint,
) -> Result<Option<Vec<u8>>, Error> {
    let sql = "SELECT image FROM sources WHERE print = ?1";
    match look_up_row(connection, sql, [print.key], |row| row.get::<_, Vec<u8>>(0))? {
        Lookup::Absent => Ok(None),
        Lookup::Found(image) if print.has_source(&image) => Ok(Some(image)),
        _ => Err(Error::Damaged(Problem::Source(print.entry.id.clone()))),
    }
}

pub(crate) fn read_features(
    connection: &Connection,
    key: i64,
) -> Result<Option<StoredFeatures>, Error> {
    let sql = "SELECT stamp, sketch FROM sketches WHERE print = ?1";
    let lookup = look_up_row(connection, sql, [key], |row| <(String, Vec<u8>)>::try_from(row))?;
    let Lookup::Found((extractor_id, index_code)) = lookup else { return Ok(None) };
    let data =
        read_feature_row(connection, key)?.and_then(|row| row.verify(&extractor_id, &index_code));
    Ok(data.map(|data| StoredFeatures { extractor_id, index_code, data }))
}

fn read_feature_row(connection: &Connection, key: i64) -> Result<Option<FeatureRow>, Error> {
    let sql = "SELECT features_sha256, data FROM features WHERE print = ?1";
    let parse = |row: &rusqlite::Row| Ok(FeatureRow { hash: row.get(0)?, data: row.get(1)? });
    Ok(look_up_row(connection, sql, [key], parse)?.into_option())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{TestDirectory, get_image, list_features, make_print};

    #[test]
    fn prints_round_trip() {
        let directory = TestDirectory::new();
        let ids = ["b", "指紋", "o'brien; \"x\" %_", "a\0b", "007", "7", "B"];
        let mut prints = ids.map(make_print);
        prints[0].entry =
            Entry { subject: None, finger: None, ppi: [499.9, 1000.1], ..make_print("b").entry };
        (prints[1].source, prints[1].features) = Default::default();
        directory.open_gallery().add(&prints).unwrap();

        let gallery = Gallery::open(&directory.path).unwrap();
        prints.sort_by(|a, b| a.entry.id.cmp(&b.entry.id));
        assert_eq!(gallery.entries().unwrap(), prints.clone().map(|print| print.entry));
        assert_eq!(list_features(&gallery), prints.clone().map(|print| print.features));
        for print in prints {
            assert_eq!(get_image(&gallery, &print.entry.id), Some(print.source));
        }
        assert_eq!(gallery.find_print("absent").unwrap(), None);
    }

    #[test]
    fn readers_see_whole_batches_while_another_connection_enrols() {
        let directory = TestDirectory::new();
        let (reader, mut writer) = (directory.open_gallery(), directory.open_gallery());
        let enrolment = std::thread::spawn(move || {
            for batch in 0..10 {
                writer.add(&["a", "b", "c"].map(|id| make_print(&format!("{id}{batch}")))).unwrap();
            }
        });
        while !enrolment.is_finished() {
            assert_eq!(list_features(&reader).len() % 3, 0);
        }
        enrolment.join().unwrap();
        assert_eq!(reader.entries().unwrap().len(), 30);
    }
}
