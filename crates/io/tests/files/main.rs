//! The readers against small files made here, in one binary so that it links once.

mod ansi_nist;
mod damage;
mod images;
mod manifests;
mod markup;
mod minutiae;
mod tiff_pages;
mod transactions;
mod wsq;
mod wsq_leniency;

use ridgepair_io::Scan;

/// A picture of 3×2 pixels, which every format and layout must give back.
const LEVELS: [u8; 6] = [0, 51, 102, 153, 204, 255];

fn levels(scan: &Scan) -> Vec<u8> {
    scan.pixels.iter().map(|value| (value * 255.0).round() as u8).collect()
}
