//! Reads the binary form, which docs/file-formats.md describes.

use std::sync::Arc;

use super::names::{codec_of, find_class};
use super::schema::{MAGIC, POSTCARD, RON, declaration};
use super::{Loaded, VERSION};
use crate::graph::Graph;
use crate::persist::codec::{ClassCodec, Record, Value};
use crate::registry::class_map::ClassMap;
use crate::schema::{Error, ErrorKind, Field, Location, NodeClass, NodeId, Result};

/// Whether the bytes start as the binary form does. No text does.
pub fn is_binary(bytes: &[u8]) -> bool {
    bytes.first() == MAGIC.first()
}

/// Loads a file of one graph, whose classes are looked up in `classes`.
///
/// # Errors
/// [`Malformed`](ErrorKind::Malformed) if it is cut or damaged, [`NewerVersion`](ErrorKind::NewerVersion),
/// [`UnknownClass`](ErrorKind::UnknownClass), [`AmbiguousClass`](ErrorKind::AmbiguousClass),
/// [`NotPersistent`](ErrorKind::NotPersistent), [`ClassChanged`](ErrorKind::ClassChanged) if a field was added,
/// dropped, renamed or retyped, and for a bad edge the error that an edit would give.
pub fn from_bytes(bytes: &[u8], classes: &ClassMap) -> Result<Loaded> {
    let graphs = many_from_bytes(bytes, classes)?;
    let [only] = graphs.try_into().map_err(|graphs: Vec<_>| {
        Error::new(
            ErrorKind::Malformed,
            format!(
                "the file holds {} graphs; read it with `many_from_bytes`",
                graphs.len()
            ),
        )
    })?;
    Ok(only)
}

/// Loads all graphs of a file.
///
/// # Errors
/// As [`from_bytes`].
pub fn many_from_bytes(bytes: &[u8], classes: &ClassMap) -> Result<Vec<Loaded>> {
    let mut input = open(bytes)?;
    let mut table: Vec<SavedClass> = Vec::new();
    for _ in 0..input.count("classes")? {
        let class = read_class(&mut input, classes)?;
        if table.iter().any(|earlier| earlier.class == class.class) {
            let message = format!(
                "two classes of the file would both load as `{}`",
                class.class.type_name()
            );
            return Err(Error::new(ErrorKind::AmbiguousClass, message));
        }
        table.push(class);
    }
    let graphs = (0..input.count("graphs")?)
        .map(|_| read_graph(&mut input, &table))
        .collect::<Result<_>>()?;
    if input.offset < input.bytes.len() {
        Err(input.malformed("bytes follow the last graph"))
    } else {
        Ok(graphs)
    }
}

/// Checks magic, version, length and checksum, and returns the body.
fn open(bytes: &[u8]) -> Result<Input<'_>> {
    let malformed = |message: String| Err(Error::new(ErrorKind::Malformed, message));
    if !bytes.starts_with(MAGIC) {
        let what = if MAGIC.starts_with(bytes) {
            "is cut short in its header"
        } else {
            "is no saved graph: its first bytes are wrong"
        };
        return malformed(format!("the file {what}"));
    }
    let mut input = Input {
        bytes,
        offset: MAGIC.len(),
    };
    match input.number()? {
        VERSION => {}
        0 => return Err(input.malformed("there is no version 0")),
        version => {
            let message = format!(
                "the file is of format version {version}, and this release reads up to {VERSION}"
            );
            return Err(Error::new(ErrorKind::NewerVersion, message));
        }
    }
    let expected = input.number()?.saturating_add(input.offset as u64 + 4);
    let Some((content, checksum)) = bytes
        .split_last_chunk()
        .filter(|_| bytes.len() as u64 == expected)
    else {
        let what = if (bytes.len() as u64) < expected {
            "is cut short"
        } else {
            "is too long"
        };
        return malformed(format!(
            "the file {what}: it has {} bytes, not {expected}",
            bytes.len()
        ));
    };
    if crc32fast::hash(content) != u32::from_le_bytes(*checksum) {
        return malformed("the file is damaged: its checksum is wrong".into());
    }
    Ok(Input {
        bytes: content,
        ..input
    })
}

struct Input<'a> {
    bytes: &'a [u8],
    offset: usize,
}

impl<'a> Input<'a> {
    #[cold]
    fn malformed(&self, what: &str) -> Error {
        Error::new(
            ErrorKind::Malformed,
            format!("at byte {}: {what}", self.offset),
        )
    }

    #[inline]
    fn number(&mut self) -> Result<u64> {
        let mut value = 0;
        for shift in (0..63).step_by(7) {
            let &byte = self
                .bytes
                .get(self.offset)
                .ok_or_else(|| self.malformed("the file is cut short"))?;
            self.offset += 1;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Err(self.malformed("a number is too long"))
    }

    fn below(&mut self, limit: usize, what: &str) -> Result<usize> {
        let number = self.number()?;
        if number < limit as u64 {
            Ok(number as usize)
        } else {
            Err(self.malformed(&format!("there is no {what} {number}")))
        }
    }

    /// A count of things that take at least a byte each.
    #[inline]
    fn count(&mut self, what: &str) -> Result<usize> {
        let count = self.number()?;
        if count > (self.bytes.len() - self.offset) as u64 || count >= u32::MAX.into() {
            return Err(self.malformed(&format!(
                "{count} {what} cannot fit in the rest of the file"
            )));
        }
        Ok(count as usize)
    }

    #[inline]
    fn bytes(&mut self) -> Result<&'a [u8]> {
        let len = self.count("bytes")?;
        self.offset += len;
        Ok(&self.bytes[self.offset - len..self.offset])
    }

