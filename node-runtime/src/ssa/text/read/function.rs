//! Reading one function: its header, its labels, and the start of each instruction.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::Source;
use crate::graph::Graph;
use crate::persist::contents::Contents;
use crate::persist::types;
use crate::schema::{Id, Location, NodeClass, NodeId, Result, Type, typed};
use crate::ssa::text::spelling::class_name;
use crate::ssa::{Block, Function, Parameter, Pick};

/// A value's or a block's.
#[derive(Clone)]
pub struct Name<'a> {
    pub sigil: char,
    pub text: Cow<'a, str>,
    pub offset: usize,
}

/// A node that is yet to be made. Its id is its place among them.
pub struct Pending {
    pub what: What,
    pub offset: usize,
    pub location: Location,
    /// The block that it goes in.
    pub home: Option<Id<Block>>,
}

pub enum What {
    Block,
    Parameter(Parameter),
    Pick(Pick),
    /// `first` is the entry of its first field.
    Loaded {
        class: &'static NodeClass,
        first: usize,
    },
}

pub struct FunctionReader<'a, 'b> {
    pub source: &'b mut Source<'a>,
    /// Empty until all is read. It is there to give ids.
    pub graph: Graph,
    pub function: Function,
    pub nodes: Vec<Pending>,
    pub contents: Contents<'a>,
    /// Values as the loader is to see them, each with its entry and its place in the text.
    pub respelled: Vec<(usize, String, usize)>,
    pub defined: FxHashMap<(char, Cow<'a, str>), NodeId>,
    /// Each use of a name that was not yet defined, with its place among the targets.
    pub forward: Vec<(usize, Name<'a>)>,
    /// The constants so far, by their text.
    pub constants: FxHashMap<&'a str, NodeId>,
}

impl<'a, 'b> FunctionReader<'a, 'b> {
    pub fn new(source: &'b mut Source<'a>) -> Self {
        FunctionReader {
            source,
            graph: Graph::new(),
            function: Function::default(),
            nodes: Vec::new(),
            contents: Contents::default(),
            respelled: Vec::new(),
            defined: FxHashMap::default(),
            forward: Vec::new(),
            constants: FxHashMap::default(),
        }
    }

    pub fn read(mut self) -> Result<Graph> {
        let offset = self.source.input.offset();
        if !self.source.input.eat_word("function") {
            return Err(self.source.input.expected("`function`"));
        }
        let location = self.source.location(offset);
        self.function.name = self.name('@', "a name such as `@main`")?.text.into_owned();
        let entry = typed(self.add(What::Block, self.source.input.offset(), None));
        self.source.input.expect('(')?;
        let is_declaration = !self.source.input.is_at('%') && !self.source.input.is_at(')');
        self.function.parameters = self.parameters(Some(entry).filter(|_| !is_declaration))?;
        if self.source.input.eat('-') {
            self.source.input.expect('>')?;
            self.function.results = self.types()?;
        }

        if !self.source.input.is_at('{') {
            self.nodes.clear();
            self.function.names.clear();
        } else if is_declaration {
            let message = "a function with a body names its parameters, as in `(%x: Int)`";
            return Err(self.source.input.malformed(offset, message));
        } else {
            self.body(entry)?;
        }
        self.build(location)
    }

    /// Reads up to the closing parenthesis. Without a block, they are types alone.
    fn parameters(&mut self, block: Option<Id<Block>>) -> Result<Vec<Type>> {
        let mut types = Vec::new();
        while !self.source.input.eat(')') {
            let mut name = None;
            if block.is_some() {
                name = Some(self.name('%', "a parameter such as `%x: Int`")?);
                self.source.input.expect(':')?;
            }
            let ty = self.ty()?;
            if let Some(name) = name {
                let id = self.add(What::Parameter(Parameter { ty }), name.offset, block);
                self.define(name, id)?;
            }
            types.push(ty);
            self.source.input.end_item(')')?;
        }
        Ok(types)
    }

    pub fn ty(&mut self) -> Result<Type> {
        let input = &mut self.source.input;
        let span = input.value_in_line("a type")?;
        let read = types::read(&input.text()[span.clone()]);
        read.map_err(|cause| input.malformed(span.start, cause))
    }

    /// One or more.
    pub fn types(&mut self) -> Result<Vec<Type>> {
        let mut types = vec![self.ty()?];
        while self.source.input.eat(',') {
            types.push(self.ty()?);
        }
        Ok(types)
    }

    fn body(&mut self, entry: Id<Block>) -> Result<()> {
        self.source.input.expect('{')?;
        if self.source.input.is_at('^') {
            let name = self.name('^', "a label")?;
            if self.source.input.is_at('(') {
                let message = "the first block has the function's parameters, and none of its own";
                return Err(self.source.input.malformed(name.offset, message));
            }
            self.source.input.expect(':')?;
            self.define(name, entry.into())?;
        }
        let mut block = entry;
        while !self.source.input.eat('}') {
            if self.source.input.is_at('^') {
                block = self.label()?;
            } else {
                self.instruction(block)?;
            }
        }
        Ok(())
    }

    fn label(&mut self) -> Result<Id<Block>> {
        let name = self.name('^', "a label")?;
        let block = self.add(What::Block, name.offset, None);
        self.define(name, block)?;
        if self.source.input.eat('(') {
            self.parameters(Some(typed(block)))?;
        }
        self.source.input.expect(':')?;
        Ok(typed(block))
    }

    fn instruction(&mut self, block: Id<Block>) -> Result<()> {
        let offset = self.source.input.offset();
        let mut results = self.results()?;
        let has_several = results.len() > 1;
        let mut picks = Vec::new();
        if has_several {
            for (name, index) in results.drain(..).zip(0..) {
                picks.extend(name.map(|name| (self.source.location(name.offset), name, index)));
            }
        }
        // With several results, each name has the location of its own pick.
        let offset = if has_several {
            self.source.input.offset()
        } else {
            offset
        };
        let class = self.source.class("an instruction, a label or `}`")?;
        if is_structure(class) {
            let advice = if class.is::<Function>() {
                "; a `}` is missing before it"
            } else {
                ""
            };
            let message = format!("`{}` is no instruction{advice}", class_name(class));
            return Err(self.source.input.malformed(offset, message));
        }
        let first = self.contents.reserve(class.fields());
        let home = Some(block).filter(|_| !class.is_constant());
        let id = self.add(What::Loaded { class, first }, offset, home);
        self.instruction_fields(class, first)?;
        if !self.is_at_end_of_instruction() {
            return Err(self.source.input.expected("the end of the line"));
        }

        if let Some(name) = results.pop().flatten() {
            self.define(name, id)?;
        }
        for (location, name, index) in picks {
            let pick = self.next_id();
            self.nodes.push(Pending {
                what: What::Pick(Pick { of: id, index }),
                offset: name.offset,
                location,
                home: Some(block),
            });
            self.define(name, pick)?;
        }
        Ok(())
    }

    /// What stands before `=`, if anything does. `_` is a result with no name.
    fn results(&mut self) -> Result<Vec<Option<Name<'a>>>> {
        let mut names = Vec::new();
        loop {
            if self.source.input.eat_word("_") {
                names.push(None);
            } else if self.source.input.is_at('%') || !names.is_empty() {
                names.push(Some(self.name('%', "a name such as `%x`")?));
            } else {
                return Ok(names);
            }
            if !self.source.input.eat(',') {
                self.source.input.expect('=')?;
                return Ok(names);
            }
        }
    }

    pub fn is_at_end_of_instruction(&self) -> bool {
        let input = &self.source.input;
        input.is_on_new_line() || input.is_at('}') || input.is_at_end()
    }

    pub fn name(&mut self, sigil: char, what: &str) -> Result<Name<'a>> {
        let input = &mut self.source.input;
        let offset = input.offset();
        if !input.eat(sigil) {
            return Err(input.expected(what));
        }
        if input.offset() != offset + 1 {
            return Err(input.malformed(offset, format!("expected a name right after `{sigil}`")));
        }
        let text = input.word_or_string(&format!("a name after `{sigil}`"))?;
        Ok(Name {
            sigil,
            text,
            offset,
        })
    }

    fn next_id(&self) -> NodeId {
        self.graph.stamped(NodeId::from_index(self.nodes.len()))
    }

    pub fn add(&mut self, what: What, offset: usize, home: Option<Id<Block>>) -> NodeId {
        let id = self.next_id();
        let location = self.source.location(offset);
        self.nodes.push(Pending {
            what,
            offset,
            location,
            home,
        });
        id
    }

    fn define(&mut self, name: Name<'a>, id: NodeId) -> Result<()> {
        let Name {
            sigil,
            text,
            offset,
        } = name;
        let location = &self.nodes[id.index()].location;
        let place = (location.line, location.column);
        self.function.names.insert(place, text.to_string());
        let Some(earlier) = self.defined.insert((sigil, text.clone()), id) else {
            return Ok(());
        };
        let line = self.nodes[earlier.index()].location.line;
        let message = format!(
            "`{sigil}{}` is defined already, on line {line}",
            text.escape_debug()
        );
        Err(self.source.input.malformed(offset, message))
    }
}

pub fn is_structure(class: &NodeClass) -> bool {
    class.is::<Function>() || class.is::<Block>() || class.is::<Parameter>()
}
