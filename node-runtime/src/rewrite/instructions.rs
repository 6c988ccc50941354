//! What the user has said about instructions, and so which nodes the rewriter may drop.

use crate::graph::{Edge, Graph};
use crate::schema::{Effects, Field, FieldKind, NodeClass, NodeId};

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
}

impl Instructions<'_> {
    #[inline]
    pub fn are_named(&self) -> bool {
        !self.classes.is_empty() || self.code.is_some()
    }

    #[inline]
    pub fn include(&self, class: &NodeClass) -> bool {
        let may_be_code = |code: &Field| {
            let is_like_a_constant = class.is_value_numbered() && !class.may_have_edges();
            class.type_id != code.owner && code.accepts(class) && !is_like_a_constant
        };
        self.code.is_some_and(may_be_code) || self.classes.iter().any(|accepts| accepts(class))
    }

    /// Whether the node is an instruction in a list of children.
    #[inline]
    pub fn is_listed(&self, graph: &Graph, id: NodeId) -> bool {
        self.are_named() && self.include(graph.class_of(id)) && self.is_in_code(graph, id)
    }

    /// A block's parameters are in a list too.
    #[inline]
    pub fn is_in_code(&self, graph: &Graph, id: NodeId) -> bool {
        match self.code {
            Some(code) => graph.parent_edge(id).is_some_and(|it| it.field == code),
            None => is_in_list(graph, id),
        }
    }

    /// A list is taken for code only on the user's word, since that of a tree must not shrink.
    pub fn setting_of(&self, graph: &Graph, id: NodeId) -> Setting {
        let Some(Edge { source, field, .. }) = graph.parent_edge(id) else {
            return Setting::Floating;
        };
        if !field.is_list() || graph.children(id).next().is_some() {
            return Setting::Tree;
        }
        let ends_in_terminator = |field: &'static Field| {
            let last = graph.targets(source, field).flatten().next_back();
            last.is_some_and(|last| graph.effects(last).has_any(Effects::TERMINATOR))
        };
        if self.code == Some(field) || self.is_listed(graph, id) || ends_in_terminator(field) {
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
                true => self.is_listed(graph, id),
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
        graph.use_count(id) == 0 && self.is_in_code(graph, id) && self.is_pure(graph, id)
    }
}

/// Whether the node is alive, and in a `Sequence` or a `Vec` of children.
pub fn is_in_list(graph: &Graph, id: NodeId) -> bool {
    graph.contains(id) && graph.parent_edge(id).is_some_and(|it| it.field.is_list())
}

/// Whether the node takes no part in control flow, and owns nothing.
#[inline]
fn has_only_inputs(graph: &Graph, id: NodeId) -> bool {
    if graph.sources(id, FieldKind::Successor).next().is_some() {
        return false;
    }
    graph.class_of(id).is_value_numbered()
        || (graph.successors(id).next().is_none() && graph.children(id).next().is_none())
}
