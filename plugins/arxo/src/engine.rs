//! Calling the engine: JSON in at `law_input`, an entry with its length, JSON out at `law_output`.

use answerd_plugin::{File, Library, Refusal, Result};
use serde::Deserialize;

const ABI_VERSION: i64 = 2;

pub struct Engine(Library);

#[derive(Deserialize)]
struct Failure {
    code: String,
    message: String,
}

impl Engine {
    pub fn open(module: &File) -> Result<Self> {
        let library = Library::open(module);
        match library.call("law_abi_version", &[]) {
            ABI_VERSION => Ok(Self(library)),
            other => Err(Refusal::new(format!(
                "this engine speaks ABI {other}, and the plugin speaks {ABI_VERSION}, that of arxo 0.2"
            ))),
        }
    }

    /// Gives the handle of the loaded program.
    pub fn load(&self, world: &str) -> Result<i64> {
        #[derive(Deserialize)]
        struct Loaded {
            handle: i64,
        }
        Ok(serde_json::from_slice::<Loaded>(&self.call("law_load", None, world)?)?.handle)
    }

    pub fn evaluate(&self, handle: i64, envelope: &str) -> Result<Vec<u8>> {
        self.call("law_evaluate_loaded", Some(handle), envelope)
    }

    /// The bytes that the engine hashes for a value.
    pub fn canonical(&self, value: &serde_json::Value) -> Result<String> {
        #[derive(Deserialize)]
        struct Canonical {
            bytes: String,
        }
        Ok(serde_json::from_slice::<Canonical>(&self.call("law_canon", None, &value.to_string())?)?.bytes)
    }

    fn call(&self, entry: &str, handle: Option<i64>, payload: &str) -> Result<Vec<u8>> {
        #[derive(Deserialize)]
        struct Failed {
            error: Failure,
        }

        let length = payload.len() as i64;
        self.0.write(self.0.call("law_input", &[length]) as u32, payload.as_bytes());
        let written = self.0.call(entry, &handle.into_iter().chain([length]).collect::<Vec<_>>());
        let reply = self.0.read(self.0.call("law_output", &[]) as u32, written as usize);

        if reply.starts_with(b"{\"error\"") {
            let Failure { code, message } = serde_json::from_slice::<Failed>(&reply)?.error;
            let message = crate::views::issues::explain(&code, answerd_law_ask::Language::En).unwrap_or(message);
            return Err(Refusal::new(format!("the Arxo engine refuses this ({code}): {message}")));
        }
        Ok(reply)
    }
}
