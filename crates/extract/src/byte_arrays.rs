//! Serialises a template's large arrays as byte strings, which deserialise faster than sequences.

use ndarray::Array2;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_bytes::ByteBuf;

/// The layout version, the shape and the row-major values.
type SerializedArray = (u8, (usize, usize), ByteBuf);

fn encode_array(values: &Array2<i8>) -> SerializedArray {
    (1, values.dim(), values.iter().map(|value| value.cast_unsigned()).collect::<Vec<_>>().into())
}

fn decode_array<E: Error>((_, shape, bytes): SerializedArray) -> Result<Array2<i8>, E> {
    let values = bytes.into_vec().into_iter().map(u8::cast_signed).collect();
    Array2::from_shape_vec(shape, values).map_err(E::custom)
}

pub(crate) mod array {
    use super::*;

    pub fn serialize<S: Serializer>(values: &Array2<i8>, serializer: S) -> Result<S::Ok, S::Error> {
        encode_array(values).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Array2<i8>, D::Error> {
        decode_array(SerializedArray::deserialize(deserializer)?)
    }
}

pub(crate) mod grid {
    use super::*;
    use ridgepair_core::Grid;

    pub fn serialize<S: Serializer>(grid: &Grid<i8>, serializer: S) -> Result<S::Ok, S::Error> {
        (encode_array(&grid.values), grid.origin, grid.step).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Grid<i8>, D::Error> {
        let (values, origin, step) = Deserialize::deserialize(deserializer)?;
        Ok(Grid { values: decode_array(values)?, origin, step })
    }
}
