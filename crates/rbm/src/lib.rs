//! A discriminative restricted Boltzmann machine that fuses several scores of a pair of prints
//! into the log-odds that they are mates.
//!
//! ```
//! use ndarray::array;
//! use ridgepair_rbm::{Rbm, Training};
//!
//! let scores = array![[0.1, 12.0], [0.3, 9.0], [0.2, 15.0], [0.8, 31.0], [0.7, 40.0]];
//! let mated = [false, false, false, true, true];
//! let rbm = Rbm::fit(scores.view(), &mated, &Training::default())?;
//! assert!(rbm.log_odds(&[0.9, 35.0])? > rbm.log_odds(&[0.2, 10.0])?);
//! # Ok::<(), ridgepair_rbm::Error>(())
//! ```
//!
//! # The model
//!
//! In the discriminative RBM (Larochelle and Bengio 2008), `p(y|z)` is the softmax over `y` of
//! `t_y + Σ_j softplus(s_j + U_jy + W_j·z)`. With two classes and standardised inputs `z`, the
//! log-odds computed here are
//!
//! ```text
//! t + v·z + Σ_j [softplus(m_j + W_j·z) - softplus(n_j + W_j·z)]
//! ```
//!
//! where `t = t_1 - t_0`, `m_j = s_j + U_j1` and `n_j = s_j + U_j0`.
//!
//! The direct term `v·z` is an addition to the published model. Each hidden unit contributes at
//! most `|m_j - n_j|`, so without it the log-odds level off and the strongest candidates tie.
//! [`Rbm::fit`] sets `v` by logistic regression and holds it while the hidden units learn the
//! rest. No weight in `v` may point away from the side on which its input's mates lie on average,
//! so once the hidden units level off, stronger scores always give higher log-odds. Nearer the
//! data the hidden units follow them, down as well as up.

mod adam;
mod error;
mod fusion;
mod gradient;
mod logistic;
mod model;
mod training;

pub use error::Error;
pub use fusion::RbmFusion;
pub use gradient::Gradient;
pub use model::Rbm;
pub use training::Training;
