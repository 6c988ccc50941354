//! The rewriter on instructions, and on parts of a graph.

mod common;

use std::cell::{Cell, RefCell};

use node_runtime::prelude::*;
use node_runtime::{ErrorKind, Location, LocationKind, NodeMap, Rewriter, Sequence};
use proptest::prelude::*;

#[interface]
trait Instruction {}

#[derive(Node, Default)]
struct Block(#[child] Sequence<Id<dyn Instruction>>);

/// It floats.
#[derive(Node)]
#[node(pure)]
struct Const(i64);

#[derive(Node)]
#[node(pure, implements(Instruction))]
struct Add(#[input] NodeId, #[input] NodeId);

#[derive(Node)]
#[node(pure, implements(Instruction))]
struct Times(#[input] NodeId, i64);

/// An instruction with an effect, and a name.
#[derive(Node)]
#[node(implements(Instruction))]
struct Call(char, #[input] Vec<NodeId>);

impl Instruction for Add {}
impl Instruction for Times {}
impl Instruction for Call {}

fn add(graph: &mut Graph, node: impl Node) -> NodeId {
    graph.add(node).unwrap().into()
}

fn call(graph: &mut Graph, name: char, inputs: &[NodeId]) -> NodeId {
    add(graph, Call(name, inputs.to_vec()))
}

fn block(graph: &mut Graph, code: &[NodeId]) -> Id<Block> {
    let code = code.iter().map(|&id| graph.downcast(id).unwrap()).collect();
    graph.add(Block(code)).unwrap()
}

fn block_of_calls(graph: &mut Graph, names: &str) -> Id<Block> {
    let code: Vec<_> = names.chars().map(|name| call(graph, name, &[])).collect();
    block(graph, &code)
}

fn name(graph: &Graph, id: NodeId) -> char {
    match graph.get::<Call>(id) {
        Some(call) => call.0,
        None if graph.class_of(id).is::<Add>() => '+',
        None => '*',
    }
}

/// A letter for each instruction.
fn listing(graph: &Graph, block: Id<Block>) -> String {
    graph.children(block).map(|id| name(graph, id)).collect()
}

fn on_instructions<'a>() -> Rewriter<'a> {
    Rewriter::new("R").instructions::<dyn Instruction>()
}

/// Runs the rules, and checks the result. Returns the visits of the first run.
fn settle(rules: Rewriter<'_>, graph: &mut Graph) -> usize {
    let visits = Cell::new(0);
    let mut rules = rules.rule("count", |_, _: NodeId| {
        visits.set(visits.get() + 1);
        Ok(())
    });
    Context::new().run(&mut rules, graph).unwrap();
    let first_run = visits.get();
    graph.verify().unwrap();
    for id in graph.nodes_of::<dyn Instruction>() {
        assert!(graph.parent(id).is_some(), "{id} has no place");
        let is_known = |input| graph.parent(input).is_none() || graph.comes_before(input, id);
        assert!(graph.inputs(id).all(is_known), "{id} is too early");
    }
    assert!(!Context::new().run(&mut rules, graph).unwrap().changed);
    first_run
}

/// Turns a product into sums, a bit at a time.
fn expand(graph: &mut Graph, id: Id<Times>) -> PhaseResult {
    let Times(x, factor) = graph[id];
    let value = match factor {
        0 => graph.unique(Const(0))?.into(),
        1 => x,
        _ => {
            let half = add(graph, Times(x, factor / 2));
            let double = add(graph, Add(half, half));
            match factor % 2 {
                0 => double,
                _ => add(graph, Add(double, x)),
            }
        }
    };
    Ok(graph.replace_uses(id, value)?)
}

#[test]
fn new_instructions_take_the_place_and_the_location_of_the_old() -> PhaseResult {
    let mut graph = Graph::new();
    let x = call(&mut graph, 'x', &[]);
    let product = add(&mut graph, Times(x, 5));
    let zero = add(&mut graph, Times(x, 0));
    let between = call(&mut graph, 'b', &[]);
    let user = call(&mut graph, 'u', &[product, zero]);
    let code = block(&mut graph, &[x, product, zero, between, user]);
    let location = Location::new("a.src", 3, 9);
    graph.set_location(product, location.clone())?;

    settle(on_instructions().rule("expand", expand), &mut graph);
    assert_eq!(listing(&graph, code), "x+++bu");
    for sum in graph.nodes_of::<Add>() {
        assert_eq!(graph.location(sum), Some(&location));
    }
    let constant = graph.nodes_of::<Const>().next().unwrap();
    assert_eq!(graph.parent(constant), None);
    Ok(())
}

type Rewrite = fn(&mut Graph, NodeId) -> node_runtime::Result<()>;

/// Applies `rewrite` once, to the call `v` among calls of these names.
fn rewritten(names: &str, rewrite: Rewrite) -> String {
    let mut graph = Graph::new();
    let code = block_of_calls(&mut graph, names);
    let mut pending = Some(rewrite);
    let rules = on_instructions().rule("once", |graph, id: Id<Call>| {
        if let Some(rewrite) = pending.take_if(|_| graph[id].0 == 'v') {
            rewrite(graph, id.into())?;
        }
        Ok(())
    });
    settle(rules, &mut graph);
    listing(&graph, code)
}

#[test]
fn new_instructions_keep_their_order_but_follow_their_operands() {
    let uses_the_old: Rewrite = |graph, id| {
        call(graph, '1', &[]);
        call(graph, '2', &[id]);
        call(graph, '3', &[]);
        Ok(())
    };
    assert_eq!(rewritten("avb", uses_the_old), "a1v23b");

    let replaces_by_the_second: Rewrite = |graph, id| {
        let [_, heir, _] = ['1', '2', '3'].map(|name| call(graph, name, &[]));
        graph.replace(id, heir)
    };
    assert_eq!(rewritten("avb", replaces_by_the_second), "a123b");

    let makes_the_operand_last: Rewrite = |graph, id| {
        let user = graph.add(Call('1', vec![]))?;
        graph.insert_before(id, user)?;
        let operand = call(graph, '2', &[]);
        graph.push(user, Call::_1, operand)
    };
    assert_eq!(rewritten("avb", makes_the_operand_last), "a21vb");

    let supersedes_by_the_first: Rewrite = |graph, id| {
        call(graph, '1', &[]);
        let first = graph.children(graph.parent(id).unwrap()).next().unwrap();
        graph.supersede(id, first)
    };
    assert_eq!(rewritten("avb", supersedes_by_the_first), "a1b");
    assert_eq!(rewritten("acvb", supersedes_by_the_first), "ac1b");
}

/// Removes the node and its neighbours that are named `x`, and makes two others.
fn fuse(graph: &mut Graph, id: NodeId) -> node_runtime::Result<()> {
    let neighbours = [graph.previous_sibling(id), graph.next_sibling(id)];
    for neighbour in neighbours.into_iter().flatten() {
        if name(graph, neighbour) == 'x' {
            graph.remove_subtree(neighbour)?;
        }
    }
    call(graph, '1', &[]);
    call(graph, '2', &[]);
    graph.remove_subtree(id)
}

#[test]
fn the_place_is_found_after_the_instruction_and_a_neighbour_are_gone() {
    let cases = [
        ("v", "12"),
        ("avb", "a12b"),
        ("axvb", "a12b"),
        ("avxb", "a12b"),
        ("axv", "a12"),
        ("vxb", "12b"),
    ];
    for (before, after) in cases {
        assert_eq!(rewritten(before, fuse), after, "from {before}");
    }
}

#[test]
fn a_place_that_is_lost_is_an_error_that_names_the_rule() {
    let mut graph = Graph::new();
    block_of_calls(&mut graph, "axvxb");
    let mut rules = on_instructions().rule("fuse", |graph, id: Id<Call>| match graph[id].0 {
        'v' => Ok(fuse(graph, id.into())?),
        _ => Ok(()),
    });
    let error = Context::new().run(&mut rules, &mut graph).unwrap_err();
    let kind = error.downcast_ref().map(node_runtime::Error::kind);
    assert_eq!(kind, Some(ErrorKind::NotInList));
    assert!(error.to_string().contains("rule `fuse`"), "{error}");
}

#[test]
fn only_pure_instructions_go_and_only_when_asked() {
    let left_by = |mut rules: Rewriter<'_>| {
        let mut graph = Graph::new();
        let load = call(&mut graph, 'l', &[]);
        let store = call(&mut graph, 's', &[]);
        let product = add(&mut graph, Times(store, 2));
        let sum = add(&mut graph, Add(load, product));
        let code = block(&mut graph, &[load, store, product, sum]);
        Context::new().run(&mut rules, &mut graph).unwrap();
        listing(&graph, code)
    };
    assert_eq!(left_by(Rewriter::new("R")), "ls*+");
    assert_eq!(left_by(on_instructions()), "ls");
    assert_eq!(left_by(Rewriter::new("R").instructions::<Add>()), "ls*");
    let is_pure = |graph: &Graph, id| "l+".contains(name(graph, id));
    assert_eq!(left_by(on_instructions().pure_if(is_pure)), "s*");
}

#[test]
fn a_rule_that_makes_an_instruction_and_does_not_use_it_lets_the_run_end() -> PhaseResult {
    let mut graph = Graph::new();
    let one = add(&mut graph, Const(1));
    let calls = ['a', 'b', 'c'].map(|name| call(&mut graph, name, &[one]));
    let code = block(&mut graph, &calls);
    let mut rules = on_instructions().rule("try", |graph, _: Id<Call>| {
        let product = add(graph, Times(one, 2));
        add(graph, Add(product, product));
        Ok(())
    });
    Context::new().run(&mut rules, &mut graph)?;
    assert_eq!((listing(&graph, code).as_str(), graph.len()), ("abc", 5));
    Ok(())
}

#[test]
fn a_dead_cycle_of_instructions_does_not_keep_a_sound_rule_firing() -> PhaseResult {
    for len in [1, 3, 100] {
        let mut graph = Graph::new();
        let phi = add(&mut graph, Const(0));
        let mut products = vec![add(&mut graph, Times(phi, 3))];
        for index in 1..len {
            products.push(add(&mut graph, Times(products[index - 1], 3)));
        }
        graph.replace(phi, products[len - 1])?;
        let code = block(&mut graph, &products);
        let rules = on_instructions().rule("reassociate", |graph, id: Id<Times>| {
            let Times(inner, b) = graph[id];
            if let Some(&Times(x, a)) = graph.get(inner) {
                let product = graph.add(Times(x, a.wrapping_mul(b)))?;
                graph.replace_uses(id, product)?;
            }
            Ok(())
        });
        settle(rules, &mut graph);
        assert_eq!(listing(&graph, code), "");
    }
    Ok(())
}

#[test]
fn a_block_of_100_000_instructions_takes_a_few_visits_for_each() {
    const LEN: usize = 100_000;
    let mut graph = Graph::new();
    let mut code = vec![call(&mut graph, 'x', &[])];
    for index in 0..LEN {
        code.push(add(&mut graph, Times(code[index], 2)));
    }
    code.push(call(&mut graph, 'u', &[code[LEN / 2]]));
    let code = block(&mut graph, &code);
    let visits = settle(on_instructions().rule("expand", expand), &mut graph);
    assert_eq!(listing(&graph, code), format!("x{}u", "+".repeat(LEN / 2)));
    assert!(visits < 10 * LEN, "{visits} visits");
}

#[test]
fn a_peephole_that_sets_off_its_neighbours_is_linear_in_any_order() {
    const DEPTH: usize = 2000;
    let mut graph = Graph::new();
    // The ids of the opening brackets are in an order that no sweep follows.
    let made: Vec<_> = (0..DEPTH).map(|_| call(&mut graph, '(', &[])).collect();
    let mut code: Vec<_> = (0..DEPTH).map(|index| made[index * 773 % DEPTH]).collect();
    code.extend((0..DEPTH).map(|_| call(&mut graph, ')', &[])));
    let code = block(&mut graph, &code);
    let rules = on_instructions().rule("cancel", |graph, id: Id<Call>| {
        if let Some(next) = graph.next_sibling(id)
            && [graph[id].0, name(graph, next)] == ['(', ')']
        {
            graph.remove_subtree(next)?;
            graph.remove_subtree(id)?;
        }
        Ok(())
    });
    let visits = settle(rules, &mut graph);
    assert_eq!(listing(&graph, code), "");
    assert!(visits < 10 * DEPTH, "{visits} visits");
}

/// The arguments of each call in the block. A call's value is the number of calls so far.
fn interpret(graph: &Graph, code: Id<Block>) -> Vec<Vec<i64>> {
    let mut values = NodeMap::<i64>::new();
    for id in graph.nodes_of::<Const>() {
        values.insert(id, graph[id].0);
    }
    let mut calls = Vec::new();
    for id in graph.children(code) {
        let inputs: Vec<_> = graph.inputs(id).map(|it| values[it]).collect();
        let value = if let Some(&Times(_, factor)) = graph.get(id) {
            inputs[0].wrapping_mul(factor)
        } else if graph.class_of(id).is::<Add>() {
            inputs[0].wrapping_add(inputs[1])
        } else {
            calls.push(inputs);
            calls.len() as i64
        };
        values.insert(id, value);
    }
    calls
}

proptest! {
    #![proptest_config(common::seeded(200))]

    #[test]
    fn rewriting_a_block_keeps_its_meaning_and_leaves_nothing_dead(
        recipes in prop::collection::vec((0..3, 0..99usize, 0..20usize), 1..40),
    ) {
        let mut graph = Graph::new();
        let mut code = vec![call(&mut graph, 'x', &[])];
        for (kind, a, b) in recipes {
            let [x, y] = [a, b].map(|number| code[number % code.len()]);
            code.push(match kind {
                0 => add(&mut graph, Add(x, y)),
                1 => add(&mut graph, Times(x, b as i64)),
                _ => call(&mut graph, 'c', &[x, y]),
            });
        }
        let code = block(&mut graph, &code);
        let meaning = interpret(&graph, code);
        settle(on_instructions().rule("expand", expand), &mut graph);
        prop_assert_eq!(interpret(&graph, code), meaning);
        prop_assert_eq!(graph.nodes_of::<Times>().len(), 0);
        prop_assert!(graph.nodes_of::<Add>().all(|id| graph.use_count(id) > 0));
    }
}

#[test]
fn one_pass_visits_each_old_node_once_and_inputs_first() -> PhaseResult {
    let mut graph = Graph::new();
    let user = graph.add(Call('u', vec![]))?;
    let x = call(&mut graph, 'x', &[]);
    let product = add(&mut graph, Times(x, 4));
    graph.push(user, Call::_1, product)?;
    let code = block(&mut graph, &[x, product, user.into()]);
    let visited = RefCell::new(Vec::new());
    let rules = on_instructions().rule("note", |_, id: NodeId| {
        visited.borrow_mut().push(id);
        Ok(())
    });
    Context::new().run(&mut rules.rule("expand", expand).one_pass(true), &mut graph)?;
    assert_eq!(visited.take(), [x, product, user.into(), code.into()]);
    assert_eq!(listing(&graph, code), "x*+u");
    Ok(())
}

#[test]
fn only_the_given_nodes_and_what_becomes_of_them_are_rewritten() -> PhaseResult {
    let mut graph = Graph::new();
    let x = call(&mut graph, 'x', &[]);
    let given = add(&mut graph, Times(x, 4));
    let other = add(&mut graph, Times(given, 2));
    let user = call(&mut graph, 'u', &[other]);
    let code = block(&mut graph, &[x, given, other, user]);
    let dead = add(&mut graph, Const(0));
    graph.remove(dead)?;

    let mut rules = on_instructions().rule("expand", expand);
    let mut cx = Context::new();
    cx.run(&mut rules.only([given, dead, given]), &mut graph)?;
    assert_eq!(listing(&graph, code), "x++*u");
    cx.run(&mut rules, &mut graph)?;
    assert_eq!(listing(&graph, code), "x+++u");
    assert_eq!(cx.report().phases.len(), 1);
    Ok(())
}

fn fold(graph: &mut Graph, id: Id<Add>) -> PhaseResult {
    if let (Some(Const(x)), Some(Const(y))) = (graph.get(graph[id].0), graph.get(graph[id].1)) {
        let sum = graph.unique(Const(x + y))?;
        graph.replace_uses(id, sum)?;
    }
    Ok(())
}

#[test]
fn a_run_on_changes_follows_them_and_leaves_the_rest_unvisited() -> PhaseResult {
    let mut graph = Graph::new();
    let x = call(&mut graph, 'x', &[]);
    let one = add(&mut graph, Const(1));
    let first = add(&mut graph, Add(x, one));
    let second = add(&mut graph, Add(first, one));
    let spare = add(&mut graph, Add(second, second));
    let user = graph.add(Call('u', vec![second, spare]))?;
    let mut code = vec![first, second, spare, user.into()];
    code.extend((0..1000).map(|_| call(&mut graph, 'c', &[])));
    let code = block(&mut graph, &code);

    // No node is added, so a `Mark` would tell nothing.
    let (edited, changes) = graph.track(|graph| {
        graph.morph(x, Const(5))?;
        graph.remove_at(user, Call::_1, 1)
    });
    edited?;
    let visits = Cell::new(0);
    let rules = on_instructions().rule("count", |_, _: NodeId| {
        visits.set(visits.get() + 1);
        Ok(())
    });
    let mut rules = rules.rule("fold", fold);
    Context::new().run(&mut rules.only_changed(&changes), &mut graph)?;
    assert!(visits.get() < 30, "{} visits", visits.get());
    assert_eq!(graph.get::<Const>(graph[user].1[0]).unwrap().0, 7);
    assert!(listing(&graph, code).starts_with("uc"));
    assert!(!Context::new().run(&mut rules, &mut graph)?.changed);
    Ok(())
}

#[test]
fn a_run_on_changes_takes_the_whole_graph_after_a_compaction() -> PhaseResult {
    let mut graph = Graph::new();
    let [first, second] = [1, 2].map(|value| add(&mut graph, Const(value)));
    let user = call(&mut graph, 'u', &[first]);
    add(&mut graph, Const(2));
    let (edited, changes) = graph.track(|graph| {
        graph.remove(user)?;
        graph.remove(first)?;
        PhaseResult::Ok(graph.compact())
    });
    let kept = edited?.get(second).unwrap();
    Context::new().run(&mut Rewriter::new("R").only_changed(&changes), &mut graph)?;
    assert!(graph.nodes().eq([kept]));
    Ok(())
}

#[test]
fn a_run_that_needs_its_ids_fails_if_a_rule_swaps_the_graph() {
    let swap = |graph: &mut Graph, _: Id<Call>| {
        *graph = graph.clone();
        Ok(())
    };
    let plain = || Rewriter::new("R").rule("swap", swap);
    let mut graph = Graph::new();
    block_of_calls(&mut graph, "a");
    let mut cx = Context::new();
    let endings = [
        cx.run(&mut plain().only(graph.nodes()), &mut graph),
        cx.run(&mut plain().one_pass(true), &mut graph),
        cx.run(&mut plain().instructions::<Call>(), &mut graph),
    ];
    for ending in endings {
        let message = ending.unwrap_err().to_string();
        assert!(message.contains("compacted or swapped"), "{message}");
    }
}

#[test]
fn merges_fuse_locations_only_when_asked() -> PhaseResult {
    let locations = [1, 2].map(|line| Location::new("a.src", line, 1));
    for fuses in [false, true] {
        let mut graph = Graph::new();
        let twins = [(); 2].map(|()| add(&mut graph, Const(1)));
        for (id, location) in twins.into_iter().zip(locations.clone()) {
            graph.set_location(id, location)?;
        }
        Context::new().run(&mut Rewriter::new("R").fuse_locations(fuses), &mut graph)?;
        let location = graph.location(twins[0]).unwrap();
        match location.kind() {
            LocationKind::Fused(parts) => assert!(fuses && parts == locations),
            _ => assert!(!fuses && *location == locations[0]),
        }
    }
    Ok(())
}
