//! Links stubs for a plugin's WASI and JavaScript imports into its module, which then imports only the ABI.
//!
//! The stubs are part of the module's bytes, so every host runs them alike and none needs to know of them.

mod stubs;
mod survey;

use std::borrow::Cow;
use std::convert::Infallible;

use wasm_encoder::reencode::{self, Reencode};
use wasm_encoder::{
    CodeSection, ConstExpr, DataCountSection, DataSection, ElementSection, EntityType, ExportSection, Function,
    FunctionSection, GlobalSection, GlobalType, ImportSection, MemorySection, Module, NameMap, NameSection,
    StartSection, TableSection, TypeSection, ValType,
};
use wasmparser::{ExternalKind, Parser, Payload};

use self::stubs::Stubs;
use self::survey::{HOST, Import, Survey};

#[derive(Debug, thiserror::Error)]
pub enum LinkError {
    #[error("the module is not valid: {0}")]
    Unreadable(#[from] wasmparser::BinaryReaderError),
    #[error("the module is not valid: {0}")]
    Unwritable(#[from] reencode::Error<Infallible>),
    #[error("the module imports {0:?}, which is no function, so nothing can stand in for it")]
    NoFunction(String),
    #[error("the module imports {0:?}, which nothing defines. Only WASI's and wasm-bindgen's imports get stubs")]
    Undefined(String),
}

/// Links the stubs into a module. One that needs none is given back as it is.
pub fn link(wasm: &[u8]) -> Result<Cow<'_, [u8]>, LinkError> {
    let survey = Survey::of(wasm)?;
    if survey.initialize.is_none() && survey.imports.iter().all(|import| import.module == HOST) {
        return Ok(wasm.into());
    }

    let mut linker = Linker::new(&survey);
    let mut sections = Sections::default();
    linker.copy(wasm, &mut sections)?;
    let start = linker.add_stubs(&mut sections)?;
    Ok(sections.into_module(start, &linker.names()).into())
}

/// The functions are the host's, then the module's own, then the stubs, and last the new start function.
struct Linker<'a> {
    survey: &'a Survey<'a>,
    kept: Vec<Import<'a>>,
    stubbed: Vec<Import<'a>>,
    /// The new index of each import.
    places: Vec<u32>,
    stubs: Stubs,
}

#[derive(Default)]
struct Sections {
    types: TypeSection,
    imports: ImportSection,
    functions: FunctionSection,
    tables: TableSection,
    memories: MemorySection,
    globals: GlobalSection,
    exports: ExportSection,
    elements: ElementSection,
    code: CodeSection,
    data: DataSection,
}

impl<'a> Linker<'a> {
    fn new(survey: &'a Survey<'a>) -> Self {
        // The stubs call these two, whose type is the first that is added.
        let needed = ["fail", "output"].map(|name| Import { module: HOST, name, signature: survey.types });
        let own = survey.imports.iter().filter(|import| import.module == HOST);
        let kept: Vec<_> = needed.iter().chain(own).copied().collect();
        let first_own = kept.len() as u32;

        let mut stubbed = Vec::new();
        let mut places = Vec::new();
        let mut next_kept = needed.len() as u32..;
        for import in &survey.imports {
            if import.module == HOST {
                places.extend(next_kept.next());
            } else if let Some(defined) = survey.stand_in_for(import) {
                places.push(first_own + defined);
            } else {
                places.push(first_own + survey.functions + stubbed.len() as u32);
                stubbed.push(*import);
            }
        }

        let stubs = Stubs { fail: 0, output: 1, clock: survey.globals, ready: survey.globals + 1, is_go: survey.is_go };
        Self { survey, kept, stubbed, places, stubs }
    }

