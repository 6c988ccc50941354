//! What the user has said about instructions, and so which nodes the rewriter may drop.

use crate::graph::{Edge, Graph};
use crate::schema::{Effects, Field, FieldKind, NodeClass, NodeId, Type};

type Test<'a> = Box<dyn Fn(&Graph, NodeId) -> bool + 'a>;

/// Where a node is, and so where the nodes go that an arm builds for it.
#[derive(Clone, Copy, PartialEq)]
pub enum Setting {
    /// They float too, and are shared.
    Floating,
    /// They come before it in its list, but for constants.
    Code,
    /// It is in another list of a block, as a parameter is. It stays, and only its uses move.
    BesideCode,
    /// It is in a tree, so the result takes its place.
    Tree,
}

#[derive(Default)]
pub struct Instructions<'a> {
    /// Each accepts one class or interface.
    pub classes: Vec<fn(&NodeClass) -> bool>,
    /// The list of a block's instructions, if all that is in it counts, whatever its class.
    pub code: Option<&'static Field>,
    /// There are arms, so an instruction that loses its last use goes though nobody has named its
    /// class, if its list ends in a terminator.
    pub drops_by_effects: bool,
    /// Without one, a node's class is asked.
    pub purity: Option<Test<'a>>,
    /// In a lowering: the type that is to replace each.
    pub type_map: Option<&'a dyn Fn(Type) -> Type>,
}

impl Instructions<'_> {
    #[inline]
    pub fn are_named(&self) -> bool {
        !self.classes.is_empty() || self.code.is_some()
    }

    /// Whether the user has made the node an instruction, and it is in a list of them.
    pub fn include(&self, graph: &Graph, id: NodeId) -> bool {
        let list = || graph.parent_edge(id).map(|edge| edge.field);
        match self.code {
            Some(code) => list() == Some(code),
            None => self.names(graph.class_of(id)) && list().is_some_and(Field::is_list),
        }
    }

    /// Whether a node that a closure has made, and left without a parent, belongs in the list.
    pub fn is_loose(&self, graph: &Graph, id: NodeId) -> bool {
        let class = graph.class_of(id);
        let suits = |code: &Field| {
            class.type_id != code.owner && code.accepts(class) && !floats_beside_code(graph, id)
        };
        graph.parent(id).is_none() && (self.names(class) || self.code.is_some_and(suits))
    }

    fn names(&self, class: &NodeClass) -> bool {
        self.classes.iter().any(|accepts| accepts(class))
    }

    /// A list is taken for code only on the user's word, since that of a tree must not shrink.
    pub fn setting_of(&self, graph: &Graph, id: NodeId) -> Setting {
        let Some(Edge { source, field, .. }) = graph.parent_edge(id) else {
            return Setting::Floating;
        };
        if self.code == Some(field) {
            return Setting::Code;
        }
        let is_inner = graph.children(id).next().is_some() && !graph.class_of(id).has_regions();
        if !field.is_list() || is_inner {
            return Setting::Tree;
        }
        let ends_in_terminator = |field: &'static Field| {
            let last = graph.targets(source, field).flatten().next_back();
            last.is_some_and(|last| graph.effects(last).has_any(Effects::TERMINATOR))
        };
        if self.include(graph, id) || ends_in_terminator(field) {
            return Setting::Code;
        }
        let fields = graph.class_of(source).fields().iter();
        let mut child_fields = fields.filter(|field| field.kind() == FieldKind::Child);
        if child_fields.any(|field| self.code == Some(field) || ends_in_terminator(field)) {
            return Setting::BesideCode;
        }
        Setting::Tree
    }

    /// Whether an instruction is there only for its value.
    pub fn is_pure(&self, graph: &Graph, id: NodeId) -> bool {
        // The effects of a node with regions would cost all that is inside.
        if graph.class_of(id).has_regions() {
            return false;
        }
        let has_no_effect = match &self.purity {
            Some(test) => test(graph, id),
            None => graph.effects(id).is_removable(),
        };
        has_no_effect && has_only_inputs(graph, id)
    }

    /// Whether the node is pure, and nothing but uses keeps it in the graph.
    #[inline]
    pub fn is_droppable(&self, graph: &Graph, id: NodeId) -> bool {
        if graph.parent(id).is_some() {
            let is_instruction = match self.are_named() {
                true => self.include(graph, id),
                false => self.drops_by_effects && self.setting_of(graph, id) == Setting::Code,
            };
            return is_instruction && self.is_pure(graph, id);
        }
        let has_no_effect = match &self.purity {
            Some(test) => test(graph, id),
            None => graph.is_removable(id),
        };
        has_no_effect && has_only_inputs(graph, id)
    }

    /// Whether an instruction is pure, in a list, and has no use.
    #[inline]
    pub fn is_dead(&self, graph: &Graph, id: NodeId) -> bool {
        self.are_named()
            && graph.use_count(id) == 0
            && self.include(graph, id)
            && self.is_pure(graph, id)
    }
}

/// Whether a node that is made for a block stays out of it, as a constant. In a block, a class that
/// declares nothing may do anything, so it is not taken for one.
pub fn floats_beside_code(graph: &Graph, id: NodeId) -> bool {
    graph.class_of(id).effects.is_some() && graph.is_like_a_constant(id)
}

/// Whether the node takes no part in control flow, and owns nothing.
#[inline]
pub fn has_only_inputs(graph: &Graph, id: NodeId) -> bool {
    if graph.sources(id, FieldKind::Successor).next().is_some() {
        return false;
    }
    graph.class_of(id).is_value_numbered()
        || (graph.successors(id).next().is_none() && graph.children(id).next().is_none())
}
