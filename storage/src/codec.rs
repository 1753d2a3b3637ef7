//! The one bincode configuration of events and rows.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Result};

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    bincode::serde::encode_to_vec(value, bincode::config::standard()).expect("events and rows are plain data")
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    match bincode::serde::decode_from_slice(bytes, bincode::config::standard().with_limit::<{ 1 << 30 }>()) {
        Ok((value, length)) if length == bytes.len() => Ok(value),
        _ => Err(Error::Damaged("stored data does not decode; a newer release may have written it".into())),
    }
}
