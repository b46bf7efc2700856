//! Temporary galleries and placeholder prints for the tests.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::{Entry, Gallery, NewPrint, StoredFeatures};

pub const EXTRACTOR_ID: &str = "extractor 1";

pub type Files = BTreeMap<OsString, Vec<u8>>;

/// A temporary directory, and a path in it for a gallery.
pub struct TestDirectory {
    root: TempDir,
    pub path: PathBuf,
}

impl TestDirectory {
    pub fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        Self { path: root.path().join("prints é #1.gallery"), root }
    }

    /// The gallery and journal that a killed writer leaves, and the files as last committed.
    pub fn with_interrupted_write() -> (Self, Files) {
        let (original, copy) = (Self::new(), Self::new());
        let mut gallery = original.open_gallery();
        gallery.add(&["a", "b"].map(make_print)).unwrap();
        let committed_files = original.read_files();
        // With a tiny cache, the uncommitted pages reach the file.
        gallery.connection.pragma_update(None, "cache_size", 1).unwrap();
        let transaction = gallery.begin_write().unwrap();
        transaction.execute("UPDATE prints SET origin = 'moved.png'", []).unwrap();
        transaction.execute("UPDATE features SET data = ?1", [vec![9u8; 300_000]]).unwrap();
        for (name, bytes) in original.read_files() {
            fs::write(copy.get_root().join(name), bytes).unwrap();
        }
        assert!(copy.read_files().len() == 2 && copy.contains(&[9; 100]));
        (copy, committed_files)
    }

    pub fn get_root(&self) -> &Path {
        self.root.path()
    }

    pub fn open_gallery(&self) -> Gallery {
        Gallery::create_or_open(&self.path).unwrap()
    }

    /// Reduces the gallery to the required tables.
    pub fn drop_auxiliary_tables(&self) {
        let sql = "DROP TRIGGER log_features; DROP TRIGGER log_removal;
                   DROP TABLE replicas; DROP TABLE changes; VACUUM";
        self.open_gallery().connection.execute_batch(sql).unwrap();
    }

    pub fn read_files(&self) -> Files {
        let files = fs::read_dir(self.get_root()).unwrap().map(Result::unwrap);
        files.map(|file| (file.file_name(), fs::read(file.path()).unwrap())).collect()
    }

    pub fn contains(&self, pattern: &[u8]) -> bool {
        let files = self.read_files();
        files.values().any(|bytes| bytes.windows(pattern.len()).any(|window| window == pattern))
    }
}

/// A print whose image spans several pages.
pub fn make_print(id: &str) -> NewPrint {
    NewPrint {
        entry: Entry {
            id: id.into(),
            subject: Some(format!("subject of {id}")),
            finger: Some("2".into()),
            origin: format!("{id}.png"),
            ppi: [500.0; 2],
        },
        source: format!("image of {id};").repeat(2000).into_bytes(),
        keep_source: true,
        features: StoredFeatures {
            extractor_id: EXTRACTOR_ID.into(),
            index_code: format!("index code of {id};").into_bytes(),
            data: format!("features of {id};").repeat(10).into_bytes(),
        },
    }
}

pub fn make_features(extractor_id: &str, byte: u8) -> StoredFeatures {
    StoredFeatures { extractor_id: extractor_id.into(), index_code: vec![byte], data: vec![byte] }
}

pub fn list_ids(gallery: &Gallery) -> Vec<String> {
    gallery.entries().unwrap().into_iter().map(|entry| entry.id).collect()
}

pub fn list_features(gallery: &Gallery) -> Vec<StoredFeatures> {
    let prints = gallery.read_catalog().unwrap().prints;
    prints.iter().map(|print| gallery.read_features(print).unwrap().unwrap()).collect()
}

pub fn get_image(gallery: &Gallery, id: &str) -> Option<Vec<u8>> {
    gallery.read_image(&gallery.find_print(id).unwrap().unwrap()).unwrap()
}

pub fn copy_code(bytes: &[u8]) -> Option<Vec<u8>> {
    Some(bytes.to_vec())
}
