//! A report of phases as they run, one inside the other.

use node_runtime::{PhaseError, PhaseRun};
use serde_json::{Value, json};

use super::{HtmlReport, Packed};
use crate::model::Snapshot;
use crate::schedule::BlockSource;

pub struct PhaseReport {
    pub report: HtmlReport,
    /// The outermost first.
    running: Vec<Running>,
    last: Option<Packed>,
}

struct Running {
    name: String,
    /// It gets one when a step is added inside it.
    scope: Option<usize>,
}

impl PhaseReport {
    pub fn new(title: impl Into<String>) -> Self {
        PhaseReport {
            report: HtmlReport::new(title),
            running: Vec::new(),
            last: None,
        }
    }

    /// A phase starts. `edited` is its graph, if that is not as the last step left it.
    pub fn begin(&mut self, run: &PhaseRun<'_>, edited: Option<Snapshot>) {
        self.running.truncate(run.depth);
        if let Some(snapshot) = edited {
            self.last
                .take_if(|last| is_other_graph(&last.snapshot, &snapshot));
            let mut step = self.step(Some(snapshot));
            step["name"] = match run.depth {
                0 => json!("Start"),
                _ => json!(format!("before {}", run.name)),
            };
            self.report.steps.push(step);
        }
        self.running.push(Running {
            name: run.name.to_owned(),
            scope: None,
        });
    }

    /// A phase has ended. With no `snapshot`, the graph is as the last step left it.
    pub fn end(&mut self, run: &PhaseRun<'_>, snapshot: Option<Snapshot>) {
        let own = self.running.get(run.depth);
        let has_steps_inside = own.is_some_and(|own| own.scope.is_some());
        self.running
            .truncate(run.depth + usize::from(has_steps_inside));

        let mut step = self.step(snapshot);
        step["name"] = if has_steps_inside {
            json!(format!("end of {}", run.name))
        } else {
            json!(run.name)
        };
        step["changed"] = json!(run.changed);
        step["stats"] = json!({
            "time": run.stats.time.as_secs_f64(),
            "selfTime": run.stats.self_time.as_secs_f64(),
            "nodesIn": run.stats.nodes_in,
            "added": run.stats.nodes_added,
            "removed": run.stats.nodes_removed,
            "bytes": run.stats.bytes_allocated,
        });
        if let Some(error) = run.error {
            step["error"] = json!(error.to_string());
            step["faults"] = faults(error);
        }
        self.report.steps.push(step);
    }

    /// A step inside all running phases, which lacks only its name.
    fn step(&mut self, snapshot: Option<Snapshot>) -> Value {
        let last = self.last.as_ref();
        let mut step = match snapshot {
            Some(snapshot) => {
                let (step, packed) = self
                    .report
                    .pack(snapshot, BlockSource::default(), last, &[]);
                self.last = Some(packed);
                step
            }
            None => json!({
                "graph": last.map(|last| last.number),
                "series": last.map_or(0, |last| last.series),
                "nodes": last.map_or(0, |last| last.snapshot.graph().len()),
                "warnings": [],
            }),
        };
        let mut scope = None;
        for phase in &mut self.running {
            let add = || self.report.add_scope(&phase.name, scope);
            scope = Some(*phase.scope.get_or_insert_with(add));
        }
        step["scope"] = json!(scope);
        step
    }
}

/// One context can compile many functions. An id is never reused within a graph, so if most ids
/// have changed their class between two phases, these are two graphs and not worth comparing.
fn is_other_graph(old: &Snapshot, new: &Snapshot) -> bool {
    let mut alike = 0;
    let mut unlike = 0;
    for (_, node) in new.nodes() {
        match old.node(node.id) {
            Some(id) if old.at(id).class_name() == node.class_name() => alike += 1,
            Some(_) => unlike += 1,
            None => {}
        }
    }
    unlike > alike
}

/// The nodes that the error names, each with its message.
fn faults(error: &PhaseError) -> Value {
    let mut faults = Vec::new();
    for fault in error.faults().into_iter().flatten() {
        faults.push(json!([fault.node.index(), fault.message]));
    }
    if let Some(refusal) = error.downcast_ref::<node_runtime::Error>() {
        for node in refusal.nodes() {
            faults.push(json!([node.index(), refusal.to_string()]));
        }
    }
    faults.into()
}
