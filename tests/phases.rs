//! Phases, pipelines, the rewriter and their statistics.

mod common;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use common::*;
use node_runtime::prelude::*;
use node_runtime::{
    Analysis, DeadCode, Error, ErrorKind, Observer, PhaseRun, PhaseStats, Pipeline, Rewriter, Unit,
    ValueNumbering, counter, registry,
};

#[global_allocator]
static ALLOCATOR: alloc_count::AllocCounter = alloc_count::AllocCounter(std::alloc::System);

/// A phase from a closure.
struct Step<F>(&'static str, F);

fn step<F: FnMut(&mut Graph, &mut Context) -> PhaseResult>(name: &'static str, run: F) -> Step<F> {
    Step(name, run)
}

#[phase]
impl<F: FnMut(&mut Graph, &mut Context) -> PhaseResult> Phase for Step<F> {
    fn run(&mut self, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
        (self.1)(graph, cx)
    }

    fn name(&self) -> &str {
        self.0
    }
}

fn grow(name: &'static str) -> impl Phase {
    step(name, |graph, _| {
        Ok(graph.add(Const { value: 0 }).map(drop)?)
    })
}

#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<String>>>);

impl Observer for Log {
    fn before(&mut self, run: &PhaseRun<'_>) -> PhaseResult {
        self.0
            .lock()
            .unwrap()
            .push(format!("{} {} {:?}", run.depth, run.name, run.number));
        std::hint::black_box(vec![0u8; 1 << 20]);
        Ok(())
    }

    fn after(&mut self, run: &PhaseRun<'_>) -> PhaseResult {
        self.0
            .lock()
            .unwrap()
            .push(format!("/{} {} {:?}", run.name, run.changed, run.error));
        Ok(())
    }
}

struct Recursive(u32);

#[phase(name = "recursive")]
impl Phase for Recursive {
    fn run(&mut self, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
        graph.add(Const { value: 0 })?;
        if self.0 > 0 {
            cx.run(&mut Recursive(self.0 - 1) as &mut dyn Phase, graph)?;
        }
        Ok(())
    }
}

#[test]
fn a_phase_inside_itself_counts_nothing_twice() -> PhaseResult {
    let mut cx = Context::new();
    cx.run(&mut Recursive(2), &mut Graph::new())?;
    let report = cx.report();
    let totals = registry::phases()
        .find(|it| it.name() == "recursive")
        .unwrap()
        .totals();
    assert_eq!(report.phase("recursive"), Some(totals));
    assert_eq!(
        (totals.runs, totals.nodes_added, totals.nodes_in),
        (3, 3, 3)
    );
    assert!(totals.time == report.phases[0].stats.time && totals.self_time == totals.time);
    Ok(())
}

#[test]
fn bytes_are_counted_without_the_observers() -> PhaseResult {
    let allocate = step("Allocate", |_, _| {
        std::hint::black_box(vec![0u8; 50_000]);
        Ok(())
    });
    let mut pipeline = Pipeline::new("All").then(allocate);
    let mut cx = Context::new()
        .observe(Log::default())
        .count_bytes_with(|| alloc_count::stats().bytes_allocated as u64);
    cx.run(&mut pipeline, &mut Graph::new())?;
    assert_eq!(
        cx.report().phase("Allocate").unwrap().bytes_allocated,
        Some(50_000)
    );
    assert!((50_000..60_000).contains(&cx.report().phase("All").unwrap().bytes_allocated.unwrap()));

    let mut cx = Context::new();
    cx.run(&mut pipeline, &mut Graph::new())?;
    assert!(cx.report().to_string().contains("not measured"));
    Ok(())
}

#[test]
fn failures_and_panics_leave_the_statistics_consistent() {
    let log = Log::default();
    let mut graph = Graph::new();
    let mut cx = Context::new().observe(log.clone());
    let mut failing = Pipeline::new("A")
        .then(grow("Grow"))
        .then(step("Fail", |_, _| Err(std::fmt::Error.into())));
    let error = cx.run(&mut failing, &mut graph).unwrap_err();
    assert!(error.phase() == "Fail" && error.downcast_ref::<std::fmt::Error>().is_some());
    let mut panicking = Pipeline::new("B").then(step("Panic", |_, _| panic!("oh")));
    assert!(catch_unwind(AssertUnwindSafe(|| cx.run(&mut panicking, &mut graph))).is_err());
    cx.run(&mut grow("Last"), &mut graph).unwrap();
    let rows = cx.report().phases;
    assert!(
        rows.iter()
            .map(|row| (row.name.as_str(), row.stats.runs, row.stats.nodes_added))
            .eq([("A", 1, 1), ("B", 1, 0), ("Last", 1, 1)])
    );
    insta::assert_snapshot!(log.0.lock().unwrap().join("\n"));
}

#[test]
fn verification_runs_the_users_checks_and_blames_fairly() {
    let at_most_one = |graph: &Graph| {
        if graph.len() > 1 {
            Err("too many".into())
        } else {
            Ok(())
        }
    };
    let mut cx = Context::new().verify_each(true).with_check(at_most_one);
    let mut graph = Graph::new();
    let mut pipeline = Pipeline::new("P").then(grow("First")).then(grow("Second"));
    assert_eq!(
        cx.run(&mut pipeline, &mut graph).unwrap_err().to_string(),
        "phase `Second` broke the graph: too many"
    );
    assert!(
        cx.run(&mut grow("Third"), &mut graph)
            .unwrap_err()
            .to_string()
            .contains("was given a broken graph")
    );
}

#[test]
fn a_pipeline_repeats_until_stable_or_names_the_restless() {
    let up_to_three = step("Fill", |graph, _| {
        if graph.len() < 3 {
            graph.add(Const { value: 0 })?;
        }
        Ok(())
    });
    let mut cx = Context::new();
    cx.run(
        &mut Pipeline::new("P").then(up_to_three).until_stable(4),
        &mut Graph::new(),
    )
    .unwrap();
    assert_eq!(cx.report().phase("Fill").unwrap().runs, 4);
    let mut endless = Pipeline::new("Q")
        .then(step("Idle", |_, _| Ok(())))
        .then(grow("Grow"))
        .until_stable(5);
    let error = cx.run(&mut endless, &mut Graph::new()).unwrap_err();
    assert_eq!(
        error.to_string(),
        "phase `Q` failed: not stable after 5 rounds; still changing: `Grow`"
    );
}

#[test]
fn skipping_and_stopping_spare_required_phases() -> PhaseResult {
    struct Emit;
    #[phase(required)]
    impl Phase for Emit {
        fn run(&mut self, _: &mut Graph, _: &mut Context) -> PhaseResult {
            Ok(())
        }
    }
    let mut cx = Context::new().skip("B").stop_after(2);
    cx.run(
        &mut ["A", "B", "C", "D"]
            .map(grow)
            .into_iter()
            .fold(Pipeline::new("P"), Pipeline::then)
            .then(Emit),
        &mut Graph::new(),
    )?;
    assert!(
        cx.report().phases[0]
            .nested
            .iter()
            .map(|row| &row.name)
            .eq(["A", "C", "Emit"])
    );
    assert!(cx.run(&mut grow("E"), &mut Graph::new())?.skipped);
    Ok(())
}

#[test]
fn a_unit_need_not_be_a_graph() -> PhaseResult {
    struct Code(Vec<&'static str>, u64);
    impl Unit for Code {
        fn size(&self) -> usize {
            self.0.len()
        }
        fn edit_count(&self) -> u64 {
            self.1
        }
        fn check(&self) -> PhaseResult {
            if self.0.is_empty() {
                Err("no code".into())
            } else {
                Ok(())
            }
        }
    }
    struct Strip<'a>(&'a str);
    #[phase]
    impl Phase<Code> for Strip<'_> {
        fn run(&mut self, code: &mut Code, _: &mut Context) -> PhaseResult {
            code.0.retain(|it| *it != self.0);
            Ok(())
        }
    }
    let mut cx = Context::new().verify_each(true);
    let mut code = Code(vec!["nop", "ret", "nop"], 0);
    assert!(
        cx.run(&mut Strip("nop"), &mut code)?.changed
            && !cx.run(&mut Strip("nop"), &mut code)?.changed
    );
    assert_eq!(
        cx.report()
            .phase("Strip")
            .map(|it| (it.nodes_in, it.nodes_removed)),
        Some((4, 2))
    );
    assert!(
        cx.run(&mut Strip("ret"), &mut code)
            .unwrap_err()
            .to_string()
            .ends_with("no code")
    );
    Ok(())
}