    /// Copies the module's sections, but not its custom ones, since the offsets in them no longer hold.
    fn copy(&mut self, wasm: &[u8], to: &mut Sections) -> Result<(), LinkError> {
        let mut indices = self.survey.imports.len() as u32..;
        for payload in Parser::new(0).parse_all(wasm) {
            match payload? {
                Payload::TypeSection(reader) => self.parse_type_section(&mut to.types, reader)?,
                Payload::FunctionSection(reader) => self.parse_function_section(&mut to.functions, reader)?,
                Payload::TableSection(reader) => self.parse_table_section(&mut to.tables, reader)?,
                Payload::MemorySection(reader) => self.parse_memory_section(&mut to.memories, reader)?,
                Payload::GlobalSection(reader) => self.parse_global_section(&mut to.globals, reader)?,
                Payload::ElementSection(reader) => self.parse_element_section(&mut to.elements, reader)?,
                Payload::DataSection(reader) => self.parse_data_section(&mut to.data, reader)?,
                Payload::ExportSection(reader) => {
                    for export in reader {
                        let export = export?;
                        if export.kind == ExternalKind::Memory || survey::is_step(export.name) {
                            self.parse_export(&mut to.exports, export)?;
                        }
                    }
                }
                Payload::CodeSectionEntry(body) => {
                    let name = indices.next().and_then(|index| self.survey.names.get(&index));
                    match name.and_then(|name| self.stubs.in_place_of(name)) {
                        Some(stub) => drop(to.code.function(&stub)),
                        None => self.parse_function_body(&mut to.code, body)?,
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Gives the index of the start function.
    fn add_stubs(&self, to: &mut Sections) -> Result<u32, LinkError> {
        to.types.ty().function([ValType::I32; 2], []);
        to.types.ty().function([], []);
        for Import { module, name, signature } in &self.kept {
            to.imports.import(module, name, EntityType::Function(*signature));
        }
        let mutable = |val_type| GlobalType { val_type, mutable: true, shared: false };
        to.globals.global(mutable(ValType::I64), &ConstExpr::i64_const(0));
        to.globals.global(mutable(ValType::I32), &ConstExpr::i32_const(0));

        for import in &self.stubbed {
            let stub = self.stubs.for_import(import).ok_or_else(|| LinkError::Undefined(import.to_string()))?;
            to.functions.function(import.signature);
            to.code.function(&stub);
        }

        let mut start = Function::new([]);
        for function in [self.survey.start, self.survey.initialize].into_iter().flatten() {
            start.instructions().call(self.place_of(function));
        }
        start.instructions().i32_const(1).global_set(self.stubs.ready).end();
        to.functions.function(self.survey.types + 1);
        to.code.function(&start);
        Ok(self.kept.len() as u32 + to.functions.len() - 1)
    }

    /// The names of the module's own functions, for the frames that an author is shown.
    fn names(&self) -> NameMap {
        let mut names = NameMap::new();
        for (&index, name) in self.survey.names.range(self.survey.imports.len() as u32..) {
            names.append(self.place_of(index), name);
        }
        names
    }

    fn place_of(&self, function: u32) -> u32 {
        match self.places.get(function as usize) {
            Some(&place) => place,
            None => function - self.places.len() as u32 + self.kept.len() as u32,
        }
    }
}

impl Reencode for Linker<'_> {
    type Error = Infallible;

    fn function_index(&mut self, function: u32) -> Result<u32, reencode::Error> {
        Ok(self.place_of(function))
    }
}

impl Sections {
    fn into_module(self, start: u32, names: &NameMap) -> Vec<u8> {
        let mut module = Module::new();
        module.section(&self.types).section(&self.imports).section(&self.functions);
        module.section(&self.tables).section(&self.memories).section(&self.globals).section(&self.exports);
        module.section(&StartSection { function_index: start }).section(&self.elements);
        module.section(&DataCountSection { count: self.data.len() }).section(&self.code).section(&self.data);
        if !names.is_empty() {
            let mut section = NameSection::new();
            section.functions(names);
            module.section(&section);
        }
        module.finish()
    }
}
