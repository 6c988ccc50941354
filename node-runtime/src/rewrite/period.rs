//! Telling whether a stretch of a run has left the graph as it found it.

use crate::graph::{Graph, Mark};
use crate::schema::NodeId;

pub struct Period {
    start: Mark,
    has_edited_older_node: bool,
}

impl Period {
    pub fn starting_now(graph: &Graph) -> Self {
        Period {
            start: graph.mark(),
            has_edited_older_node: false,
        }
    }

    /// The node was added, edited or removed.
    #[inline]
    pub fn note_edit(&mut self, id: NodeId) {
        self.has_edited_older_node |= !self.start.precedes_unchecked(id);
    }

    /// Nodes that came and went do not count. A rule that makes one, only to see that it does not
    /// apply, would otherwise never let the run end.
    pub fn has_changed(&self, graph: &Graph) -> bool {
        self.has_edited_older_node
            || !self.start.is_of(graph)
            || graph.nodes_since(self.start).next().is_some()
    }
}
