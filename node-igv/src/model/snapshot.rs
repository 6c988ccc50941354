//! One graph of a dump, and what surrounds it in the file.

use std::fmt;
use std::sync::Arc;

use node_runtime::__private::Printed;
use node_runtime::{Graph, Id, NodeId};
use rustc_hash::FxHashMap;

use super::names::Title;
use super::node::DumpNode;
use super::properties::Properties;
use super::value::Value;

/// One graph of a dump: its name, properties, nodes and blocks.
#[derive(Clone, Default)]
pub struct Snapshot {
    pub(crate) name: String,
    pub(crate) properties: Properties,
    pub(crate) groups: Vec<Arc<Group>>,
    pub(crate) blocks: Vec<FileBlock>,
    pub(crate) title: Option<Title>,
    /// XML that is only carried along, such as `liveRanges`.
    pub(crate) extras: Vec<Markup>,
    /// Whether it is of a user's own graph. A node's properties are then its data, and so worth
    /// showing beside its name.
    pub(crate) is_captured: bool,
    /// The text of a captured graph that holds a function of the ready classes. Its ids are the
    /// captured graph's, and no file holds it.
    pub(crate) printed: Option<Arc<Printed>>,
    /// No node is ever removed, so the nodes' indexes are `0..len`.
    pub(super) graph: Graph,
    pub(super) by_file_id: FxHashMap<i32, Id<DumpNode>>,
}

/// Well-formed XML, ready to be written.
pub type Markup = String;

/// A block as the file gives it.
#[derive(Clone, Default)]
pub struct FileBlock {
    pub name: String,
    /// The file's ids. In a stale schedule some name no node.
    pub nodes: Vec<i32>,
    pub successors: Vec<String>,
    pub extras: Vec<Markup>,
}

/// Usually one compilation.
#[derive(Clone, Default)]
pub struct Group {
    pub name: String,
    pub properties: Properties,
    pub origin: Option<Origin>,
    pub extras: Vec<Markup>,
}

impl Group {
    pub fn named(name: impl Into<String>) -> Self {
        Group {
            name: name.into(),
            ..Group::default()
        }
    }
}

/// What BGV says of a group besides its name and properties.
#[derive(Clone)]
pub struct Origin {
    pub short_name: Value,
    pub method: Value,
    pub bci: i32,
}

/// What a reader finds and a writer takes, in file order.
pub enum Record {
    Document(Properties),
    Open(Arc<Group>),
    /// Parts of the open group that come after its first graph, which only XML allows.
    Addendum(Group),
    Close,
    Graph(Box<Snapshot>),
}

impl Snapshot {
    /// The graph's name, usually that of the phase before it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name as Graal's IGV shows it: `3: After phase Canonicalizer` for a BGV graph whose name
    /// is `After phase jdk.graal.compiler.phases.common.CanonicalizerPhase`.
    pub fn title(&self) -> String {
        match &self.title {
            Some(title) => title.as_shown(),
            None => self.name.clone(),
        }
    }

    /// The graph's own properties.
    pub fn properties(&self) -> &Properties {
        &self.properties
    }

    /// The names of the groups around the graph, the outermost first.
    pub fn groups(&self) -> impl ExactSizeIterator<Item = &str> {
        self.groups.iter().map(|group| group.name.as_str())
    }

    /// The nodes, all of the class [`DumpNode`], in the order of their ids in the file.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// Takes the graph, to edit it.
    pub fn into_graph(self) -> Graph {
        self.graph
    }

    /// The node that has this id in the file. O(1).
    pub fn node(&self, file_id: i32) -> Option<Id<DumpNode>> {
        self.by_file_id.get(&file_id).copied()
    }

    /// How many inputs and successors are set.
    pub fn edge_count(&self) -> usize {
        let edges_of = |id| self.graph.inputs(id).count() + self.graph.successors(id).count();
        self.graph.nodes().map(edges_of).sum()
    }

    /// How many blocks the file gives.
    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    pub(crate) fn nodes(&self) -> impl ExactSizeIterator<Item = (Id<DumpNode>, &DumpNode)> + Clone {
        let ids = self.graph.nodes_of::<DumpNode>();
        ids.map(|id| (id, &self.graph[id]))
    }

    /// # Panics
    /// If the id is not of this snapshot.
    pub(crate) fn at(&self, id: impl Into<NodeId>) -> &DumpNode {
        self.graph.get(id).expect("a snapshot has only dump nodes")
    }

    /// Gives each node the class that `change` makes of its id and its own class. The ports must
    /// stay the same.
    pub(crate) fn change_classes(&mut self, mut change: impl FnMut(i32, &Value) -> Value) {
        let ids: Vec<_> = self.graph.nodes_of::<DumpNode>().collect();
        for id in ids {
            let changed = self
                .graph
                .update(id, |node| node.class = change(node.id, &node.class));
            changed.expect("no edge changes");
        }
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot")
            .field("name", &self.name)
            .field("nodes", &self.graph.len())
            .finish_non_exhaustive()
    }
}
