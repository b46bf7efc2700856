//! The prints that the examples run on: those named on the command line, or else generated ones.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use ridgepair::files::{Input, Role, manifest};
use ridgepair::{FingerKey, Print};
use ridgepair_synth::{Conditions, Finger, Latent, Pressing, Props, seeded};

/// A latent, and named references.
pub struct Prints {
    /// The latent.
    pub latent: Print,
    /// The references. Of generated ones, the first is the latent's mate.
    pub references: Vec<(String, Print)>,
}

impl Prints {
    /// Reads the arguments `LATENT REFERENCE…`, or generates this many references.
    pub fn from_arguments(reference_count: u64) -> Result<Self> {
        let paths: Vec<String> = std::env::args().skip(1).collect();
        let Some((latent, reference_paths)) = paths.split_first() else {
            return Self::generate(reference_count);
        };
        ensure!(
            reference_count == 0 || !reference_paths.is_empty(),
            "give a latent and its references"
        );
        let read = |path: &String, role| {
            anyhow::Ok(Input::new(path).read_single_print(role)?.decode()?.print)
        };
        let references =
            reference_paths.iter().map(|path| Ok((path.clone(), read(path, Role::Reference)?)));
        Ok(Self {
            latent: read(latent, Role::Latent)?,
            references: references.collect::<Result<_>>()?,
        })
    }

    fn generate(reference_count: u64) -> Result<Self> {
        let name =
            |finger| if finger == 0 { "the mate".to_owned() } else { format!("impostor {finger}") };
        let references =
            (0..reference_count).map(|finger| Ok((name(finger), generate_rolled_print(finger)?)));
        Ok(Self {
            latent: generate_latent(0, 0.4)?,
            references: references.collect::<Result<_>>()?,
        })
    }
}

/// Writes a file that shows a print. Like every temporary file, it is readable by its owner only.
pub fn write_private_file(path: impl AsRef<Path>, contents: Vec<u8>) -> Result<()> {
    let path = std::path::absolute(path)?;
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    file.write_all(&contents)?;
    file.persist(&path)?;
    Ok(())
}

/// A key that all the prints of one finger share.
pub fn get_finger_key(row: &manifest::Reference) -> String {
    format!("{:?}", FingerKey::new(&row.id, row.subject.as_deref(), row.finger.as_deref()))
}

/// That key for the mate of `probe`.
pub fn find_mate_key(
    probe: &manifest::Probe,
    references: &[manifest::Reference],
) -> Result<String> {
    let mate = references.iter().find(|row| Some(&row.id) == probe.mate.as_ref());
    mate.map(get_finger_key)
        .with_context(|| format!("no reference is the mate of {}", probe.path.display()))
}

fn generate_finger(number: u64) -> Finger {
    Finger::random(&mut seeded(2, &[number]))
}

/// A rolled print of the generated finger with this number.
pub fn generate_rolled_print(number: u64) -> Result<Print> {
    Ok(generate_finger(number).press(Pressing::Rolled, &mut seeded(3, &[number]))?.print)
}

/// A latent of that finger, with a difficulty from 0 to 1.
pub fn generate_latent(number: u64, difficulty: f32) -> Result<Print> {
    let rng = &mut seeded(4, &[number]);
    let skin = generate_finger(number).press(Pressing::Plain, rng)?.skin();
    Ok(Latent::simulate(&skin, &Conditions::crime_scene(difficulty, rng), Props::default(), rng)?
        .print)
}
