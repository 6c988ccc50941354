//! Reads a file's table of classes and `#[edges]` types, and matches it with today's.
//!
//! A type has no name of its own in the table. It is matched with today's type of each field that
//! leads to it, once for each such type.

use std::any::TypeId;

use rustc_hash::FxHashMap;

use super::declaration::{Declaration, Encoding};
use super::layout::{SavedClass, SavedField, SavedVariant, Storage};
use super::wire::Input;
use crate::persist::Version;
use crate::persist::codec::Codec;
use crate::persist::names::{codec_of, find_class, saved_fields};
use crate::persist::path::Path;
use crate::registry::class_map::ClassMap;
use crate::schema::{EdgesVariant, Error, ErrorKind, Field, Nesting, NodeClass, Result};

pub struct Table {
    pub classes: Vec<SavedClass>,
    /// The variants of each type, in the file's order.
    pub types: Vec<Vec<SavedVariant>>,
}

pub fn read_table(input: &mut Input<'_>, version: Version, map: &ClassMap) -> Result<Table> {
    let declared = match version {
        Version::One => Vec::new(),
        Version::Two => read_types(input)?,
    };
    let mut matcher = Matcher {
        declared: &declared,
        class_name: "",
        meetings: Vec::new(),
        indices: FxHashMap::default(),
        types: Vec::new(),
    };
    let mut classes: Vec<SavedClass> = Vec::new();
    for _ in 0..input.count("classes")? {
        let saved = matcher.class(input, map)?;
        if classes.iter().any(|earlier| earlier.class == saved.class) {
            let name = saved.class.type_name();
            let message = format!("two classes of the file would both load as `{name}`");
            return Err(Error::new(ErrorKind::AmbiguousClass, message));
        }
        classes.push(saved);
    }
    let types = matcher.types;
    Ok(Table { classes, types })
}

/// A variant as the file has it.
struct DeclaredVariant<'a> {
    name: &'a str,
    fields: Vec<DeclaredField<'a>>,
}

struct DeclaredField<'a> {
    name: &'a str,
    text: &'a str,
    /// An encoding, or for an `#[edges]` field the index of its type.
    number: u64,
    /// The place after it, for errors.
    end: Input<'a>,
}

fn read_types<'a>(input: &mut Input<'a>) -> Result<Vec<Vec<DeclaredVariant<'a>>>> {
    let mut types = Vec::new();
    for _ in 0..input.count("types")? {
        let mut variants = Vec::new();
        for _ in 0..input.count("variants")? {
            let name = input.string()?;
            let fields = read_fields(input)?;
            variants.push(DeclaredVariant { name, fields });
        }
        types.push(variants);
    }
    Ok(types)
}

fn read_fields<'a>(input: &mut Input<'a>) -> Result<Vec<DeclaredField<'a>>> {
    let mut fields = Vec::new();
    for _ in 0..input.count("fields")? {
        fields.push(DeclaredField {
            name: input.string()?,
            text: input.string()?,
            number: input.number()?,
            end: *input,
        });
    }
    Ok(fields)
}

/// Today's class or variant, whose fields are being matched.
#[derive(Clone, Copy)]
struct Owner {
    fields: &'static [Field],
    codec: Codec,
    /// The index of its type's meeting, and which variant it is. `None` for a class.
    within: Option<(usize, &'static EdgesVariant)>,
}

impl Owner {
    fn variant(self) -> Option<&'static EdgesVariant> {
        self.within.map(|(_, variant)| variant)
    }

    fn variant_index(self) -> usize {
        self.variant().map_or(0, EdgesVariant::index)
    }
}

/// The first field at which a type of the file met one of today's.
#[derive(Clone, Copy)]
struct Meeting {
    declared: usize,
    owner: Owner,
    field: &'static Field,
    nesting: &'static Nesting,
}

struct Matcher<'a, 'b> {
    declared: &'b [Vec<DeclaredVariant<'a>>],
    /// The class that is being matched, as the file names it.
    class_name: &'a str,
    meetings: Vec<Meeting>,
    /// The place in `meetings` of each pair of types.
    indices: FxHashMap<(usize, TypeId), usize>,
    /// One for each meeting that has been matched. The others wait, so that nothing recurses.
    types: Vec<Vec<SavedVariant>>,
}

