//! Trains the enhancement networks on crops of latents that are simulated for each step.

mod crop;
mod labels;
mod loss;

use burn::tensor::{Device, Tensor};
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use ridgepair::Model;
use ridgepair_core::{Enhancer, Print};
use ridgepair_enhance::{AugmentationConfig, EnhancementNetwork, EnhancementNetworkConfig, Stft};
use ridgepair_nets::{Architecture, UNetConfig, expand_network};
use ridgepair_synth::Rng;

use self::crop::LabeledCrop;
use self::labels::LabeledPrint;
use self::loss::compute_enhancement_loss;
use crate::artifacts::{get_initial_network, require_artifact, save_network};
use crate::context::TrainingContext;
use crate::corpus::CorpusFinger;
use crate::error::Error;
use crate::optimization::{Task, TrainableModel, TrainingJob, compute_validation_loss};
use crate::provenance::{InitialNetwork, create_provenance};
use crate::recipe::EnhancementRecipe;

const GENERATION_STREAM: &str = "front-end finger";
const VALIDATION_STREAM: &str = "front-end validation";

struct EnhancementTask<'a> {
    prints: Vec<&'a LabeledPrint>,
    textures: &'a [Print],
    recipe: &'a EnhancementRecipe,
}

impl Task for EnhancementTask<'_> {
    type Batch = Vec<LabeledCrop>;

    fn sample_batch(&self, size: usize, rng: &mut Rng) -> Result<Self::Batch, Error> {
        let seeds: Vec<u64> = (0..size).map(|_| rng.random()).collect();
        let simulate_crop = |seed| {
            let rng = &mut Rng::seed_from_u64(seed);
            LabeledCrop::simulate(&self.prints, self.textures, self.recipe, rng)
        };
        seeds.into_par_iter().map(simulate_crop).collect()
    }

    fn compute_loss(
        &self,
        model: &TrainableModel,
        batch: Self::Batch,
        device: &Device,
    ) -> Result<Tensor<1>, Error> {
        compute_enhancement_loss(&model.networks[0], &batch, device)
    }
}

pub(crate) fn train_reference_enhancement(context: &TrainingContext) -> Result<(), Error> {
    let (name, recipe) = (Model::ENHANCEMENT_NETWORK, &context.recipe.enhancement);
    let initial = match get_initial_network(context, name)? {
        Some(initial) => initial,
        None => UNetConfig::for_references(recipe.widths).init_frozen(context.recipe.seed)?.into(),
    };
    train_rounds(context, name, ("front_end", recipe), initial)
}

/// Trains the larger network for latents, which starts as an expanded copy of the references'.
pub(crate) fn train_latent_enhancement(context: &TrainingContext) -> Result<(), Error> {
    let (name, recipe) = (Model::LATENT_ENHANCEMENT_NETWORK, &context.recipe.latent_enhancement);
    let initial = match get_initial_network(context, name)? {
        Some(initial) => initial,
        None => {
            let source = InitialNetwork::read_from(
                &require_artifact(context, Model::ENHANCEMENT_NETWORK)?,
                Model::ENHANCEMENT_NETWORK,
            )?;
            let target = UNetConfig::for_latents(recipe.widths).init_frozen(context.recipe.seed)?;
            InitialNetwork { network: expand_network(&source.network, &target)?, ..source }
        }
    };
    train_rounds(context, name, ("latent_front_end", recipe), initial)
}

/// Self-training: the network labels the real prints for each round, or STFT does until it is trained.
fn train_rounds(
    context: &TrainingContext,
    name: &str,
    (recipe_key, recipe): (&str, &EnhancementRecipe),
    initial: InitialNetwork,
) -> Result<(), Error> {
    let generated =
        context.map_parallel("generating fingers", recipe.generated_finger_count, |index| {
            LabeledPrint::generate(&mut context.create_rng(GENERATION_STREAM, index))
        })?;
    let validation_prints = label_prints(&context.corpus.validation, &Stft::default())?;
    let settings = EnhancementRecipe { rounds: Vec::new(), ..recipe.clone() };
    let data_hash = &context.compute_config_hash(&settings, &[]);
    let provenance = create_provenance(context, &[recipe_key], data_hash, &initial)?;
    let (mut network, mut is_trained) = (initial.network, initial.provenance.is_some());
    let teacher_config = EnhancementNetworkConfig {
        augmentation: Some(AugmentationConfig::default()),
        ..Default::default()
    };
    for (round, &schedule) in (1..).zip(&recipe.rounds).filter(|(_, round)| round.steps > 0) {
        let teacher: &dyn Enhancer = if is_trained {
            &EnhancementNetwork::new(network.clone(), teacher_config)?
        } else {
            &Stft::default()
        };
        let real = label_prints(&context.corpus.training, teacher)?;
        let prints = real.iter().chain(&generated).collect();
        let task = EnhancementTask { prints, textures: &context.corpus.textures, recipe };
        let name = &format!("{name}-{round}");
        network =
            TrainingJob { context, name, data_hash, schedule }.train_network(network, &task)?;
        is_trained = true;

        let task = EnhancementTask { prints: validation_prints.iter().collect(), ..task };
        let loss = compute_validation_loss(
            context,
            VALIDATION_STREAM,
            &network,
            schedule.batch_size,
            &task,
        )?;
        context.report_metrics(&format!("{name}: validation loss {loss:.4}"));
    }
    save_network(context, name, network, &provenance)
}

fn label_prints(
    fingers: &[CorpusFinger],
    teacher: &dyn Enhancer,
) -> Result<Vec<LabeledPrint>, Error> {
    let prints = fingers.par_iter().flat_map(|finger| &finger.prints);
    prints
        .map(|(_, print)| Ok(LabeledPrint::from_enhancement(print, &teacher.enhance(print)?)))
        .collect()
}
