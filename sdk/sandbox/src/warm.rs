//! Starting a run where a request without facts has left off, for a plugin that does much the same work for many.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use answerd_document::json::Canonical;
use answerd_document::{Digest, json};
use serde::Deserialize;
use serde_json::{Map, Value};
use wasmparser::{Parser, Payload};

use crate::session::Snapshot;

const SECTION: &str = "answerd.warm";

/// A snapshot costs as much as a few runs, so it is made for a request that has been wanted this often.
const WORTH_KEEPING: u32 = 3;
const MOST_COUNTED: usize = 16;
/// Each is as large as the instance's memory.
const MOST_KEPT: usize = 2;

/// What a module says in its custom section.
#[derive(Deserialize)]
pub struct WarmUp {
    producer: String,
    /// The fields that it takes from the request that is to follow.
    keep: Vec<String>,
    /// Its other fields.
    request: Map<String, Value>,
}

/// One program's snapshots, by the hash of the request that made each. In both lists, the last used comes first.
#[derive(Default)]
pub struct WarmStarts {
    kept: Mutex<VecDeque<(Digest, Arc<[Snapshot]>)>>,
    counted: Mutex<VecDeque<(Digest, u32)>>,
}

impl WarmUp {
    /// It is only a hint, so one that cannot be read is none.
    pub fn declared_in(wasm: &[u8]) -> Option<Self> {
        Parser::new(0).parse_all(wasm).find_map(|payload| match payload {
            Ok(Payload::CustomSection(section)) if section.name() == SECTION => json::read(section.data()).ok(),
            _ => None,
        })
    }

    pub fn request_before(&self, producer: &str, request: &Value) -> Option<Canonical> {
        let kept = self.keep.iter().filter_map(|name| Some((name.clone(), request.get(name)?.clone())));
        (producer == self.producer).then(|| Canonical::of(&self.request.clone().into_iter().chain(kept).collect()))
    }
}

impl WarmStarts {
    /// The snapshot after this request, if there is one or it is now worth making.
    pub fn after(&self, request: &Canonical, make: impl FnOnce() -> Option<Vec<Snapshot>>) -> Option<Arc<[Snapshot]>> {
        let key = Digest::of(request.bytes());
        {
            let mut kept = self.kept.lock().expect("not poisoned");
            if let Some(snapshots) = take(&mut kept, key) {
                kept.push_front((key, snapshots.clone()));
                return Some(snapshots);
            }
        }
        if !self.is_worth_keeping(key) {
            return None;
        }

        let snapshots: Arc<[Snapshot]> = make()?.into();
        let mut kept = self.kept.lock().expect("not poisoned");
        take(&mut kept, key);
        kept.push_front((key, snapshots.clone()));
        kept.truncate(MOST_KEPT);
        Some(snapshots)
    }

    /// Counts one more want. After a yes, the count starts again.
    fn is_worth_keeping(&self, key: Digest) -> bool {
        let mut counted = self.counted.lock().expect("not poisoned");
        let count = take(&mut counted, key).unwrap_or_default() + 1;
        if count < WORTH_KEEPING {
            counted.push_front((key, count));
            counted.truncate(MOST_COUNTED);
        }
        count >= WORTH_KEEPING
    }
}

fn take<T>(list: &mut VecDeque<(Digest, T)>, key: Digest) -> Option<T> {
    let position = list.iter().position(|(known, _)| *known == key)?;
    list.remove(position).map(|(_, value)| value)
}
