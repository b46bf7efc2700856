//! The options that select a model and a pipeline, and what they build.

use std::num::NonZeroU16;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::{Args, ValueEnum};
use ridgepair::store::{Cache, Gallery, RebuildCounts, References};
use ridgepair::{Model, Pipeline, Preset};
use ridgepair_io::read_file;

use crate::console::Console;
use crate::error::{PathContext, UsageError, add_gallery_path};
use crate::output::InputSet;

#[derive(Clone, Copy, ValueEnum)]
enum PresetName {
    /// The most accurate and the fastest
    Default,
    /// The method as published
    Paper,
}

/// Which of the global options a command uses.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum OptionScope {
    /// Only `--threads`.
    Threads,
    /// Also `--model` and `--pipeline`.
    Extraction,
    /// Also `--exhaustive`.
    Search,
}

/// The options that may stand before or after the command's name.
#[derive(Args)]
#[command(next_help_heading = "General options")]
pub struct GlobalOptions {
    /// The maximum number of threads [default: one for each core]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<NonZeroU16>,
    /// For commands that extract features: a model file, instead of the built-in model
    #[arg(long, global = true, value_name = "FILE")]
    model: Option<PathBuf>,
    /// For commands that extract features: the matcher's configuration [default: default]
    #[arg(long, global = true, value_enum)]
    pipeline: Option<PresetName>,
    /// For commands that search: score every reference, about 100 times slower than a shortlist
    #[arg(long, global = true)]
    exhaustive: bool,
}

impl GlobalOptions {
    /// Fails if an option outside `scope` was given, since it would be ignored.
    pub fn check_scope(&self, scope: OptionScope) -> Result<()> {
        for (name, is_given, required_scope) in [
            ("--model", self.model.is_some(), OptionScope::Extraction),
            ("--pipeline", self.pipeline.is_some(), OptionScope::Extraction),
            ("--exhaustive", self.exhaustive, OptionScope::Search),
        ] {
            if is_given && scope < required_scope {
                bail!(UsageError(format!("{name} has no effect on this command")));
            }
        }
        Ok(())
    }

    /// Starts the thread pool that all work runs on.
    pub fn start_thread_pool(&self) -> Result<()> {
        let thread_count = self.threads.map_or(0, |count| count.get().into());
        let builder = rayon::ThreadPoolBuilder::new().num_threads(thread_count);
        builder.build_global().context("cannot start the thread pool")
    }

    /// The set of `paths` and the model file.
    pub fn collect_inputs<'a>(&'a self, paths: impl IntoIterator<Item = &'a PathBuf>) -> InputSet {
        paths.into_iter().chain(&self.model).collect()
    }

    /// Loads the model and builds its pipeline.
    pub fn load_engine(&self) -> Result<Engine> {
        let model = match &self.model {
            Some(path) => Model::from_bytes(&read_file(path).with_path(path)?).with_path(path)?,
            None => Model::built_in().context("the built-in model")?,
        };
        let preset = match self.pipeline {
            None | Some(PresetName::Default) => Preset::Default,
            Some(PresetName::Paper) => Preset::Paper,
        };
        let mut pipeline = Pipeline::try_new(&model, preset)?;
        pipeline.exhaustive |= self.exhaustive;
        let cache = Cache::select(self.model.is_none(), preset);
        Ok(Engine { pipeline, preset, cache, model_digest: model.digest().to_owned() })
    }
}

/// A pipeline, and its description for results.
pub struct Engine {
    /// Every stage.
    pub pipeline: Pipeline,
    /// Its configuration.
    pub preset: Preset,
    /// Whether features that it rebuilds are saved.
    pub cache: Cache,
    /// The SHA-256 of its model file.
    pub model_digest: String,
}

impl Engine {
    /// Loads `gallery`, which was opened from `path`, for searching.
    pub fn load_references(
        &self,
        gallery: Gallery,
        path: &Path,
        console: &Console,
    ) -> Result<References> {
        let (extractor, watch) = (&self.pipeline.reference, console.create_watch());
        add_gallery_path(References::load(gallery, extractor, self.cache, &watch), path)
    }
}

/// Reports the prints that were not searched as failures, and notes those that were rebuilt.
pub fn report_gallery_state(references: &References, path: &Path, console: &Console) {
    for print in references.list_unsearchable() {
        console.report_failure(format!("{}: {print}", path.display()));
    }
    let RebuildCounts { stale, damaged } = references.get_rebuild_counts();
    for (count, cause, remedy) in [
        (stale, "another extractor's", "`gallery rebuild` saves them"),
        (damaged, "damaged", "`gallery merge` into a new gallery repairs it"),
    ] {
        if count > 0 {
            let note = format!(
                "the stored features of {count} prints are {cause}, and were rebuilt in memory; {remedy}"
            );
            console.print_file_note(path, note);
        }
    }
}
