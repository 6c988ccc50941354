//! A function of the ready classes as text, which docs/text.md describes.
//!
//! `outline` puts blocks and instructions in order, `layout` decides which lines there are, `line` writes each with the `names`, and `faults` puts
//! the checker's messages into the same words. `read` is the way back.

mod faults;
mod holder;
mod layout;
mod line;
mod names;
mod outline;
#[cfg(feature = "persist")]
pub mod read;
pub mod spelling;
mod ways;

use std::fmt;

pub use self::faults::faults_of_function;
use super::Function;
use crate::graph::{Explains, Fault, Graph, Printed};
use crate::schema::NodeId;

/// The most that a line is indented. Without a limit, the text of nested regions would grow with the
/// square of their depth.
const MARGIN: &str = "                                                                ";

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
/// It follows from the descriptors of the classes, and does not depend on ids. A constant stands
/// where it is used, so an unused one is left out. Broken IR prints too, with each fault in a
/// comment on its line.
pub struct Text(Printed);

impl Text {
    /// The text of the graph's [`Function`], if it has one. It takes the time of the checker.
    pub fn of(graph: &Graph) -> Option<Text> {
        Function::of(graph)?;
        Text::marking(graph, &faults_of_function(graph))
    }

    pub(super) fn marking(graph: &Graph, faults: &[Fault]) -> Option<Text> {
        let mut printed = layout::lay_out(graph, &faults::nodes_in(graph, faults))?;
        faults::mark(graph, &mut printed, faults);
        Some(Text(printed))
    }

    /// What the text calls a value or a block, with its `%` or `^`. A constant has no name.
    pub fn name_of(&self, id: impl Into<NodeId>) -> Option<&str> {
        self.0.names.get(id).map(String::as_str)
    }

    /// The line that defines the node, without its indentation and its faults. For a constant it is
    /// the first that uses it.
    pub fn line_of(&self, id: impl Into<NodeId>) -> Option<&str> {
        Some(&self.0.lines[*self.0.homes.get(id)?].code)
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for line in &self.0.lines {
            f.write_str(&MARGIN[..2 * line.depth])?;
            f.write_str(&line.code)?;
            for fault in &line.faults {
                write!(f, "  // error: {fault}")?;
            }
            f.write_str("\n")?;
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
        if let Some(printed) = layout::lay_out(graph, &faults::nodes_in(graph, faults)) {
            faults::reword(graph, &printed, &self.name, faults);
        }
    }

    fn printed(&self, graph: &Graph) -> Option<Printed> {
        Text::of(graph).map(|text| text.0)
    }
}
