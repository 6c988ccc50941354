//! The readable form of a graph.

use std::fmt::{self, Write};

use super::Graph;
use crate::schema::{Field, FieldKind, NodeId};

impl Graph {
    /// One node as the graph prints it: `%2 = Add(x: %0, y: %1)`.
    ///
    /// # Panics
    /// If the node is dead.
    #[track_caller]
    pub fn display(&self, id: impl Into<NodeId>) -> impl fmt::Display {
        let id = id.into();
        self.header(id);
        NodeLine(self, id)
    }
}

struct NodeLine<'a>(&'a Graph, NodeId);

impl fmt::Display for NodeLine<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let NodeLine(graph, id) = *self;
        write!(f, "{id} = {}", graph.class_of(id))?;
        graph.write_debug_fields(f, id, |_| true)
    }
}

impl Graph {
    pub(crate) fn write_debug_fields(
        &self,
        out: &mut impl Write,
        id: NodeId,
        is_shown: fn(&Field) -> bool,
    ) -> fmt::Result {
        let header = self.header(id);
        let column = &self.store(header).column;
        write_fields(
            out,
            self,
            id,
            is_shown,
            |target| target.index(),
            |out, field| {
                column
                    .data(header.row as usize, field.index())
                    .map_or(Ok(()), |value| write!(out, "{value:?}"))
            },
        )
    }
}

/// Writes `(x: %0, args: [%1, _], value: 3)`, or nothing if there are no fields to show.
pub fn write_fields<W: Write>(
    out: &mut W,
    graph: &Graph,
    id: NodeId,
    is_shown: fn(&Field) -> bool,
    number: impl Fn(NodeId) -> usize,
    mut write_data: impl FnMut(&mut W, &'static Field) -> fmt::Result,
) -> fmt::Result {
    let mut is_first = true;
    for field in graph
        .class_of(id)
        .fields()
        .iter()
        .filter(|field| !field.is_skipped() && is_shown(field))
    {
        write!(
            out,
            "{}{}: ",
            if std::mem::take(&mut is_first) {
                "("
            } else {
                ", "
            },
            field.name()
        )?;
        if field.kind() == FieldKind::Data {
            write_data(out, field)?;
            continue;
        }
        out.write_str(if field.is_indexed() { "[" } else { "" })?;
        for (index, target) in graph.targets(id, field).enumerate() {
            out.write_str(if index > 0 { ", " } else { "" })?;
            match target {
                Some(target) => write!(out, "%{}", number(target))?,
                None => out.write_char('_')?,
            }
        }
        out.write_str(if field.is_indexed() { "]" } else { "" })?;
    }
    out.write_str(if is_first { "" } else { ")" })
}

/// One node a line, in id order. The alternate form, `{:#}`, adds source locations.
impl fmt::Display for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for id in self.nodes() {
            write!(f, "{}", self.display(id))?;
            if let Some(location) = self.location(id).filter(|_| f.alternate()) {
                write!(f, " @ {location}")?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut list = f.debug_list();
        self.nodes()
            .for_each(|id| _ = list.entry(&format_args!("{}", self.display(id))));
        list.finish()
    }
}
