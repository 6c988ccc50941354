//! A function of the ready classes as text.

mod fields;
mod names;
#[cfg(feature = "persist")]
pub mod read;
pub mod spelling;

use std::fmt;

use self::fields::LineWriter;
use self::names::Names;
use super::check::faults_of;
use super::{Block, Function, Standard};
use crate::graph::{Explains, Fault, Graph, Shown};
use crate::maps::NodeMap;
use crate::schema::{Id, NodeId};

/// A function of the ready classes, as people read it. With the feature `persist`,
/// `Module::parse` reads it back.
///
/// ```text
/// function @sum(%n: Int) -> Int {
///   jump ^loop(int(0))
/// ^loop(%i: Int):
///   %next = add %i, int(1)
///   %more = less %next, %n
///   branch %more, ^loop(%next), ^done
/// ^done:
///   return %i
/// }
/// ```
///
/// It follows from the descriptors of the classes, and does not depend on ids. Broken IR prints
/// too, with each fault in a comment on its line.
pub struct Text {
    lines: Vec<Line>,
    /// By node: the line that defines it.
    homes: NodeMap<usize>,
    names: Names,
}

struct Line {
    is_indented: bool,
    code: String,
    faults: Vec<String>,
}

impl Text {
    /// The text of the graph's [`Function`], if it has one. It takes the time of the checker.
    pub fn of(graph: &Graph) -> Option<Text> {
        Function::of(graph)?;
        Text::marking(graph, &faults_of_function(graph))
    }

    pub(super) fn marking(graph: &Graph, faults: &[Fault]) -> Option<Text> {
        let id = graph.nodes_of::<Function>().next()?;
        let function = &graph[id];
        let blocks = blocks_of(graph, function);
        let strays = strays_of(graph, id);
        let mut text = Text {
            lines: Vec::new(),
            homes: NodeMap::with_capacity(graph.id_bound()),
            names: Names::new(graph, function, &blocks, &strays),
        };
        text.add_function(graph, id, &blocks, &strays);
        for fault in faults {
            let line = text.homes.get(fault.node).copied().unwrap_or(0);
            let message = text.with_names(graph, &fault.message);
            text.lines[line]
                .faults
                .push(message.replace(char::is_control, " "));
        }
        for line in &mut text.lines {
            line.faults.sort();
        }
        Some(text)
    }

    fn add_function(
        &mut self,
        graph: &Graph,
        id: Id<Function>,
        blocks: &[Id<Block>],
        strays: &[NodeId],
    ) {
        let function = &graph[id];
        let entry = function.blocks.first();
        let header = LineWriter::new(graph, &self.names).header(function, entry);
        self.add_line(false, header, [id.into()]);
        for &block in blocks {
            let parameters = graph[block].parameters.iter().map(|&it| NodeId::from(it));
            let defined = parameters.chain([block.into()]);
            let is_entry = Some(block) == entry;
            if is_entry {
                self.homes.extend(defined.clone().map(|node| (node, 0)));
            }
            if !is_entry || graph.is_linked_to(block.into()) {
                let label = LineWriter::new(graph, &self.names).label(block, is_entry);
                self.add_line(false, label, defined);
            }
            for instruction in graph.children(block).skip(graph[block].parameters.len()) {
                self.add_instruction(graph, instruction, "");
            }
        }
        for &stray in strays {
            self.add_instruction(graph, stray, "// in no block: ");
        }
        if !blocks.is_empty() {
            self.add_line(false, "}".to_owned(), []);
        }
    }

    fn add_instruction(&mut self, graph: &Graph, id: NodeId, prefix: &str) {
        if let Some((of, _)) = names::picked(graph, id) {
            let line = self.homes.get(of).copied();
            self.homes.extend(line.map(|line| (id, line)));
            return;
        }
        let mut code = LineWriter::new(graph, &self.names).instruction(id);
        code.insert_str(0, prefix);
        self.add_line(true, code, [id]);
    }

