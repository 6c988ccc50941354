//! Building the right side of an arm, and putting it in the place of the node that matched.

use std::fmt;

use crate::graph::{Graph, Spot};
use crate::phase::PhaseResult;
use crate::schema::{
    AnyConstant, Effects, FieldKind, Node, NodeClass, NodeId, Results, Term, Type,
};

/// What an arm gives when it fits.
pub type Replacement = Box<dyn FnOnce(&mut Building<'_>) -> PhaseResult>;

/// How long a chain of `result = x` is followed to compare types. Without a limit, rewriting such a
/// chain would cost its square. The checker has none.
const MAX_CHAIN: usize = 64;

/// Where the matched node is, and so where new nodes go.
#[derive(Clone, Copy, PartialEq)]
pub enum Setting {
    /// They float too, and are shared.
    Floating,
    /// They come before it in its list, but for constants.
    Code,
    /// It is in a tree, so the result takes its place.
    Tree,
}

/// An arm has built a node of this class on the one that it replaces.
#[derive(Debug)]
pub(super) struct UsesTheOldNode(&'static NodeClass);

impl fmt::Display for UsesTheOldNode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let UsesTheOldNode(class) = self;
        write!(
            f,
            "it builds a `{class}` that uses the node which it replaces"
        )
    }
}

impl std::error::Error for UsesTheOldNode {}

#[doc(hidden)]
pub struct Building<'a> {
    graph: &'a mut Graph,
    old: NodeId,
    setting: Setting,
    may_build_effects: bool,
    results: Vec<NodeId>,
}

impl<'a> Building<'a> {
    pub(super) fn new(
        graph: &'a mut Graph,
        old: NodeId,
        setting: Setting,
        may_build_effects: bool,
    ) -> Self {
        Building {
            graph,
            old,
            setting,
            may_build_effects,
            results: Vec::new(),
        }
    }

    pub(crate) fn add<T: Node>(&mut self, node: T) -> PhaseResult<NodeId> {
        let is_leaf = const { T::__CLASS.is_value_numbered() && !T::__CLASS.may_have_edges() };
        let is_shared = match self.setting {
            Setting::Floating => true,
            Setting::Code => is_leaf,
            Setting::Tree => false,
        };
        let id = if is_shared {
            self.graph.unique(node)?
        } else {
            self.graph.add(node)?
        };
        self.settle(id.into())
    }

    pub(crate) fn add_constant(&mut self, constant: &AnyConstant) -> PhaseResult<NodeId> {
        Ok(constant.add_to(self.graph)?)
    }

    pub(crate) fn give(&mut self, result: NodeId) {
        self.results.push(result);
    }

    /// Checks a node that has been built, and gives it its place.
    fn settle(&mut self, id: NodeId) -> PhaseResult<NodeId> {
        let graph = &mut *self.graph;
        if id == self.old || graph.is_like_a_constant(id) {
            return Ok(id);
        }
        let class = graph.class_of(id);
        let effects = graph.effects(id).without(Effects::TERMINATOR);
        if effects != Effects::PURE && !self.may_build_effects {
            let advice = match class.effects {
                Some(_) => "mark the arm `#[effects]` if it may run at this place",
                None => "its class declares none, so write `pure` there if it has none",
            };
            return Err(format!("it builds a `{class}`, which has effects; {advice}").into());
        }
        if graph.inputs(id).any(|input| input == self.old) {
            return Err(UsesTheOldNode(class).into());
        }
        if self.setting == Setting::Code {
            graph.move_to(id, Spot::before(self.old))?;
        }
        if let Some(location) = graph
            .location(self.old)
            .filter(|_| graph.location(id).is_none())
        {
            graph.set_location(id, location.clone())?;
        }
        Ok(id)
    }

