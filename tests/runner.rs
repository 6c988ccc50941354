//! Pipelines given as text, and run over many graphs on threads.

mod common;

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Barrier, Mutex};
use std::thread;
use std::time::Duration;

use common::Const;
use node_runtime::prelude::*;
use node_runtime::{
    Observer, PhaseCatalog, PhaseError, Pipeline, Report, ReportRow, Runner, ValueNumbering,
    counter,
};

counter!(static GROWN = "graphs grown");

const THREADS: [usize; 5] = [0, 1, 2, 7, usize::MAX];

/// Adds a constant that tells how often this very phase has run.
#[derive(Default)]
struct Grow {
    runs: i64,
}

#[phase]
impl Phase for Grow {
    fn run(&mut self, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
        graph.add(Const { value: self.runs })?;
        self.runs += 1;
        cx.count(&GROWN, 1);
        Ok(())
    }
}

/// Fails on a graph of three nodes, and panics on one of four.
struct Fussy;

#[phase]
impl Phase for Fussy {
    fn run(&mut self, graph: &mut Graph, _: &mut Context) -> PhaseResult {
        match graph.len() {
            3 => Err("three".into()),
            4 => panic!("four"),
            _ => Ok(()),
        }
    }
}

fn catalog() -> PhaseCatalog<'static> {
    PhaseCatalog::new()
        .with("grow", Grow::default)
        .with("gvn", ValueNumbering::new)
        .with("fussy", || Fussy)
        .with("größer", || Pipeline::new("Big").then(Grow::default()))
}

fn graph_of(len: usize) -> Graph {
    let mut graph = Graph::new();
    for value in 0..len as i64 {
        graph.add(Const { value }).unwrap();
    }
    graph
}

fn without_times(mut report: Report) -> Report {
    let mut rows: Vec<&mut ReportRow> = report.phases.iter_mut().collect();
    while let Some(row) = rows.pop() {
        row.stats.time = Duration::ZERO;
        row.stats.self_time = Duration::ZERO;
        rows.extend(&mut row.nested);
    }
    report
}

