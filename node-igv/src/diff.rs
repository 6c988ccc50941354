//! What differs between two snapshots.

use rustc_hash::FxHashMap;

use crate::model::{DumpNode, Snapshot};

/// Properties that compilers recompute for every dump or assign to all nodes at once, whether or
/// not the node has changed.
const BOOKKEEPING: &[&str] = &[
    // C2's numbering and matcher.
    "idx",
    "debug_idx",
    "debug_orig",
    "old_node_idx",
    "is_shared",
    "is_dontcare",
    // C2's blocks.
    "block",
    "block_index",
    "idom",
    "dom_depth",
    "frequency",
    // C2's register allocator.
    "reg",
    "lrg",
    // Graal's blocks.
    "nodeToBlock",
    "relativeFrequency",
];

/// The same for a captured node. All but the location are hints that a file has gained.
const CAPTURED_BOOKKEEPING: &[&str] = &["location", "idx", "category", "label"];

/// What a change of a BGV node's class is called.
pub const NODE_CLASS: &str = "node class";

/// What differs between two snapshots. Nodes are paired by their ids in the file, and each list is
/// in that order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diff {
    /// The nodes that only the later one has.
    pub added: Vec<i32>,
    /// The nodes that only the earlier one has.
    pub removed: Vec<i32>,
    /// The differences of the nodes that both have.
    pub changes: Vec<NodeChange>,
}

/// One property or edge of one node that differs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NodeChange {
    /// The node's id in the file.
    pub node: i32,
    /// A property's name, or a kind of edge and its label, such as `input x`.
    pub what: String,
    /// The value or target in the earlier snapshot.
    pub before: Option<String>,
    /// The value or target in the later one.
    pub after: Option<String>,
}

impl Diff {
    /// Whether nothing differs.
    pub fn is_empty(&self) -> bool {
        *self == Diff::default()
    }
}

/// One comparable thing about a node: its class, a property or an edge.
#[derive(PartialEq)]
struct Facet {
    what: String,
    value: String,
}

impl Snapshot {
    /// What changed from this snapshot to `later`. Properties that only keep a compiler's books,
    /// such as `idx`, `block` and `reg`, are left out, and so is a captured node's location.
    pub fn diff(&self, later: &Snapshot) -> Diff {
        let mut diff = Diff::default();
        for (_, old) in self.nodes() {
            if later.node(old.id).is_none() {
                diff.removed.push(old.id);
            }
        }
        for (_, new) in later.nodes() {
            let Some(old) = self.node(new.id) else {
                diff.added.push(new.id);
                continue;
            };
            let before = self.facets(self.at(old));
            let after = later.facets(new);
            if before != after {
                push_changes(&mut diff.changes, new.id, &before, &after);
            }
        }
        diff
    }

    fn facets(&self, node: &DumpNode) -> Vec<Facet> {
        let mut facets = Vec::new();
        if let Some(class) = node.class.node_class()
            && node.properties.get("name").is_none()
        {
            facets.push(Facet {
                what: NODE_CLASS.to_owned(),
                value: class.short_name().to_owned(),
            });
        }

        let ignored = if self.is_captured {
            CAPTURED_BOOKKEEPING
        } else {
            BOOKKEEPING
        };
        for (key, value) in node.properties.iter() {
            if !ignored.contains(&key) {
                facets.push(Facet {
                    what: key.to_owned(),
                    value: value.to_string(),
                });
            }
        }

        // XML can have several edges in one slot.
        let edges: Vec<_> = node.edges().collect();
        for alike in edges.chunk_by(|a, b| a.kind == b.kind && a.label == b.label) {
            let targets = alike.iter().map(|edge| self.at(edge.target).id.to_string());
            facets.push(Facet {
                what: format!("{} {}", alike[0].kind, alike[0].label),
                value: targets.collect::<Vec<_>>().join(", "),
            });
        }
        facets
    }
}

/// Appends what is new or different in `after`, and then what only `before` has.
fn push_changes(changes: &mut Vec<NodeChange>, node: i32, before: &[Facet], after: &[Facet]) {
    let mut unmatched = FxHashMap::default();
    for facet in before {
        unmatched.insert(&facet.what, &facet.value);
    }
    for facet in after {
        let former = unmatched.remove(&facet.what);
        if former != Some(&facet.value) {
            changes.push(NodeChange {
                node,
                what: facet.what.clone(),
                before: former.cloned(),
                after: Some(facet.value.clone()),
            });
        }
    }
    for facet in before {
        if unmatched.contains_key(&facet.what) {
            changes.push(NodeChange {
                node,
                what: facet.what.clone(),
                before: Some(facet.value.clone()),
                after: None,
            });
        }
    }
}
