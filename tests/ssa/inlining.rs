//! `Inlining` and `CallGraph`.

use node_runtime::ssa::{CallGraph, Inlining, Ir, Outputs};
use node_runtime::{Location, PhaseError, Runner, prelude::*};

use crate::ir::*;
use crate::lower::build;
use crate::print::assert_prints;
use crate::{checking, run_passes};

/// Inlines `callee` for each call.
fn inline(style: Style, graph: &mut Graph, callee: &Graph) -> Result<(), PhaseError> {
    let mut inlining = Inlining::new(style, |_| Some(callee));
    checking(style).run(&mut inlining, graph).map(drop)
}

/// Inlines and cleans up each function, bottom-up.
fn compile(style: Style, texts: &[&str]) -> Vec<Graph> {
    let graphs: Vec<_> = texts.iter().map(|text| build(style, text)).collect();
    let runner = Runner::new().contexts(|_| Ok(checking(style)));
    let calls = CallGraph::of(&style, &graphs);
    let batch = calls.compile(&runner, graphs, |mut graph, done, cx| {
        let mut inlining = Inlining::new(style, |callee| done.get(callee));
        cx.run(&mut inlining, &mut graph)?;
        run_passes(style, "cleanup", &mut graph, cx);
        Ok(graph)
    });
    batch.unwrap().outputs
}

fn first_in_entry(graph: &Graph) -> NodeId {
    graph[block_named(graph, "entry")].code[0]
}

#[test]
fn the_returns_of_a_callee_meet_after_the_call() {
    for style in Style::BOTH {
        let mut graph = build(
            style,
            "entry: goto loop
             loop: x = add a 1; a = call 1 x b; store 0 a; goto loop",
        );
        let callee = build(
            style,
            "start: switch b one other
             one: return 1
             other: x = sub a b; return x",
        );
        inline(style, &mut graph, &callee).unwrap();
        // Both parts of the split block have its label.
        let expected = "entry: goto loop(a)
                        loop(v0): v1 = add v0 1; goto start
                        start: switch b one other
                        one: goto loop(1)
                        other: v2 = sub v1 b; goto loop(v2)
                        loop(v3): store 0 v3; goto loop(v3)";
        assert_prints(style, &graph, expected);
        let ones = graph.nodes_of::<Const>().filter(|&it| graph[it].0 == 1);
        assert_eq!(ones.count(), 1);
    }
}

#[test]
fn a_function_that_names_its_entry_by_an_input_keeps_it() {
    for style in Style::BOTH {
        let mut graph = build(style, "entry: x = call 1 a b; return x");
        let entry = style.entry(&graph);
        inline(style, &mut graph, &build(style, "start: return b")).unwrap();
        assert_eq!(style.entry(&graph), entry);
    }
}

#[test]
fn a_constant_that_the_callee_owns_outside_its_blocks_is_copied() {
    let style = Style::Phis;
    let mut callee = build(style, "start: return 9");
    let function = callee.nodes_of::<Function>().next().unwrap();
    let nine = callee.unique(Const(9)).unwrap();
    callee.push(function, Function::POOL, nine).unwrap();

    let mut graph = build(style, "entry: x = call 1 a b; return x");
    inline(style, &mut graph, &callee).unwrap();
    run_passes(style, "cleanup", &mut graph, &mut checking(style));
    assert_prints(style, &graph, "entry: return 9");
}

#[test]
fn callees_are_compiled_first() {
    let texts = [
        "entry: x = call 2 a b; y = call 2 x 5; z = call 7 y y; return z",
        "entry: x = sub a b; return x",
        "entry: x = call 1 b a; return x",
    ];
    for style in Style::BOTH {
        let expected = "entry: v0 = sub b a; v1 = sub 5 v0; v2 = call 7 v1 v1; return v2";
        assert_prints(style, &compile(style, &texts)[0], expected);
    }
}

#[test]
fn a_cycle_of_calls_is_left() {
    let texts = [
        "entry: x = call 1 a b; return x",
        "entry: store 1 a; x = call 2 a b; return x",
        "entry: x = call 1 a b; x = call 2 x b; return x",
    ];
    let style = Style::Phis;
    let graphs = compile(style, &texts);
    let expected = "entry: store 1 a; v0 = call 2 a b; return v0";
    assert_prints(style, &graphs[0], "entry: v0 = call 1 a b; return v0");
    assert_prints(style, &graphs[1], expected);
    assert_eq!(graphs[2].nodes_of::<Call>().count(), 2);
}

#[test]
fn a_callee_that_never_returns_is_left() {
    let style = Style::Phis;
    let mut graph = build(style, "entry: x = call 1 a b; return x");
    let version = graph.version();
    inline(
        style,
        &mut graph,
        &build(style, "entry: goto loop\n loop: goto loop"),
    )
    .unwrap();
    assert_eq!(graph.version(), version);
}

