//! One run of a rewriter: visiting nodes and trying the rules on them.

use std::error::Error as StdError;

use super::agenda::{Agenda, Effect};
use super::arm::{Arm, Replacement, Verdict};
use super::dead::CycleFinder;
use super::instructions::Instructions;
use super::plans::Plans;
use super::rule::{Action, Rule};
use super::scope::{Scope, Start};
use super::site::Site;
use crate::graph::Graph;
use crate::phase::{Context, PhaseError, PhaseResult};
use crate::schema::{Error, ErrorKind, FieldKind, NodeClass, NodeId};

const LOST_IDS: &str = "it compacted or swapped the graph, which a rule may not do with `only`, \
                        `one_pass` or `instructions`";

/// What the user has chosen, besides the rules.
#[derive(Default)]
pub struct Settings<'a> {
    pub name: String,
    pub step_limit: Option<u64>,
    pub verifies: bool,
    pub is_one_pass: bool,
    pub fuses_locations: bool,
    /// Whether `pure_if` was called. Its test may read any part of the graph.
    pub has_own_purity: bool,
    pub instructions: Instructions<'a>,
}

pub struct Run<'run, 'rule> {
    settings: &'run Settings<'run>,
    start: &'run Start,
    rules: &'run mut [Rule<'rule>],
    plans: &'run mut Plans,
    agenda: Agenda<'run>,
    cycles: CycleFinder<'run>,
    /// Whether a rule may compact the graph, or put another in its place.
    may_start_over: bool,
    /// Whether following the changes may not have brought each node its last visit.
    needs_sweeps: bool,
    /// The hits of all rules so far.
    steps: u64,
    step_limit: u64,
}

