//! A check that was given runs, and a name that was to be skipped is some phase's.

use node_runtime::{PhaseCatalog, Pipeline, Rewriter, Runner, ValueNumbering, prelude::*};

#[derive(Node)]
#[node(pure)]
struct Const(i64);

fn twins() -> Graph {
    let mut graph = Graph::new();
    graph.add(Const(1)).unwrap();
    graph.add(Const(1)).unwrap();
    graph
}

fn pipeline() -> Pipeline<'static> {
    let inner = || Pipeline::new("Inner").then(Rewriter::new("Simplify"));
    let catalog = PhaseCatalog::new().with("gvn", ValueNumbering::new);
    let catalog = catalog.with("nested", inner);
    catalog.pipeline("Optimize", "gvn,nested").unwrap()
}

/// How many nodes are left.
fn run_skipping(names: &[&str]) -> PhaseResult<usize> {
    let mut cx = Context::new();
    for &name in names {
        cx = cx.skip(name);
    }
    let mut graph = twins();
    cx.run(&mut pipeline(), &mut graph)?;
    cx.finish()?;
    Ok(graph.len())
}

#[test]
fn a_check_runs_without_verify_each() {
    let has_twins = |graph: &Graph| match graph.len() {
        2 => Ok(()),
        _ => Err("one is missing".into()),
    };
    let mut cx = Context::new().with_check(has_twins);
    let error = cx.run(&mut pipeline(), &mut twins()).unwrap_err();
    assert!(
        error
            .to_string()
            .contains("`ValueNumbering` broke the graph"),
        "{error}"
    );
}

#[test]
fn a_phase_is_skipped_by_either_name() {
    assert_eq!(run_skipping(&["gvn"]).unwrap(), 1);
    assert_eq!(run_skipping(&["gvn", "nested"]).unwrap(), 2);
    assert_eq!(run_skipping(&["ValueNumbering", "Simplify"]).unwrap(), 2);
}

#[test]
fn skipping_a_phase_that_does_not_exist_is_an_error() {
    assert_eq!(
        run_skipping(&["gnv"]).unwrap_err().to_string(),
        "cannot skip `gnv`, as no phase has that name; did you mean `gvn`?"
    );
    // These exist, though neither was about to run.
    assert_eq!(
        run_skipping(&["Optimize", "Simplify", "DeadCode"]).unwrap(),
        2
    );
}

#[test]
fn in_a_batch_the_phase_may_be_of_any_item() {
    let run = |skipped: &'static str| {
        let runner = Runner::new().contexts(move |_| Ok(Context::new().skip(skipped)));
        runner.run(["First", "Second"], |name, cx| {
            Ok(cx.run(&mut Rewriter::new(name), &mut twins())?.skipped)
        })
    };
    assert_eq!(run("Second").unwrap().outputs, [false, true]);
    assert!(
        run("Third")
            .unwrap_err()
            .to_string()
            .contains("cannot skip `Third`")
    );
}
