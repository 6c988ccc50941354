//! The readable form of a tree.

use std::fmt;

use crate::graph::{Edge, Graph};
use crate::schema::{FieldKind, NodeId};

/// Deeper lines give their depth as a number, so that a chain's text stays linear in its length.
const MAX_INDENT: usize = 32;

impl Graph {
    /// The subtree of `root`, a node a line, each child indented under its parent with its field's name.
    ///
    /// `{}` is compact: classes and data. `{:#}` is full: also ids, other edges, empty slots and locations.
    ///
    /// # Panics
    /// If the node is dead.
    #[track_caller]
    pub fn display_tree(&self, root: impl Into<NodeId>) -> impl fmt::Display {
        let root = root.into();
        self.class_of(root);
        Tree(self, root)
    }
}

struct Tree<'a>(&'a Graph, NodeId);

impl fmt::Display for Tree<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Tree(graph, root) = *self;
        let mut stack = vec![(root, 0, None::<Edge>)];
        while let Some((id, depth, edge)) = stack.pop() {
            write!(f, "{:1$}", "", 2 * depth.min(MAX_INDENT))?;
            if depth > MAX_INDENT {
                write!(f, "[{depth}] ")?;
            }
            if let Some(edge) = edge {
                write!(f, "{}: ", edge.field.slot_name(edge.index))?;
            }
            if f.alternate() {
                write!(f, "{}", graph.display(id))?;
                graph
                    .location(id)
                    .map_or(Ok(()), |location| write!(f, " @ {location}"))?;
            } else {
                f.write_str(graph.class_of(id).name())?;
                graph.write_debug_fields(f, id, |field| field.kind() == FieldKind::Data)?;
            }
            writeln!(f)?;
            let first = stack.len();
            let children = graph
                .edges(id)
                .filter(|edge| edge.field.kind() == FieldKind::Child);
            stack.extend(children.map(|edge| (edge.target, depth + 1, Some(edge))));
            stack[first..].reverse();
        }
        Ok(())
    }
}