    fn string(&mut self) -> Result<&'a str> {
        std::str::from_utf8(self.bytes()?).map_err(|_| self.malformed("a string is not UTF-8"))
    }
}

struct SavedClass {
    class: &'static NodeClass,
    codec: ClassCodec,
    /// In the file's order, each with how its values are written.
    fields: Vec<(&'static Field, u64)>,
}

fn read_class(input: &mut Input<'_>, classes: &ClassMap) -> Result<SavedClass> {
    let (name, type_name) = (input.string()?, input.string()?);
    let class = find_class(classes, name).or_else(|error| match error.kind() {
        ErrorKind::AmbiguousClass => classes.find(type_name).map_err(|_| error),
        _ => Err(error),
    })?;
    let codec = codec_of(class)?;
    let changed = |what: String| {
        Err(Error::new(
            ErrorKind::ClassChanged,
            format!("class `{name}` has changed: {what}"),
        ))
    };
    let mut fields = Vec::new();
    for _ in 0..input.count("fields")? {
        let (field_name, saved_as, encoding) = (input.string()?, input.string()?, input.number()?);
        let Some(field) = class.field(field_name).filter(|field| !field.is_skipped()) else {
            return changed(format!(
                "the file has a field `{field_name}`, which the class no longer saves"
            ));
        };
        let (declared_as, own_encoding) = declaration(field, codec);
        if declared_as != saved_as {
            return changed(format!(
                "the field `{field_name}` was `{saved_as}` and is now `{declared_as}`"
            ));
        }
        if (encoding != own_encoding && encoding != RON)
            || fields.iter().any(|&(earlier, _)| earlier == field)
        {
            return Err(input.malformed(&format!(
                "the field `{field_name}` of `{name}` is repeated or wrongly encoded"
            )));
        }
        fields.push((field, encoding));
    }
    match class
        .fields()
        .iter()
        .find(|&field| !field.is_skipped() && fields.iter().all(|&(saved, _)| saved != field))
    {
        Some(added) => changed(format!("the file lacks the field `{}`", added.name())),
        None => Ok(SavedClass {
            class,
            codec,
            fields,
        }),
    }
}

fn read_graph(input: &mut Input<'_>, table: &[SavedClass]) -> Result<Loaded> {
    let (count, mut graph, mut record) = (input.count("nodes")?, Graph::new(), Record::default());
    for index in 0..count {
        let SavedClass {
            class,
            codec,
            fields,
        } = &table[input.below(table.len(), "class")?];
        let place = |field: &Field| format!("`{}` of %{index} ({class})", field.name());
        record.reset(class);
        for &(field, encoding) in fields {
            if !field.is_edge() {
                record.values[field.index()] = if encoding == POSTCARD {
                    Value::Postcard(input.bytes()?)
                } else {
                    Value::Ron(input.string()?)
                };
                continue;
            }
            let start = record.edges.targets.len();
            for _ in 0..if field.is_list() {
                input.count("edges")?
            } else {
                field.width as usize
            } {
                let target = input
                    .number()?
                    .checked_sub(1)
                    .map(|it| index as i128 - i128::from((it >> 1) as i64 ^ -(it as i64 & 1)));
                record.edges.targets.push(match target {
                    None if field.is_optional() => None,
                    None => {
                        return Err(input
                            .malformed(&format!("{} is empty, but is no `Option`", place(field))));
                    }
                    Some(target) if (0..count as i128).contains(&target) => {
                        Some(NodeId::from_index(target as usize))
                    }
                    Some(target) => {
                        let message = format!(
                            "{} dangles: it points at node {target} of {count}",
                            place(field)
                        );
                        return Err(Error::new(ErrorKind::DeadNode, message));
                    }
                });
            }
            record.edges.close_field(field, start);
        }
        graph
            .push_loaded(class, *codec, &record)
            .map_err(|(field, cause)| {
                Error::new(
                    ErrorKind::ClassChanged,
                    format!("cannot read {}: {cause}", place(&class.fields()[field])),
                )
            })?;
    }
    graph.link_loaded()?;
    let roots = (0..input.count("roots")?)
        .map(|_| input.below(count, "node").map(NodeId::from_index))
        .collect::<Result<_>>()?;
    read_locations(input, &mut graph)?;
    Ok(Loaded {
        graph,
        roots,
        names: Default::default(),
    })
}

fn read_locations(input: &mut Input<'_>, graph: &mut Graph) -> Result<()> {
    let (mut files, mut index) = (Vec::<Arc<str>>::new(), 0);
    for _ in 0..input.count("locations")? {
        index += input.below(graph.len() - index, "node at the distance")?;
        let file = input.below(files.len() + 1, "file")?;
        if file == files.len() {
            files.push(input.string()?.into());
        }
        let mut coordinate = || {
            u32::try_from(input.number()?)
                .map_err(|_| input.malformed("a line or column is too large"))
        };
        graph.set_location(
            NodeId::from_index(index),
            Location::new(files[file].clone(), coordinate()?, coordinate()?),
        )?;
    }
    Ok(())
}
