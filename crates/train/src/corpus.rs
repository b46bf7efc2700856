//! The real prints and textures that training reads.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use rayon::prelude::*;
use ridgepair::files::manifest::{self, Reference};
use ridgepair::files::{FileError, Input, Role};
use ridgepair_core::{PPI, Print};

use crate::error::{Error, WithPath};

/// The impressions of one finger.
#[derive(Clone, Debug, Default)]
pub struct CorpusFinger {
    /// The subject's id.
    pub subject: String,
    /// The reference prints, each with its id.
    pub prints: Vec<(String, Print)>,
    /// Real latents, which are added to the simulated ones.
    pub latents: Vec<Print>,
}

/// Real fingers, split by subject, and photographs of surfaces.
#[derive(Clone, Debug, Default)]
pub struct Corpus {
    /// The training subjects' fingers.
    pub training: Vec<CorpusFinger>,
    /// The held-out subjects' fingers.
    pub validation: Vec<CorpusFinger>,
    /// Backgrounds for simulated latents.
    pub textures: Vec<Print>,
}

fn read_print(input: Input, role: Role) -> Result<Print, Error> {
    let decode = || Ok(input.read_single_print(role)?.decode()?.print);
    decode().map_err(|error: FileError| Error::Stage(error.into()))
}

/// The subject and finger that a file name of NIST SD4 or SD14 encodes.
///
/// `f0001_01` and `s0001_01` are two impressions of one finger. SD14 numbers ten fingers for each
/// subject. SD4 does not identify subjects, so each of its fingers counts as one.
fn parse_nist_file_name(path: &Path) -> Option<(String, String)> {
    let name = path.file_stem()?.to_str()?.strip_prefix(['f', 's', 'F', 'S'])?;
    let digits = name.split('_').next()?;
    let number: u32 = digits.parse().ok()?;
    let subject = match digits.len() {
        4 => format!("sd4-{number:04}"),
        7 => format!("sd14-{:06}", number.checked_sub(1)? / 10),
        _ => return None,
    };
    Some((subject, digits.to_owned()))
}

/// The subject and finger of `row`, from its columns or else from its file name.
fn identify_finger(row: &Reference) -> Result<(String, String), String> {
    let from_columns = row.subject.clone().zip(row.finger.clone());
    from_columns.or_else(|| parse_nist_file_name(&row.path)).ok_or_else(|| {
        format!("{} needs subject and finger columns for the split by subject", row.path.display())
    })
}

impl Corpus {
    /// Holds out the last `validation_subject_count` subjects, in name order, for validation.
    pub fn split_by_subject(
        fingers: Vec<CorpusFinger>,
        validation_subject_count: usize,
    ) -> Result<Self, Error> {
        let subjects: BTreeSet<String> =
            fingers.iter().map(|finger| finger.subject.clone()).collect();
        if subjects.len().saturating_sub(validation_subject_count) < 2 {
            return Err(Error::InsufficientData(format!(
                "expected 2 training subjects and {validation_subject_count} for validation, but there are {} in total",
                subjects.len()
            )));
        }
        let held_out: BTreeSet<&String> =
            subjects.iter().rev().take(validation_subject_count).collect();
        let (validation, training) =
            fingers.into_iter().partition(|finger| held_out.contains(&finger.subject));
        Ok(Self { training, validation, textures: Vec::new() })
    }

    /// Reads a manifest of reference prints, and splits it by subject.
    pub fn read_manifest(manifest: &Path, validation_subject_count: usize) -> Result<Self, Error> {
        let rows = manifest::read_references(manifest).with_path(manifest)?;
        let keys: Vec<_> =
            rows.iter().map(identify_finger).collect::<Result<_, _>>().with_path(manifest)?;
        let prints: Vec<Print> = rows
            .par_iter()
            .map(|row| read_print(row.clone().into(), Role::Reference))
            .collect::<Result<_, _>>()?;
        let mut fingers: BTreeMap<(String, String), CorpusFinger> = BTreeMap::new();
        for ((row, key), print) in rows.into_iter().zip(keys).zip(prints) {
            let finger = CorpusFinger { subject: key.0.clone(), ..CorpusFinger::default() };
            fingers.entry(key).or_insert(finger).prints.push((row.id, print));
        }
        Self::split_by_subject(fingers.into_values().collect(), validation_subject_count)
    }

    /// Adds each real latent of a probe manifest to its mate's finger.
    pub fn add_latents(&mut self, manifest: &Path) -> Result<(), Error> {
        for row in manifest::read_probes(manifest).with_path(manifest)? {
            let mut fingers = self.training.iter_mut().chain(&mut self.validation);
            let mate = fingers
                .find(|finger| finger.prints.iter().any(|(id, _)| Some(id) == row.mate.as_ref()));
            let mate = mate
                .ok_or_else(|| {
                    format!(
                        "{}: no reference has the id {:?}",
                        row.path.display(),
                        row.mate.as_deref().unwrap_or_default()
                    )
                })
                .with_path(manifest)?;
            mate.latents.push(read_print((&row).into(), Role::Latent)?);
        }
        Ok(())
    }

    /// Adds every file in `directory` as a texture.
    pub fn add_textures(&mut self, directory: &Path) -> Result<(), Error> {
        let paths = std::fs::read_dir(directory)
            .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let paths: BTreeSet<_> = paths.with_path(directory)?;
        for path in paths {
            self.textures.push(read_print(Input::new(path).with_ppi(Some(PPI)), Role::Latent)?);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nist_file_names_pair_the_two_impressions_of_a_finger() {
        let parse = |name: &str| parse_nist_file_name(name.as_ref());
        assert!(parse("f0012_03.png").is_some());
        assert_eq!(parse("f0012_03.png"), parse("figs/s0012_03.png"));
        assert_eq!(parse("f0000020.wsq"), parse("S0000020.WSQ"));
        assert_eq!(parse("f0000011.wsq").unwrap().0, parse("f0000020.wsq").unwrap().0);
        assert_ne!(parse("f0000020.wsq").unwrap().0, parse("f0000021.wsq").unwrap().0);
        assert_eq!(parse("finger.png"), None);
    }
}
