//! Trains one preset's scoring model: the CNNs on 80% of the subjects, then the RBM on the rest.

mod ablations;
mod fusion;
mod joint;
mod metrics;
mod mining;
mod pair_network;
mod pairs;
mod warm_start;

use ridgepair::{Calibration, PipelineConfig, Preset, PresetModel, Provenance, ScoringModel};
use ridgepair_infer::ModelFile;
use ridgepair_matcher::{NetworkScorer, PairNetwork};
use ridgepair_rbm::RbmFusion;

use self::ablations::fit_ablations;
use self::fusion::FeatureTable;
use self::joint::train_jointly;
use self::metrics::report_validation_metrics;
use self::mining::mine_pairs;
use self::pair_network::PairNetworkTask;
use self::pairs::MinedPairs;
use self::warm_start::transfer_shared_layers;
use crate::artifacts::{get_initial_network, save_artifact};
use crate::context::TrainingContext;
use crate::error::Error;
use crate::optimization::TrainingJob;
use crate::pair_architecture::select_pair_architecture;
use crate::provenance::create_provenance;
use crate::samples::{SampleSet, Split};

/// Trains the CNNs and the RBM of `preset`, and saves them uncalibrated with `config`.
pub(crate) fn train_scoring_model(
    context: &TrainingContext,
    preset: Preset,
    config: &PipelineConfig,
    samples: &SampleSet,
) -> Result<(), Error> {
    let (name, recipe) = (preset.name(), context.recipe.get_scoring_recipe(preset));
    let mine_split = |split| mine_pairs(context, preset, config, samples, split);
    let settings = (
        recipe.uses_quality_gates,
        recipe.impostor_count,
        recipe.hard_negative_count,
        recipe.dropout,
    );
    let data_hash = &context.compute_config_hash(
        &(&samples.config_hash, config.matcher, config.cascade.index, settings),
        &[],
    );
    let (networks, records) =
        train_pair_networks(context, preset, data_hash, &mine_split(Split::Networks)?)?;
    let build_artifact = |scorer: &NetworkScorer, fusion: &RbmFusion| {
        let scoring = ScoringModel {
            networks: scorer.networks.clone(),
            pooling: scorer.pooling,
            fusion: fusion.clone(),
            calibration: Calibration::default(),
        };
        let mut file = ModelFile::default();
        PresetModel { config: *config, scoring }.add_to(&mut file, preset)?;
        records.iter().try_for_each(|(name, record)| record.add_to(&mut file, name))?;
        Ok::<_, Error>(file)
    };

    let (fusion_pairs, validation_pairs) =
        (mine_split(Split::Fusion)?, mine_split(Split::Validation)?);
    let mut scorer = NetworkScorer { networks, pooling: recipe.pooling, config: config.pooling };
    let table = FeatureTable::compute(context, &scorer, &fusion_pairs)?;
    let input_names = table.list_names();
    let mut fusion = table.fit_fusion(&input_names, &recipe.rbm)?;
    let registration_names =
        input_names.get(scorer.networks.len()..).filter(|names| !names.is_empty());
    let baseline =
        registration_names.map(|names| table.fit_fusion(names, &recipe.rbm)).transpose()?;
    let baseline = baseline.iter().map(|baseline| ("fusion without networks", baseline));
    let fusions = Vec::from_iter(baseline.chain([("fusion", &fusion)]));
    report_validation_metrics(context, name, &scorer, &fusions, &validation_pairs)?;

    let mut before_joint_training = build_artifact(&scorer, &fusion)?;
    if recipe.joint.steps > 0 {
        let name = &format!("{name}.joint");
        let data_hash =
            &context.compute_config_hash(&(data_hash, recipe.pooling, config.pooling), &[]);
        let job = TrainingJob { context, name, data_hash, schedule: recipe.joint };
        (scorer, fusion) = train_jointly(&job, &scorer, &fusion, &fusion_pairs)?;
        report_validation_metrics(
            context,
            name,
            &scorer,
            &[("fusion", &fusion)],
            &validation_pairs,
        )?;
    }
    if preset == Preset::Paper {
        // The models that the paper's experiments compare the full one with.
        let ablations = fit_ablations(context, &scorer, &fusion_pairs)?;
        before_joint_training.notes.insert("ablations".to_owned(), ablations);
        save_artifact(context, "paper-variants", &before_joint_training)?;
    }
    save_artifact(context, name, &build_artifact(&scorer, &fusion)?).map(drop)
}

/// A network's name in a model file, and its record.
type NamedProvenance = (String, Provenance);

fn train_pair_networks(
    context: &TrainingContext,
    preset: Preset,
    data_hash: &str,
    mined: &[MinedPairs],
) -> Result<(Vec<PairNetwork>, Vec<NamedProvenance>), Error> {
    let recipe = context.recipe.get_scoring_recipe(preset);
    let (mut networks, mut records) = (Vec::new(), Vec::new());
    for &spec in &recipe.patch_specs {
        let name = PresetModel::network_name(preset, spec);
        let (initial, schedule) = match get_initial_network(context, &name)? {
            Some(initial) => (initial, recipe.warm_start),
            None => {
                let random = select_pair_architecture(spec).init_frozen(context.recipe.seed)?;
                match transfer_shared_layers(spec, &random, &networks)? {
                    Some(network) => (network.into(), recipe.warm_start),
                    None => (random.into(), recipe.from_scratch),
                }
            }
        };
        let record = create_provenance(context, &["cases", preset.name()], data_hash, &initial)?;
        let network = TrainingJob { context, name: &name, data_hash, schedule }
            .train_network(initial.network, &PairNetworkTask::new(spec, recipe, mined)?)?;
        networks.push(PairNetwork::new(spec, network)?);
        records.push((name, record));
    }
    Ok((networks, records))
}
