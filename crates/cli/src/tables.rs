//! Rows of text, as aligned columns and as CSV.

use anyhow::Result;

use crate::console::{Console, escape_text};

/// Prints a header and rows in aligned columns.
pub fn print_table<const N: usize>(
    console: &Console,
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) {
    let rows = rows.into_iter().map(|row| row.map(escape_text));
    let rows: Vec<_> = [header.map(escape_text)].into_iter().chain(rows).collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0)
    });
    for row in &rows {
        let cells = row
            .iter()
            .zip(widths)
            .map(|(cell, width)| cell.to_owned() + &" ".repeat(width - cell.chars().count() + 2));
        console.print_line(cells.collect::<String>().trim_end());
    }
}

/// Encodes a CSV file in which no cell is a spreadsheet formula.
pub fn encode_csv<'a, Row: IntoIterator<Item = String>>(
    header: impl IntoIterator<Item = &'a str>,
    rows: impl IntoIterator<Item = Row>,
) -> Result<Vec<u8>> {
    use ridgepair_io::manifest::defused;
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(header.into_iter().map(|name| defused(name.to_owned())))?;
    for row in rows {
        writer.write_record(row.into_iter().map(defused))?;
    }
    Ok(writer.into_inner()?)
}
