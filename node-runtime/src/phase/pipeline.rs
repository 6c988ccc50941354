//! Phases in sequence.

use std::fmt;
use std::sync::Arc;

use super::{Context, Outcome, Phase, PhaseError, PhaseResult, Unit};
use crate::graph::Graph;
use crate::schema::{Error, ErrorKind};

/// Phases in sequence. It is a phase itself, so pipelines nest.
///
/// ```
/// use node_runtime::{Context, Graph, Pipeline, ValueNumbering};
///
/// let mut pipeline = Pipeline::new("Optimize").then(ValueNumbering::new()).until_stable(10);
/// let mut cx = Context::new();
/// cx.run(&mut pipeline, &mut Graph::new())?;
/// assert_eq!(cx.report().phases[0].nested[0].name, "ValueNumbering");
/// # Ok::<(), node_runtime::PhaseError>(())
/// ```
pub struct Pipeline<'a, U: Unit + ?Sized = Graph> {
    name: String,
    steps: Vec<Step<'a, U>>,
    max_rounds: Option<usize>,
}

struct Step<'a, U: Unit + ?Sized> {
    /// Its name in a catalog.
    alias: Option<Arc<str>>,
    phase: Box<dyn Phase<U> + 'a>,
}

impl<U: Unit + ?Sized> Step<'_, U> {
    fn run(&mut self, unit: &mut U, cx: &mut Context) -> Result<Outcome, PhaseError> {
        cx.run_as(self.alias.as_deref(), &mut self.phase, unit)
    }
}

impl<'a, U: Unit + ?Sized> Pipeline<'a, U> {
    /// An empty pipeline, with its name in reports.
    pub fn new(name: impl Into<String>) -> Self {
        Pipeline {
            name: name.into(),
            steps: Vec::new(),
            max_rounds: None,
        }
    }

    /// Appends a phase. Pass `&mut phase` to read its fields afterwards.
    #[must_use]
    pub fn then(mut self, phase: impl Phase<U> + 'a) -> Self {
        self.push(None, Box::new(phase));
        self
    }

    pub(super) fn push(&mut self, alias: Option<Arc<str>>, phase: Box<dyn Phase<U> + 'a>) {
        self.steps.push(Step { alias, phase });
    }

    /// Repeats the phases until a whole round changes nothing. If round `max_rounds` still changes
    /// something, the pipeline fails with [`StepLimit`](ErrorKind::StepLimit) and names the phases
    /// that did.
    #[must_use]
    pub fn until_stable(mut self, max_rounds: usize) -> Self {
        self.max_rounds = Some(max_rounds);
        self
    }

    /// `changers` are the places of the phases that changed the unit in the last round.
    fn unstable_error(&self, rounds: usize, changers: &[usize]) -> Error {
        let names: Vec<_> = changers
            .iter()
            .map(|&index| format!("`{}`", self.steps[index].phase.name()))
            .collect();
        let names = names.join(", ");
        let message = format!("not stable after {rounds} rounds; still changing: {names}");
        Error::new(ErrorKind::StepLimit, message)
    }
}

#[node_derive::phase(required, crate = crate)]
impl<U: Unit + ?Sized> Phase<U> for Pipeline<'_, U> {
    fn run(&mut self, unit: &mut U, cx: &mut Context) -> PhaseResult {
        let Some(max_rounds) = self.max_rounds else {
            for step in &mut self.steps {
                step.run(unit, cx)?;
            }
            return Ok(());
        };
        let mut rounds = 0;
        loop {
            let mut changers = Vec::new();
            for (index, step) in self.steps.iter_mut().enumerate() {
                if step.run(unit, cx)?.changed {
                    changers.push(index);
                }
            }
            rounds += 1;
            if changers.is_empty() {
                return Ok(());
            }
            if rounds >= max_rounds {
                return Err(self.unstable_error(rounds, &changers).into());
            }
        }
    }

    fn name(&self) -> &str {
        &self.name
    }

    fn __each_name_inside(&self, each: &mut dyn FnMut(&str)) {
        for step in &self.steps {
            if let Some(alias) = &step.alias {
                each(alias);
            }
            each(step.phase.name());
            step.phase.__each_name_inside(each);
        }
    }
}

impl<U: Unit + ?Sized> fmt::Debug for Pipeline<'_, U> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let phases: Vec<_> = self.steps.iter().map(|step| step.phase.name()).collect();
        f.debug_struct("Pipeline")
            .field("name", &self.name)
            .field("phases", &phases)
            .finish_non_exhaustive()
    }
}
