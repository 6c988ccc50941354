//! Parses the text form. Its grammar is in docs/reference/file-formats.md.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::fields::{FieldParser, Owner, given_twice};
use super::locations::read_location;
use super::name_table::Name;
use super::outline::unlabelled_field;
use super::scanner::Scanner;
use super::syntax::{ClaimedChild, NodeSyntax, Syntax};
use crate::persist::contents::Entry;
use crate::persist::locations::FileNames;
use crate::persist::names::{codec_of, find_class};
use crate::persist::path::Path;
use crate::persist::{LATEST_VERSION, too_new};
use crate::registry::class_map::ClassMap;
use crate::schema::{ErrorKind, Field, FieldKind, NodeClass, NodeId, Result};

pub fn parse<'a>(input: Scanner<'a>, classes: &'a ClassMap) -> Result<Syntax<'a>> {
    let mut parser = Parser {
        input,
        classes,
        known_classes: FxHashMap::default(),
        files: FileNames::default(),
        path: Path::default(),
        syntax: Syntax::default(),
    };
    let has_header = parser.header()?;
    parser.body()?;
    parser.end(has_header)?;
    Ok(parser.syntax)
}

struct Parser<'a> {
    input: Scanner<'a>,
    classes: &'a ClassMap,
    /// The names that have been looked up in `classes`, which is slow.
    known_classes: FxHashMap<Cow<'a, str>, &'static NodeClass>,
    files: FileNames,
    path: Path,
    syntax: Syntax<'a>,
}

/// A node whose `{` has been read, and whose `}` has not.
struct OpenNode {
    id: NodeId,
    class_offset: usize,
    /// The field that the next child belongs to.
    section: Option<Section>,
}

/// The children of one field, within braces.
struct Section {
    field: &'static Field,
    offset: usize,
    slots: Vec<Option<NodeId>>,
}

impl<'a> Parser<'a> {
    /// Returns whether there is one.
    fn header(&mut self) -> Result<bool> {
        if !self.input.eat_word("graph") {
            return Ok(false);
        }
        let start = self.input;
        let digits = self.input.word("a version")?.strip_prefix('v');
        match digits.and_then(|digits| digits.parse::<u64>().ok()) {
            Some(1..=LATEST_VERSION) => Ok(true),
            Some(newer) if newer > LATEST_VERSION => {
                let message = too_new("text", newer);
                Err(start.error_at(start.offset(), ErrorKind::NewerVersion, message))
            }
            _ => Err(start.expected("a version such as `v1`")),
        }
    }

    fn body(&mut self) -> Result<()> {
        loop {
            if self.input.is_at('%') {
                self.tree()?;
            } else if self.input.eat_word("roots") {
                self.roots()?;
            } else {
                return Ok(());
            }
        }
    }

    fn end(&mut self, has_header: bool) -> Result<()> {
        let input = &mut self.input;
        if input.eat_word("end") {
            if !input.is_at_end() {
                return Err(input.expected("nothing after `end`"));
            }
        } else if !input.is_at_end() {
            return Err(input.expected("a node such as `%name = Class(..)`, or `roots`"));
        } else if has_header {
            return Err(input.malformed(input.offset(), "the text is cut short: expected `end`"));
        }
        Ok(())
    }

    fn roots(&mut self) -> Result<()> {
        while self.input.is_at('%') && !self.is_at_definition() {
            let root = self.input.name()?;
            self.syntax.roots.push(root);
            self.input.eat(',');
        }
        Ok(())
    }

    /// Whether `%name =` follows, which starts a node.
    fn is_at_definition(&self) -> bool {
        let mut ahead = self.input;
        ahead.eat('%') && ahead.eat_any_word().is_some() && ahead.is_at('=')
    }

    /// Reads a node and all within its braces, to any depth.
    fn tree(&mut self) -> Result<()> {
        let mut open = Vec::new();
        self.node(&mut open)?;
        while let Some(parent) = open.last_mut() {
            if self.input.eat('}') {
                self.end_section(parent)?;
                self.check_complete(parent.id, parent.class_offset)?;
                open.pop();
            } else if self.input.is_at_end() {
                let message = "the `{` after this class is not closed";
                return Err(self.input.malformed(parent.class_offset, message));
            } else if self.is_at_label() {
                self.end_section(parent)?;
                parent.section = Some(self.label(parent.id)?);
            } else {
                let is_empty = self.slot(parent)?;
                if !is_empty {
                    self.node(&mut open)?;
                }
            }
            if !open.is_empty() {
                self.input.eat(',');
            }
        }
        Ok(())
    }

