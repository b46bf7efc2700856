//! Networks as burn modules.

mod conversion;
mod fused;
mod network;
mod operands;
mod portable;

pub use conversion::{to_array, to_tensor};
pub use network::TrainableNetwork;
