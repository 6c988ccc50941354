//! The fields of nodes as a file gave them, checked against today's classes, before they become
//! structs.
//!
//! ```text
//! Switch(on: %7, cases: [Target(block: %1, weight: 3)])
//!
//!             on          cases        block       weight    cases[0]
//! entries   | Targets 0 | Elements 4 | Targets 1 | Value 3 | Fields Target, from 2 |
//! targets   | %7        | %1         |
//! ```
//!
//! Invariants: the fields of a struct lie side by side in today's order, as do the elements of a
//! list. Once a struct is read, only its `skip` fields are `Missing`, each other entry suits its
//! field's type, and no more than `MAX_DEPTH` structs lie within each other.

#![allow(missing_docs, reason = "reachable only through the hidden module")]

use std::ops::Range;

use super::path::Path;
use super::value::Value;
use crate::graph::Graph;
use crate::schema::{EdgesVariant, Field, NodeId};

#[derive(Default)]
pub struct Contents<'a> {
    pub entries: Vec<Entry<'a>>,
    pub targets: Vec<Option<NodeId>>,
}

pub enum Entry<'a> {
    Missing,
    /// An edge field's part of the targets.
    Targets(Range<usize>),
    Value(Value<'a>),
    /// A struct, or one variant of an enum.
    Fields {
        variant: &'static EdgesVariant,
        first: usize,
    },
    /// A `Vec` or an array.
    Elements(Range<usize>),
    /// An `Option`, with the place of what it holds.
    Optional(Option<usize>),
}

impl<'a> Contents<'a> {
    pub fn clear(&mut self) {
        self.entries.clear();
        self.targets.clear();
    }

    /// Makes the targets ids of the graph that is being loaded.
    #[inline]
    pub fn stamp_targets(&mut self, graph: &Graph) {
        for target in self.targets.iter_mut().flatten() {
            *target = graph.stamped(*target);
        }
    }

    /// Makes room for a struct's fields, and returns the place of the first.
    #[inline]
    pub fn reserve(&mut self, fields: &[Field]) -> usize {
        let first = self.entries.len();
        self.entries.extend(fields.iter().map(|_| Entry::Missing));
        first
    }

    pub fn has(&self, first: usize, field: &Field) -> bool {
        !matches!(self.entries[first + field.index()], Entry::Missing)
    }

    #[inline]
    pub fn set(&mut self, first: usize, field: &Field, entry: Entry<'a>) {
        debug_assert!(!self.has(first, field));
        self.entries[first + field.index()] = entry;
    }

    pub fn list(&mut self, elements: Vec<Entry<'a>>) -> Entry<'a> {
        let first = self.entries.len();
        self.entries.extend(elements);
        Entry::Elements(first..self.entries.len())
    }

    pub fn some(&mut self, element: Entry<'a>) -> Entry<'a> {
        self.entries.push(element);
        Entry::Optional(Some(self.entries.len() - 1))
    }

    /// The node whose fields start at `first`.
    #[inline]
    pub fn node(&self, fields: &[Field], first: usize) -> Record<'_> {
        Record {
            contents: self,
            variant: 0,
            parts: first..first + fields.len(),
        }
    }

    /// The way to an entry from the node whose fields start at `first`.
    #[cold]
    pub fn path_to(&self, wanted: usize, fields: &'static [Field], first: usize) -> Path {
        let mut path = Path::default();
        for field in fields {
            path.push_field(field, None);
            if self.leads_to(wanted, first + field.index(), &mut path) {
                break;
            }
            path.pop();
        }
        path
    }

    /// If so, the way is added to `path`.
    fn leads_to(&self, wanted: usize, from: usize, path: &mut Path) -> bool {
        match &self.entries[from] {
            _ if from == wanted => return true,
            &Entry::Optional(Some(inner)) => return self.leads_to(wanted, inner, path),
            &Entry::Fields { variant, first } => {
                for field in variant.fields() {
                    path.push_field(field, Some(variant));
                    if self.leads_to(wanted, first + field.index(), path) {
                        return true;
                    }
                    path.pop();
                }
            }
            Entry::Elements(elements) => {
                for (index, element) in elements.clone().enumerate() {
                    path.push_index(index);
                    if self.leads_to(wanted, element, path) {
                        return true;
                    }
                    path.pop();
                }
            }
            _ => {}
        }
        false
    }
}

/// The parts of one value: a struct's fields, or the elements of a list or an `Option`.
pub struct Record<'a> {
    contents: &'a Contents<'a>,
    variant: usize,
    parts: Range<usize>,
}

const SUITS_TYPE: &str = "an entry was checked against its type";

impl<'a> Record<'a> {
    /// The index of an enum's variant.
    #[inline]
    pub fn variant(&self) -> usize {
        self.variant
    }

    #[inline]
    pub fn targets(&self, part: usize) -> &'a [Option<NodeId>] {
        match &self.contents.entries[self.place(part)] {
            Entry::Targets(range) => &self.contents.targets[range.clone()],
            _ => unreachable!("{SUITS_TYPE}"),
        }
    }

    /// The parts of a part.
    pub fn open(&self, part: usize) -> Record<'a> {
        let (variant, parts) = match self.contents.entries[self.place(part)] {
            Entry::Fields { variant, first } => {
                (variant.index(), first..first + variant.fields().len())
            }
            Entry::Elements(ref elements) => (0, elements.clone()),
            Entry::Optional(Some(inner)) => (0, inner..inner + 1),
            Entry::Optional(None) => (0, 0..0),
            _ => unreachable!("{SUITS_TYPE}"),
        };
        Record {
            contents: self.contents,
            variant,
            parts,
        }
    }

    #[inline]
    pub(crate) fn value(&self, part: usize) -> Value<'a> {
        match self.contents.entries[self.place(part)] {
            Entry::Value(value) => value,
            _ => unreachable!("{SUITS_TYPE}"),
        }
    }

    pub(crate) fn part_count(&self) -> usize {
        self.parts.len()
    }

    /// Where a part lies among all entries.
    #[inline]
    pub(crate) fn place(&self, part: usize) -> usize {
        debug_assert!(part < self.parts.len());
        self.parts.start + part
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Edges, Nesting, Node};

    #[derive(Edges)]
    #[edges(crate = crate)]
    struct Target {
        #[successor]
        block: NodeId,
    }

    #[derive(Node)]
    #[node(crate = crate)]
    struct Switch {
        #[edges]
        cases: Vec<Option<Target>>,
    }

    #[test]
    fn an_entry_is_reached_by_its_parts_and_named_by_its_path() {
        let fields = Switch::class().fields();
        let target = fields[0].nesting().map(Nesting::innermost).unwrap();
        let variant = &target.variants()[0];
        let block = Some(NodeId::from_index(7));

        let mut contents = Contents::default();
        let node = contents.reserve(fields);
        let first = contents.reserve(variant.fields());
        contents.targets.push(block);
        contents.set(first, &variant.fields()[0], Entry::Targets(0..1));
        let some = contents.some(Entry::Fields { variant, first });
        let cases = contents.list(vec![Entry::Optional(None), some]);
        contents.set(node, &fields[0], cases);

        let cases = contents.node(fields, node).open(0);
        assert_eq!(cases.open(0).part_count(), 0);
        assert_eq!(cases.open(1).open(0).targets(0), [block]);
        let path = contents.path_to(first, fields, node);
        assert_eq!(path.to_string(), "cases[1].block");
    }
}