    fn add_line(
        &mut self,
        is_indented: bool,
        code: String,
        defined: impl IntoIterator<Item = NodeId>,
    ) {
        let number = self.lines.len();
        self.homes
            .extend(defined.into_iter().map(|node| (node, number)));
        self.lines.push(Line {
            is_indented,
            code,
            faults: Vec::new(),
        });
    }

    /// What the text calls a value or a block, with its `%` or `^`. A constant has no name.
    pub fn name_of(&self, id: impl Into<NodeId>) -> Option<&str> {
        self.names.get(id.into())
    }

    /// The line that defines the node, without its indentation and its faults.
    pub fn line_of(&self, id: impl Into<NodeId>) -> Option<&str> {
        Some(&self.lines[*self.homes.get(id)?].code)
    }

    /// Puts names in the place of the ids in a message.
    fn with_names(&self, graph: &Graph, message: &str) -> String {
        let mut renamed = String::new();
        let mut rest = message;
        while let Some((before, after)) = rest.split_once('%') {
            renamed.push_str(before);
            rest = after.trim_start_matches(|c: char| c.is_ascii_digit());
            let digits = &after[..after.len() - rest.len()];
            let index = digits.parse().ok().filter(|&it| it < graph.id_bound());
            let id = index
                .map(NodeId::from_index)
                .filter(|&id| graph.contains(id));
            match id.filter(|_| !before.ends_with(char::is_alphanumeric)) {
                Some(id) => {
                    let class = format!(" ({})", graph.class_of(id));
                    let labelled = rest.strip_prefix(&class);
                    renamed.push_str(&self.mention(graph, id, labelled.is_some()));
                    rest = labelled.unwrap_or(rest);
                }
                None => renamed.extend(["%", digits]),
            }
        }
        renamed + rest
    }

    fn mention(&self, graph: &Graph, id: NodeId, with_class: bool) -> String {
        let class = spelling::class_name(graph.class_of(id));
        match self.name_of(id) {
            Some(name) if with_class && graph.get::<Block>(id).is_none() => {
                format!("{name} ({class})")
            }
            Some(name) => name.to_owned(),
            None if names::is_inline(graph, id) => LineWriter::new(graph, &self.names).value(id),
            None => format!("`{class}`"),
        }
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for line in &self.lines {
            let indentation = if line.is_indented { "  " } else { "" };
            write!(f, "{indentation}{}", line.code)?;
            for fault in &line.faults {
                write!(f, "  // error: {fault}")?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")
    }
}

impl Explains for Function {
    fn explain(&self, graph: &Graph, faults: &mut [Fault]) {
        let Some(text) = Text::marking(graph, &[]) else {
            return;
        };
        let function = spelling::with_sigil('@', &self.name);
        for fault in faults.iter_mut().filter(|fault| graph.contains(fault.node)) {
            let subject = format!("in {function}, {}", text.mention(graph, fault.node, true));
            let line = text.line_of(fault.node).map(str::to_owned);
            fault.message = text.with_names(graph, &fault.message);
            fault.shown = Some(Box::new(Shown { subject, line }));
        }
    }
}

/// Those of the verifier, and of the checker if there are none.
pub fn faults_of_function(graph: &Graph) -> Vec<Fault> {
    let faults = graph.faults();
    if faults.is_empty() {
        return faults_of(&Standard, graph);
    }
    faults
}

/// The function's own, and then any others.
fn blocks_of(graph: &Graph, function: &Function) -> Vec<Id<Block>> {
    let mut blocks: Vec<_> = function.blocks.iter().collect();
    let holder = blocks.first().and_then(|&entry| graph.parent(entry));
    let is_other = |&block: &Id<Block>| holder.is_none() || graph.parent(block) != holder;
    blocks.extend(graph.nodes_of::<Block>().filter(is_other));
    blocks
}

/// The nodes that are neither in a block nor written where they are used.
fn strays_of(graph: &Graph, function: Id<Function>) -> Vec<NodeId> {
    let is_block = |node| graph.get::<Block>(node).is_some();
    let is_stray = |&node: &NodeId| {
        !graph.parent(node).is_some_and(is_block)
            && !is_block(node)
            && node != function
            && !names::is_inline(graph, node)
    };
    graph.nodes().filter(is_stray).collect()
}