    pub(super) fn replace(mut self, replacement: Replacement) -> PhaseResult {
        replacement(&mut self)?;
        let results = std::mem::take(&mut self.results);
        let is_terminator = |id| self.graph.effects(id).has_any(Effects::TERMINATOR);
        match results[..] {
            [new] if new == self.old => Ok(()),
            [new]
                if is_terminator(new) != is_terminator(self.old)
                    && self.are_declared([new, self.old]) =>
            {
                Err(
                    "only a terminator can replace a terminator, and it can replace nothing else"
                        .into(),
                )
            }
            [new] => self.replace_whole(new),
            [] if is_terminator(self.old) => Err("it leaves a block without its terminator".into()),
            _ => self.replace_each_result(&results),
        }
    }

    fn are_declared(&self, ids: [NodeId; 2]) -> bool {
        ids.iter()
            .all(|&id| self.graph.class_of(id).effects.is_some())
    }

    fn replace_whole(&mut self, new: NodeId) -> PhaseResult {
        self.check_types_agree(new)?;
        let Building { graph, old, .. } = self;
        // A fixed node's predecessors lead on to what came after it, not to a value.
        let leaves_chain = graph.successors(*old).count() == 1
            && graph.parent(*old).is_none()
            && !graph.class_of(new).may_have(FieldKind::Successor)
            && !graph.successors(*old).any(|next| next == new)
            && !graph.effects(new).has_any(Effects::TERMINATOR);
        if leaves_chain {
            graph.replace_uses(*old, new)?;
            return Ok(graph.remove_from_chain(*old)?);
        }
        match self.setting {
            Setting::Tree => graph.replace(*old, new)?,
            Setting::Code if graph.parent(new).is_none() => {
                graph.replace_uses(*old, new)?;
                graph.remove_subtree(*old)?;
            }
            Setting::Code | Setting::Floating => graph.supersede(*old, new)?,
        }
        Ok(())
    }

    fn check_types_agree(&self, new: NodeId) -> PhaseResult {
        let graph = &*self.graph;
        let [before, after] = [self.old, new].map(|id| graph.results(id));
        let is_typed = graph.class_of(self.old).meaning.results.is_some();
        if is_typed && before.count() != after.count() && graph.use_count(self.old) > 0 {
            return Err(count_mismatch(after.count(), before.count()).into());
        }
        if let (Results::List(before), Results::List(after)) = (before, after) {
            let mut pairs = after.iter().zip(before);
            return pairs.try_for_each(|(&found, &wanted)| check_type(Some(found), Some(wanted)));
        }
        let type_of = |id| graph.type_within(id, MAX_CHAIN);
        check_type(type_of(new), type_of(self.old))
    }

    /// Each pick of a result gets its value. With no results, the node just goes.
    fn replace_each_result(&mut self, results: &[NodeId]) -> PhaseResult {
        let graph = &mut *self.graph;
        let count = graph.results(self.old).count();
        if count != results.len() && (!results.is_empty() || graph.use_count(self.old) > 0) {
            return Err(count_mismatch(results.len(), count).into());
        }
        let mut picks = Vec::new();
        for user in graph.users(self.old) {
            let value = match graph.results(user) {
                Results::One(Term::Nth(_, index)) => results.get(index),
                _ => None,
            };
            let in_use = || format!("{} uses the node, and gets no value", graph.label(user));
            let &value = value.ok_or_else(in_use)?;
            check_type(graph.type_within(value, MAX_CHAIN), graph.type_of(user))?;
            picks.push((user, value));
        }
        for (pick, value) in picks {
            graph.replace_uses(pick, value)?;
            graph.remove_subtree(pick)?;
        }
        if graph.parent(self.old).is_none() && graph.successors(self.old).count() == 1 {
            return Ok(graph.remove_from_chain(self.old)?);
        }
        Ok(graph.remove_subtree(self.old)?)
    }
}

fn count_mismatch(given: usize, wanted: usize) -> String {
    let plural = if given == 1 { "" } else { "s" };
    format!("it gives {given} value{plural} in the place of {wanted}")
}

fn check_type(found: Option<Type>, wanted: Option<Type>) -> PhaseResult {
    match found.zip(wanted) {
        Some((found, wanted)) if found != wanted => {
            let mismatch = found.in_place_of(wanted, |ty| ty.to_string());
            Err(format!("its result is {mismatch}").into())
        }
        _ => Ok(()),
    }
}
