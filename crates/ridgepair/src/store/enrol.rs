//! Adding files to a gallery.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use ridgepair_core::normalize_finger;
use ridgepair_gallery::NewPrint;

use super::{Entry, Error, Gallery, Outcome, get_batch_size, to_stored_features};
use crate::files::{Contents, Decoded, FileError, Input, Origin, Role, SkippedRecord, Source};
use crate::{Extractor, Progress, UNWATCHED, Watch};

/// What an enrolment reports, in the order of its inputs.
#[derive(Debug)]
pub enum Event<'a> {
    /// The print with this id is now on disk.
    Added(String),
    /// The same image was already enrolled under this id, with the same details.
    AlreadyEnrolled(String),
    /// A record of this file is not a reference print.
    Skipped(&'a Path, SkippedRecord),
    /// A file or a print was not enrolled. The others still are.
    Failed(FileError),
}

/// The settings of an enrolment.
#[derive(Clone, Copy)]
pub struct Enrolment<'a> {
    /// Extracts the features.
    pub extractor: &'a Extractor,
    /// Whether images are stored. Without them features cannot be rebuilt after an upgrade.
    pub keep_sources: bool,
    /// Selects prints by id, for a shard that takes only some prints of a file.
    pub id_filter: &'a (dyn Fn(&str) -> bool + Sync),
    /// Receives the number of finished inputs. All that was reported before it cancels is on disk.
    pub watch: Watch<'a>,
}

/// An item of the report: work that remains, or its event.
enum Step<'a, T> {
    Pending(T),
    Finished(Event<'a>),
}

/// The gallery, once it exists.
type SharedGallery = Mutex<Option<Gallery>>;

impl<'a> Enrolment<'a> {
    /// An enrolment of every print, which keeps images.
    pub fn new(extractor: &'a Extractor) -> Self {
        Self { extractor, keep_sources: true, id_filter: &|_| true, watch: UNWATCHED }
    }

    /// Enrols `inputs` in the gallery at `path`, which is created with its first print.
    ///
    /// Each thread decodes one print at a time, and each batch is on disk before `report` receives
    /// it. Only a failure of the gallery or a cancellation is an error; a rerun finishes the job.
    pub fn run<'i>(
        &self,
        path: &Path,
        inputs: &'i [Input],
        mut report: impl FnMut(Event<'i>),
    ) -> Result<(), crate::Error> {
        let exists = path.metadata().is_ok_and(|file| file.len() > 0);
        let mut gallery = Mutex::new(exists.then(|| Gallery::open(path)).transpose()?);
        let mut finished_count = 0;
        let steps = inputs.chunks(rayon::current_num_threads()).flat_map(|chunk| {
            Vec::from_par_iter(chunk.par_iter().map(|input| self.read_input(input)))
        });
        let mut steps = steps.flatten().peekable();
        while steps.peek().is_some() {
            let (batch, input_counts): (Vec<_>, Vec<usize>) =
                steps.by_ref().take(get_batch_size()).unzip();
            let batch = batch.into_par_iter().with_max_len(1).map(|step| match step {
                Step::Pending((input, source)) => self.prepare_print(input, source, &gallery),
                Step::Finished(event) => Ok(Step::Finished(event)),
            });
            let batch = batch.collect::<Result<_, _>>()?;
            let gallery = gallery.get_mut().unwrap_or_else(PoisonError::into_inner);
            commit_batch(path, gallery, batch)?.into_iter().for_each(&mut report);
            finished_count += input_counts.iter().sum::<usize>();
            Progress { step: "enrolling", done: finished_count, total: inputs.len() }
                .report_to(self.watch)?;
        }
        Ok(())
    }