#[test]
fn reports_merge_and_export_any_name_as_text() -> PhaseResult {
    counter!(static FOLDS = "=folds, \"all\"\n");
    let compile = || {
        let mut cx = Context::new();
        cx.run(
            &mut Pipeline::new("P\\\u{1}").then(grow("Grow")),
            &mut Graph::new(),
        )
        .unwrap();
        cx.count(&FOLDS, 2);
        cx.report()
    };
    let mut report = compile();
    report.merge(&std::thread::spawn(compile).join().unwrap());
    let own = registry::counters().filter(|it| it.name() == FOLDS.name());
    assert_eq!(own.map(|it| it.total()).collect::<Vec<_>>(), [4]);
    let json: serde_json::Value = serde_json::from_str(&report.to_json())?;
    assert!(
        json["phases"][0]["name"] == "P\\\u{1}"
            && json["phases"][0]["nested"][0]["runs"] == 2
            && json["counters"][FOLDS.name()] == 4
    );
    assert!(
        report.to_csv().contains("\nphase,Grow,1,2,")
            && report
                .to_csv()
                .ends_with("counter,\"'=folds, \"\"all\"\"\n\",,,,,,,,,4\n")
    );
    let table = report.to_string();
    assert!(
        table
            .lines()
            .take(3)
            .all(|line| line.len() == table.find('\n').unwrap()),
        "{table}"
    );
    Ok(())
}

