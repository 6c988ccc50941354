//! One run of a rewriter: visiting nodes and trying the rules on them.

use std::error::Error as StdError;

use super::agenda::{Agenda, Effect};
use super::building::Verdict;
use super::dead::CycleFinder;
use super::instructions::Instructions;
use super::plans::{Plan, Plans};
use super::rule::{Action, Rule};
use super::scope::{Scope, Start};
use super::site::Site;
use crate::graph::Graph;
use crate::phase::{Context, PhaseError, PhaseResult};
use crate::schema::{Error, ErrorKind, NodeClass, NodeId};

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
    /// How many levels below its operands the deepest arm looks.
    pub reach: usize,
    pub instructions: Instructions<'a>,
}

pub struct Run<'run, 'rule> {
    settings: &'run Settings<'run>,
    start: &'run Start,
    rules: &'run mut [Rule<'rule>],
    plans: Plans,
    agenda: Agenda<'run>,
    cycles: CycleFinder<'run>,
    /// Whether a rule may compact the graph, or put another in its place.
    may_start_over: bool,
    /// The hits of all rules so far.
    steps: u64,
    step_limit: u64,
}

impl<'run, 'rule> Run<'run, 'rule> {
    pub fn new(
        settings: &'run Settings,
        start: &'run Start,
        rules: &'run mut [Rule<'rule>],
        graph: &Graph,
    ) -> Self {
        for rule in rules.iter_mut() {
            rule.hits = 0;
            rule.last_hit = 0;
        }
        let default_limit = 10_000 + 20 * graph.len() as u64;
        let step_limit = settings.step_limit.unwrap_or(default_limit);
        let instructions = &settings.instructions;
        let scope = Scope::new(graph, start, settings.is_one_pass, settings.reach);
        Run {
            settings,
            start,
            rules,
            plans: Plans::default(),
            may_start_over: scope.may_widen() && !instructions.are_named(),
            agenda: Agenda::new(graph, instructions, scope, settings.reach),
            cycles: CycleFinder::new(graph, instructions, step_limit),
            steps: 0,
            step_limit,
        }
    }

    pub fn complete(&mut self, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
        if let Start::Changes(changes) = self.start {
            self.agenda.drop_left_unused(graph, changes);
        }
        self.follow_changes(graph, cx)?;
        // A merge depends only on a node's own fields, so with merges alone nothing can be missed.
        let only_merges = self.rules.is_empty() && !self.settings.instructions.are_named();
        if only_merges || self.settings.is_one_pass {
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
            let plan = self.plan_of(graph, id);
            if plan.is_instruction && self.settings.instructions.is_dead(graph, id) {
                self.agenda.erase(graph, &[id]);
                continue;
            }
            if self.merge_with_twin(graph, id)? {
                continue;
            }
            self.try_rules(graph, cx, id, plan)?;
            if self.steps > self.step_limit {
                return Err(self.step_limit_error().into());
            }
        }
        Ok(())
    }

    /// Returns whether that has ended the visit.
    #[inline]
    fn merge_with_twin(&mut self, graph: &mut Graph, id: NodeId) -> Result<bool, Error> {
        let Some(twin) = self.agenda.find_twin(graph, id) else {
            return Ok(false);
        };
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
    fn try_rules(
        &mut self,
        graph: &mut Graph,
        cx: &mut Context,
        id: NodeId,
        mut plan: Plan,
    ) -> PhaseResult {
        let steps_before = self.steps;
        let mut first_untried = 0;
        // Found once for all the rules that change nothing.
        let mut site = None;
        let mut class = graph.class_of(id);
        while let Some(index) = self.plans.next_rule(&mut plan, first_untried) {
            first_untried = index + 1;
            let instructions = &self.settings.instructions;
            let (result, effect) = match &mut self.rules[index].action {
                &mut Action::Arm(arm) => {
                    let Some(replacement) = (arm.matcher)(graph, id) else {
                        continue;
                    };
                    let apply = |graph: &mut Graph| arm.apply(replacement, graph, id, instructions);
                    let (verdict, effect) = self.agenda.edit(graph, id, apply);
                    if matches!(verdict, Ok(Verdict::LeaveAlone)) {
                        break;
                    }
                    (verdict.map(drop), effect)
                }
                Action::Closure { guard, apply } => {
                    if guard.as_ref().is_some_and(|guard| !guard(graph, id)) {
                        continue;
                    }
                    if site.is_none() && plan.is_instruction && instructions.is_in_code(graph, id) {
                        site = Site::of(graph, id);
                    }
                    match &site {
                        Some(site) => {
                            site.try_closure(graph, &mut self.agenda, instructions, apply)
                        }
                        None => self.agenda.edit(graph, id, |graph| apply(graph, id)),
                    }
                }
            };
            let attempt = Attempt { index, id, class };
            result.map_err(|cause| self.blame(attempt, "failed", cause))?;
            match effect {
                Effect::Nothing => continue,
                Effect::Edited { heir } => {
                    self.count_hit(graph, cx, attempt)?;
                    self.drop_dead_cycles(graph, id, heir);
                }
                Effect::NewIds => {
                    self.count_hit(graph, cx, attempt)?;
                    if !self.may_start_over {
                        return Err(self.blame(attempt, "failed", LOST_IDS.into()).into());
                    }
                    self.cycles.forget_ids(graph);
                    self.drop_overdue_cycles(graph);
                    return Ok(());
                }
            }
            if !graph.contains(id) {
                return Ok(());
            }
            // The rule may have morphed the node.
            plan = self.plan_of(graph, id);
            class = graph.class_of(id);
            site = None;
        }
        self.agenda.end_visit(graph, id, self.steps > steps_before);
        Ok(())
    }

    #[inline]
    fn plan_of(&mut self, graph: &Graph, id: NodeId) -> Plan {
        self.plans
            .of(graph, id, self.rules, &self.settings.instructions)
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
        let Attempt { index, id, class } = attempt;
        let rule = &self.rules[index].name;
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

/// One rule, tried on one node.
#[derive(Clone, Copy)]
struct Attempt {
    /// The rule's place in the list.
    index: usize,
    id: NodeId,
    /// The node's class before the rule ran.
    class: &'static NodeClass,
}