    /// The steps of one file, still encoded, each with the number of inputs that it finishes.
    fn read_input<'i>(&self, input: &'i Input) -> Vec<(Step<'i, (&'i Input, Source)>, usize)> {
        let steps: Vec<_> = match input.read(Role::Reference) {
            Ok(Contents { prints, skipped }) => {
                let skipped = skipped.into_iter().map(|record| Event::Skipped(&input.path, record));
                let prints = prints.into_iter().filter(|source| (self.id_filter)(&source.id));
                let prints = prints.map(|source| Step::Pending((input, source)));
                skipped.map(Step::Finished).chain(prints).collect()
            }
            Err(error) => vec![Step::Finished(Event::Failed(error))],
        };
        let step_count = steps.len();
        let steps = steps.into_iter().zip(1..);
        steps.map(|(step, number)| (step, usize::from(number == step_count))).collect()
    }

    /// Decodes and extracts `source`, unless enrolling it again would add nothing.
    fn prepare_print<'i>(
        &self,
        input: &Input,
        source: Source,
        gallery: &SharedGallery,
    ) -> Result<Step<'i, (Origin, NewPrint)>, Error> {
        let decoded = match source.decode() {
            Ok(decoded) => decoded,
            Err(error) => return Ok(Step::Finished(Event::Failed(error))),
        };
        let mut entry = create_entry(&decoded);
        if let Some(gallery) = &*gallery.lock().unwrap_or_else(PoisonError::into_inner)
            && let Some(enrolled) = gallery.find_print(&entry.id)?
            && enrolled.has_source(&decoded.source.bytes)
            && has_same_details(&enrolled.entry, &entry, input)
        {
            let features = gallery.read_features(&enrolled)?;
            let has_image = || matches!(gallery.read_image(&enrolled), Ok(Some(_)));
            if features.is_some_and(|features| features.extractor_id == self.extractor.id())
                && (!self.keep_sources || has_image())
            {
                return Ok(Step::Finished(Event::AlreadyEnrolled(entry.id)));
            }
            entry = enrolled.entry;
        }
        Ok(match decoded.extract(self.extractor) {
            Ok(template) => {
                let Source { origin, bytes, .. } = decoded.source;
                let (features, keep_source) = (to_stored_features(&template), self.keep_sources);
                Step::Pending((
                    origin,
                    NewPrint { entry, source: bytes.to_vec(), keep_source, features },
                ))
            }
            Err(error) => Step::Finished(Event::Failed(error)),
        })
    }
}

fn create_entry(Decoded { source, ppi, .. }: &Decoded) -> Entry {
    Entry {
        id: source.id.clone(),
        subject: source.subject.clone(),
        finger: source.finger.clone(),
        origin: source.origin.file_name(),
        ppi: [ppi.x, ppi.y],
    }
}

/// Whether `offered`, which was read from `input`, differs from `enrolled` in spelling at most.
fn has_same_details(enrolled: &Entry, offered: &Entry, input: &Input) -> bool {
    let are_subjects_derived = input.subject.is_none() && enrolled.get_transaction_id().is_some();
    let [enrolled_finger, offered_finger] =
        [enrolled, offered].map(|entry| entry.finger.as_deref().and_then(normalize_finger));
    (enrolled.subject == offered.subject || are_subjects_derived)
        && enrolled_finger == offered_finger
        && enrolled.ppi == offered.ppi
}

/// Stores the pending prints in one transaction, and returns the event of every step.
fn commit_batch<'i>(
    path: &Path,
    gallery: &mut Option<Gallery>,
    steps: Vec<Step<'i, (Origin, NewPrint)>>,
) -> Result<Vec<Event<'i>>, Error> {
    let (mut events, mut prints, mut event_slots) = (Vec::new(), Vec::new(), Vec::new());
    for step in steps {
        match step {
            Step::Finished(event) => events.push(event),
            Step::Pending((origin, print)) => {
                event_slots.push((events.len(), origin));
                events.push(Event::Added(print.entry.id.clone()));
                prints.push(print);
            }
        }
    }
    if prints.is_empty() {
        return Ok(events);
    }
    let gallery = match gallery {
        Some(gallery) => gallery,
        None => gallery.insert(Gallery::create_or_open(path)?),
    };
    let outcomes = gallery.add(&prints)?.into_iter().zip(prints);
    for ((outcome, print), (index, origin)) in outcomes.zip(event_slots) {
        match outcome {
            Outcome::Added => {}
            Outcome::AlreadyEnrolled => events[index] = Event::AlreadyEnrolled(print.entry.id),
            Outcome::Conflict(conflict) => events[index] = Event::Failed(origin.error(conflict)),
        }
    }
    Ok(events)
}
