//! Finding damage.

use crate::catalog::{DetailsTable, is_enrolled};
use crate::read::{read_features, read_image};
use crate::rows::{Lookup, ignore_damage, look_up_row, visit_rows};
use crate::{Error, Gallery, Problem, StoredPrint};

impl Gallery {
    /// Runs SQLite's integrity check, and verifies every print's details, image and features.
    /// An intact gallery has no problems.
    pub fn check(&self) -> Result<Vec<Problem>, Error> {
        let mut problems = self.check_structure()?;
        let catalog = self.read_catalog()?;
        for print in &catalog.prints {
            problems.extend(self.check_print(print)?);
        }
        problems.extend(catalog.lost_ids.into_iter().map(Problem::Details));
        problems.dedup();
        Ok(problems)
    }

    fn check_structure(&self) -> Result<Vec<Problem>, Error> {
        let mut messages = Vec::new();
        let is_finished = visit_rows(&self.connection, "PRAGMA integrity_check", [], |row| {
            messages.extend(ignore_damage(row.get::<_, String>(0))?.filter(|text| text != "ok"));
            Ok(())
        })?;
        if !is_finished {
            messages.push("the integrity check stopped at an unreadable page".to_owned());
        }
        let orphan = look_up_row(&self.connection, "PRAGMA foreign_key_check", [], |_| Ok(()))?;
        if orphan.into_option().is_some() {
            messages.push("images or features belong to no print".to_owned());
        }
        Ok(messages.into_iter().map(Problem::Structure).collect())
    }