impl<'a> Matcher<'a, '_> {
    fn class(&mut self, input: &mut Input<'a>, map: &ClassMap) -> Result<SavedClass> {
        self.class_name = input.string()?;
        let class = class_named(map, self.class_name, input.string()?)?;
        let codec = codec_of(class)?;
        let owner = Owner {
            fields: class.fields(),
            codec: codec.fields,
            within: None,
        };
        let fields = self.fields(&read_fields(input)?, owner)?;
        while self.types.len() < self.meetings.len() {
            let variants = self.variants(self.types.len(), input)?;
            self.types.push(variants);
        }
        Ok(SavedClass {
            class,
            codec,
            fields,
        })
    }

    fn variants(&mut self, index: usize, input: &Input<'_>) -> Result<Vec<SavedVariant>> {
        let meeting = self.meetings[index];
        let ty = meeting.nesting.innermost();
        let outer = meeting.owner;
        let codec = outer
            .codec
            .inside(outer.variant_index(), meeting.field.index());
        let has = |saved: &[SavedVariant], variant: &EdgesVariant| {
            saved.iter().any(|it| it.variant.index() == variant.index())
        };

        let mut saved = Vec::new();
        for declared in &self.declared[meeting.declared] {
            let name = declared.name;
            let Some(variant) = ty.variants().iter().find(|it| it.name() == name) else {
                let change = format!("the file has a variant `{name}`, which is gone");
                return Err(self.changed(Some((index, ty.name())), &change));
            };
            if has(&saved, variant) {
                return Err(input.malformed(&format!("the variant `{name}` is repeated")));
            }
            let owner = Owner {
                fields: variant.fields(),
                codec,
                within: Some((index, variant)),
            };
            let fields = self.fields(&declared.fields, owner)?;
            saved.push(SavedVariant { variant, fields });
        }
        if let Some(added) = ty.variants().iter().find(|it| !has(&saved, it)) {
            let change = format!("the file lacks the variant `{}`", added.name());
            return Err(self.changed(Some((index, ty.name())), &change));
        }
        Ok(saved)
    }

    fn fields(&mut self, declared: &[DeclaredField<'_>], owner: Owner) -> Result<Vec<SavedField>> {
        let has = |saved: &[SavedField], field| saved.iter().any(|it| it.field == field);
        let mut saved = Vec::new();
        for declared in declared {
            let name = declared.name;
            let Some(field) = saved_fields(owner.fields).find(|it| it.name() == name) else {
                let what = if owner.within.is_some() {
                    "type"
                } else {
                    "class"
                };
                let change =
                    format!("the file has a field `{name}`, which the {what} no longer saves");
                return Err(self.fields_changed(owner, &change));
            };
            match self.storage(declared, field, owner)? {
                Some(storage) if !has(&saved, field) => saved.push(SavedField { field, storage }),
                _ => {
                    let class = self.class_name;
                    let fault = "is repeated or wrongly encoded";
                    let message = format!("the field `{name}` of `{class}` {fault}");
                    return Err(declared.end.malformed(&message));
                }
            }
        }
        if let Some(added) = saved_fields(owner.fields).find(|it| !has(&saved, it)) {
            let change = format!("the file lacks the field `{}`", added.name());
            return Err(self.fields_changed(owner, &change));
        }
        Ok(saved)
    }

    /// Checks a declaration against today's. `None` if its number does not suit it.
    fn storage(
        &mut self,
        declared: &DeclaredField<'_>,
        field: &'static Field,
        owner: Owner,
    ) -> Result<Option<Storage>> {
        let today = Declaration::of(field, owner.codec, owner.variant_index());
        if today.text != declared.text {
            let DeclaredField { name, text, .. } = declared;
            let change = format!(
                "the field `{name}` was `{text}` and is now `{}`",
                today.text
            );
            return Err(self.fields_changed(owner, &change));
        }
        if let Some(nesting) = field.nesting() {
            if declared.number >= self.declared.len() as u64 {
                return Ok(None);
            }
            let declared = declared.number as usize;
            let ty = self.meet(Meeting {
                declared,
                owner,
                field,
                nesting,
            });
            return Ok(Some(Storage::Nested { nesting, ty }));
        }
        // RON names its parts, so it is safe for any type.
        let is_safe =
            |&encoding: &Encoding| encoding == today.encoding || encoding == Encoding::Ron;
        let Some(encoding) = Encoding::from_number(declared.number).filter(is_safe) else {
            return Ok(None);
        };
        if field.is_edge() {
            return Ok(Some(Storage::Edges));
        }
        let is_trusted = today.is_trusted;
        Ok(Some(Storage::Data {
            encoding,
            is_trusted,
        }))
    }

    /// Returns the place that the matched type has, or will have, in `types`.
    fn meet(&mut self, meeting: Meeting) -> usize {
        let pair = (meeting.declared, meeting.nesting.innermost().type_id);
        *self.indices.entry(pair).or_insert_with(|| {
            self.meetings.push(meeting);
            self.meetings.len() - 1
        })
    }

    fn fields_changed(&self, owner: Owner, change: &str) -> Error {
        let within = owner.within.map(|(index, variant)| (index, variant.name()));
        self.changed(within, change)
    }

    /// `within` is a meeting's index and the name of the type or variant that has changed.
    #[cold]
    fn changed(&self, within: Option<(usize, &str)>, change: &str) -> Error {
        let class = self.class_name;
        let place = match within {
            Some((index, name)) => format!(" in `{name}` at `{}`", self.path_to(index)),
            None => String::new(),
        };
        let message = format!("class `{class}` has changed{place}: {change}");
        Error::new(ErrorKind::ClassChanged, message)
    }

    fn path_to(&self, index: usize) -> Path {
        let outer = |meeting: &Meeting| Some(self.meetings[meeting.owner.within?.0]);
        let outwards: Vec<_> = std::iter::successors(Some(self.meetings[index]), outer).collect();
        let mut path = Path::default();
        for meeting in outwards.iter().rev() {
            path.push_field(meeting.field, meeting.owner.variant());
            path.push_any_element(meeting.nesting);
        }
        path
    }
}

/// The Rust name decides between two classes of one name.
fn class_named(map: &ClassMap, name: &str, type_name: &str) -> Result<&'static NodeClass> {
    match find_class(map, name) {
        Err(error) if error.kind() == ErrorKind::AmbiguousClass => {
            map.find(type_name).map_err(|_| error)
        }
        found => found,
    }
}
