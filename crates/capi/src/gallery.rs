//! Building, loading and searching a gallery.

use std::ffi::c_char;

use ridgepair::UNWATCHED;
use ridgepair::store::{Enrolment, Event, Gallery, References};

use crate::candidates::RpCandidates;
use crate::engine::RpEngine;
use crate::image::RpImage;
use crate::pointers::{
    create_argument_error, free_boxed, get_output, read_slice, read_text, require_pointer,
    write_boxed,
};
use crate::status::{Failure, RpStatus, catch_failure};
use crate::template::RpTemplate;
use crate::threads::run_in_pool;

/// A gallery that is ready to search.
pub struct RpGallery(References);

/// Adds `count` images to the gallery file at `path`, which is created if it does not exist.
///
/// If some cannot be enrolled the others still are. The status is then the first failure's, and
/// `rp_last_error` has a line for each. Calling it again with the same images adds no duplicates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rp_enroll(
    engine: Option<&RpEngine>,
    path: *const c_char,
    images: *const RpImage,
    count: usize,
) -> RpStatus {
    catch_failure(|| {
        // SAFETY: the crate's contract.
        let (path, images) =
            unsafe { (require_pointer(read_text(path)?)?, read_slice(images, count)?) };
        if images.iter().any(|image| image.id.is_null() && image.path.is_null()) {
            return Err(create_argument_error("an image to enrol has neither an id nor a path"));
        }
        // SAFETY: the crate's contract.
        let inputs = images.iter().map(|image| unsafe { image.to_input() });
        let (inputs, mut failures) = (inputs.collect::<Result<Vec<_>, _>>()?, Vec::new());
        let extractor = &require_pointer(engine)?.pipeline.reference;
        run_in_pool(|| {
            Enrolment::new(extractor).run(path.as_ref(), &inputs, |event| {
                if let Event::Failed(error) = event {
                    failures.push(Failure::from(error));
                }
            })
        })?;
        let join_failures =
            |Failure(status, text), Failure(_, next)| Failure(status, text + "\n" + &next);
        failures.into_iter().reduce(join_failures).map_or(Ok(()), Err)
    })
}

/// Loads the gallery file at `path`, rebuilding any features that another model made.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rp_gallery_load(
    engine: Option<&RpEngine>,
    path: *const c_char,
    gallery: *mut *mut RpGallery,
) -> RpStatus {
    catch_failure(|| {
        // SAFETY: the crate's contract.
        let (path, output) = unsafe { (require_pointer(read_text(path)?)?, get_output(gallery)?) };
        let RpEngine { pipeline, cache } = require_pointer(engine)?;
        let references = run_in_pool(|| {
            References::load(Gallery::open(path)?, &pipeline.reference, *cache, UNWATCHED)
        })?;
        write_boxed(RpGallery(references), output);
        Ok(())
    })
}

/// Lists the `top` fingers of a gallery that are most similar to a probe. It searches every print
/// that any process committed before the call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rp_search(
    engine: Option<&RpEngine>,
    gallery: Option<&RpGallery>,
    probe: Option<&RpTemplate>,
    top: usize,
    candidates: *mut *mut RpCandidates,
) -> RpStatus {
    catch_failure(|| {
        // SAFETY: the crate's contract.
        let output = unsafe { get_output(candidates)? };
        let (references, probe) = (&require_pointer(gallery)?.0, &require_pointer(probe)?.0);
        let pipeline = &require_pointer(engine)?.pipeline;
        let ranking = run_in_pool(|| {
            references.search_marked(pipeline, &probe.template, &probe.markup, top, UNWATCHED)
        })?;
        write_boxed(RpCandidates::from_search(&ranking, probe.pixel_map), output);
        Ok(())
    })
}

/// Frees a gallery. Null is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rp_gallery_free(gallery: *mut RpGallery) {
    // SAFETY: the crate's contract.
    unsafe { free_boxed(gallery) }
}