    /// Each print has its own transaction, so that a long check does not block writers.
    fn check_print(&self, print: &StoredPrint) -> Result<Vec<Problem>, Error> {
        let connection = &*self.begin_read()?;
        let (mut problems, id) = (Vec::new(), &print.entry.id);
        if !is_enrolled(connection, print)? {
            return Ok(problems);
        }
        for &table in DetailsTable::list(connection)? {
            let sql = format!("SELECT * FROM {} WHERE rowid = ?1", table.get_name());
            match look_up_row(connection, &sql, [print.key], |row| table.parse_row(row))? {
                Lookup::Found(Some(_)) => {}
                Lookup::Absent if table == DetailsTable::Replicas => {}
                _ => problems.push(Problem::Details(id.clone())),
            }
        }
        match read_image(connection, print) {
            Err(Error::Damaged(problem)) => problems.push(problem),
            image => drop(image?),
        }
        if read_features(connection, print.key)?.is_none() {
            problems.push(Problem::Features(id.clone()));
        }
        Ok(problems)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::fs;

    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::schema::PAGE_BYTES;
    use crate::testing::{EXTRACTOR_ID, TestDirectory, copy_code, get_image, list_ids, make_print};
    use crate::{IndexState, NewPrint};

    fn check_after(damage: impl Fn(&mut Vec<u8>)) -> Result<Vec<Problem>, Error> {
        let directory = TestDirectory::new();
        directory.open_gallery().add(&["a", "b"].map(make_print)).unwrap();
        let mut bytes = fs::read(&directory.path).unwrap();
        damage(&mut bytes);
        fs::write(&directory.path, bytes).unwrap();
        Gallery::open(&directory.path)?.check()
    }

    #[test]
    fn one_flipped_bit_is_traced_to_its_print() {
        for (text, expected) in [
            ("subject of b", Problem::Details("b".into())),
            ("image of b", Problem::Source("b".into())),
            ("features of a", Problem::Features("a".into())),
            ("index code of b", Problem::Features("b".into())),
        ] {
            let problems = check_after(|bytes| {
                let offset = bytes.windows(text.len()).position(|window| window == text.as_bytes());
                bytes[offset.unwrap()] ^= 1;
            });
            assert_eq!(problems.unwrap(), [expected]);
        }
    }

    #[test]
    fn damage_is_never_returned_and_enrolling_again_repairs_images_and_features() {
        let directory = TestDirectory::new();
        let (mut gallery, prints) = (directory.open_gallery(), ["a", "b"].map(make_print));
        gallery.add(&prints).unwrap();
        let damage = "UPDATE sources SET image = x'00'; UPDATE features SET data = x'00'";
        gallery.connection.execute_batch(damage).unwrap();
        let print = gallery.find_print("a").unwrap().unwrap();
        assert!(matches!(gallery.read_image(&print), Err(Error::Damaged(Problem::Source(_)))));
        assert_eq!(gallery.read_features(&print).unwrap(), None);
        gallery.add(&prints).unwrap();
        assert_eq!(gallery.check().unwrap(), []);

        gallery.connection.execute_batch("UPDATE prints SET subject = 'someone else'").unwrap();
        assert_eq!(gallery.find_print("a").unwrap().unwrap().entry, prints[0].entry);
        gallery.connection.execute_batch("UPDATE replicas SET subject = 'someone else'").unwrap();
        assert!(matches!(gallery.find_print("a"), Err(Error::Damaged(Problem::Details(_)))));
        assert_eq!(gallery.read_catalog().unwrap().lost_ids, ["a", "b"]);
    }

    #[test]
    fn a_zeroed_page_or_a_truncated_file_is_found() {
        for page in 1..12 {
            let problems = check_after(|bytes| bytes[page * PAGE_BYTES..][..PAGE_BYTES].fill(0));
            assert!(!problems.unwrap().is_empty(), "page {page}");
        }
        let damages: [fn(&mut Vec<u8>); 2] =
            [|bytes| bytes.truncate(2 * PAGE_BYTES), |bytes| bytes[..PAGE_BYTES].fill(0)];
        for damage in damages {
            assert!(matches!(check_after(damage), Err(Error::Damaged(_))));
        }
    }

    /// Enough for each table to have an interior page.
    const PRINT_COUNT: usize = 160;
    const FLIP_COUNT: usize = 400;

    fn make_small_print(id: &str) -> NewPrint {
        let mut print = make_print(id);
        print.source.truncate(120);
        print.features.index_code = print.features.index_code.repeat(4);
        print
    }

    /// Asserts that all that is read is correct and that every print is accounted for. Returns how
    /// many prints have neither usable features nor an image.
    fn count_unusable_prints(directory: &TestDirectory, ids: &[String], case: &str) -> usize {
        let mut gallery = match Gallery::open(&directory.path) {
            Err(Error::Damaged(_)) => Gallery::open_repaired_copy(&directory.path, &directory.path),
            // The format field has no redundancy.
            Err(Error::NewerFormat { .. }) => return 0,
            result => result,
        }
        .expect(case);
        let changes = gallery.read_changes(EXTRACTOR_ID, None, copy_code).expect(case);
        let mut unusable_count = changes.lost_ids.len();
        let mut seen_ids = BTreeSet::new();
        for (print, state) in &changes.prints {
            let expected = make_small_print(&print.entry.id);
            assert!(seen_ids.insert(&print.entry.id) && print.entry == expected.entry, "{case}");
            let data = match state {
                IndexState::Current(index_code) => {
                    assert_eq!(*index_code, expected.features.index_code, "{case}");
                    let row = gallery.read_feature_row(print).expect(case);
                    row.and_then(|row| row.verify(EXTRACTOR_ID, index_code))
                }
                _ => None,
            };
            let image = gallery.read_image(print).ok().flatten();
            unusable_count += usize::from(data.is_none() && image.is_none());
            assert!(data.is_none_or(|data| data == expected.features.data), "{case}");
            assert!(image.is_none_or(|image| image == expected.source), "{case}");
        }
        for id in ids {
            assert!(seen_ids.contains(id) != changes.lost_ids.contains(id), "{case}: {id}");
        }
        assert_eq!(seen_ids.len() + changes.lost_ids.len(), ids.len(), "{case}");
        unusable_count
    }

    #[test]
    fn after_any_one_fault_every_print_is_correct_or_reported() {
        for has_replicas in [true, false] {
            let directory = TestDirectory::new();
            let ids = Vec::from_iter((0..PRINT_COUNT).map(|n| format!("{:03}", n * 37 % 1000)));
            let prints = Vec::from_iter(ids.iter().map(|id| make_small_print(id)));
            directory.open_gallery().add(&prints).unwrap();
            if !has_replicas {
                directory.drop_auxiliary_tables();
            }
            let intact = fs::read(&directory.path).unwrap();
            let run_case = |case: String, damage: &dyn Fn(&mut [u8])| {
                let mut bytes = intact.clone();
                damage(&mut bytes);
                fs::write(&directory.path, bytes).unwrap();
                let unusable_count = count_unusable_prints(&directory, &ids, &case);
                assert!(!has_replicas || unusable_count == 0, "{case}: {unusable_count}");
            };
            let page_count = intact.len() / PAGE_BYTES;
            for page in 0..page_count {
                let case = format!("replicas {has_replicas}, zeroed page {page}");
                run_case(case, &|bytes| bytes[page * PAGE_BYTES..][..PAGE_BYTES].fill(0));
            }
            let mut rng = StdRng::seed_from_u64(1);
            for _ in 0..FLIP_COUNT {
                // A page's header, cell pointers and last cells decide how the rest is read.
                let range = [0..12, 0..200, PAGE_BYTES - 200..PAGE_BYTES, 0..PAGE_BYTES];
                let range = range[rng.random_range(0..range.len())].clone();
                let offset = rng.random_range(0..page_count) * PAGE_BYTES + rng.random_range(range);
                let bit = rng.random_range(0..8);
                let case = format!("replicas {has_replicas}, bit {bit} of byte {offset}");
                run_case(case, &|bytes| bytes[offset] ^= 1 << bit);
            }
        }
    }

    #[test]
    fn a_merge_rescues_every_print_of_a_compacted_gallery_without_its_first_page() {
        let directories = [TestDirectory::new(), TestDirectory::new()];
        let [mut target, mut source] = directories.each_ref().map(TestDirectory::open_gallery);
        source.add(&["a", "b", "c"].map(make_print)).unwrap();
        source.remove(&["b"]).unwrap();
        let mut bytes = fs::read(&source.path).unwrap();
        bytes[..PAGE_BYTES].fill(0);
        fs::write(&source.path, bytes).unwrap();

        target
            .merge_from(&Gallery::open_repaired_copy(&source.path, &target.path).unwrap())
            .unwrap();
        assert_eq!(list_ids(&target), ["a", "c"]);
        assert_eq!(get_image(&target, "c"), Some(make_print("c").source));
        assert_eq!(directories[0].read_files().len(), 1);
    }
}
