//! File arguments. Only the command line and `answerd mcp` read them; the daemon never opens a path that a caller names.

use std::path::{Path, PathBuf};

use answerd_plugin::schema::FILE;
use anyhow::Context;
use serde_json::Value;

use crate::error::{Error, Result};
use crate::files;

/// The folder that file arguments may not leave. By default there is none, and no file is read.
#[derive(Default)]
pub struct Root(Option<PathBuf>);

impl Root {
    pub fn new(folder: &Path) -> anyhow::Result<Self> {
        let folder = folder.canonicalize().with_context(|| format!("cannot open the root {}", folder.display()))?;
        Ok(Self(Some(folder)))
    }

    /// Puts each file's JSON in the place of its path.
    pub fn inline(&self, producer: &str, schema: &Value, request: &mut Value) -> Result<()> {
        for (name, argument) in request.as_object_mut().into_iter().flatten() {
            if let Some(path) = argument
                .as_str()
                .filter(|text| schema["properties"][name][FILE] == true && !text.trim_start().starts_with(['{', '[']))
            {
                *argument = self.read(producer, path).map_err(|error| error.at(name))?;
            }
        }
        Ok(())
    }

    fn read(&self, producer: &str, path: &str) -> Result<Value> {
        let Some(root) = &self.0 else {
            return Err(Error::invalid("give the object itself; files are read only if `answerd mcp` has --root"));
        };

        // What is missing outside the root gets the same answer as what is there, so nothing outside can be probed.
        let joined = root.join(path);
        let nearest = joined.ancestors().find_map(|folder| Some((folder.canonicalize().ok()?, folder == joined)));
        match nearest.filter(|(real, _)| real.starts_with(root)) {
            None => Err(Error::invalid(format!(
                "{}.outside_root: {path:?} leads outside the root folder",
                producer.trim_start_matches("law_")
            ))),
            Some((real, true)) if real.is_file() => {
                let problem =
                    |error: anyhow::Error| error.root_cause().to_string().replace(&*real.to_string_lossy(), path);
                files::json(&real)
                    .map_err(|error| Error::invalid(format!("{path:?} cannot be used: {}", problem(error))))
            }
            Some(_) => Err(Error::invalid(format!("there is no file {path:?} in the root folder"))),
        }
    }
}