#[test]
fn the_budgets_are_kept_and_spent_on_the_first_calls() {
    let style = Style::Phis;
    let caller = build(
        style,
        "entry: x = call 1 a b; x = call 2 x b; x = call 3 x b; return x",
    );
    let callee = build(style, "entry: x = add a b; return x");
    let size = callee.len();
    let calls_left = |max_size, max_growth| {
        let inlining = Inlining::new(style, |_| Some(&callee));
        let mut inlining = inlining.max_callee_size(max_size).max_growth(max_growth);
        let mut graph = caller.clone();
        checking(style).run(&mut inlining, &mut graph).unwrap();
        let calls = graph.nodes_of::<Call>();
        calls.map(|call| graph[call].callee).collect::<Vec<_>>()
    };
    assert_eq!(calls_left(size, 3 * size), [0; 0]);
    assert_eq!(calls_left(size, 3 * size - 1), [3]);
    assert_eq!(calls_left(size - 1, 3 * size), [1, 2, 3]);
}

#[test]
fn by_default_a_caller_grows_by_its_own_size_and_400() {
    let style = Style::Phis;
    let mut graph = build(
        style,
        &format!("entry: {} return a", "a = call 1 a b;".repeat(200)),
    );
    let callee = build(style, "entry: return a");
    let inlined_count = (graph.len() + 400) / callee.len();
    inline(style, &mut graph, &callee).unwrap();
    assert_eq!(graph.nodes_of::<Call>().count(), 200 - inlined_count);
}

#[test]
fn a_copy_is_located_in_the_callee_and_at_the_call() {
    let style = Style::Phis;
    let written = Location::new("callee.x", 1, 2);
    let mut callee = build(style, "entry: x = load a; store b x; return x");
    callee
        .set_location(first_in_entry(&callee), written.clone())
        .unwrap();
    let call_site = Location::new("caller.x", 3, 4);
    let mut graph = build(style, "entry: x = call 1 a b; return x");
    graph
        .set_location(first_in_entry(&graph), call_site.clone())
        .unwrap();

    inline(style, &mut graph, &callee).unwrap();
    let load = graph.nodes_of::<Load>().next().unwrap();
    let store = graph.nodes_of::<Store>().next().unwrap();
    assert_eq!(graph.location(store), Some(&call_site));
    assert_eq!(graph.location(load), Some(&written.inlined_at(call_site)));
}

#[test]
fn a_call_that_does_not_fit_its_callee_is_an_error() {
    let style = Style::Phis;
    let caller = build(style, "entry: x = call 1 a b; return x");
    let call: Id<Call> = caller.downcast(first_in_entry(&caller)).unwrap();
    let mut callee = build(style, "entry: return a");
    let end: Id<Return> = callee.downcast(first_in_entry(&callee)).unwrap();
    let cause = |mut graph: Graph, callee: &Graph| {
        let error = inline(style, &mut graph, callee).unwrap_err();
        error.into_cause().to_string()
    };

    let mut short = caller.clone();
    short.update(call, |call| call.arguments.clear()).unwrap();
    assert_eq!(
        cause(short, &callee),
        format!("call {call} has 0 arguments for 2 parameters")
    );

    callee.update(end, |end| end.0.push(end.0[0])).unwrap();
    assert!(cause(caller.clone(), &callee).contains("override `Calls::replace_results`"));

    callee.update(end, |end| end.0.clear()).unwrap();
    let expected = format!("call {call} is used, but its callee returns no such result");
    assert_eq!(cause(caller, &callee), expected);
}

#[test]
fn each_function_sees_the_outputs_of_all_rounds_before_its_own() {
    let calls = CallGraph::new([vec![1, 3], vec![2], vec![1, 3], vec![3, 99], vec![]]);
    for threads in [1, 4] {
        let runner = Runner::new().threads(threads);
        let batch = calls.compile(&runner, 0..5, |_, done: &Outputs<Vec<usize>>, _| {
            Ok((0..5).filter(|&it| done.get(it).is_some()).collect())
        });
        let expected: [&[usize]; 5] = [&[1, 2, 3, 4], &[3, 4], &[3, 4], &[], &[]];
        assert_eq!(batch.unwrap().outputs, expected);
    }
}

#[test]
fn a_postponed_function_sees_all_others_and_none_sees_it() {
    let calls = CallGraph::new([vec![], vec![0, 2], vec![], vec![]]);
    let calls = calls.postpone(|it| it == 0).postpone(|it| it == 3);
    let batch = calls.compile(&Runner::new(), 0..4, |_, done: &Outputs<Vec<usize>>, _| {
        Ok((0..4).filter(|&it| done.get(it).is_some()).collect())
    });
    let expected: [&[usize]; 4] = [&[1, 2], &[2], &[], &[1, 2]];
    assert_eq!(batch.unwrap().outputs, expected);
}

#[test]
fn an_error_names_the_function_by_its_number() {
    let calls = CallGraph::new([vec![2], vec![], vec![1]]);
    let batch = calls.compile(&Runner::new(), 0..3, |function, _, _| match function {
        1 => Ok(()),
        _ => Err("refused".into()),
    });
    assert_eq!(batch.unwrap_err().to_string(), "item 2: refused");
}