#[test]
fn an_analysis_is_recomputed_only_after_a_change() -> PhaseResult {
    static RUNS: AtomicUsize = AtomicUsize::new(0);
    #[derive(Clone, PartialEq)]
    struct SizePlus(usize);
    impl Analysis for SizePlus {
        type Output = usize;
        fn compute(&self, graph: &Graph, _: &mut Context) -> PhaseResult<usize> {
            RUNS.fetch_add(1, Ordering::Relaxed);
            Ok(graph.len() + self.0)
        }
    }
    let mut cx = Context::new();
    let mut graph = Graph::new();
    let mut ask = |plus, graph: &Graph| {
        (
            *cx.analysis(&SizePlus(plus), graph).unwrap(),
            RUNS.load(Ordering::Relaxed),
        )
    };
    assert_eq!(
        [
            ask(0, &graph),
            ask(5, &graph),
            ask(0, &Graph::new()),
            ask(0, &graph)
        ],
        [(0, 1), (5, 2), (0, 3), (0, 3)]
    );
    graph.add(Const { value: 1 })?;
    assert_eq!([ask(0, &graph), ask(0, &graph)], [(1, 4), (1, 4)]);
    Ok(())
}

fn fold(graph: &mut Graph, id: Id<Add>) -> PhaseResult {
    if let (Some(x), Some(y)) = (
        graph.get::<Const>(graph[id].x),
        graph.get::<Const>(graph[id].y),
    ) {
        graph.morph(
            id,
            Const {
                value: x.value + y.value,
            },
        )?;
    }
    Ok(())
}

#[test]
fn the_rewriter_folds_merges_and_drops() -> PhaseResult {
    let mut graph = parse(
        "%end = Return(0: %c)
         %c = Add(x: %a, y: %b)
         %a = Add(x: %one, y: %uno)
         %b = Add(x: %uno, y: %one)
         %one = Const(value: 1)  %uno = Const(value: 1)",
    )
    .graph;
    let mut cx = Context::new();
    cx.run(
        &mut Rewriter::new("Fold").rule("fold", fold).verify_each(true),
        &mut graph,
    )?;
    assert_eq!(
        graph.to_string(),
        "%0 = Return(0: %1)\n%1 = Const(value: 4)\n"
    );
    assert!(matches!(cx.report().rule_hits["fold"], 2 | 3));
    Ok(())
}

#[test]
fn the_rewriter_names_rules_that_loop_or_break_the_graph() {
    let mut graph = parse(
        "%end = Return(0: %b)
            %b = Add(x: %a, y: %end)
            %a = Add(x: %one, y: %one)
            %one = Const(value: 1)",
    )
    .graph;
    let swap = |graph: &mut Graph, id: Id<Add>| {
        Ok(graph.update(id, |add| std::mem::swap(&mut add.x, &mut add.y))?)
    };
    let error = Context::new()
        .run(
            &mut Rewriter::new("R")
                .rule("fold", fold)
                .rule("swap", swap)
                .step_limit(100),
            &mut graph,
        )
        .unwrap_err();
    assert_eq!(
        error.to_string(),
        "phase `R` failed: no fixpoint after 100 rewrites; still firing: `swap` (100 hits)"
    );
    assert_eq!(
        error.downcast_ref().map(Error::kind),
        Some(ErrorKind::StepLimit)
    );

    let mut vandal = Rewriter::new("R")
        .rule("clear", |graph, id: Id<Return>| {
            Ok(graph.set(id, Return::_0, None)?)
        })
        .verify_each(true);
    let error = Context::new().run(&mut vandal, &mut graph).unwrap_err();
    assert!(
        error.faults().is_some()
            && error
                .to_string()
                .starts_with("phase `R` broke the graph in rule `clear` on %0 (Return)")
    );
}

