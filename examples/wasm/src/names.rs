//! The name section. A function that is rewritten has new locals and labels, so only its
//! parameters keep their names.

use std::borrow::Cow;

use wasm_encoder::{IndirectNameMap, NameMap, NameSection};
use wasmparser::{BinaryReader, CustomSectionReader, KnownCustom, Name};

use crate::module::Source;

const LOCALS: u8 = 2;
const LABELS: u8 = 3;

/// Gives the function with an index, if it has a new body.
type Rewritten<'a> = dyn Fn(u32) -> Option<&'a Source<'a>> + 'a;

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
    rewritten: &Rewritten<'_>,
    warnings: &mut Vec<String>,
) -> Cow<'a, [u8]> {
    if section.name() == "name"
        && let Ok((names, 1..)) = filter(section.data_reader(), rewritten)
    {
        warnings.push("dropped the names of labels, and of locals but parameters".to_owned());
        return Cow::Owned(names.as_custom().data.into_owned());
    }
    Cow::Borrowed(section.data())
}

/// Also counts what it drops.
fn filter(
    mut reader: BinaryReader<'_>,
    rewritten: &Rewritten<'_>,
) -> wasmparser::Result<(NameSection, usize)> {
    let mut names = NameSection::new();
    let mut dropped = 0;
    while !reader.eof() {
        let id = reader.read_u8()?;
        let mut content = reader.read_reader()?;
        let count_lasting: fn(&Source<'_>) -> usize = match id {
            LOCALS => |source| source.signature().params().len(),
            LABELS => |_| 0,
            _ => {
                names.raw(id, content.read_bytes(content.bytes_remaining())?);
                continue;
            }
        };
        match lasting_names(content, rewritten, count_lasting, &mut dropped)? {
            Some(lasting) if id == LOCALS => names.locals(&lasting),
            Some(lasting) => names.labels(&lasting),
            None => {}
        }
    }
    Ok((names, dropped))
}

/// Any names that still hold, of a subsection that has some for each function. `count_lasting`
/// tells how many of the first things in a rewritten function are the same as before.
fn lasting_names(
    reader: BinaryReader<'_>,
    rewritten: &Rewritten<'_>,
    count_lasting: fn(&Source<'_>) -> usize,
    dropped: &mut usize,
) -> wasmparser::Result<Option<IndirectNameMap>> {
    let mut by_function = None;
    for function in wasmparser::IndirectNameMap::new(reader)? {
        let function = function?;
        let lasting = rewritten(function.index).map_or(usize::MAX, count_lasting);
        let mut kept = NameMap::new();
        for naming in function.names {
            let naming = naming?;
            if (naming.index as usize) < lasting {
                kept.append(naming.index, naming.name);
            } else {
                *dropped += 1;
            }
        }
        if !kept.is_empty() {
            let all: &mut IndirectNameMap = by_function.get_or_insert_default();
            all.append(function.index, &kept);
        }
    }
    Ok(by_function)
}
