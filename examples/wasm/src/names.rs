//! The name section. Locals and labels are made anew, so only parameters keep their names.

use std::borrow::Cow;

use wasm_encoder::{IndirectNameMap, NameMap, NameSection};
use wasmparser::{BinaryReader, CustomSectionReader, KnownCustom, Name};

use crate::module::Module;

const LOCALS: u8 = 2;
const LABELS: u8 = 3;

/// Each function's name with its index, if this is a name section.
pub fn of_functions<'a>(section: &CustomSectionReader<'a>) -> Vec<(&'a str, u32)> {
    let KnownCustom::Name(subsections) = section.as_known() else {
        return Vec::new();
    };
    let mut names = Vec::new();
    for subsection in subsections.map_while(Result::ok) {
        if let Name::Function(map) = subsection {
            names.extend(map.map_while(Result::ok).map(|it| (it.name, it.index)));
        }
    }
    names
}

/// The data of a custom section for the new code. A name section that cannot be parsed is no fault
/// of the module, and passes through as any other does.
pub fn without_stale<'a>(
    section: &CustomSectionReader<'a>,
    module: &Module<'_>,
    warnings: &mut Vec<String>,
) -> Cow<'a, [u8]> {
    if section.name() == "name"
        && let Ok((names, 1..)) = filter(section.data_reader(), module)
    {
        warnings.push("dropped the names of labels, and of locals but parameters".to_owned());
        return Cow::Owned(names.as_custom().data.into_owned());
    }
    Cow::Borrowed(section.data())
}

/// Also counts what it drops.
fn filter(
    mut reader: BinaryReader<'_>,
    module: &Module<'_>,
) -> wasmparser::Result<(NameSection, usize)> {
    let mut names = NameSection::new();
    let mut dropped = 0;
    while !reader.eof() {
        let id = reader.read_u8()?;
        let mut content = reader.read_reader()?;
        match id {
            LABELS => dropped += 1,
            LOCALS => names.locals(&of_parameters(content, module, &mut dropped)?),
            _ => names.raw(id, content.read_bytes(content.bytes_remaining())?),
        }
    }
    Ok((names, dropped))
}

fn of_parameters(
    reader: BinaryReader<'_>,
    module: &Module<'_>,
    dropped: &mut usize,
) -> wasmparser::Result<IndirectNameMap> {
    let mut by_function = IndirectNameMap::new();
    for function in wasmparser::IndirectNameMap::new(reader)? {
        let function = function?;
        let position = module.position_of(function.index as usize);
        let signature = position.map(|position| module.functions[position].signature());
        let mut kept = NameMap::new();
        for local in function.names {
            let local = local?;
            if signature.is_none_or(|it| (local.index as usize) < it.params().len()) {
                kept.append(local.index, local.name);
            } else {
                *dropped += 1;
            }
        }
        by_function.append(function.index, &kept);
    }
    Ok(by_function)
}