impl<'run, 'rule> Run<'run, 'rule> {
    pub fn new(
        settings: &'run Settings,
        start: &'run Start,
        rules: &'run mut [Rule<'rule>],
        plans: &'run mut Plans,
        graph: &Graph,
    ) -> Self {
        let mut depth = 0;
        let mut reads_graph = settings.has_own_purity;
        for rule in rules.iter_mut() {
            rule.hits = 0;
            rule.last_hit = 0;
            depth = depth.max(rule.depth());
            reads_graph |= rule.reads_graph();
        }
        let depth = u8::try_from(depth);
        let needs_sweeps = reads_graph || depth.is_err();
        let depth = depth.unwrap_or(u8::MAX);
        let default_limit = 10_000 + 20 * graph.len() as u64;
        let step_limit = settings.step_limit.unwrap_or(default_limit);
        let instructions = &settings.instructions;
        let scope = Scope::new(graph, start, settings.is_one_pass, depth);
        Run {
            settings,
            start,
            rules,
            plans,
            may_start_over: scope.may_widen() && !instructions.are_named(),
            agenda: Agenda::new(graph, instructions, scope, depth),
            cycles: CycleFinder::new(graph, instructions, step_limit),
            needs_sweeps,
            steps: 0,
            step_limit,
        }
    }

    pub fn complete(&mut self, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
        if let Start::Changes(changes) = self.start {
            self.agenda.drop_left_unused(graph, changes);
        }
        self.follow_changes(graph, cx)?;
        if !self.needs_sweeps || self.settings.is_one_pass {
            return Ok(());
        }
        while self.start_sweep(graph) {
            self.follow_changes(graph, cx)?;
        }
        Ok(())
    }

    fn start_sweep(&mut self, graph: &Graph) -> bool {
        let has_rule = |class: &NodeClass| self.rules.iter().any(|rule| (rule.accepts)(class));
        self.agenda.start_sweep(graph, has_rule)
    }

    /// Visits the nodes on the agenda, and those that their changes put there.
    fn follow_changes(&mut self, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
        while let Some(id) = self.agenda.next(graph) {
            if self.settings.instructions.is_dead(graph, id) {
                self.agenda.erase(graph, &[id]);
                continue;
            }
            if graph.parent(id).is_none()
                && let Some(twin) = graph.find_equal(id)
                && self.merge(graph, id, twin)?
            {
                continue;
            }
            self.try_rules(graph, cx, id)?;
            if self.steps > self.step_limit {
                return Err(self.step_limit_error().into());
            }
        }
        Ok(())
    }

    /// Returns whether that has ended the visit of `id`.
    #[inline(never)]
    fn merge(&mut self, graph: &mut Graph, id: NodeId, twin: NodeId) -> Result<bool, Error> {
        // Moving the fewer uses keeps a run of merges from turning quadratic. In a tie the older
        // node stays.
        let mut gone = id.max(twin);
        let mut kept = id.min(twin);
        if graph.use_count(gone) > graph.use_count(kept) {
            std::mem::swap(&mut gone, &mut kept);
        }
        let merge = |graph: &mut Graph| {
            if self.settings.fuses_locations {
                return graph.merge_equal(gone, kept);
            }
            graph.merge_twins(gone, kept)
        };
        let (merged, _) = self.agenda.edit(graph, id, merge);
        merged?;
        if self.settings.is_one_pass {
            return Ok(!graph.contains(id));
        }
        self.agenda.revisit(kept);
        Ok(true)
    }

    /// Tries each rule once, for as long as the node lives.
    #[inline]
    fn try_rules(&mut self, graph: &mut Graph, cx: &mut Context, id: NodeId) -> PhaseResult {
        let steps_before = self.steps;
        let mut first_untried = 0;
        // Found once for all the closures that change nothing.
        let mut site = None;
        loop {
            let Some((attempt, fit)) =
                next_attempt(self.rules, self.plans, graph, id, first_untried)
            else {
                break;
            };
            first_untried = attempt.index + 1;
            let instructions = &self.settings.instructions;
            let applied = fit.map(|(arm, replacement)| {
                let apply = |graph: &mut Graph| arm.apply(replacement, graph, id, instructions);
                self.agenda.edit(graph, id, apply)
            });
            let (result, effect) = match applied {
                Some((Ok(Verdict::LeaveAlone), _)) => break,
                Some((verdict, effect)) => {
                    // No change tells when a hindrance ends, or that a child has lost its parent.
                    let is_hindered = matches!(effect, Effect::Nothing);
                    self.needs_sweeps |= is_hindered || attempt.class.may_have(FieldKind::Child);
                    (verdict.map(drop), effect)
                }
                None => self.try_closure(graph, attempt, &mut site),
            };
            result.map_err(|cause| self.blame(attempt, "failed", cause))?;
            match effect {
                Effect::Nothing if attempt.is_last => break,
                Effect::Nothing => continue,
                Effect::Edited { heir } => {
                    self.count_hit(graph, cx, attempt)?;
                    self.drop_dead_cycles(graph, id, heir);
                }
                Effect::NewIds => return self.start_over(graph, cx, attempt),
            }
            if !graph.contains(id) {
                return Ok(());
            }
            site = None;
        }
        self.agenda.end_visit(graph, id, self.steps > steps_before);
        Ok(())
    }

    fn try_closure(
        &mut self,
        graph: &mut Graph,
        Attempt { index, id, .. }: Attempt,
        site: &mut Option<Site>,
    ) -> (PhaseResult, Effect) {
        let Action::Closure(closure) = &mut self.rules[index].action else {
            unreachable!("an arm is attempted only if it fits")
        };
        let instructions = &self.settings.instructions;
        if site.is_none() {
            *site = Site::of(graph, id, instructions);
        }
        let Some(site) = site else {
            return self.agenda.edit(graph, id, |graph| closure(graph, id));
        };
        let edit = |graph: &mut Graph| site.try_closure(graph, instructions, closure);
        let (result, effect) = self.agenda.edit(graph, id, edit);
        // A rule that has left the stretch as it was must not set its neighbours off, in turns.
        if matches!(effect, Effect::Edited { .. }) && site.has_changed(graph) {
            let neighbours = site.neighbours(graph);
            self.agenda.revisit_neighbours(graph, neighbours);
        }
        (result, effect)
    }

    /// After a hit that compacted the graph, or put another in its place.
    #[cold]
    fn start_over(&mut self, graph: &mut Graph, cx: &mut Context, attempt: Attempt) -> PhaseResult {
        self.count_hit(graph, cx, attempt)?;
        if !self.may_start_over {
            return Err(self.blame(attempt, "failed", LOST_IDS.into()).into());
        }
        self.cycles.forget_ids(graph);
        self.drop_overdue_cycles(graph);
        Ok(())
    }

    fn count_hit(&mut self, graph: &Graph, cx: &mut Context, attempt: Attempt) -> PhaseResult {
        self.steps += 1;
        let rule = &mut self.rules[attempt.index];
        rule.hits += 1;
        rule.last_hit = self.steps;
        if self.settings.verifies {
            cx.unbilled(|cx| cx.verify(graph))
                .map_err(|cause| self.blame(attempt, "broke the graph", cause))?;
        }
        Ok(())
    }

    /// After a hit that turned `id` into `heir`.
    fn drop_dead_cycles(&mut self, graph: &mut Graph, id: NodeId, heir: NodeId) {
        if let Some(cycle) = self.cycles.around_rewritten(graph, id, heir) {
            self.agenda.erase(graph, &cycle);
        }
        self.drop_overdue_cycles(graph);
    }

    fn drop_overdue_cycles(&mut self, graph: &mut Graph) {
        if let Some(cycles) = self.cycles.in_whole_graph_if_due(graph, self.steps) {
            self.agenda.erase(graph, &cycles);
        }
    }

    #[cold]
    fn blame(
        &self,
        attempt: Attempt,
        what: &str,
        cause: Box<dyn StdError + Send + Sync>,
    ) -> PhaseError {
        let Attempt { id, class, .. } = attempt;
        let rule = &self.rules[attempt.index].name;
        let what = format!("{what} in rule `{rule}` on {id} ({class})");
        PhaseError::new(&self.settings.name, what, cause)
    }

    #[cold]
    fn step_limit_error(&self) -> Error {
        let limit = self.step_limit;
        let last_quarter = limit - limit / 4;
        let firing: Vec<_> = self
            .rules
            .iter()
            .filter(|rule| rule.last_hit > last_quarter)
            .map(|rule| format!("`{}` ({} hits)", rule.name, rule.hits))
            .collect();
        let firing = firing.join(", ");
        let message = format!("no fixpoint after {limit} rewrites; still firing: {firing}");
        Error::new(ErrorKind::StepLimit, message)
    }
}

/// An arm that fits, and what it gives.
type Fit<'r> = (&'r Arm<'r>, Replacement<'r>);

/// The next rule, from the index `first` on, that may change the node: a closure, or an arm that
/// fits.
#[inline]
fn next_attempt<'r>(
    rules: &'r [Rule<'_>],
    plans: &mut Plans,
    graph: &Graph,
    id: NodeId,
    first: usize,
) -> Option<(Attempt, Option<Fit<'r>>)> {
    let node = graph.node(id).struct_ref();
    let suiting = plans.of(&node, rules, first);
    for &index in suiting {
        let attempt = || Attempt {
            index,
            id,
            class: node.class,
            is_last: suiting.last() == Some(&index),
        };
        let Action::Arm(arm) = &rules[index].action else {
            return Some((attempt(), None));
        };
        if let Some(replacement) = arm.matcher.fit(graph, id, &node) {
            return Some((attempt(), Some((arm, replacement))));
        }
    }
    None
}

/// One rule, tried on one node.
#[derive(Clone, Copy)]
struct Attempt {
    /// The rule's place in the list.
    index: usize,
    id: NodeId,
    /// The node's class before the rule ran.
    class: &'static NodeClass,
    /// Whether no later rule accepts that class.
    is_last: bool,
}
