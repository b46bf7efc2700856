use ridgepair::files::{Input, Role};
use ridgepair::store::{Cache, Enrolment, Gallery, References};
use ridgepair::{Model, Pipeline, Preset, UNWATCHED};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let pipeline = Pipeline::new(&Model::built_in()?, Preset::Default);
    let cards = [Input::new("ann.png"), Input::new("bob.png")];
    Enrolment::new(&pipeline.reference).run("my.gallery".as_ref(), &cards, |event| println!("{event:?}"))?;

    let references = References::load(Gallery::open("my.gallery")?, &pipeline.reference, Cache::Update, UNWATCHED)?;
    let latent = Input::new("latent.png").extract(Role::Latent, &pipeline)?;
    for found in references.search(&pipeline, &latent.template, 10)?.candidates {
        println!("{} {}", found.reference.id, found.comparison.score);
    }
    Ok(())
}
