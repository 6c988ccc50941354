//! What an arm may not do unasked: lose an effect or a child, or leave a node outside its block.

use node_runtime::{RuleTester, Sequence, prelude::*, rules};

use crate::classes::*;

#[derive(Node)]
struct Name(&'static str);

#[derive(Node)]
#[node(pure)]
struct Number(i64);

#[derive(Node)]
#[node(value_number)]
struct Intrinsic(&'static str);

#[derive(Node)]
#[node(pure)]
struct Sum(#[input] NodeId, #[input] NodeId);

#[derive(Node)]
#[node(terminator)]
struct Stop;

#[derive(Node)]
struct Parts {
    #[child]
    parameters: Vec<NodeId>,
    #[child]
    code: Sequence<NodeId>,
    #[child]
    end: Option<NodeId>,
}

#[rules]
fn arms(node: NodeId) {
    match node {
        Name("three") => Number(3),
        Name("abort") => Stop,
        Name("hidden") => Intrinsic("flush"),
        #[effects]
        Name("flush") => Intrinsic("flush"),
        Number(7) => Name("seven"),
        Sum(x, Float(-0.0)) => x,
        Mul([_, Int(0)]) => Int(0),
        #[effects]
        Mul([_, Int(9)]) => Int(9),
        Div(_, Int(0)) => node,
        Div(Int(0), _) => Int(0),
        Return(Mul([x, Int(2)])) => Return(Add { x, y: x }),
    }
}

fn run(graph: &mut Graph) -> Result<(), String> {
    let outcome = Context::new().verify_each(true).run(&mut arms(), graph);
    outcome.map(drop).map_err(|error| error.to_string())
}

/// The classes in a list of these names after the rules, with a terminator behind them or without.
fn list_after(names: &[&'static str], is_block: bool) -> Result<String, String> {
    let mut graph = Graph::new();
    let mut list = Vec::from_iter(names.iter().map(|name| add(&mut graph, Name(name))));
    if is_block {
        list.push(add(&mut graph, Stop));
    }
    let parent = add(&mut graph, Block(list.into_iter().collect()));
    run(&mut graph)?;
    let classes = graph.children(parent).map(|id| graph.class_of(id).name());
    Ok(Vec::from_iter(classes).join(" "))
}

#[test]
fn a_list_without_a_terminator_keeps_its_length() {
    assert_eq!(list_after(&["a", "three"], false).unwrap(), "Name Number");
    assert_eq!(list_after(&["a", "three"], true).unwrap(), "Name Stop");
}

#[test]
fn a_mistake_on_a_leaf_in_a_list_is_reported() {
    let mut graph = Graph::new();
    let seven = add(&mut graph, Number(7));
    add(&mut graph, Block([seven].into()));
    assert!(run(&mut graph).unwrap_err().contains("which has effects"));
}

#[test]
fn an_undeclared_class_is_built_in_a_block_only_if_asked_and_is_placed() {
    assert_eq!(list_after(&["flush"], true).unwrap(), "Intrinsic Stop");
    let error = list_after(&["hidden"], true).unwrap_err();
    assert!(error.contains("its class declares none"), "{error}");
}

#[test]
fn a_terminator_never_lands_in_the_middle_of_a_block() {
    let error = list_after(&["abort"], true).unwrap_err();
    assert!(error.contains("only a terminator"), "{error}");
}

#[test]
fn a_parameter_stays_and_its_uses_move() {
    let mut graph = Graph::new();
    let parameter = add(&mut graph, Name("three"));
    let end = graph.add(Return(parameter)).unwrap();
    let block = Parts {
        parameters: vec![parameter],
        code: [end.into()].into(),
        end: None,
    };
    let block = graph.add(block).unwrap();
    run(&mut graph).unwrap();
    assert_eq!(graph[block].parameters, [parameter]);
    assert!(matches!(graph.get(graph[end].0), Some(Number(3))));
}

#[test]
fn what_is_built_for_a_terminator_in_a_field_of_its_own_is_not_left_floating() {
    let mut graph = Graph::new();
    let product = parse(&mut graph, &mut "* a 2".split(' '));
    let block = Parts {
        parameters: Vec::new(),
        code: [product].into(),
        end: Some(add(&mut graph, Return(product))),
    };
    add(&mut graph, block);
    let error = run(&mut graph).unwrap_err();
    assert!(
        error.contains("the `Add` that it builds has no place"),
        "{error}"
    );
}

#[test]
fn a_float_literal_tells_the_zeros_apart() -> PhaseResult {
    for (zero, is_neutral) in [(-0.0, true), (0.0, false)] {
        let mut graph = Graph::new();
        let [x, zero] = [add(&mut graph, Arg('a')), add(&mut graph, Float(zero))];
        let sum = add(&mut graph, Sum(x, zero));
        assert_eq!(rewrite(&mut graph, arms(), sum)? == x, is_neutral);
    }
    Ok(())
}

#[test]
fn a_floating_trap_keeps_its_last_use_unless_the_arm_is_marked() {
    assert_eq!(rewritten(arms(), "* - a b 0"), "0");
    assert_eq!(rewritten(arms(), "* - / a b c 0"), "* - / a b c 0");
    assert_eq!(rewritten(arms(), "* / a b 9"), "9");
}

#[test]
fn an_arm_that_gives_the_node_shields_it() {
    assert_eq!(rewritten(arms(), "/ 0 0"), "/ 0 0");
    assert_eq!(rewritten(arms(), "/ 0 5"), "0");
}

#[rules]
fn two(node: NodeId) {
    match node {
        /// wrong
        Mul([x, Int(5)]) => x,
        Sub(x, Int(0)) => x,
    }
}

#[test]
fn the_tester_does_not_count_the_hits_of_an_earlier_run() -> PhaseResult {
    let mut graph = Graph::new();
    parse(&mut graph, &mut "* a 5".split(' '));
    let mut rules = two();
    Context::new().run(&mut rules, &mut graph)?;
    let tester = RuleTester::new(rules).constants([0, 5].map(Int));
    let compared = tester.operation(|[x, y]| Sub(x, y)).cases(100).run()?;
    assert_eq!(compared["wrong"], 0);
    Ok(())
}
