//! Building the right side of an arm, and putting it in the place of the node that matched.

use std::fmt;

use rustc_hash::FxHashMap;

use super::instructions::Setting;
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

/// What is to become of the later rules.
#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    GoOn,
    /// The arm gave the node itself, and so shields it from them.
    LeaveAlone,
}

/// Why a right side cannot be put in, though its arm may be sound.
#[derive(Debug)]
pub enum Hindrance {
    /// A floating node that has effects would be left with no use, and so would never run.
    LosesAnEffect,
    /// A node of this class was built on the one that it replaces.
    UsesTheOldNode(&'static NodeClass),
}

impl fmt::Display for Hindrance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Hindrance::LosesAnEffect => f.write_str("it loses an effect"),
            Hindrance::UsesTheOldNode(class) => {
                write!(
                    f,
                    "it builds a `{class}` that uses the node which it replaces"
                )
            }
        }
    }
}

impl std::error::Error for Hindrance {}

const IF_IN_A_BLOCK: &str =
    "if this is a block, end its list in a `terminator`, or name the rewriter's `instructions`";

#[doc(hidden)]
pub struct Building<'a> {
    graph: &'a mut Graph,
    old: NodeId,
    setting: Setting,
    may_build_effects: bool,
    results: Vec<NodeId>,
    /// New nodes that may not float, and that only the result can give a parent.
    unplaced: Vec<NodeId>,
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
            unplaced: Vec::new(),
        }
    }

    pub(crate) fn add<T: Node>(&mut self, node: T) -> PhaseResult<NodeId> {
        let is_leaf = const { T::__CLASS.is_value_numbered() && !T::__CLASS.may_have_edges() };
        let is_shared = match self.setting {
            Setting::Floating => true,
            Setting::Code | Setting::BesideCode => is_leaf,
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
        let class = graph.class_of(id);
        // In a block, a class that declares nothing may do anything.
        let is_trusted = class.effects.is_some() || self.setting != Setting::Code;
        if id == self.old || (is_trusted && graph.is_like_a_constant(id)) {
            return Ok(id);
        }
        let effects = graph.effects(id).without(Effects::TERMINATOR);
        if effects != Effects::PURE && !self.may_build_effects {
            let advice = match class.effects {
                Some(_) => "mark the arm `#[effects]` if it may run at this place",
                None => "its class declares none, so write `pure` there if it has none",
            };
            return Err(format!("it builds a `{class}`, which has effects; {advice}").into());
        }
        if graph.inputs(id).any(|input| input == self.old) {
            return Err(Hindrance::UsesTheOldNode(class).into());
        }
        match self.setting {
            Setting::Floating => {}
            Setting::Code => graph.move_to(id, Spot::before(self.old))?,
            Setting::BesideCode | Setting::Tree => self.unplaced.push(id),
        }
        if let Some(location) = graph
            .location(self.old)
            .filter(|_| graph.location(id).is_none())
        {
            graph.set_location(id, location.clone())?;
        }
        Ok(id)
    }

    pub(super) fn replace(mut self, replacement: Replacement) -> PhaseResult<Verdict> {
        replacement(&mut self)?;
        let results = std::mem::take(&mut self.results);
        if results == [self.old] {
            return Ok(Verdict::LeaveAlone);
        }
        let is_terminator = |id| self.graph.effects(id).has_any(Effects::TERMINATOR);
        let gives_terminator = results.iter().any(|&id| is_terminator(id));
        if gives_terminator != is_terminator(self.old) || (gives_terminator && results.len() > 1) {
            let rule =
                "only a terminator can replace a terminator, and it can replace nothing else";
            return Err(rule.into());
        }
        let guards_effects = self.setting == Setting::Floating && !self.may_build_effects;
        let operands = guards_effects.then(|| Vec::from_iter(self.graph.inputs(self.old)));
        match results[..] {
            [new] => self.replace_whole(new)?,
            _ if self.setting == Setting::BesideCode => {
                return Err("it can only give one value for what is no instruction".into());
            }
            _ => self.replace_each_result(&results)?,
        }
        if operands.is_some_and(|operands| leaves_an_effect_unused(self.graph, operands)) {
            return Err(Hindrance::LosesAnEffect.into());
        }
        let graph = &*self.graph;
        if let Some(&id) = self.unplaced.iter().find(|&&id| graph.parent(id).is_none()) {
            let class = graph.class_of(id);
            return Err(
                format!("the `{class}` that it builds has no place; {IF_IN_A_BLOCK}").into(),
            );
        }
        Ok(Verdict::GoOn)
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
            Setting::Tree => {
                let replaced = graph.replace(*old, new);
                replaced.map_err(|error| format!("{error}; {IF_IN_A_BLOCK}"))?;
            }
            Setting::BesideCode => graph.replace_uses(*old, new)?,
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

/// Whether dropping the floating nodes that have just lost their last use, and then theirs, comes
/// to one that has declared effects. It costs the nodes that would be dropped.
fn leaves_an_effect_unused(graph: &Graph, mut dying: Vec<NodeId>) -> bool {
    dying.retain(|&id| graph.contains(id) && graph.use_count(id) == 0);
    dying.sort_unstable();
    dying.dedup();
    let mut lost_uses: FxHashMap<NodeId, usize> = FxHashMap::default();
    while let Some(id) = dying.pop() {
        let is_fixed = graph.parent(id).is_some()
            || graph.successors(id).next().is_some()
            || graph.predecessor_nodes(id).next().is_some();
        if is_fixed {
            continue;
        }
        if !graph.is_removable(id) {
            if graph.class_of(id).effects.is_some() {
                return true;
            }
            continue;
        }
        for input in graph.inputs(id) {
            let lost = lost_uses.entry(input).or_default();
            *lost += 1;
            if *lost == graph.use_count(input) {
                dying.push(input);
            }
        }
    }
    false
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
