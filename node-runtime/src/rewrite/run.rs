//! One run of a rewriter: visiting nodes and trying the rules on them.

use std::error::Error as StdError;

use super::agenda::{Agenda, Effect};
use super::dead::CycleFinder;
use super::rule::Rule;
use crate::graph::Graph;
use crate::phase::{Context, PhaseError, PhaseResult};
use crate::schema::{Error, ErrorKind, NodeClass, NodeId};

/// What the user has chosen, besides the rules.
pub struct Settings {
    pub name: String,
    pub step_limit: Option<u64>,
    pub verifies: bool,
}

pub struct Run<'run, 'rule> {
    settings: &'run Settings,
    rules: &'run mut [Rule<'rule>],
    agenda: Agenda,
    cycles: CycleFinder,
    /// The hits of all rules so far.
    steps: u64,
    step_limit: u64,
}

impl<'run, 'rule> Run<'run, 'rule> {
    pub fn new(settings: &'run Settings, rules: &'run mut [Rule<'rule>], graph: &Graph) -> Self {
        for rule in rules.iter_mut() {
            rule.hits = 0;
            rule.last_hit = 0;
        }
        let default_limit = 10_000 + 20 * graph.len() as u64;
        let step_limit = settings.step_limit.unwrap_or(default_limit);
        Run {
            settings,
            rules,
            agenda: Agenda::of_whole_graph(graph),
            cycles: CycleFinder::new(graph, step_limit),
            steps: 0,
            step_limit,
        }
    }

    pub fn reach_fixpoint(&mut self, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
        self.follow_changes(graph, cx)?;
        // A merge depends only on a node's own fields, so without rules nothing can be missed.
        if self.rules.is_empty() {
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
            if self.merge_with_twin(graph, id)? {
                continue;
            }
            self.try_rules(graph, cx, id)?;
            if self.steps > self.step_limit {
                return Err(self.step_limit_error().into());
            }
        }
        Ok(())
    }

    /// Returns whether the node had a twin.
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
        let (replaced, _) = self.agenda.edit(graph, id, |it| it.merge_twins(gone, kept));
        replaced?;
        self.agenda.revisit(kept);
        Ok(true)
    }

    /// Tries each rule once, for as long as the node lives.
    #[inline]
    fn try_rules(&mut self, graph: &mut Graph, cx: &mut Context, id: NodeId) -> PhaseResult {
        let steps_before = self.steps;
        let mut class = graph.class_of(id);
        for index in 0..self.rules.len() {
            let rule = &mut self.rules[index];
            if !(rule.accepts)(class) {
                continue;
            }
            let (result, effect) = self.agenda.edit(graph, id, |it| (rule.apply)(it, id));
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
                    self.cycles.forget_ids(graph);
                    self.drop_overdue_cycles(graph);
                    return Ok(());
                }
            }
            if !graph.contains(id) {
                return Ok(());
            }
            class = graph.class_of(id);
        }
        self.agenda.end_visit(graph, id, self.steps > steps_before);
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
