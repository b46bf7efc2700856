//! Probes and references.

use ridgepair::files::Role;
use ridgepair::{Extracted, Template};

use crate::engine::RpEngine;
use crate::image::RpImage;
use crate::pointers::{free_boxed, get_output, read_slice, require_pointer, write_boxed};
use crate::status::{RpStatus, catch_failure};
use crate::threads::run_in_pool;

/// The features of a probe or of a reference.
pub struct RpTemplate(pub(crate) Extracted);

unsafe fn create_template(
    engine: Option<&RpEngine>,
    image: Option<&RpImage>,
    role: Role,
    output: *mut *mut RpTemplate,
) -> RpStatus {
    catch_failure(|| {
        // SAFETY: the crate's contract.
        let (input, output) = unsafe { (require_pointer(image)?.to_input()?, get_output(output)?) };
        let pipeline = &require_pointer(engine)?.pipeline;
        write_boxed(RpTemplate(run_in_pool(|| input.extract(role, pipeline))?), output);
        Ok(())
    })
}

/// Extracts a latent, with any markup that its file has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rp_create_probe(
    engine: Option<&RpEngine>,
    image: Option<&RpImage>,
    probe: *mut *mut RpTemplate,
) -> RpStatus {
    // SAFETY: the crate's contract.
    unsafe { create_template(engine, image, Role::Latent, probe) }
}

/// Extracts a reference print, for `rp_compare`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rp_create_reference(
    engine: Option<&RpEngine>,
    image: Option<&RpImage>,
    reference: *mut *mut RpTemplate,
) -> RpStatus {
    // SAFETY: the crate's contract.
    unsafe { create_template(engine, image, Role::Reference, reference) }
}

/// Gives a probe's quality from 0 to 100, or -1 if the model is not calibrated.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rp_probe_quality(
    engine: Option<&RpEngine>,
    probe: Option<&RpTemplate>,
    quality: *mut i32,
) -> RpStatus {
    catch_failure(|| {
        let estimate =
            require_pointer(engine)?.pipeline.quality(&require_pointer(probe)?.0.template);
        // SAFETY: the crate's contract.
        unsafe { get_output(quality)? }.write(estimate.map_or(-1, i32::from));
        Ok(())
    })
}

/// Gives the `size` of a template's bytes, and writes them to `buffer` if its `capacity` is enough.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rp_template_to_bytes(
    features: Option<&RpTemplate>,
    buffer: *mut u8,
    capacity: usize,
    size: *mut usize,
) -> RpStatus {
    catch_failure(|| {
        let bytes = require_pointer(features)?.0.template.to_bytes();
        // SAFETY: the crate's contract, by which a buffer has room for `capacity` bytes.
        unsafe {
            get_output(size)?.write(bytes.len());
            if !buffer.is_null() && capacity >= bytes.len() {
                buffer.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
            }
        }
        Ok(())
    })
}

/// Reads those bytes. The template's positions are then pixels at 500 ppi, and it has no markup.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rp_template_from_bytes(
    bytes: *const u8,
    size: usize,
    features: *mut *mut RpTemplate,
) -> RpStatus {
    catch_failure(|| {
        // SAFETY: the crate's contract.
        let (bytes, output) = unsafe { (read_slice(bytes, size)?, get_output(features)?) };
        write_boxed(RpTemplate(Template::from_bytes(bytes)?.into()), output);
        Ok(())
    })
}

/// Frees a template. Null is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rp_template_free(features: *mut RpTemplate) {
    // SAFETY: the crate's contract.
    unsafe { free_boxed(features) }
}
