//! Reading one function: its header, its labels, and the start of each instruction.

use std::borrow::Cow;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::Source;
use super::regions::OpenRegion;
use super::values::Respelled;
use crate::graph::Graph;
use crate::persist::contents::Contents;
use crate::persist::text::scanner::Scanner;
use crate::schema::{Id, Location, NodeClass, NodeId, Result, Type, typed};
use crate::ssa::text::spelling::{class_name, with_sigil};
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
    /// Its owner is loaded with the edge to it.
    BlockOfRegion,
    Parameter(Parameter),
    Pick(Pick),
    /// `first` is the entry of its first field.
    Loaded {
        class: &'static NodeClass,
        first: usize,
    },
}

pub struct FunctionReader<'a, 'b> {
    pub input: &'b mut Scanner<'a>,
    pub source: &'b mut Source<'a>,
    /// Empty until all is read. It is there to give ids.
    pub graph: Graph,
    pub function: Function,
    /// Those of the function, which is quicker to make from all at once.
    pub names: Vec<((u32, u32), String)>,
    pub nodes: Vec<Pending>,
    pub contents: Contents<'a>,
    /// By entry.
    pub respelled: BTreeMap<usize, Respelled>,
    pub defined: FxHashMap<(char, Cow<'a, str>), NodeId>,
    /// Each use of a name that was not yet defined, with its place among the targets.
    pub forward: Vec<(usize, Name<'a>)>,
    /// The constants so far, by their text.
    pub constants: FxHashMap<&'a str, NodeId>,
    /// How many structs and enums the part that is being read is in.
    pub depth: usize,
    /// The regions around the place that is being read, the innermost last.
    pub open_regions: Vec<OpenRegion>,
}

impl<'a, 'b> FunctionReader<'a, 'b> {
    pub fn new(input: &'b mut Scanner<'a>, source: &'b mut Source<'a>) -> Self {
        FunctionReader {
            input,
            source,
            graph: Graph::new(),
            function: Function::default(),
            names: Vec::new(),
            nodes: Vec::new(),
            contents: Contents::default(),
            respelled: BTreeMap::new(),
            defined: FxHashMap::default(),
            forward: Vec::new(),
            constants: FxHashMap::default(),
            depth: 0,
            open_regions: Vec::new(),
        }
    }

    pub fn read(mut self) -> Result<Graph> {
        let offset = self.input.offset();
        if !self.input.eat_word("function") {
            return Err(self.input.expected("`function`"));
        }
        let location = self.source.location(offset);
        self.function.name = self.name('@', "a name such as `@main`")?.text.into_owned();
        let entry = typed(self.add(What::Block, self.input.offset(), None));
        self.input.expect('(')?;
        let is_declaration = !self.input.is_at('%') && !self.input.is_at(')');
        self.function.parameters = self.parameters(Some(entry).filter(|_| !is_declaration))?;
        if self.input.eat('-') {
            self.input.expect('>')?;
            self.function.results = self.types()?;
        }

        if !self.input.is_at('{') {
            self.nodes.clear();
            self.names.clear();
        } else if is_declaration {
            let message = "a function with a body names its parameters, as in `(%x: Int)`";
            return Err(self.input.malformed(offset, message));
        } else {
            self.body(entry)?;
        }
        self.build(location)
    }

    /// Reads up to the closing parenthesis. Without a block, they are types alone.
    fn parameters(&mut self, block: Option<Id<Block>>) -> Result<Vec<Type>> {
        let mut types = Vec::new();
        while !self.input.eat(')') {
            let mut name = None;
            if block.is_some() {
                name = Some(self.name('%', "a parameter such as `%x: Int`")?);
                self.input.expect(':')?;
            }
            let ty = self.ty()?;
            if let Some(name) = name {
                let id = self.add(What::Parameter(Parameter { ty }), name.offset, block);
                self.define(name, id)?;
            }
            types.push(ty);
            self.input.end_item(')')?;
        }
        Ok(types)
    }

    fn body(&mut self, entry: Id<Block>) -> Result<()> {
        self.input.expect('{')?;
        if self.input.is_at('^') {
            let name = self.name('^', "a label")?;
            if self.input.is_at('(') {
                let message = "the first block has the function's parameters, and none of its own";
                return Err(self.input.malformed(name.offset, message));
            }
            self.input.expect(':')?;
            self.define(name, entry.into())?;
        }
        let mut block = entry;
        loop {
            block = if self.input.is_at('^') {
                self.label()?
            } else if !self.input.eat('}') {
                self.instruction(block)?
            } else if let Some(region) = self.open_regions.pop() {
                self.close_region(region)?
            } else {
                return Ok(());
            };
        }
    }

    pub fn label(&mut self) -> Result<Id<Block>> {
        let name = self.name('^', "a label")?;
        let block = self.add_block(name.offset)?;
        self.define(name, block)?;
        if self.input.eat('(') {
            self.parameters(Some(typed(block)))?;
        }
        self.input.expect(':')?;
        Ok(typed(block))
    }

    /// Gives the block in which the text goes on.
    fn instruction(&mut self, block: Id<Block>) -> Result<Id<Block>> {
        let start = self.input.offset();
        let first = self.result()?;
        let id = match first {
            Some(first) if self.input.is_at(',') => self.instruction_with_picks(first, block)?,
            Some(name) => {
                self.input.expect('=')?;
                let id = self.operation(start, block)?;
                if let Some(name) = name {
                    self.define(name, id)?;
                }
                id
            }
            None => self.operation(start, block)?,
        };
        self.open_regions_of(id, block)
    }

    /// Each name is that of a pick, and is its location.
    fn instruction_with_picks(
        &mut self,
        first: Option<Name<'a>>,
        block: Id<Block>,
    ) -> Result<NodeId> {
        let mut results = vec![first];
        while self.input.eat(',') {
            let result = self.result()?;
            results.push(result.ok_or_else(|| self.input.expected("a name such as `%x`"))?);
        }
        self.input.expect('=')?;
        let mut picks = Vec::new();
        for (name, index) in results.into_iter().zip(0..) {
            picks.extend(name.map(|name| (self.source.location(name.offset), name, index)));
        }
        let of = self.operation(self.input.offset(), block)?;
        for (location, name, index) in picks {
            let pick = self.next_id();
            self.nodes.push(Pending {
                what: What::Pick(Pick { of, index }),
                offset: name.offset,
                location,
                home: Some(block),
            });
            self.define(name, pick)?;
        }
        Ok(of)
    }

    /// Reads an instruction from its class on. Its location is at `offset`.
    fn operation(&mut self, offset: usize, block: Id<Block>) -> Result<NodeId> {
        let class = self
            .source
            .class(self.input, "an instruction, a label or `}`")?;
        if is_structure(class) {
            let mut message = format!("`{}` is no instruction", class_name(class));
            if class.is::<Function>() {
                message.push_str("; a `}` is missing before it");
            }
            return Err(self.input.malformed(offset, message));
        }
        let first = self.contents.reserve(class.fields());
        let home = Some(block).filter(|_| !class.is_constant());
        let id = self.add(What::Loaded { class, first }, offset, home);
        self.instruction_fields(class, first)?;
        Ok(id)
    }

    /// One of the results before `=`, if one is next. `_` is a result with no name.
    fn result(&mut self) -> Result<Option<Option<Name<'a>>>> {
        if self.input.is_at('%') {
            return Ok(Some(Some(self.name('%', "a value")?)));
        }
        Ok(self.input.eat_word("_").then_some(None))
    }

    pub fn is_at_end_of_instruction(&self) -> bool {
        let input = &self.input;
        input.is_on_new_line() || input.is_at('}') || input.is_at_end()
    }

    pub fn name(&mut self, sigil: char, what: &str) -> Result<Name<'a>> {
        let input = &mut *self.input;
        let offset = input.offset();
        if !input.eat(sigil) {
            return Err(input.expected(what));
        }
        if input.offset() != offset + 1 {
            return Err(input.malformed(offset, format!("expected a name right after `{sigil}`")));
        }
        let text = input.word_or_string(match sigil {
            '%' => "a name after `%`",
            '^' => "a name after `^`",
            _ => "a name after `@`",
        })?;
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
        self.names.push((place, text.to_string()));
        let Some(earlier) = self.defined.insert((sigil, text.clone()), id) else {
            return Ok(());
        };
        let line = self.nodes[earlier.index()].location.line;
        let name = with_sigil(sigil, &text);
        let message = format!("`{name}` is defined already, on line {line}");
        Err(self.input.malformed(offset, message))
    }
}

pub fn is_structure(class: &NodeClass) -> bool {
    class.is::<Function>() || class.is::<Block>() || class.is::<Parameter>()
}
