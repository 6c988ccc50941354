//! Putting the results of an arm in the place of the node that matched.

use std::fmt;

use rustc_hash::FxHashMap;

use super::arm::Verdict;
use super::instructions::Setting;
use crate::graph::Graph;
use crate::phase::PhaseResult;
use crate::schema::{Effects, FieldKind, NodeClass, NodeId, Results, Term, Type};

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

pub const IF_IN_A_BLOCK: &str =
    "if this is a block, end its list in a `terminator`, or name the rewriter's `instructions`";

/// A node that an arm has matched.
#[derive(Clone, Copy)]
pub struct Replacing<'a> {
    pub old: NodeId,
    pub setting: Setting,
    /// Whether the arm is marked `#[effects]`.
    pub may_change_effects: bool,
    pub type_map: Option<&'a dyn Fn(Type) -> Type>,
}

impl Replacing<'_> {
    /// After an error the graph may be half edited.
    pub fn by(self, graph: &mut Graph, results: &[NodeId]) -> PhaseResult<Verdict> {
        if results == [self.old] {
            return Ok(Verdict::LeaveAlone);
        }
        let is_terminator = |id| graph.effects(id).has_any(Effects::TERMINATOR);
        let gives_terminator = results.iter().any(|&id| is_terminator(id));
        if gives_terminator != is_terminator(self.old) || (gives_terminator && results.len() > 1) {
            let rule =
                "only a terminator can replace a terminator, and it can replace nothing else";
            return Err(rule.into());
        }
        let guards_effects = self.setting == Setting::Floating && !self.may_change_effects;
        let operands = guards_effects.then(|| Vec::from_iter(graph.inputs(self.old)));
        match *results {
            [new] => self.replace_whole(graph, new)?,
            _ if self.setting == Setting::BesideCode => {
                return Err("it can only give one value for what is no instruction".into());
            }
            _ => self.replace_each_result(graph, results)?,
        }
        if operands.is_some_and(|operands| leaves_an_effect_unused(graph, operands)) {
            return Err(Hindrance::LosesAnEffect.into());
        }
        Ok(Verdict::GoOn)
    }

    fn replace_whole(self, graph: &mut Graph, new: NodeId) -> PhaseResult {
        self.check_types_agree(graph, new)?;
        let old = self.old;
        // A fixed node's predecessors lead on to what came after it, not to a value.
        let leaves_chain = self.setting == Setting::Floating
            && graph.successors(old).count() == 1
            && !graph.class_of(new).may_have(FieldKind::Successor)
            && !graph.successors(old).any(|next| next == new)
            && !graph.effects(new).has_any(Effects::TERMINATOR);
        if leaves_chain {
            graph.replace_uses(old, new)?;
            return Ok(graph.remove_from_chain(old)?);
        }
        match self.setting {
            Setting::Tree => {
                let replaced = graph.replace(old, new);
                replaced.map_err(|error| format!("{error}; {IF_IN_A_BLOCK}"))?;
            }
            Setting::BesideCode => graph.replace_uses(old, new)?,
            Setting::Code if graph.parent(new).is_none() => {
                graph.replace_uses(old, new)?;
                graph.remove_subtree(old)?;
            }
            Setting::Code | Setting::Floating => graph.supersede(old, new)?,
        }
        Ok(())
    }

    fn check_types_agree(self, graph: &Graph, new: NodeId) -> PhaseResult {
        let [before, after] = [self.old, new].map(|id| graph.results(id));
        let is_typed = graph.class_of(self.old).meaning.results.is_some();
        if is_typed && before.count() != after.count() && graph.use_count(self.old) > 0 {
            return Err(count_mismatch(after.count(), before.count()).into());
        }
        if let (Results::List(before), Results::List(after)) = (before, after) {
            let mut pairs = after.iter().zip(before);
            return pairs
                .try_for_each(|(&found, &wanted)| self.check_type(Some(found), Some(wanted)));
        }
        let type_of = |id| graph.nearby_type_of(id);
        self.check_type(type_of(new), type_of(self.old))
    }

    fn check_type(self, found: Option<Type>, old: Option<Type>) -> PhaseResult {
        let wanted = old.map(|old| self.type_map.map_or(old, |map| map(old)));
        match found.zip(wanted) {
            Some((found, wanted)) if found != wanted => {
                let mismatch = found.in_place_of(wanted, |ty| ty.to_string());
                Err(format!("its result is {mismatch}").into())
            }
            _ => Ok(()),
        }
    }

    /// Each pick of a result gets its value. With no results, the node just goes.
    fn replace_each_result(self, graph: &mut Graph, results: &[NodeId]) -> PhaseResult {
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
            self.check_type(graph.nearby_type_of(value), graph.type_of(user))?;
            picks.push((user, value));
        }
        for (pick, value) in picks {
            graph.replace_uses(pick, value)?;
            graph.remove_subtree(pick)?;
        }
        if self.setting == Setting::Floating && graph.successors(self.old).count() == 1 {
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
            || graph.predecessors(id).next().is_some();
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
