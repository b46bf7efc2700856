//! A decoder for the FBI's Wavelet Scalar Quantization format (IAFIS-IC-0110).
//!
//! Huffman codes give bin numbers, bin numbers give the coefficients of 64 subbands, and a tree of
//! two-channel filter banks joins those into the image.

mod filter_bank;
mod huffman;
mod segments;
mod subbands;

use ndarray::Array2;

use crate::formats::ImageHeader;
use crate::{Error, Scan};

pub(crate) const SIGNATURE: &[u8] = b"\xFF\xA0";
const NAME: &str = "WSQ";

pub(crate) fn decode(bytes: &[u8]) -> Result<Scan, Error> {
    let file = segments::parse(bytes)?;
    let segments::Frame { width, height, mean, scale } = file.frame;
    let tree = subbands::Tree::new(width, height, &file.quantizers);
    let bins = huffman::decode(&file.blocks, &tree.compute_layout())?;
    let mut values = tree.reconstruct(&mut bins.as_slice(), &file.filters);
    for value in &mut values {
        // The cast both rounds down and clips.
        *value = f32::from((*value * scale + mean + 0.5) as u8) / 255.0;
    }
    let pixels = Array2::from_shape_vec((height, width), values).map_err(Error::conversion)?;
    Ok(Scan { pixels, ppi: file.ppi })
}

pub(crate) fn read_header(bytes: &[u8]) -> Result<ImageHeader, Error> {
    let segments::File { frame, ppi, .. } = segments::parse(bytes)?;
    Ok(ImageHeader { size: [frame.width as u32, frame.height as u32], ppi })
}

fn damaged(cause: &str) -> Error {
    Error::damaged(NAME, cause)
}
