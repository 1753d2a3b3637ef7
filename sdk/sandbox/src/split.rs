//! Splits a module into its code and its memory.
//!
//! The code imports its memory from an *image*: a module that holds nothing but a memory and its data. A snapshot is
//! then just another image. It has no code to compile, wasmtime maps it copy-on-write, and one compiled plugin serves
//! every package.

use wasm_encoder::{
    ConstExpr, DataSection, EntityType, ExportKind, ExportSection, ImportSection, MemorySection, MemoryType, Module,
    RawSection, SectionId,
};
use wasmparser::{DataKind, ExternalKind, Operator, Parser, Payload, TypeRef};

/// Exports that the split adds. No compiler names one of its own with a NUL.
pub const START: &str = "\0start";
const GLOBAL: &str = "\0global";

pub const PAGE: usize = 1 << 16;
static EMPTY_PAGE: [u8; PAGE] = [0; PAGE];

pub struct Split {
    /// Its last import is the memory.
    pub code: Vec<u8>,
    pub image: Vec<u8>,
    pub memory: MemoryType,
    /// The exports that expose its mutable globals.
    pub globals: Vec<String>,
    /// Whether memory and globals are all the state that it can change.
    pub can_snapshot: bool,
}

/// `wasm` must be a core module with valid sections and at most one table, whose only imports are functions.
pub fn split(wasm: &[u8]) -> wasmparser::Result<Option<Split>> {
    let mut imports = ImportSection::new();
    let mut exports = ExportSection::new();
    let mut kept_data = DataSection::new();
    let mut moved_data = DataSection::new();
    let mut memory = None;
    let mut globals = Vec::new();
    let mut can_snapshot = true;
    let mut sections = Vec::new();
    for payload in Parser::new(0).parse_all(wasm) {
        let payload = payload?;
        sections.extend(payload.as_section());
        match payload {
            Payload::ImportSection(reader) => {
                for import in reader.into_imports() {
                    let import = import?;
                    if let TypeRef::Func(signature) = import.ty {
                        imports.import(import.module, import.name, EntityType::Function(signature));
                    }
                }
            }
            Payload::MemorySection(reader) => memory = reader.into_iter().next().transpose()?,
            Payload::GlobalSection(reader) => {
                for (index, global) in (0..).zip(reader) {
                    let declared = global?.ty;
                    if declared.mutable {
                        can_snapshot &= !declared.content_type.is_reference_type();
                        let name = format!("{GLOBAL}{index}");
                        exports.export(&name, ExportKind::Global, index);
                        globals.push(name);
                    }
                }
            }
            Payload::ExportSection(reader) => {
                for export in reader {
                    let export = export?;
                    if export.kind == ExternalKind::Func {
                        exports.export(export.name, ExportKind::Func, export.index);
                    }
                }
            }
            Payload::StartSection { func, .. } => drop(exports.export(START, ExportKind::Func, func)),
            Payload::CodeSectionEntry(body) if may_change_other_state(body.as_bytes()) => {
                for operator in body.get_operators_reader()? {
                    can_snapshot &= !changes_other_state(&operator?);
                }
            }
            Payload::DataSection(reader) => {
                for segment in reader {
                    let segment = segment?;
                    if let DataKind::Active { .. } = segment.kind {
                        moved_data.raw(&wasm[segment.range]);
                        // Once applied, an active segment behaves as an empty passive one.
                        kept_data.passive([]);
                    } else {
                        kept_data.raw(&wasm[segment.range]);
                    }
                }
            }
            _ => {}
        }
    }

    let Some(memory) = memory else { return Ok(None) };
    let memory = MemoryType {
        minimum: memory.initial,
        maximum: memory.maximum,
        memory64: false,
        shared: false,
        page_size_log2: None,
    };
    imports.import("image", "memory", memory);

    let mut code = Module::new();
    let copy = |code: &mut Module, ids: &[SectionId]| {
        for (id, range) in sections.iter().filter(|(id, _)| ids.iter().any(|&wanted| wanted as u8 == *id)) {
            code.section(&RawSection { id: *id, data: &wasm[range.clone()] });
        }
    };
    copy(&mut code, &[SectionId::Type]);
    code.section(&imports);
    copy(&mut code, &[SectionId::Function, SectionId::Table, SectionId::Global]);
    code.section(&exports);
    copy(&mut code, &[SectionId::Element, SectionId::DataCount, SectionId::Code]);
    code.section(&kept_data);
    Ok(Some(Split { code: code.finish(), image: image(memory, &moved_data), memory, globals, can_snapshot }))
}

/// The image of a memory as it is now.
pub fn snapshot(declared: MemoryType, contents: &[u8]) -> Vec<u8> {
    let mut data = DataSection::new();
    for (offset, page) in (0u32..).step_by(PAGE).zip(contents.chunks(PAGE)) {
        if page != EMPTY_PAGE {
            data.active(0, &ConstExpr::i32_const(offset.cast_signed()), page.iter().copied());
        }
    }
    image(MemoryType { minimum: (contents.len() / PAGE) as u64, ..declared }, &data)
}

fn image(memory: MemoryType, data: &DataSection) -> Vec<u8> {
    let mut module = Module::new();
    module.section(MemorySection::new().memory(memory));
    module.section(ExportSection::new().export("memory", ExportKind::Memory, 0));
    module.section(data);
    module.finish()
}

/// Whether code has the bytes with which one of the operators below starts. Few functions do, and reading all is slow.
fn may_change_other_state(code: &[u8]) -> bool {
    const TABLE_SET: u8 = 0x26;
    const PREFIX: u8 = 0xfc;
    memchr::memchr2_iter(TABLE_SET, PREFIX, code).any(|at| {
        // The low bits of a number, which may be padded. After `table.set` it names the module's only table.
        let number = code.get(at + 1).map(|byte| byte & 0x7f);
        matches!((code[at], number), (TABLE_SET, Some(0)) | (PREFIX, Some(9 | 12..=15 | 17)))
    })
}

fn changes_other_state(operator: &Operator) -> bool {
    use Operator::{DataDrop, ElemDrop, TableCopy, TableFill, TableGrow, TableInit, TableSet};
    matches!(
        operator,
        TableSet { .. }
            | TableGrow { .. }
            | TableFill { .. }
            | TableCopy { .. }
            | TableInit { .. }
            | ElemDrop { .. }
            | DataDrop { .. }
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_search_finds_each_operator_that_changes_other_state() {
        let plain = (0..=0xff).map(|code| vec![code, 0, 0, 0]);
        let padded = (0..=0xff).map(|code| vec![code, 0x80, 0, 0]);
        let prefixed = (0..0x80).flat_map(|code| [vec![0xfc, code, 0, 0], vec![0xfc, code | 0x80, 0, 0, 0]]);
        let changes = |code: &Vec<u8>| {
            let operator = wasmparser::OperatorsReader::new(wasmparser::BinaryReader::new(code, 0)).read();
            operator.is_ok_and(|operator| changes_other_state(&operator))
        };

        let changing: Vec<_> = plain.chain(padded).chain(prefixed).filter(changes).collect();
        assert_eq!(changing.len(), 2 * 7);
        assert!(changing.iter().all(|code| may_change_other_state(code)));
    }
}
