//! A CSV file as spreadsheets save it, reduced to named columns and numbered rows.

use std::path::{Path, PathBuf};

use super::formula::undefused;
use crate::{Error, read_file};

const DELIMITERS: [u8; 3] = *b",;\t";
/// The header is the first row that has this cell. Anything above it is a title.
const KEY_COLUMN: &str = "path";

pub struct Table<'a> {
    path: &'a Path,
    /// In lower case. A column without a name is ignored.
    names: Vec<String>,
    records: Vec<Record>,
}

struct Record {
    line: usize,
    cells: Vec<String>,
    has_open_quote: bool,
}

impl<'a> Table<'a> {
    pub fn read(path: &'a Path, required_columns: &[&str]) -> Result<Self, Error> {
        let text = read_text(path)?;
        let is_header =
            |record: &Record| record.cells.iter().any(|cell| cell.eq_ignore_ascii_case(KEY_COLUMN));
        let (header, body) = DELIMITERS
            .into_iter()
            .filter_map(|delimiter| {
                let mut records = records(&text, delimiter);
                Some((records.find(is_header)?, records))
            })
            .min_by_key(|(header, _)| header.line)
            .ok_or_else(|| {
                let example = required_columns.join(",");
                let cause = format!("no header row has a column \"{KEY_COLUMN}\" (need {example})");
                error(path, None, cause)
            })?;

        let names = header.cells.iter().map(|name| name.to_lowercase()).collect();
        let table = Self { path, names, records: body.collect() };
        table.check_header(header.line, required_columns)?;
        table.rows().try_for_each(|row| row.check())?;
        Ok(table)
    }

    fn check_header(&self, line: usize, required_columns: &[&str]) -> Result<(), Error> {
        let mut sorted: Vec<_> = self.names.iter().filter(|name| !name.is_empty()).collect();
        sorted.sort();
        let cause = if let Some(pair) = sorted.windows(2).find(|pair| pair[0] == pair[1]) {
            format!("the header has two columns \"{}\"", pair[0])
        } else if let Some(name) = required_columns.iter().find(|name| !self.has_column(name)) {
            format!("the header has no column \"{name}\"")
        } else if self.records.is_empty() {
            "there are no rows below the header".to_owned()
        } else {
            return Ok(());
        };
        Err(error(self.path, Some(line), cause))
    }

    pub fn has_column(&self, column: &str) -> bool {
        self.names.iter().any(|name| name == column)
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.records.iter().map(|record| Row { table: self, record })
    }
}

pub struct Row<'a> {
    table: &'a Table<'a>,
    record: &'a Record,
}

impl Row<'_> {
    pub fn line(&self) -> usize {
        self.record.line
    }

    /// Each named column and its value. Cells missing from the row's end are empty.
    pub fn cells(&self) -> impl Iterator<Item = (&str, &str)> {
        let values = self.record.cells.iter().map(String::as_str).chain(std::iter::repeat(""));
        self.table.names.iter().map(String::as_str).zip(values).filter(|(name, _)| !name.is_empty())
    }

    /// A column's value, unless it is absent or empty.
    pub fn get(&self, column: &str) -> Option<&str> {
        self.cells().find(|&(name, value)| name == column && !value.is_empty()).map(|cell| cell.1)
    }

    /// A column's value as a path relative to the manifest, unless it is absent or empty.
    pub fn get_path(&self, column: &str) -> Option<PathBuf> {
        let directory = self.table.path.parent().unwrap_or(Path::new(""));
        self.get(column).map(|path| directory.join(path.replace('\\', "/")))
    }

    pub fn required(&self, column: &str) -> Result<&str, Error> {
        self.get(column).ok_or_else(|| self.error(format!("the {column} is empty")))
    }

    pub fn error(&self, cause: impl Into<String>) -> Error {
        error(self.table.path, Some(self.line()), cause)
    }

    fn check(&self) -> Result<(), Error> {
        let mut beyond_header = self.record.cells.iter().skip(self.table.names.len());
        if self.record.has_open_quote {
            Err(self.error("a quote is never closed"))
        } else if let Some(cell) = beyond_header.find(|cell| !cell.is_empty()) {
            let fix = "quote a value that holds the separator";
            Err(self.error(format!("\"{cell}\" is past the header's last column; {fix}")))
        } else {
            Ok(())
        }
    }
}

fn error(path: &Path, line: Option<usize>, cause: impl Into<String>) -> Error {
    Error::Manifest { path: path.to_owned(), line, cause: cause.into() }
}

/// The file's text, with every line ending in `\n` so that lines can be counted.
fn read_text(path: &Path) -> Result<String, Error> {
    let bytes = read_file(path).map_err(|cause| error(path, None, cause.to_string()))?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    if is_malformed || text.contains('\0') {
        let line = text.lines().position(|line| line.contains([char::REPLACEMENT_CHARACTER, '\0']));
        let cause = "this is not UTF-8 text; save the manifest as \"CSV UTF-8\"";
        return Err(error(path, line.map(|index| index + 1), cause));
    }
    Ok(text)
}

/// The rows that are not blank, with their cells trimmed.
fn records(text: &str, delimiter: u8) -> impl Iterator<Item = Record> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let mut record = csv::StringRecord::new();
    let all = std::iter::from_fn(move || {
        let start = reader.position().clone();
        // Valid text in memory, with rows of any length, leaves the reader no way to fail.
        reader.read_record(&mut record).ok().filter(|&is_read| is_read)?;
        let source = text.get(start.byte() as usize..reader.position().byte() as usize)?;
        // The reader's position is before the empty lines that it skips.
        let skipped = source.bytes().take_while(|&byte| byte == b'\n').count();
        let spans_lines = record.iter().any(|cell| cell.contains('\n'));
        Some(Record {
            line: start.line() as usize + skipped,
            cells: record.iter().map(|cell| undefused(cell.trim()).to_owned()).collect(),
            has_open_quote: spans_lines && source.matches('"').count() % 2 == 1,
        })
    });
    all.filter(|record| record.cells.iter().any(|cell| !cell.is_empty()))
}
