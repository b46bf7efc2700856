//! One or more galleries, searched as one.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, bail};
use ridgepair::files::Source;
use ridgepair::store::{Entry, Error, Gallery, References, UnsearchablePrint};
use ridgepair::{Pipeline, Ranking, Template, UNWATCHED};

use crate::console::Console;
use crate::engine::{Engine, report_gallery_state};
use crate::error::{UsageError, add_gallery_path, open_gallery};
use crate::probe::LoadedPrint;

/// Each gallery with its path: first opened, and then loaded.
pub struct Shards<T = References>(Vec<(PathBuf, T)>);

impl Shards<Gallery> {
    /// Opens every gallery, so that a mistyped path fails before any work is done.
    pub fn open<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Result<Self> {
        let galleries = paths.into_iter().map(|path| Ok((path.clone(), open_gallery(path)?)));
        galleries.collect::<Result<_>>().map(Self)
    }

    /// Loads them for `engine`. An id must be unique across all of them.
    pub fn load(self, engine: &Engine, console: &Console) -> Result<Shards> {
        let load = |(path, gallery): (PathBuf, _)| {
            Ok((path.clone(), engine.load_references(gallery, &path, console)?))
        };
        let shards = Shards(self.0.into_iter().map(load).collect::<Result<_>>()?);
        let is_empty = |references: &References| references.count_searchable() == 0;
        if shards.0.iter().all(|(_, references)| is_empty(references)) {
            shards.report_state(console);
            bail!(Error::Empty);
        }
        for (path, _) in shards.0.iter().filter(|(_, references)| is_empty(references)) {
            console.print_file_note(path, "this shard has no prints to search");
        }
        shards.check_unique_ids().map(|()| shards)
    }
}

impl Shards {
    /// Lists the prints that are not searched.
    pub fn list_unsearchable(&self) -> impl Iterator<Item = Arc<UnsearchablePrint>> {
        self.0.iter().flat_map(|(_, references)| references.list_unsearchable())
    }

    /// Reports each gallery's unsearchable and rebuilt prints.
    pub fn report_state(&self, console: &Console) {
        self.0
            .iter()
            .for_each(|(path, references)| report_gallery_state(references, path, console));
    }

    /// Describes each gallery by its path and size.
    pub fn describe_galleries(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(path, references)| {
            format!("{}, {} prints", path.display(), references.count_searchable())
        })
    }

    /// Returns the `top` fingers for `latent`.
    pub fn search(
        &self,
        pipeline: &Pipeline,
        latent: &LoadedPrint,
        top: usize,
    ) -> Result<Ranking<Entry>> {
        let (template, markup) = (&latent.template, &latent.source.markup);
        let rankings = self.0.iter().map(|(path, references)| {
            add_gallery_path(
                references.search_marked(pipeline, template, markup, top, UNWATCHED),
                path,
            )
        });
        Ok(Ranking::merge(rankings.collect::<Result<Vec<_>>>()?, top))
    }

    /// Reads the features of the print with this `id`, and its image if that is kept and intact.
    pub fn read_print(&self, id: &str, console: &Console) -> Result<(Template, Option<Source>)> {
        for (path, references) in &self.0 {
            if let Some(template) = add_gallery_path(references.read_template(id), path)? {
                let source = add_gallery_path(references.read_source(id), path);
                let source = source.inspect_err(|error| console.report_failure(error));
                return Ok((template, source.unwrap_or_default()));
            }
        }
        bail!("{id:?} was removed from the gallery during the search")
    }

    fn check_unique_ids(&self) -> Result<()> {
        if self.0.len() == 1 {
            return Ok(());
        }
        let entries = self.0.iter().flat_map(|(_, references)| references.list_entries());
        let mut ids = HashSet::new();
        for Entry { id, .. } in entries {
            if let Some(id) = ids.replace(id) {
                bail!(UsageError(format!("the id {id:?} is in more than one shard")));
            }
        }
        Ok(())
    }
}
