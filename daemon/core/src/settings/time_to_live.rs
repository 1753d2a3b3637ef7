//! How long a publication stands, as people write it.

use std::time::Duration;

use anyhow::{Result, bail};
use humantime_serde::re::humantime;
use serde::{Deserialize, Deserializer, de};

pub(super) use humantime_serde::serialize;

/// Reads a length of time. It refuses what could be meant as much longer, since expiry erases.
pub fn time_to_live(text: &str) -> Result<Duration> {
    let text = text.trim();
    if text.parse::<u64>().is_ok() {
        bail!("add a unit: {text}d is days, {text}h hours and {text}min minutes");
    }
    if let Some(number) = text.strip_suffix('m').map(str::trim)
        && number.parse::<f64>().is_ok()
    {
        bail!("write {number}min for minutes, or {number}months for months");
    }
    Ok(humantime::parse_duration(text)?)
}

pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Duration>, D::Error> {
    let text = Option::<String>::deserialize(deserializer)?;
    text.as_deref().map(time_to_live).transpose().map_err(de::Error::custom)
}
