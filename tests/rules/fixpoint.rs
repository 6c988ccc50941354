//! Arms reach their fixpoint, though most runs of them have no closing sweep.

use std::cell::Cell;

use node_runtime::{Rewriter, prelude::*, rules};
use proptest::prelude::*;

use crate::classes::*;

#[derive(Node)]
struct Keep(#[input] Vec<NodeId>);

#[derive(Node)]
#[node(pure)]
struct Number(i64);

#[derive(Node)]
#[node(pure)]
struct Plus(#[child] NodeId, #[child] NodeId);

#[derive(Node)]
#[node(pure)]
struct Zero;

#[rules]
fn local(node: NodeId) {
    match node {
        Sub(x, Int(0)) => x,
        Sub(Int(a), Int(b)) => Int(a.wrapping_sub(b)),
        Sub(x, x) => Int(0),
        Sub(Sub(Sub(Int(1), x), _), _) => x,
        Sub(Sub(x, y), Sub(x, _)) => y,
        Mul([_, Int(0)]) => Int(0),
        Div(Div(x, Zero), _) => x,
        Plus(x, Number(0)) => x,
    }
}

/// Runs the rules, and checks that a second run finds nothing to do.
fn settle(mut rules: Rewriter<'_>, graph: &mut Graph) {
    Context::new().run(&mut rules, graph).unwrap();
    let second_run = Context::new().run(&mut rules, graph).unwrap();
    assert!(!second_run.changed, "a second run found more to do");
}

fn keep(graph: &mut Graph, texts: &[&str]) -> Id<Keep> {
    let values = texts.iter().map(|it| parse(graph, &mut it.split(' ')));
    let values = values.collect();
    graph.add(Keep(values)).unwrap()
}

thread_local! {
    static TRIES: Cell<usize> = const { Cell::new(0) };
}

fn count_and_refuse() -> bool {
    TRIES.set(TRIES.get() + 1);
    false
}

#[rules]
fn counting(node: NodeId) {
    match node {
        Add { .. } if count_and_refuse() => Int(0),
    }
}

#[test]
fn a_node_far_from_any_change_is_tried_once() -> PhaseResult {
    let mut graph = Graph::new();
    let kept = keep(&mut graph, &["+ a b", "- c 0"]);
    Context::new().run(&mut counting().join(local()), &mut graph)?;
    assert_eq!(show(&graph, graph[kept].0[1]), "c");
    assert_eq!(TRIES.get(), 1);
    Ok(())
}

#[rules]
fn sole_use(node: NodeId, graph: &Graph) {
    match node {
        Add { x, y: Int(1) } if graph.use_count(x) == 1 => x,
    }
}

#[test]
fn an_arm_that_reads_the_graph_is_tried_again_after_any_change() {
    let mut graph = Graph::new();
    let kept = keep(&mut graph, &["+ a 1", "* a 0"]);
    settle(sole_use().join(local()), &mut graph);
    assert_eq!(show(&graph, graph[kept].0[0]), "a");
}

#[test]
fn an_arm_that_would_have_lost_a_trap_applies_once_that_has_another_use() {
    let mut graph = Graph::new();
    let kept = keep(&mut graph, &["* / a b 0", "/ a - b 0"]);
    settle(local(), &mut graph);
    assert_eq!(show(&graph, graph[kept].0[0]), "0");
}

#[test]
fn a_child_that_an_arm_sets_free_is_merged() -> PhaseResult {
    let mut graph = Graph::new();
    let [free, child, five] = [0, 0, 5].map(|it| graph.add(Number(it)).unwrap().into());
    let sum = graph.add(Plus(five, child))?;
    graph.add(Block([sum.into()].into()))?;
    let kept = graph.add(Keep(vec![free, child]))?;
    settle(local(), &mut graph);
    assert_eq!(graph[kept].0, [free, free]);
    Ok(())
}

#[test]
fn a_class_without_fields_is_a_level_of_its_pattern() -> PhaseResult {
    let mut graph = Graph::new();
    let kept = keep(&mut graph, &["/ / a 7 b"]);
    let seven = graph.nodes_of::<Int>().next().unwrap();
    let (morphed, changes) = graph.track(|graph| graph.morph(seven, Zero));
    morphed?;
    // The inner division may trap, so it must keep a use.
    graph.add(Keep(Vec::from_iter(graph.inputs(graph[kept].0[0]))))?;
    Context::new().run(&mut local().only_changed(&changes), &mut graph)?;
    assert_eq!(show(&graph, graph[kept].0[0]), "a");
    Ok(())
}

proptest! {
    #![proptest_config(crate::common::seeded(2_000))]

    /// With `instructions` a run starts by id, so here it meets users before their operands.
    #[test]
    fn a_second_run_of_arms_finds_nothing_to_do(
        operands in prop::collection::vec((0..4usize, 0..6usize), 1..20),
    ) {
        let mut graph = Graph::new();
        let leaves = ["a", "b", "0", "1", "2"];
        let mut values = Vec::from(leaves.map(|it| parse(&mut graph, &mut it.split(' '))));
        let blank = || Sub(values[0], values[0]);
        let mut differences = Vec::from_iter(operands.iter().map(|_| graph.add(blank()).unwrap()));
        for (x, y) in operands {
            let id = differences.pop().unwrap();
            let recent = |age: usize| values[values.len().saturating_sub(age + 1)];
            graph.update(id, |it| *it = Sub(recent(x), recent(y))).unwrap();
            values.push(id.into());
        }
        graph.add(Keep(values)).unwrap();
        settle(local().instructions::<Sub>(), &mut graph);
    }
}
