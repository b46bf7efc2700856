//! Keeps a spreadsheet from running text as a formula.

fn looks_like_formula(text: &str) -> bool {
    text.trim_start().starts_with(['=', '+', '-', '@'])
}

/// `cell` behind a quote, if a spreadsheet would run it. Reading a manifest undoes this.
pub fn defused(cell: String) -> String {
    let is_number = cell.parse().is_ok_and(f64::is_finite);
    if looks_like_formula(&cell) && !is_number { format!("'{cell}") } else { cell }
}

pub(super) fn undefused(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| looks_like_formula(text)).unwrap_or(cell)
}
