use std::path::Path;

use ridgepair_io::Error;
use ridgepair_io::manifest::{Probe, Reference, read_probes, read_references};

pub const CLEAN: &str =
    "path,id,subject,finger,ppi\nprints/é 1.png,007,01,2,1000\nprints/b.png,7,,,\n";

/// Gives `read` the path of a manifest with this content.
pub fn with_manifest<T>(content: impl AsRef<[u8]>, read: impl Fn(&Path) -> T) -> T {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("list.csv");
    std::fs::write(&path, content).unwrap();
    read(&path)
}

#[test]
fn a_spreadsheet_s_variants_give_the_same_references() {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect::<Vec<u8>>()
    };
    let quoted = CLEAN.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\",\"")));
    let texts = [
        CLEAN.to_owned(),
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        format!("sep=;\n{}", CLEAN.replace(',', ";").replace("1000", "1000,0")),
        CLEAN.replace("path,id", " PATH , Id").replace(",007", ", 007\u{a0}"),
        format!("Case 12; path of enquiry,,\n\n{}", CLEAN.replace('\n', "\n,,,,\n\n")),
        CLEAN.replace('/', "\\"),
        CLEAN.replace(",,,\n", ""),
        format!(",{}", CLEAN.replace('\n', ",,\n,")),
        quoted.collect(),
    ];
    let wide = [utf16(&CLEAN.replace(',', "\t"), u16::to_le_bytes), utf16(CLEAN, u16::to_be_bytes)];
    for content in texts.map(String::into_bytes).into_iter().chain(wide) {
        with_manifest(&content, |manifest| {
            let reference = |path, id: &str| Reference {
                path: manifest.with_file_name("prints").join(path),
                id: id.into(),
                has_explicit_id: true,
                subject: None,
                finger: None,
                ppi: None,
                raw: None,
            };
            let (subject, finger) = (Some("01".into()), Some("2".into()));
            let first =
                Reference { subject, finger, ppi: Some(1000.0), ..reference("é 1.png", "007") };
            let found = read_references(manifest).unwrap();
            assert_eq!(found, [first, reference("b.png", "7")], "{}", content.escape_ascii());
        });
    }
}

#[test]
fn without_an_id_column_the_id_is_the_stem() {
    let references = with_manifest("path\nscans\\001.left.png\n", read_references).unwrap();
    assert_eq!((&*references[0].id, references[0].has_explicit_id), ("001.left", false));
}

#[test]
fn placeholders_name_no_subject_and_no_finger() {
    let details = |text: &str| {
        let content = format!("path,subject,finger\na.png,{text},{text}\n");
        let row = with_manifest(content, read_references).unwrap().remove(0);
        [row.subject, row.finger]
    };
    for placeholder in ["NA", "n/a", "#N/A", "NaN", "-", "—", "??", "Unknown", "null", "None"] {
        assert_eq!(details(placeholder), [None, None], "{placeholder}");
    }
    for name in ["Na", "1", "李"] {
        assert_eq!(details(name), [name; 2].map(|name| Some(name.to_owned())));
    }
}

#[test]
fn finger_numbers_are_canonical_and_zero_is_unknown() {
    let read_finger = |text: &str| {
        let content = format!("path;subject;finger\na.png;0;{text}\n");
        let row = with_manifest(content, read_references).unwrap().remove(0);
        assert_eq!(row.subject.as_deref(), Some("0"));
        row.finger
    };
    for text in ["10", "010", "10.0", "10,0", "10.00", "1.0E+01"] {
        assert_eq!(read_finger(text).as_deref(), Some("10"), "{text}");
    }
    for text in ["0", "00", "0.0", "0,0"] {
        assert_eq!(read_finger(text), None, "{text}");
    }
    for text in ["2.5", "0.5", "R2", "02a", "1,10"] {
        assert_eq!(read_finger(text).as_deref(), Some(text));
    }
}

#[test]
fn probes_keep_their_other_columns() {
    with_manifest("Grade;path;mate;ppi;note\nugly;a.jpg;007;600;\"x;\ny\"\n", |manifest| {
        let columns = vec![("grade".into(), "ugly".into()), ("note".into(), "x;\ny".into())];
        let path = manifest.with_file_name("a.jpg");
        let expected = Probe {
            path,
            mate: Some("007".into()),
            ppi: Some(600.0),
            raw: None,
            markup: Default::default(),
            columns,
        };
        assert_eq!(read_probes(manifest).unwrap(), [expected]);
    });
}

#[test]
fn errors_name_the_file_the_line_and_the_cause() {
    let cases: [(&[u8], &str); 11] = [
        (b"path,raw\na,800\n", ", line 2: a raw image's size must be WIDTHxHEIGHT"),
        (b"T\r\n\r\npath,id\r\na,1\r\n\r\nb,1", ", line 6: the id \"1\" is already used on line 4"),
        (b"path\nx/a.png\ny/a.tif\n", ", line 3: the id \"a\" is already used on line 2"),
        (b"path,id\na,\n", ", line 2: the id is empty"),
        (b"path,id\na,b,c\n", ", line 2: \"c\" is past the header's last column"),
        (b"path,id\na,\"b\nc,d\n", ", line 2: a quote is never closed"),
        (b"path;ppi\na;1.000\n", ", line 2: ppi must be a plain number"),
        (b"path,id\na,1\n\xe9,2\n", ", line 3: this is not UTF-8"),
        (b"path,id,ID\na,1,2\n", ", line 1: the header has two columns \"id\""),
        (b"path,id\n", ", line 1: there are no rows"),
        (b"a.png,1\n", ": no header row has a column \"path\""),
    ];
    for (content, expected) in cases {
        let message = with_manifest(content, read_references).unwrap_err().to_string();
        assert!(message.contains(&format!("list.csv{expected}")), "{message}");
    }
    let no_mates = with_manifest(CLEAN, read_probes).unwrap_err();
    assert!(matches!(&no_mates, Error::Manifest { line: Some(1), .. }));
    assert!(no_mates.to_string().ends_with("the header has no column \"mate\""));
}
