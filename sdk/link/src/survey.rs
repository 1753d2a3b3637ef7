//! What linking must know of a module before it writes any of it.

use std::collections::BTreeMap;
use std::fmt;

use wasmparser::{CustomSectionReader, ExternalKind, KnownCustom, Name, Parser, Payload, TypeRef};

use crate::LinkError;

pub const HOST: &str = "answerd";

/// A module defines its own stub by exporting it under this and the import's plain name.
const STAND_IN: &str = "answerd_stub_";

#[derive(Default)]
pub struct Survey<'a> {
    pub imports: Vec<Import<'a>>,
    /// How many it defines of each.
    pub types: u32,
    pub functions: u32,
    pub globals: u32,
    pub start: Option<u32>,
    /// What a WASI reactor exports, to be called before all else.
    pub initialize: Option<u32>,
    pub names: BTreeMap<u32, &'a str>,
    pub is_go: bool,
    stand_ins: BTreeMap<&'a str, u32>,
}

#[derive(Clone, Copy)]
pub struct Import<'a> {
    pub module: &'a str,
    pub name: &'a str,
    pub signature: u32,
}

pub fn is_step(export: &str) -> bool {
    export.starts_with("answerd_") && !export.starts_with(STAND_IN)
}

impl<'a> Survey<'a> {
    pub fn of(wasm: &'a [u8]) -> Result<Self, LinkError> {
        let mut survey = Self::default();
        for payload in Parser::new(0).parse_all(wasm) {
            match payload? {
                Payload::TypeSection(reader) => survey.types = reader.count(),
                Payload::FunctionSection(reader) => survey.functions = reader.count(),
                Payload::GlobalSection(reader) => survey.globals = reader.count(),
                Payload::StartSection { func, .. } => survey.start = Some(func),
                Payload::CustomSection(section) => survey.read_custom(&section)?,
                Payload::ImportSection(reader) => {
                    for import in reader.into_imports() {
                        let wasmparser::Import { module, name, ty } = import?;
                        let TypeRef::Func(signature) = ty else {
                            return Err(LinkError::NoFunction(format!("{module}::{name}")));
                        };
                        survey.imports.push(Import { module, name, signature });
                    }
                }
                Payload::ExportSection(reader) => {
                    for export in reader {
                        let export = export?;
                        if export.kind == ExternalKind::Func {
                            survey.note_export(export.name, export.index);
                        }
                    }
                }
                _ => {}
            }
        }
        Ok(survey)
    }

    /// The module's own stub for an import, as its position among the functions that the module defines.
    pub fn stand_in_for(&self, import: &Import) -> Option<u32> {
        self.stand_ins.get(import.plain_name())?.checked_sub(self.imports.len() as u32)
    }

    fn note_export(&mut self, name: &'a str, function: u32) {
        if name == "_initialize" {
            self.initialize = Some(function);
        } else if let Some(import) = name.strip_prefix(STAND_IN) {
            self.stand_ins.insert(import, function);
        }
    }

    fn read_custom(&mut self, section: &CustomSectionReader<'a>) -> Result<(), LinkError> {
        let KnownCustom::Name(parts) = section.as_known() else { return Ok(()) };
        for part in parts {
            let Name::Function(names) = part? else { continue };
            for naming in names {
                let naming = naming?;
                self.is_go |= naming.name == "runtime.schedinit";
                self.names.insert(naming.index, naming.name);
            }
        }
        Ok(())
    }
}

impl Import<'_> {
    /// Without the prefix and the hash that wasm-bindgen adds.
    pub fn plain_name(&self) -> &str {
        let named = self.name.strip_prefix("__wbg_").and_then(|rest| rest.rsplit_once('_'));
        named.map_or(self.name, |(name, _hash)| name)
    }
}

impl fmt::Display for Import<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}::{}", self.module, self.name)
    }
}
