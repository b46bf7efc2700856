//! Results, as structures that C can read.

use std::ffi::{CString, c_char};
use std::ptr::null;

use ridgepair::store::Entry;
use ridgepair::{Candidate, Comparison, FileMinutia, PixelMap, Ranking};

use crate::engine::RpEngine;
use crate::pointers::{free_boxed, get_output, require_pointer, write_boxed};
use crate::status::{RpStatus, catch_failure, to_c_string};
use crate::template::RpTemplate;
use crate::threads::run_in_pool;

/// A minutia, in the pixels of its image.
#[repr(C)]
pub struct RpMinutia {
    /// Its column.
    pub x: f32,
    /// Its row.
    pub y: f32,
    /// Degrees clockwise from +x, towards the side that has one ridge more.
    pub direction: f32,
}

/// One minutia in both prints.
#[repr(C)]
pub struct RpCorrespondence {
    /// In the probe.
    pub probe: RpMinutia,
    /// In the reference.
    pub reference: RpMinutia,
}

/// A reference, and how it compares with the probe.
#[repr(C)]
pub struct RpCandidate {
    /// Its id in the gallery. Null from `rp_compare`.
    pub id: *const c_char,
    /// Whose it is, or null.
    pub subject: *const c_char,
    /// Which finger it is, or null.
    pub finger: *const c_char,
    /// Higher is more similar. It is not a probability of identity.
    pub score: f32,
    /// The estimated fraction of other fingers that score as high.
    pub false_match_rate: f64,
    /// Whether that estimate is beyond the rates that were counted.
    pub extrapolated: bool,
    /// The part of the probe that was compared: left, top, width and height. Zero if none was.
    pub region: [f32; 4],
    /// The minutiae that coincide.
    pub correspondences: *const RpCorrespondence,
    /// How many there are.
    pub correspondence_count: usize,
}

/// Owns the memory that a list's pointers refer to.
#[derive(Default)]
pub struct RpStorage {
    texts: Vec<CString>,
    correspondences: Vec<Vec<RpCorrespondence>>,
    candidates: Vec<RpCandidate>,
    not_searched_ids: Vec<*const c_char>,
}

/// A list of candidates, the best first. All that it points to lasts until it is freed.
#[repr(C)]
pub struct RpCandidates {
    /// The candidates.
    pub items: *const RpCandidate,
    /// How many there are.
    pub count: usize,
    /// Whether the first stands out, at a false-alarm rate of 1%. This is never an identification.
    pub hit: bool,
    /// The estimated probability of a first score as high among as many other fingers.
    pub false_alarm_rate: f64,
    /// How many prints were searched.
    pub searched: usize,
    /// How many enrolled prints were not, since their features could not be rebuilt. Tell the user.
    pub not_searched: usize,
    /// The ids of those prints.
    pub not_searched_ids: *const *const c_char,
    /// Private.
    pub storage: Box<RpStorage>,
}

impl RpStorage {
    fn store_text(&mut self, text: Option<&String>) -> *const c_char {
        self.texts.extend(text.map(|text| to_c_string(text)));
        text.and(self.texts.last()).map_or(null(), |stored| stored.as_ptr())
    }

    fn add_candidate(
        &mut self,
        entry: Option<&Entry>,
        comparison: &Comparison,
        [probe, reference]: [PixelMap; 2],
    ) {
        let geometry = comparison.geometry(probe, reference);
        let to_minutia = |FileMinutia { x, y, direction, .. }| RpMinutia { x, y, direction };
        let pairs: Vec<_> = (geometry.correspondences.iter())
            .map(|pair| RpCorrespondence {
                probe: to_minutia(pair.latent),
                reference: to_minutia(pair.reference),
            })
            .collect();
        let candidate = RpCandidate {
            id: self.store_text(entry.map(|entry| &entry.id)),
            subject: self.store_text(entry.and_then(|entry| entry.subject.as_ref())),
            finger: self.store_text(entry.and_then(|entry| entry.finger.as_ref())),
            score: comparison.score,
            false_match_rate: comparison.false_match_rate.estimate,
            extrapolated: comparison.false_match_rate.extrapolated,
            region: geometry
                .region
                .map_or([0.0; 4], |part| [part.x, part.y, part.width, part.height]),
            correspondences: pairs.as_ptr(),
            correspondence_count: pairs.len(),
        };
        self.candidates.push(candidate);
        self.correspondences.push(pairs);
    }
}

impl RpCandidates {
    fn new<R>(ranking: &Ranking<R>, mut storage: RpStorage) -> Self {
        storage.not_searched_ids =
            ranking.not_searched.iter().map(|id| storage.store_text(Some(id))).collect();
        Self {
            items: storage.candidates.as_ptr(),
            count: storage.candidates.len(),
            hit: ranking.is_hit(),
            false_alarm_rate: ranking.false_alarm_rate(),
            searched: ranking.searched,
            not_searched: storage.not_searched_ids.len(),
            not_searched_ids: storage.not_searched_ids.as_ptr(),
            storage: Box::new(storage),
        }
    }

    pub(crate) fn from_search(ranking: &Ranking<Entry>, probe: PixelMap) -> Self {
        let mut storage = RpStorage::default();
        for Candidate { reference, comparison } in &ranking.candidates {
            storage.add_candidate(
                Some(reference),
                comparison,
                [probe, PixelMap::from_ppi(reference.ppi)],
            );
        }
        Self::new(ranking, storage)
    }
}

/// Compares a probe with one reference, giving a list of one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rp_compare(
    engine: Option<&RpEngine>,
    probe: Option<&RpTemplate>,
    reference: Option<&RpTemplate>,
    candidates: *mut *mut RpCandidates,
) -> RpStatus {
    catch_failure(|| {
        // SAFETY: the crate's contract.
        let output = unsafe { get_output(candidates)? };
        let (probe, reference) = (&require_pointer(probe)?.0, &require_pointer(reference)?.0);
        let pipeline = require_pointer(engine)?.pipeline.guided_by(&probe.markup);
        let comparison = run_in_pool(|| pipeline.compare(&probe.template, &reference.template))?;
        let mut storage = RpStorage::default();
        storage.add_candidate(None, &comparison, [probe.pixel_map, reference.pixel_map]);
        let ranking = Ranking::new(vec![Candidate { reference: (), comparison }], 1);
        write_boxed(RpCandidates::new(&ranking, storage), output);
        Ok(())
    })
}

/// Frees a list. Null is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rp_candidates_free(candidates: *mut RpCandidates) {
    // SAFETY: the crate's contract.
    unsafe { free_boxed(candidates) }
}