#[test]
fn a_text_gives_the_same_pipeline_however_it_is_spaced() -> PhaseResult {
    let phases_of = |text| format!("{:?}", catalog().pipeline("All", text).unwrap());
    let plain = phases_of("grow,gvn,größer,grow");
    assert!(plain.contains(r#"["Grow", "ValueNumbering", "Big", "Grow"]"#));
    assert_eq!(phases_of(" grow, gvn ,größer,,grow,\r\n"), plain);
    assert_eq!(phases_of("grow gvn\tgrößer\u{a0}grow"), plain);
    assert!(phases_of(" ").contains("[]"));

    // Each mention is a phase of its own, so the two constants are equal.
    let mut graph = Graph::new();
    Context::new().run(&mut catalog().pipeline("All", "grow,grow,gvn")?, &mut graph)?;
    assert_eq!(graph.len(), 1);
    Ok(())
}

#[test]
fn an_unknown_name_gets_the_nearest_or_all_names() {
    let error = |text: &str| catalog().pipeline("All", text).unwrap_err();
    for slip in ["gnv", "GVN", "gv", "gvnn", "gbn"] {
        let error = error(&format!("grow,{slip},nothing"));
        assert_eq!(error.unknown_name(), Some(slip));
        assert_eq!(error.suggestion(), Some("gvn"));
    }
    assert_eq!(
        error("fusy").to_string(),
        "no phase is named `fusy`; did you mean `fussy`?"
    );
    assert_eq!(
        error("inline\u{1b}").to_string(),
        "no phase is named `inline\\u{1b}`; choose from fussy, grow, größer, gvn"
    );
    assert_eq!(error(&"g".repeat(1 << 20)).suggestion(), None);
}

#[test]
#[should_panic(expected = "\"a,b\" is not")]
fn a_name_that_no_text_could_give_is_refused() {
    _ = catalog().with("a,b", || Fussy);
}

#[test]
fn any_number_of_threads_does_what_a_plain_loop_does() -> PhaseResult {
    let catalog = catalog();
    // The order of the report's rows depends on which item is merged first.
    let work = |graph: &mut Graph, cx: &mut Context| {
        let text = ["grow,gvn", "gvn,größer", "grow,grow"][graph.len() % 3];
        let name = format!("size {}", graph.len() / 5);
        cx.run(&mut catalog.pipeline(name, text)?, graph)?;
        Ok(graph.len())
    };
    let graphs: Vec<_> = (0..101).map(|index| graph_of(index * 37 % 50)).collect();

    let mut expected = graphs.clone();
    let mut cx = Context::new();
    let outputs = expected.iter_mut().map(|graph| work(graph, &mut cx));
    let outputs = outputs.collect::<PhaseResult<Vec<_>>>()?;
    let report = without_times(cx.finish()?);

    for threads in THREADS {
        let mut graphs = graphs.clone();
        let batch = Runner::new().threads(threads).run(&mut graphs, work)?;
        assert_eq!(batch.outputs, outputs);
        assert_eq!(without_times(batch.report), report);
        for (graph, expected) in graphs.iter().zip(&expected) {
            assert!(graph.structurally_eq(expected));
        }
    }
    Ok(())
}

#[test]
fn the_threads_work_at_the_same_time_and_one_is_the_caller() -> PhaseResult {
    for threads in [1, 3] {
        let all_busy = Barrier::new(threads);
        let batch = Runner::new().threads(threads).run(0..6, |_, _| {
            all_busy.wait();
            Ok(thread::current().id())
        })?;
        let ids: HashSet<_> = batch.outputs.into_iter().collect();
        assert_eq!(ids.len(), threads);
        assert!(ids.contains(&thread::current().id()));
    }
    Ok(())
}

#[test]
fn no_items_give_an_empty_batch() -> PhaseResult {
    let batch = Runner::new().run(0..0, |item, _| Ok(item))?;
    assert!(batch.outputs.is_empty() && batch.report == Report::default());
    Ok(())
}

#[test]
fn the_first_failure_is_reported_and_the_other_items_are_done() {
    let catalog = catalog();
    let cases = [
        ([0, 3, 4, 5], "phase `Fussy` failed: three", [1, 3, 4, 6]),
        ([0, 4, 3, 5], "phase `Fussy` panicked: four", [1, 4, 3, 6]),
    ];
    for (sizes, message, sizes_after) in cases {
        for threads in THREADS {
            let mut graphs = sizes.map(graph_of);
            let result = Runner::new()
                .threads(threads)
                .run(&mut graphs, |graph, cx| {
                    Ok(cx.run(&mut catalog.pipeline("All", "fussy,grow")?, graph)?)
                });
            let error = result.unwrap_err();
            let expected = format!("item 1 (the first of 2 that failed): {message}");
            assert_eq!((error.index(), error.to_string()), (1, expected));
            assert_eq!(error.report().phase("Fussy").unwrap().runs, 4);
            assert!(error.into_cause().is::<PhaseError>());
            assert_eq!(graphs.map(|graph| graph.len()), sizes_after);
        }
    }
}

#[test]
fn the_first_item_is_reported_although_it_fails_last() {
    // The thread that takes the third item has finished the second.
    let second_has_failed = Barrier::new(2);
    let result = Runner::new().threads(2).run(0..3, |item, _| {
        if item != 1 {
            second_has_failed.wait();
        }
        Err::<(), _>(format!("no {item}").into())
    });
    assert_eq!(result.unwrap_err().into_cause().to_string(), "no 0");
}

#[test]
fn a_panic_outside_any_phase_is_not_blamed_on_one_that_was_caught() {
    let result = Runner::new().run([graph_of(4)], |mut graph, cx| -> PhaseResult {
        let caught = catch_unwind(AssertUnwindSafe(|| cx.run(&mut Fussy, &mut graph)));
        panic!("caught: {}", caught.is_err());
    });
    assert_eq!(
        result.unwrap_err().to_string(),
        "item 0: panicked: caught: true"
    );
}

/// Notes its index when it is finished, and then fails if that is 0.
struct Closing(usize, Arc<Mutex<Vec<usize>>>);

impl Observer for Closing {
    fn finish(&mut self) -> PhaseResult {
        self.1.lock().unwrap().push(self.0);
        if self.0 == 0 {
            return Err("the disk is full".into());
        }
        Ok(())
    }
}

#[test]
fn each_context_is_finished_and_its_errors_count() {
    let finished = Arc::default();
    let runner = Runner::new().threads(1).contexts(|index| match index {
        2 => Err("no such folder".into()),
        _ => Ok(Context::new().observe(Closing(index, Arc::clone(&finished)))),
    });
    let result = runner.run([0, 4, 0, 0].map(graph_of), |mut graph, cx| {
        Ok(cx.run(&mut Fussy, &mut graph)?)
    });
    assert_eq!(
        result.unwrap_err().to_string(),
        "item 0 (the first of 3 that failed): the disk is full"
    );
    assert_eq!(*finished.lock().unwrap(), [0, 1, 3]);
}
