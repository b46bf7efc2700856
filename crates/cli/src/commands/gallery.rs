//! `ridgepair gallery`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Subcommand;
use ridgepair::files::Resolution;
use ridgepair::store::{Cache, CopyResult, Entry, Error, Gallery, Outcome, Problem};

use crate::console::{Console, escape_text};
use crate::engine::{Engine, GlobalOptions, OptionScope, report_gallery_state};
use crate::error::{add_gallery_path, open_gallery};

/// The subcommands of `gallery`.
#[derive(Subcommand)]
pub enum GalleryCommand {
    /// Print a line for each print: id, subject, finger, ppi and file name, separated by tabs
    List {
        /// The gallery
        gallery: PathBuf,
    },
    /// Remove prints, leaving none of their bytes in the file
    Remove {
        /// The gallery
        gallery: PathBuf,
        /// The prints' ids
        #[arg(value_name = "ID", required_unless_present = "subjects")]
        ids: Vec<String>,
        /// Remove every print of this subject; may be repeated
        #[arg(long = "subject", value_name = "SUBJECT")]
        subjects: Vec<String>,
    },
    /// Verify the file's structure and every hash
    Check {
        /// The gallery
        gallery: PathBuf,
    },
    /// Replace another extractor's features with those of --model and --pipeline
    Rebuild {
        /// The gallery
        gallery: PathBuf,
    },
    /// Copy all that is readable of other galleries' prints into a gallery
    Merge {
        /// The gallery to add to, which is created if it does not exist
        gallery: PathBuf,
        /// The galleries to copy from
        #[arg(required = true, value_name = "OTHER")]
        sources: Vec<PathBuf>,
    },
    /// Copy a gallery's prints into shards, each to the one that its id selects
    Split {
        /// The gallery, which is not modified
        gallery: PathBuf,
        /// The new galleries
        #[arg(required = true, num_args = 2.., value_name = "SHARD")]
        shards: Vec<PathBuf>,
    },
}

impl GalleryCommand {
    /// Returns the global options that the subcommand uses.
    pub fn get_option_scope(&self) -> OptionScope {
        if matches!(self, Self::Rebuild { .. }) {
            OptionScope::Extraction
        } else {
            OptionScope::Threads
        }
    }

    /// Runs the subcommand.
    pub fn run(self, options: &GlobalOptions, console: &Console) -> Result<()> {
        match self {
            Self::List { gallery } => list_prints(&gallery, console),
            Self::Remove { gallery, ids, subjects } => {
                remove_prints(&gallery, &ids, &subjects, console)
            }
            Self::Check { gallery } => check_gallery(&gallery, console),
            Self::Rebuild { gallery } => rebuild_features(&gallery, options, console),
            Self::Split { gallery, shards } => split_gallery(&gallery, &shards, console),
            Self::Merge { gallery, sources } => {
                let results = sources.iter().map(|source| merge_gallery(&gallery, source, console));
                results.filter_map(Result::err).for_each(|error| console.report_failure(error));
                Ok(())
            }
        }
    }
}

fn report_problem(path: &Path, problem: &Problem, console: &Console) {
    console.report_failure(format!("{} is damaged: {problem}", path.display()));
}

fn list_prints(path: &Path, console: &Console) -> Result<()> {
    let catalog = add_gallery_path(open_gallery(path)?.read_catalog(), path)?;
    for print in catalog.prints {
        let Entry { id, subject, finger, origin, ppi: [x, y] } = print.entry;
        let ppi = Resolution { x, y }.to_string();
        let cells = [id, subject.unwrap_or_default(), finger.unwrap_or_default(), ppi, origin];
        console.print_unescaped(cells.map(escape_text).join("\t"));
    }
    for id in catalog.lost_ids {
        report_problem(path, &Problem::Details(id), console);
    }
    Ok(())
}

fn remove_prints(
    path: &Path,
    ids: &[String],
    subjects: &[String],
    console: &Console,
) -> Result<()> {
    let [mut ids, mut subjects] = [ids, subjects].map(BTreeSet::from_iter);
    let is_selected = |entry: &Entry| {
        ids.contains(&entry.id)
            || entry.subject.as_ref().is_some_and(|name| subjects.contains(name))
    };
    for entry in add_gallery_path(open_gallery(path)?.remove_where(is_selected), path)? {
        console.print_line(format!("removed {}", entry.id));
        ids.remove(&entry.id);
        entry.subject.inspect(|name| _ = subjects.remove(name));
    }
    for (kind, unmatched) in [("print", ids), ("subject", subjects)] {
        for name in unmatched {
            console.report_failure(format!("{} has no {kind} {name:?}", path.display()));
        }
    }
    Ok(())
}

fn check_gallery(path: &Path, console: &Console) -> Result<()> {
    let gallery = open_gallery(path)?;
    let problems = add_gallery_path(gallery.check(), path)?;
    problems.iter().for_each(|problem| report_problem(path, problem, console));
    if problems.is_empty() {
        let print_count = add_gallery_path(gallery.entries(), path)?.len();
        console.print_line(format!("{} is sound: {print_count} prints", path.display()));
    }
    Ok(())
}

fn rebuild_features(path: &Path, options: &GlobalOptions, console: &Console) -> Result<()> {
    let gallery = open_gallery(path)?;
    let engine = Engine { cache: Cache::Update, ..options.load_engine()? };
    let references = engine.load_references(gallery, path, console)?;
    ensure!(
        references.get_rebuild_counts() == Default::default(),
        "{}: the features were not saved, because the gallery is read-only, locked or damaged, or \
         the disk is full",
        path.display()
    );
    report_gallery_state(&references, path, console);
    let print_count = references.count_searchable();
    console.print_line(format!("{}: {print_count} prints have current features", path.display()));
    Ok(())
}

fn split_gallery(path: &Path, shards: &[PathBuf], console: &Console) -> Result<()> {
    let print_counts = add_gallery_path(open_gallery(path)?.split(shards), path)?;
    for (shard, print_count) in shards.iter().zip(print_counts) {
        console.print_line(format!("{}: {print_count} prints", shard.display()));
    }
    Ok(())
}

fn merge_gallery(path: &Path, source_path: &Path, console: &Console) -> Result<()> {
    // The source is opened first, so that a mistyped name leaves no new gallery.
    let source = match Gallery::open(source_path) {
        Err(Error::Damaged(problem)) => Err(problem),
        result => Ok(add_gallery_path(result, source_path)?),
    };
    let mut target = add_gallery_path(Gallery::create_or_open(path), path)?;
    let source = source.or_else(|problem| {
        report_problem(source_path, &problem, console);
        add_gallery_path(Gallery::open_repaired_copy(source_path, path), source_path)
    })?;
    let results = target.merge_from(&source).with_context(|| {
        format!("cannot merge {} into {}", source_path.display(), path.display())
    })?;
    for CopyResult { id, outcome, loss } in results {
        if let Some(problem) = loss {
            let lost_part = if outcome.is_some() { "its image" } else { "the print" };
            let source = source_path.display();
            console.report_failure(format!("{source}: {problem}, so {lost_part} was not copied"));
        }
        match outcome {
            Some(Outcome::Added) => console.print_line(format!("enrolled {id}")),
            Some(Outcome::AlreadyEnrolled) => console.print_line(format!("already enrolled {id}")),
            Some(Outcome::Conflict(conflict)) => {
                console.report_failure(format!("{}: {conflict}", source_path.display()));
            }
            None => {}
        }
    }
    Ok(())
}
