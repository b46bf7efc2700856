//! Images embedded in the page.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine as _};
use image::DynamicImage;

use crate::rendering::encode_png;

/// Larger images are downscaled to this size.
const MAX_SIDE_PIXELS: u32 = 1200;

/// Encodes `image` as a `data:` URL.
pub fn encode_data_url(image: impl Into<DynamicImage>) -> Result<String> {
    let mut image = image.into();
    if image.width().max(image.height()) > MAX_SIDE_PIXELS {
        image = image.thumbnail(MAX_SIDE_PIXELS, MAX_SIDE_PIXELS);
    }
    Ok(format!("data:image/png;base64,{}", BASE64_STANDARD.encode(encode_png(image)?)))
}
