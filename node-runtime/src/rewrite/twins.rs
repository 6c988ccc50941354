//! Looking for equal nodes, but only while there can be any.
//!
//! Two nodes become twins when one of them is added or edited, or loses its parent. The first two
//! bring it a visit at once. No change reports the third, so only a sweep can find it. Where no
//! node has a parent, a closing sweep is spared the search.

use crate::graph::Graph;
use crate::schema::NodeId;

pub struct Twins {
    may_exist: bool,
    /// Whether any node has had a parent in this run.
    has_met_child: bool,
}

impl Twins {
    pub fn unknown() -> Self {
        Twins {
            may_exist: true,
            has_met_child: false,
        }
    }

    #[inline]
    pub fn may_exist(&self) -> bool {
        self.may_exist
    }

    /// Every node has been visited, and again since it last changed.
    pub fn start_sweep(&mut self) {
        self.may_exist = self.has_met_child;
    }

    /// The node was added, edited or removed.
    #[inline]
    pub fn note_edit(&mut self, graph: &Graph, id: NodeId) {
        self.may_exist = true;
        if !self.has_met_child && graph.contains(id) {
            self.has_met_child = graph.children(id).next().is_some();
        }
    }

    #[inline]
    pub fn find(&mut self, graph: &mut Graph, id: NodeId) -> Option<NodeId> {
        if !self.may_exist {
            return None;
        }
        if graph.parent(id).is_some() {
            self.has_met_child = true;
            return None;
        }
        graph.find_equal(id)
    }
}
