//! The readable form of a tree.

use std::fmt;

use crate::graph::Graph;
use crate::schema::{FieldKind, NodeId};

/// Deeper lines give their depth as a number, so that a chain's text stays linear in its length.
const MAX_INDENT: usize = 32;

impl Graph {
    /// The subtree of `root`, a node a line, each child indented under its parent with its field's
    /// name.
    ///
    /// `{}` is compact: classes and data. `{:#}` is full: also ids, other edges, empty slots and
    /// locations.
    ///
    /// # Panics
    /// If the node is dead.
    #[track_caller]
    pub fn display_tree(&self, root: impl Into<NodeId>) -> impl fmt::Display {
        let root = root.into();
        self.assert_live(root);
        Tree { graph: self, root }
    }
}

struct Tree<'a> {
    graph: &'a Graph,
    root: NodeId,
}

struct Line {
    id: NodeId,
    depth: usize,
    /// Where the node sits in its parent.
    path: Option<String>,
}

impl Tree<'_> {
    fn write_line(&self, f: &mut fmt::Formatter<'_>, line: &Line) -> fmt::Result {
        let graph = self.graph;
        let Line { id, depth, .. } = *line;
        write!(f, "{:1$}", "", 2 * depth.min(MAX_INDENT))?;
        if depth > MAX_INDENT {
            write!(f, "[{depth}] ")?;
        }
        if let Some(path) = &line.path {
            write!(f, "{path}: ")?;
        }
        if f.alternate() {
            write!(f, "{}", graph.display(id))?;
            if let Some(location) = graph.location(id) {
                write!(f, " @ {location}")?;
            }
        } else {
            f.write_str(graph.class_of(id).name())?;
            graph.write_debug_fields(f, id, |field| !field.is_edge())?;
        }
        writeln!(f)
    }
}

impl fmt::Display for Tree<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut stack = vec![Line {
            id: self.root,
            depth: 0,
            path: None,
        }];
        while let Some(line) = stack.pop() {
            self.write_line(f, &line)?;
            let first = stack.len();
            for (edge, path) in self.graph.edges_with_paths(line.id) {
                if edge.field.kind() == FieldKind::Child {
                    stack.push(Line {
                        id: edge.target,
                        depth: line.depth + 1,
                        path: Some(path),
                    });
                }
            }
            stack[first..].reverse();
        }
        Ok(())
    }
}
