//! A graph with no reverse edges. It makes any edit, and then looks at everything to see whether that was allowed.

use std::collections::BTreeMap;

use node_runtime::prelude::*;
use node_runtime::{FieldKind, NodeClass};

use crate::common::{Neg, Value};

pub type Slots = Vec<Option<NodeId>>;

#[derive(Clone, Debug, PartialEq)]
pub struct NaiveNode {
    pub class: &'static NodeClass,
    pub data: String,
    /// By field.
    pub fields: Vec<Slots>,
}

impl NaiveNode {
    pub fn read(graph: &Graph, id: NodeId) -> Self {
        let class = graph.class_of(id);
        let fields = class
            .fields()
            .iter()
            .map(|field| graph.targets(id, field).collect())
            .collect();
        NaiveNode {
            class,
            data: graph
                .data(id)
                .map(|(_, value)| format!("{value:?}"))
                .collect(),
            fields,
        }
    }

    pub fn slots_mut(&mut self) -> impl Iterator<Item = (FieldKind, &mut Option<NodeId>)> {
        self.class
            .fields()
            .iter()
            .zip(&mut self.fields)
            .flat_map(|(field, slots)| slots.iter_mut().map(|slot| (field.kind(), slot)))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Naive {
    pub nodes: BTreeMap<NodeId, NaiveNode>,
    pub next: usize,
}

/// Source, field, index and target.
pub type NaiveEdge = (NodeId, usize, usize, NodeId);

impl Naive {
    pub fn read(graph: &Graph) -> Self {
        Naive {
            nodes: graph
                .nodes()
                .map(|id| (id, NaiveNode::read(graph, id)))
                .collect(),
            next: graph.id_bound(),
        }
    }

    pub fn add(&mut self, node: NaiveNode) -> NodeId {
        self.next += 1;
        self.nodes.insert(NodeId::from_index(self.next - 1), node);
        NodeId::from_index(self.next - 1)
    }

    pub fn edges(&self, kind: FieldKind) -> Vec<NaiveEdge> {
        let mut edges = Vec::new();
        for (&id, node) in &self.nodes {
            for field in node
                .class
                .fields()
                .iter()
                .filter(|field| field.kind() == kind)
            {
                let slots = node.fields[field.index()].iter().enumerate();
                edges.extend(
                    slots.filter_map(|(index, slot)| Some((id, field.index(), index, (*slot)?))),
                );
            }
        }
        edges
    }

    pub fn incoming(&self, id: NodeId, kind: FieldKind) -> Vec<NaiveEdge> {
        self.edges(kind)
            .into_iter()
            .filter(|edge| edge.3 == id)
            .collect()
    }

    pub fn parent(&self, id: NodeId) -> Option<NodeId> {
        self.incoming(id, FieldKind::Child)
            .first()
            .map(|edge| edge.0)
    }

    pub fn subtree(&self, root: NodeId) -> Vec<NodeId> {
        let children = self
            .edges(FieldKind::Child)
            .into_iter()
            .filter(|edge| edge.0 == root);
        [root]
            .into_iter()
            .chain(children.flat_map(|edge| self.subtree(edge.3)))
            .collect()
    }

    pub fn subtree_by_levels(&self, root: NodeId) -> Vec<NodeId> {
        let mut nodes = self.subtree(root);
        nodes.sort_by_key(|&id| std::iter::successors(Some(id), |&id| self.parent(id)).count());
        nodes
    }

    pub fn redirect(&mut self, mut to: impl FnMut(NodeId, FieldKind, NodeId) -> NodeId) {
        for (&id, node) in &mut self.nodes {
            node.slots_mut()
                .for_each(|(kind, slot)| *slot = slot.map(|target| to(id, kind, target)));
        }
    }

    pub fn detach(&mut self, id: NodeId) -> Option<()> {
        for (source, field, index, _) in self.incoming(id, FieldKind::Child) {
            let node = self.nodes.get_mut(&source)?;
            match node.class.fields()[field].name() {
                "body" => node.fields[field][index] = None,
                "items" => _ = node.fields[field].remove(index),
                _ => return None,
            }
        }
        Some(())
    }

    pub fn is_sound(&self) -> bool {
        let all =
            [FieldKind::Input, FieldKind::Successor, FieldKind::Child].map(|kind| self.edges(kind));
        let fits = |&(source, .., target): &NaiveEdge| {
            self.nodes.get(&target).is_some_and(|it| {
                !self.nodes[&source].class.is::<Neg>() || it.class.is::<dyn Value>()
            })
        };
        let parents: BTreeMap<_, _> = all[2].iter().map(|edge| (edge.3, edge.0)).collect();
        let reaches_a_root = |&id: &NodeId| {
            std::iter::successors(Some(id), |id| parents.get(id).copied())
                .nth(self.nodes.len())
                .is_none()
        };
        all.iter().flatten().all(fits)
            && parents.len() == all[2].len()
            && self.nodes.keys().all(reaches_a_root)
    }
}