#[test]
fn the_ready_phases_merge_and_remove() -> PhaseResult {
    let mut graph = parse(
        "%end = Return(0: %c)
         %c = Add(x: %a, y: %b)
         %a = Const(value: 1)
         %b = Const(value: 1)
         %d = Neg(x: %d)",
    )
    .graph;
    assert!(
        Context::new()
            .run(&mut DeadCode::new(), &mut graph)
            .is_err()
    );
    Context::new().run(
        &mut Pipeline::new("P")
            .then(ValueNumbering::new())
            .then(DeadCode::new().keep_all::<Return>()),
        &mut graph,
    )?;
    assert!(graph.structurally_eq(
        &parse("%end = Return(0: %c)  %c = Add(x: %a, y: %a)  %a = Const(value: 1)").graph
    ));
    Ok(())
}

#[test]
fn the_rewriter_comes_back_to_predecessors() -> PhaseResult {
    let mut graph = Graph::new();
    let first = graph.add(Wide::default())?;
    let second = graph.add(Wide::default())?;
    graph.push(first, Wide::EXITS, second)?;
    let end_early = |graph: &mut Graph, id: Id<Wide>| {
        if graph
            .successors(id)
            .all(|next| graph.class_of(next).is::<Return>())
        {
            graph.morph(id, Return(None))?;
        }
        Ok(())
    };
    Context::new().run(
        &mut Rewriter::new("R").rule("end early", end_early),
        &mut graph,
    )?;
    assert_eq!(graph.nodes_of::<Return>().len(), 2);
    Ok(())
}

/// Adds one node to the graph, and runs `nested` on whatever graph it likes.
fn grow_and(nested: impl Fn(&mut Graph, &mut Context) -> PhaseResult) -> PhaseResult<PhaseStats> {
    let mut outer = step("Outer", |graph, cx| {
        graph.add(Const { value: 0 })?;
        nested(graph, cx)
    });
    let mut cx = Context::new();
    cx.run(&mut outer, &mut Graph::new())?;
    Ok(cx.report().phases[0].stats)
}

#[test]
fn nested_runs_count_once_on_whichever_graph_they_run() -> PhaseResult {
    let on_the_same = grow_and(|graph, cx| {
        cx.run(&mut grow("Inner"), graph)?;
        Ok(())
    })?;
    assert_eq!(on_the_same.nodes_added, 2);

    let on_callees = grow_and(|_, cx| {
        let clear = step("Clear", |graph, _| {
            graph.retain_reachable(None::<NodeId>)?;
            Ok(())
        });
        let mut pipeline = Pipeline::new("P").then(grow("Inner")).then(clear);
        for _ in 0..3 {
            cx.run(&mut pipeline, &mut Graph::new())?;
        }
        Ok(())
    })?;
    assert_eq!((on_callees.nodes_added, on_callees.nodes_removed), (4, 3));

    let moved_away_and_back = grow_and(|graph, cx| {
        let mut taken = std::mem::take(graph);
        cx.run(&mut grow("Inner"), &mut taken)?;
        *graph = taken;
        Ok(())
    })?;
    assert_eq!(moved_away_and_back.nodes_added, 2);

    let on_a_trial_that_is_kept = grow_and(|graph, cx| {
        let mut trial = graph.clone();
        cx.run(&mut grow("Inner"), &mut trial)?;
        *graph = trial;
        Ok(())
    })?;
    assert_eq!(on_a_trial_that_is_kept.nodes_added, 2);
    Ok(())
}

/// At this size, a scan of the rows for each run would not end.
#[test]
fn each_of_many_functions_may_have_a_pipeline_of_its_own_name() -> PhaseResult {
    const FUNCTIONS: usize = 200_000;
    let mut cx = Context::new();
    let mut graph = Graph::new();
    for number in (0..FUNCTIONS).chain([7]) {
        cx.run(&mut Pipeline::new(format!("f{number}")), &mut graph)?;
    }
    let mut report = cx.report();
    report.merge(&cx.report());
    assert_eq!(report.phases.len(), FUNCTIONS);
    assert_eq!(report.phases[7].stats.runs, 4);
    assert_eq!(report.phases[8].stats.runs, 2);
    Ok(())
}
