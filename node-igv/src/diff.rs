//! What differs between two snapshots.

use rustc_hash::FxHashMap;

use crate::node::DumpNode;
use crate::snapshot::Snapshot;

/// Properties that compilers recompute for every dump, whether or not the node has changed.
const BOOKKEEPING: [&str; 12] = [
    "idx",
    "debug_idx",
    "debug_orig",
    "old_node_idx",
    "is_shared",
    "is_dontcare",
    "block",
    "idom",
    "dom_depth",
    "frequency",
    "nodeToBlock",
    "relativeFrequency",
];

/// What differs between two snapshots. Nodes are paired by their ids in the file, and each list is in that order.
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

impl Snapshot {
    /// What changed from this snapshot to `later`. Properties that only keep a compiler's books, such as `idx` and
    /// `block`, are left out, and so is a captured node's location.
    pub fn diff(&self, later: &Snapshot) -> Diff {
        let removed = self
            .nodes()
            .map(|(_, node)| node.id)
            .filter(|&id| later.node(id).is_none())
            .collect();
        let mut diff = Diff {
            removed,
            ..Diff::default()
        };
        for (_, new) in later.nodes() {
            let Some(old) = self.node(new.id).map(|id| &self.graph()[id]) else {
                diff.added.push(new.id);
                continue;
            };
            let (before, after) = (self.facets(old), later.facets(new));
            if before == after {
                continue;
            }
            let mut unmatched: FxHashMap<_, _> = before.iter().cloned().collect();
            let mut change = |what, before, after| {
                diff.changes.push(NodeChange {
                    node: new.id,
                    what,
                    before,
                    after,
                })
            };
            for (what, value) in after {
                let former = unmatched.remove(&what);
                if former.as_ref() != Some(&value) {
                    change(what, former, Some(value));
                }
            }
            before
                .into_iter()
                .filter(|(what, _)| unmatched.contains_key(what))
                .for_each(|(what, value)| change(what, Some(value), None));
        }
        diff
    }

    fn facets(&self, node: &DumpNode) -> Vec<(String, String)> {
        let class = node
            .class
            .node_class()
            .filter(|_| node.properties.get("name").is_none());
        let mut facets = Vec::from_iter(
            class.map(|class| ("node class".to_owned(), class.short_name().to_owned())),
        );
        let ignored: &[_] = if self.is_captured {
            &["location"]
        } else {
            &BOOKKEEPING
        };
        let properties = node
            .properties
            .iter()
            .filter(|(key, _)| !ignored.contains(key));
        facets.extend(properties.map(|(key, value)| (key.to_owned(), value.to_string())));
        let edges: Vec<_> = node.edges().collect();
        for alike in edges.chunk_by(|a, b| (a.kind, &a.label) == (b.kind, &b.label)) {
            let targets: Vec<_> = alike
                .iter()
                .map(|edge| self.graph()[edge.target].id.to_string())
                .collect();
            facets.push((
                format!("{} {}", alike[0].kind, alike[0].label),
                targets.join(", "),
            ));
        }
        facets
    }
}
