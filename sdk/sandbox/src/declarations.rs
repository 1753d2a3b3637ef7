//! What a module may declare, checked before it is compiled so that the refusal is in our own words.

use wasmparser::{BinaryReaderError, FuncType, Import, Parser, Payload, TableSectionReader, TypeRef, ValType};

use crate::PluginError;
use crate::compiler::MAX_TABLE_ELEMENTS;
use crate::imports::{MODULE, Offered};

/// Checks that `wasm` is a core module with at most one table, which imports only functions that are `offered`.
pub fn check(wasm: &[u8], offered: &[Offered]) -> Result<(), PluginError> {
    if Parser::is_component(wasm) {
        return Err(PluginError::Component);
    } else if !Parser::is_core_wasm(wasm) {
        return Err(PluginError::NotWasm);
    }

    let mut types = Vec::new();
    for payload in Parser::new(0).parse_all(wasm) {
        match payload.map_err(invalid)? {
            Payload::TypeSection(reader) => {
                types = reader.into_iter_err_on_gc_types().collect::<Result<_, _>>().map_err(invalid)?;
            }
            Payload::ImportSection(reader) => {
                for import in reader.into_imports() {
                    check_import(&import.map_err(invalid)?, &types, offered)?;
                }
            }
            Payload::TableSection(reader) => check_tables(reader)?,
            _ => {}
        }
    }
    Ok(())
}

fn check_import(import: &Import, types: &[FuncType], offered: &[Offered]) -> Result<(), PluginError> {
    let full_name = format!("{}::{}", import.module, import.name);
    let known = offered.iter().find(|(name, ..)| import.module == MODULE && *name == import.name);
    let (Some(&(_, parameters, result)), TypeRef::Func(index)) = (known, import.ty) else {
        return Err(PluginError::Import(full_name));
    };

    let expected = FuncType::new(vec![ValType::I32; parameters], result);
    if types.get(index as usize) != Some(&expected) {
        return Err(PluginError::ImportType(full_name, expected.to_string()));
    }
    Ok(())
}

fn check_tables(tables: TableSectionReader) -> Result<(), PluginError> {
    let count = tables.count();
    for table in tables {
        if count > 1 || table.map_err(invalid)?.ty.initial > MAX_TABLE_ELEMENTS as u64 {
            let rule = format!("a module may have one table, of at most {MAX_TABLE_ELEMENTS} elements");
            return Err(PluginError::Invalid(rule));
        }
    }
    Ok(())
}

fn invalid(error: BinaryReaderError) -> PluginError {
    PluginError::Invalid(error.to_string())
}
