//! Grey and RGB images with extra samples, which may be alpha or unrelated data.

use image::{DynamicImage, ImageBuffer, Primitive, Rgba};
use tiff::decoder::DecodingResult;
use tiff::tags::Tag;

use super::{BLACK_IS_ZERO, Decoder, RGB, WHITE_IS_ZERO, convert_error, sample_format_error};
use crate::Error;

// Values of the ExtraSamples field. 0 is unspecified data.
const ASSOCIATED_ALPHA: u16 = 1;
const UNASSOCIATED_ALPHA: u16 = 2;
/// The value of PlanarConfiguration for one plane per sample.
const PLANAR: u16 = 2;

/// The meaning of each sample of a pixel.
pub struct SampleLayout {
    sample_count: usize,
    colour_sample_count: usize,
    alpha_index: Option<usize>,
    is_premultiplied: bool,
    is_white_zero: bool,
    is_planar: bool,
}

impl SampleLayout {
    /// Returns `None` unless the image is grey or RGB, and has extra samples.
    pub fn detect(decoder: &mut Decoder, photometric: Option<u16>) -> Option<Self> {
        let colour_sample_count = match photometric? {
            WHITE_IS_ZERO | BLACK_IS_ZERO => 1,
            RGB => 3,
            _ => return None,
        };
        let sample_count = decoder.get_tag_unsigned::<u16>(Tag::SamplesPerPixel).ok()?.into();
        if sample_count <= colour_sample_count {
            return None;
        }
        // Writers that omit the field mean alpha.
        let meanings =
            decoder.get_tag_u16_vec(Tag::ExtraSamples).unwrap_or_else(|_| vec![UNASSOCIATED_ALPHA]);
        let alpha = (colour_sample_count..sample_count)
            .zip(meanings)
            .find(|(_, meaning)| matches!(*meaning, ASSOCIATED_ALPHA | UNASSOCIATED_ALPHA));
        Some(Self {
            sample_count,
            colour_sample_count,
            alpha_index: alpha.map(|(index, _)| index),
            is_premultiplied: matches!(alpha, Some((_, ASSOCIATED_ALPHA))),
            is_white_zero: photometric == Some(WHITE_IS_ZERO),
            is_planar: decoder.get_tag_unsigned(Tag::PlanarConfiguration).ok() == Some(PLANAR),
        })
    }

    /// `decoder` must return every sample unchanged, as it does for a black-is-zero image.
    pub fn read_image(&self, decoder: &mut Decoder) -> Result<DynamicImage, Error> {
        let size = decoder.dimensions().map_err(convert_error)?;
        let bit_depth = decoder.colortype().map_err(convert_error)?.bit_depth();
        let mut samples = DecodingResult::U8(Vec::new());
        decoder.read_image_to_buffer(&mut samples).map_err(convert_error)?;
        let image = match (samples, bit_depth) {
            (DecodingResult::U8(samples), 8) => self.to_rgba(&samples, size).map(Into::into),
            (DecodingResult::U16(samples), 16) => self.to_rgba(&samples, size).map(Into::into),
            (DecodingResult::F32(samples), 32) => self.to_rgba(&samples, size).map(Into::into),
            _ => None,
        };
        image.ok_or_else(sample_format_error)
    }

    /// Converts to unassociated alpha. A premultiplied image is composited over white instead,
    /// which needs no division.
    fn to_rgba<T: Primitive>(
        &self,
        samples: &[T],
        (width, height): (u32, u32),
    ) -> Option<ImageBuffer<Rgba<T>, Vec<T>>>
    where
        Rgba<T>: image::Pixel<Subpixel = T>,
    {
        let pixel_count = width as usize * height as usize;
        if samples.len() < pixel_count.checked_mul(self.sample_count)? {
            return None;
        }
        let (pixel_stride, sample_stride) =
            if self.is_planar { (1, pixel_count) } else { (self.sample_count, 1) };
        let max_value = T::DEFAULT_MAX_VALUE;
        Some(ImageBuffer::from_fn(width, height, |x, y| {
            let start = (y as usize * width as usize + x as usize) * pixel_stride;
            let get_sample = |index: usize| samples[start + index * sample_stride];
            let alpha = self.alpha_index.map_or(max_value, get_sample);
            let [red, green, blue] = [0, 1, 2].map(|channel| {
                let value = get_sample(channel % self.colour_sample_count);
                match (self.is_white_zero, self.is_premultiplied) {
                    (true, _) => max_value - value,
                    (false, true) if value < alpha => max_value - alpha + value,
                    (false, true) => max_value,
                    (false, false) => value,
                }
            });
            Rgba([red, green, blue, if self.is_premultiplied { max_value } else { alpha }])
        }))
    }
}
