//! One graph of a dump, and what surrounds it in the file.

use std::fmt;
use std::sync::Arc;

use node_runtime::{Graph, Id, NodeId};
use rustc_hash::FxHashMap;

use crate::error::Error;
use crate::node::{DumpNode, Slot};
use crate::value::{Properties, Value};

/// One graph of a dump: its name, properties, nodes and blocks.
#[derive(Clone, Default)]
pub struct Snapshot {
    pub(crate) name: String,
    pub(crate) properties: Properties,
    pub(crate) groups: Vec<Arc<Group>>,
    pub(crate) blocks: Vec<FileBlock>,
    /// BGV's dump id, format and arguments, from which the name was made.
    pub(crate) title: Option<(i32, String, Vec<Value>)>,
    /// XML that is only carried along, such as `liveRanges`.
    pub(crate) extras: Vec<Markup>,
    /// Whether the properties of a node are its data, and so worth showing beside its name.
    pub(crate) is_captured: bool,
    graph: Graph,
    by_file_id: FxHashMap<i32, Id<DumpNode>>,
}

/// Well-formed XML, ready to be written.
pub type Markup = String;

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
    /// BGV's short name, method and bytecode index.
    pub origin: Option<(Value, Value, i32)>,
    pub extras: Vec<Markup>,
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
        self.graph
            .nodes()
            .map(|id| self.graph.inputs(id).count() + self.graph.successors(id).count())
            .sum()
    }

    /// How many blocks the file gives.
    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    pub(crate) fn nodes(&self) -> impl ExactSizeIterator<Item = (Id<DumpNode>, &DumpNode)> + Clone {
        self.graph
            .nodes_of::<DumpNode>()
            .map(|id| (id, &self.graph[id]))
    }

    /// # Panics
    /// If the id is not of this snapshot.
    pub(crate) fn at(&self, id: NodeId) -> &DumpNode {
        self.graph.get(id).expect("a snapshot has only dump nodes")
    }

    /// A snapshot of `nodes`, where the last of an id counts, with `edges`, which are in their order for each node.
    /// An edge with a missing end is warned of and left empty.
    pub(crate) fn assemble(
        mut nodes: Vec<DumpNode>,
        mut edges: Vec<RawEdge>,
        warnings: &mut Vec<Error>,
    ) -> Self {
        keep_last_of_each(&mut nodes, |node| node.id);
        let mut snapshot = Snapshot::default();
        snapshot.by_file_id.reserve(nodes.len());
        for node in nodes {
            let file_id = node.id;
            snapshot.by_file_id.insert(
                file_id,
                snapshot.graph.add(node).expect("the node has no edges yet"),
            );
        }
        let Snapshot {
            graph, by_file_id, ..
        } = &mut snapshot;
        let (mut dangling, mut first_dangling) = (0, None);
        edges.sort_by_key(|edge| (edge.holder, edge.is_successor));
        for own in edges.chunk_by_mut(|a, b| a.holder == b.holder) {
            let holder = by_file_id.get(&own[0].holder).copied();
            let mut targets: Vec<_> = own
                .iter()
                .map(|edge| by_file_id.get(&edge.target?).copied())
                .collect();
            for (edge, _) in own
                .iter()
                .zip(&targets)
                .filter(|(edge, it)| edge.target.is_some() && (it.is_none() || holder.is_none()))
            {
                dangling += 1;
                first_dangling = first_dangling.or(edge.target.map(|target| (edge.holder, target)));
            }
            let Some(holder) = holder else { continue };
            let linked = graph.update(holder, |node| {
                node.successors = targets.split_off(own.partition_point(|edge| !edge.is_successor));
                node.inputs = targets;
                node.slots = own
                    .iter_mut()
                    .map(|edge| std::mem::take(&mut edge.slot))
                    .collect();
            });
            linked.expect("inputs and successors may point at any live node");
        }
        if let Some((holder, target)) = first_dangling {
            let message = format!(
                "left out {dangling} dangling edge(s), the first between nodes {holder} and {target}"
            );
            warnings.push(Error::malformed(message));
        }
        snapshot
    }
}

#[derive(Clone)]
pub struct RawEdge {
    /// The user of an input, or the source of a successor edge.
    pub holder: i32,
    pub target: Option<i32>,
    pub is_successor: bool,
    pub slot: Slot,
}

/// Sorts by `key`, and of several items with one key keeps the last.
pub fn keep_last_of_each<T, K: Ord>(items: &mut Vec<T>, key: impl Fn(&T) -> K) {
    if !items.is_sorted_by(|a, b| key(a) < key(b)) {
        items.reverse();
        items.sort_by_cached_key(&key);
        items.dedup_by(|a, b| key(a) == key(b));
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
