//! Asking a node's class what may be done to it.

use std::any::Any;

use super::Graph;
use crate::schema::{Asked, Effects, Node, NodeClass, NodeId, of_another_class};

/// # Effects
impl Graph {
    /// What the node does besides giving a value, as its class declares. A class that declares
    /// nothing has [`UNKNOWN`](Effects::UNKNOWN) effects. Otherwise those of the node's descendants
    /// count too, and it costs those. A region with a cycle of blocks, or with another way out than
    /// an `ssa::Yield`, may trap.
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let (mut graph, [one]) = constants([1]);
    /// let sum = graph.add(Add { x: one, y: one })?;
    /// let call = graph.add(Call { args: vec![one] })?;
    /// assert!(graph.effects(sum).is_removable() && !graph.effects(call).is_removable());
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    #[inline]
    #[track_caller]
    pub fn effects(&self, id: impl Into<NodeId>) -> Effects {
        self.effects_of(id.into())
    }

    #[track_caller]
    fn effects_of(&self, id: NodeId) -> Effects {
        let node = self.node(id);
        let class = node.class();
        if class.effects.is_some() && node.may_have_children() {
            return self.effects_with_descendants(id);
        }
        self.own_effects(class, Asked::Stored(id))
    }

    #[inline(never)]
    fn effects_with_descendants(&self, id: NodeId) -> Effects {
        let mut effects = Effects::PURE;
        let mut pending = vec![id];
        while let Some(above) = pending.pop() {
            let known = pending.len();
            if self.class_of(above).has_regions() {
                effects = effects | self.effects_of_flow_in(above);
                pending.extend(self.children(above).flat_map(|block| self.code_in(block)));
            } else {
                pending.extend(self.children(above));
            }
            for &below in &pending[known..] {
                effects = effects | self.declared_effects(below);
            }
        }
        self.declared_effects(id) | effects.without(Effects::TERMINATOR)
    }

    /// Those of the node alone, without its descendants.
    pub(crate) fn declared_effects(&self, id: NodeId) -> Effects {
        self.own_effects(self.class_of(id), Asked::Stored(id))
    }

    #[inline]
    fn own_effects(&self, class: &NodeClass, node: Asked<'_>) -> Effects {
        let Some(declared) = class.effects else {
            return Effects::UNKNOWN;
        };
        match declared.hook {
            Some(hook) => declared.always | hook(self, node),
            None => declared.always,
        }
    }

    /// Whether the node may go once nothing uses it. A floating `value_number` node that declares
    /// nothing may, since nothing would ever run it.
    #[inline]
    pub(crate) fn is_removable(&self, id: NodeId) -> bool {
        let class = self.class_of(id);
        if class.effects.is_none() {
            return class.is_value_numbered() && self.storage.parent(id).is_none();
        }
        self.effects(id).is_removable()
    }

    /// Whether a floating twin may stand in for this node of a `value_number` class.
    #[inline]
    pub(super) fn may_share(&self, class: &NodeClass, node: Asked<'_>) -> bool {
        class.effects.is_none() || self.own_effects(class, node).is_mergeable()
    }

    /// Whether the node is taken for a constant, which has its value wherever it is used.
    #[inline]
    pub(crate) fn is_like_a_constant(&self, id: NodeId) -> bool {
        let class = self.class_of(id);
        let is_pure = || match class.effects {
            Some(_) => self.effects(id) == Effects::PURE,
            None => self.storage.parent(id).is_none(),
        };
        class.is_value_numbered() && self.inputs(id).next().is_none() && is_pure()
    }
}

/// Calls a class's `effects` hook, for the derive.
#[inline]
pub fn run_effects<T: Node>(
    hook: fn(&T, &Graph) -> Effects,
    graph: &dyn Any,
    node: Asked<'_>,
) -> Effects {
    let (graph, node) = find_asked(graph, node);
    match node.downcast_ref() {
        Some(node) => hook(node, graph),
        None => of_another_class(),
    }
}

/// The part of `run_effects` that need not be compiled for each class.
#[inline(never)]
fn find_asked<'a>(graph: &'a dyn Any, node: Asked<'a>) -> (&'a Graph, &'a dyn Any) {
    let graph: &Graph = graph.downcast_ref().expect("hooks are run on graphs");
    match node {
        Asked::Stored(id) => (graph, graph.node(id).parts().__as_any()),
        Asked::Loose(node) => (graph, node),
    }
}
