//! Where settings come from: the defaults, then a TOML file, then `ANSWERD_*` variables.

use std::path::Path;

use answerd_document::typing::likely_cause;
use anyhow::{Result, anyhow};
use figment::Figment;
use figment::providers::Serialized;
use figment::value::Value as Setting;
use serde_json::Value;

use super::Settings;
use crate::files;

const PREFIX: &str = "ANSWERD_";
/// The variables that are named as in the service whose tools answerd follows, and their settings.
const OTHER_NAMES: [(&str, &str); 4] = [
    ("LAW_NEURAL_URL", "neural_url"),
    ("LAW_NEURAL_TOKEN", "neural_token"),
    ("LAW_NEURAL_MODEL", "neural_model"),
    ("LAW_MCP_OTLP_URL", "otlp_url"),
];

impl Settings {
    /// Reads the file, if one is named, and the environment. Flags are applied afterwards.
    pub fn load(file: Option<&Path>) -> Result<Self> {
        let from_file = file.map(read_file).transpose()?.unwrap_or_default();
        let variables = std::env::vars_os()
            .filter_map(|(name, text)| Some((name.into_string().ok()?, text.to_string_lossy().into_owned())));
        from_file.overridden_by(variables)
    }

    /// Applies the variables that name a setting.
    ///
    /// figment's own reader of variables guesses types and has a syntax of its own for tables, so it is given values.
    fn overridden_by(self, variables: impl IntoIterator<Item = (String, String)>) -> Result<Self> {
        let base = Figment::from(Serialized::defaults(self));
        let mut layers = base.clone();
        for (name, text) in variables {
            let Some(key) = key_of(&name) else { continue };
            let Ok(current) = base.find_value(&key) else { continue };
            // Cleared first, so that a table takes the place of the file's and is not added to it.
            layers = layers.merge(Serialized::default(&key, ()));
            layers = layers.merge(Serialized::default(&key, value_in(text, &current)));
        }

        layers.extract().map_err(|error| anyhow!("{PREFIX}{}: {}", error.path.join("_").to_uppercase(), error.kind))
    }
}

/// `ANSWERD_LIMITS_RUN_TIME` sets `limits.run_time`.
fn key_of(variable: &str) -> Option<String> {
    if let Some((_, key)) = OTHER_NAMES.iter().find(|(name, _)| *name == variable) {
        return Some((*key).to_owned());
    }
    let name = variable.strip_prefix(PREFIX).filter(|name| !name.is_empty())?.to_lowercase();
    match name.split_once('_') {
        Some((table @ ("limits" | "cluster" | "publisher"), key)) => Some(format!("{table}.{key}")),
        _ => Some(name),
    }
}

/// A number, a list or a table is written as JSON. An empty text clears the setting.
fn value_in(text: String, current: &Setting) -> Value {
    match current {
        _ if text.is_empty() => Value::Null,
        Setting::String(..) | Setting::Empty(..) => text.into(),
        _ => serde_json::from_str(&text).unwrap_or(text.into()),
    }
}

fn read_file(path: &Path) -> Result<Settings> {
    let text = files::text(path)?;
    let mut settings: Settings =
        toml::from_str(&text).map_err(|error| anyhow!("{}, {}", path.display(), explain(&error, &text)))?;

    // A path in the file is relative to the file, so it means the same from every folder.
    let folder = path.parent().unwrap_or(Path::new(""));
    let Settings { data, keys_file, cache_dir, marks_dir, witness_policy, cluster, .. } = &mut settings;
    for path in [data, keys_file, cache_dir, marks_dir, witness_policy, &mut cluster.ca_file].into_iter().flatten() {
        *path = folder.join(&path);
    }
    Ok(settings)
}

fn explain(error: &toml::de::Error, text: &str) -> String {
    // The library's whole message quotes the line, which may hold a password.
    let place = error.to_string().lines().next().unwrap_or_default().replace("TOML parse error at ", "");
    let problem = format!("{place}: {}", error.message());

    // It marks a whole key or value, or the place where it expected something else.
    let marked = error.span().into_iter().flat_map(|span| span.start..=span.end);
    let is_foreign_to_toml = |&at: &usize| text.get(at..).is_some_and(|rest| !rest.starts_with(['#', '\'', '/']));
    match marked.filter(is_foreign_to_toml).find_map(|at| likely_cause(text.as_bytes(), at)) {
        Some(cause) => format!("{problem}; {cause}"),
        None => problem,
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn load(toml: &str, variables: &[(&str, &str)]) -> Result<Settings> {
        let variables = variables.iter().map(|(name, text)| (name.to_string(), text.to_string()));
        toml::from_str::<Settings>(toml).unwrap().overridden_by(variables)
    }

    #[test]
    fn a_variable_wins_over_the_file_and_leaves_the_rest_of_its_table() {
        let settings = load("[limits]\nfuel = 1\nrequest = 7", &[("ANSWERD_LIMITS_FUEL", "2")]).unwrap();
        assert_eq!(settings.limits.fuel, 2);
        assert_eq!(settings.limits.request.0, 7);
    }

    #[test]
    fn a_table_in_a_variable_takes_the_place_of_the_files() {
        let settings = load("withhold.ask = 'no'", &[("ANSWERD_WITHHOLD", r#"{"publish": "no"}"#)]).unwrap();
        assert!(settings.withhold.check_name("ask").is_ok());
        assert!(settings.withhold.check_name("publish").is_err());
    }

    #[test]
    fn a_text_stays_a_text_whatever_it_looks_like() {
        for name in ["2024", "true", "[a]"] {
            assert_eq!(load("", &[("ANSWERD_DATA", name)]).unwrap().data, Some(name.into()));
        }
    }

    #[test]
    fn an_empty_variable_clears_a_setting() {
        assert_eq!(load("max_ttl = '1s'", &[]).unwrap().max_ttl, Some(Duration::from_secs(1)));
        assert_eq!(load("max_ttl = '1s'", &[("ANSWERD_MAX_TTL", "")]).unwrap().max_ttl, None);
    }

    #[test]
    fn a_mistake_is_named_by_its_variable() {
        let error = load("", &[("ANSWERD_LOG_LEVEL", "info"), ("ANSWERD_LIMITS_RUN_TIME", "soon")]).err().unwrap();
        assert!(error.to_string().starts_with("ANSWERD_LIMITS_RUN_TIME: "), "{error}");
    }
}