    /// Reads a node up to its `{`. If it has one, it joins the `open` nodes.
    fn node(&mut self, open: &mut Vec<OpenNode>) -> Result<()> {
        let id = self.definition()?;
        let class_offset = self.input.offset();
        let class = self.class()?;
        let first = self.syntax.contents.reserve(class.fields());
        let node = NodeSyntax { class, first };
        debug_assert_eq!(id.index(), self.syntax.nodes.len());
        self.syntax.nodes.push(node);
        let fields = FieldParser {
            input: &mut self.input,
            syntax: &mut self.syntax,
            path: &mut self.path,
            depth: 0,
        };
        fields.node(node)?;
        if self.input.eat('@') {
            let location = read_location(&mut self.input, &mut self.files)?;
            self.syntax.locations.push((id, location));
        }
        if !self.input.eat('{') {
            return self.check_complete(id, class_offset);
        }
        let is_open = |field: &&Field| !self.syntax.contents.has(first, field);
        let section = unlabelled_field(class)
            .filter(is_open)
            .filter(|_| !self.is_at_label());
        open.push(OpenNode {
            id,
            class_offset,
            section: section.map(|field| Section {
                field,
                offset: class_offset,
                slots: Vec::new(),
            }),
        });
        Ok(())
    }

    /// Reads `%name =`, which a node within braces may lack.
    fn definition(&mut self) -> Result<NodeId> {
        let offset = self.input.offset();
        let has_name = self.input.is_at('%');
        let name = if has_name {
            self.input.name()?
        } else {
            Name { text: "", offset }
        };
        if has_name {
            self.input.expect('=')?;
        }
        let Some(id) = self.syntax.names.define(name) else {
            let message = format!("`%{}` is defined twice", name.text);
            return Err(self.input.malformed(offset, message));
        };
        Ok(id)
    }

    fn check_complete(&self, id: NodeId, class_offset: usize) -> Result<()> {
        let owner = Owner::of(self.syntax.nodes[id.index()]);
        owner.check_complete(&self.syntax, &self.input, class_offset)
    }

    fn is_at_label(&self) -> bool {
        let mut ahead = self.input;
        ahead.eat_any_word().is_some() && ahead.is_at(':')
    }

    fn label(&mut self, parent: NodeId) -> Result<Section> {
        let offset = self.input.offset();
        let node = self.syntax.nodes[parent.index()];
        let field = Owner::of(node).field(&mut self.input)?;
        match field.kind() {
            FieldKind::Child if self.syntax.contents.has(node.first, field) => {
                return Err(given_twice(&self.input, offset, field));
            }
            FieldKind::Child | FieldKind::Nested => {}
            _ => {
                let name = field.name();
                let message = format!("`{name}` holds no children; give it in the parentheses");
                return Err(self.input.mismatch(offset, message));
            }
        }
        self.input.expect(':')?;
        let slots = Vec::new();
        Ok(Section {
            field,
            offset,
            slots,
        })
    }

    /// Gives the parent's next slot to the next node. Returns whether `_` stood there instead.
    fn slot(&mut self, parent: &mut OpenNode) -> Result<bool> {
        let Some(section) = &mut parent.section else {
            let class = self.syntax.nodes[parent.id.index()].class;
            return Err(match unlabelled_field(class) {
                Some(field) => given_twice(&self.input, self.input.offset(), field),
                None => self
                    .input
                    .expected("`}`, or a field of children such as `body:`"),
            });
        };
        let child = NodeId::from_index(self.syntax.nodes.len());
        if section.field.kind() == FieldKind::Nested {
            self.syntax.claimed_parents.push(ClaimedChild {
                child,
                parent: parent.id,
                field: section.field,
            });
            return Ok(false);
        }
        let offset = self.input.offset();
        let is_empty = self.input.eat_word("_");
        if is_empty && !section.field.is_optional() {
            let message = format!("a slot of `{}` cannot be empty", section.field.name());
            return Err(self.input.malformed(offset, message));
        }
        section.slots.push((!is_empty).then_some(child));
        Ok(is_empty)
    }

    fn end_section(&mut self, parent: &mut OpenNode) -> Result<()> {
        let is_of_children = |section: &Section| section.field.kind() == FieldKind::Child;
        let Some(mut section) = parent.section.take().filter(is_of_children) else {
            return Ok(());
        };
        let field = section.field;
        let NodeSyntax { class, first } = self.syntax.nodes[parent.id.index()];
        if section.slots.is_empty() && field.is_optional() && !field.is_bracketed() {
            section.slots.push(None);
        }
        let found = section.slots.len();
        if let Some(width) = field.width().filter(|&width| width != found) {
            let name = field.name();
            let noun = if width == 1 { "child" } else { "children" };
            let message =
                format!("in `{name}` of `{class}`: expected {width} {noun}, found {found}");
            return Err(self.input.mismatch(section.offset, message));
        }
        let contents = &mut self.syntax.contents;
        let start = contents.targets.len();
        contents.targets.extend(section.slots);
        contents.set(first, field, Entry::Targets(start..start + found));
        Ok(())
    }

    fn class(&mut self) -> Result<&'static NodeClass> {
        let offset = self.input.offset();
        let name = if self.input.is_at('"') {
            Cow::Owned(self.input.string("a class")?)
        } else {
            Cow::Borrowed(self.input.word("a class")?)
        };
        if let Some(class) = self.known_classes.get(&name) {
            return Ok(class);
        }
        let class = self
            .loadable_class(&name)
            .map_err(|error| self.input.error_at(offset, error.kind(), error.to_string()))?;
        self.known_classes.insert(name, class);
        Ok(class)
    }

    fn loadable_class(&self, name: &str) -> Result<&'static NodeClass> {
        let class = find_class(self.classes, name)?;
        codec_of(class)?;
        Ok(class)
    }
}
