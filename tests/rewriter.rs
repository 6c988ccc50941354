//! The rewriter reaches a fixpoint whatever its rules read, in near-linear work.

mod common;

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use node_runtime::prelude::*;
use node_runtime::{ErrorKind, Rewriter};
use proptest::prelude::*;

#[derive(Node)]
struct Param;

#[derive(Node)]
#[node(value_number)]
struct Const(i64);

#[derive(Node)]
#[node(value_number)]
struct Add(#[input] NodeId, #[input] NodeId);

#[derive(Node)]
#[node(value_number)]
struct AddConst(#[input] NodeId, i64);

/// Holds results.
#[derive(Node)]
struct Keep(#[input] Vec<NodeId>);

#[derive(Node)]
struct Block(#[child] Vec<NodeId>);

/// Rules light it when something that they read has changed.
#[derive(Node)]
struct Lamp {
    #[input]
    inputs: Vec<NodeId>,
    is_lit: bool,
}

fn add(graph: &mut Graph, node: impl Node) -> NodeId {
    graph.add(node).unwrap().into()
}

fn lamp(graph: &mut Graph, inputs: Vec<NodeId>) -> NodeId {
    let is_lit = false;
    add(graph, Lamp { inputs, is_lit })
}

fn is_lit(graph: &Graph, id: NodeId) -> bool {
    graph.get::<Lamp>(id).is_some_and(|lamp| lamp.is_lit)
}

fn light(graph: &mut Graph, id: Id<Lamp>) -> PhaseResult {
    if !graph[id].is_lit {
        graph.update(id, |lamp| lamp.is_lit = true)?;
    }
    Ok(())
}

fn fold(graph: &mut Graph, id: Id<Add>) -> PhaseResult {
    let Add(x, y) = graph[id];
    if let (Some(Const(x)), Some(Const(y))) = (graph.get(x), graph.get(y)) {
        let sum = graph.unique(Const(x.wrapping_add(*y)))?;
        graph.replace(id, sum)?;
    }
    Ok(())
}

/// Runs the rules, and checks that a second run finds nothing to do. Returns the work of the
/// first: one for each visit, and one for each input of the visited node.
fn settle(rules: Rewriter<'_>, graph: &mut Graph) -> usize {
    let work = Cell::new(0);
    let mut rules = rules.rule("count", |graph, id: NodeId| {
        work.set(work.get() + 1 + graph.inputs(id).count());
        Ok(())
    });
    Context::new().run(&mut rules, graph).unwrap();
    let first_run = work.get();
    graph.verify().unwrap();
    let second_run = Context::new().run(&mut rules, graph).unwrap();
    assert!(!second_run.changed, "a second run found more to do");
    first_run
}

#[track_caller]
fn assert_linear(work_for_size: impl Fn(usize) -> usize) {
    let small = work_for_size(200);
    let large = work_for_size(2000);
    assert!(large < 15 * small, "{small} steps, then {large}");
}

/// The numbers below `len`, in an order that no sweep follows.
fn scattered(len: usize) -> impl Iterator<Item = usize> {
    (0..len).map(move |index| index * 773 % len)
}

/// Puts the nodes under a wide node that has as many users.
fn hold_under_hub(graph: &mut Graph, nodes: &[NodeId]) {
    let hub = add(graph, Keep(nodes.to_vec()));
    for _ in nodes {
        add(graph, Keep(vec![hub]));
    }
}

#[test]
fn a_chain_of_sole_uses_is_linear_in_any_order() {
    assert_linear(|len| {
        // Neighbours share a value. The sole user of a value lets go of its other one.
        let mut graph = Graph::new();
        let shared = add(&mut graph, Param);
        let mut values = vec![shared; len + 1];
        for index in scattered(len + 1) {
            values[index] = add(&mut graph, Keep(vec![shared]));
        }
        let mut lamps = Vec::new();
        for index in scattered(len) {
            lamps.push(lamp(&mut graph, values[index..index + 2].to_vec()));
        }
        hold_under_hub(&mut graph, &lamps);

        let rules = Rewriter::new("R").rule("sole use", |graph, id: Id<Lamp>| {
            if !graph[id].is_lit && graph.use_count(graph[id].inputs[0]) == 1 {
                graph.remove_at(id, Lamp::INPUTS, 1)?;
                light(graph, id)?;
            }
            Ok(())
        });
        let work = settle(rules, &mut graph);
        assert!(lamps.iter().all(|&id| is_lit(&graph, id)));
        work
    });
}

#[test]
fn a_chain_that_reads_several_edges_away_is_linear_in_any_order() {
    for distance in [2, 5, 30] {
        assert_linear(|len| {
            // Each lamp watches the one before it, which uses what it uses, far below.
            let mut graph = Graph::new();
            let mut lamps = vec![NodeId::from_index(0); len];
            for index in scattered(len) {
                lamps[index] = lamp(&mut graph, vec![]);
            }
            for index in scattered(len).filter(|&index| index > 0) {
                let mut path = add(&mut graph, Param);
                let earlier = graph.downcast::<Lamp>(lamps[index - 1]).unwrap();
                graph.push(earlier, Lamp::INPUTS, path).unwrap();
                for _ in 2..distance {
                    path = add(&mut graph, Keep(vec![path]));
                }
                let later = graph.downcast::<Lamp>(lamps[index]).unwrap();
                graph.push(later, Lamp::INPUTS, path).unwrap();
            }
            let work = settle(light_in_turn(&lamps), &mut graph);
            assert!(is_lit(&graph, lamps[len - 1]));
            work
        });
    }
}

/// Lights each of the lamps once the one before it is lit, whether or not an edge joins them.
fn light_in_turn(lamps: &[NodeId]) -> Rewriter<'static> {
    let mut earlier = node_runtime::NodeMap::new();
    for pair in lamps.windows(2) {
        earlier.insert(pair[1], pair[0]);
    }
    Rewriter::new("R").rule("in turn", move |graph, id: Id<Lamp>| {
        if earlier.get(id).is_none_or(|&it| is_lit(graph, it)) {
            light(graph, id)?;
        }
        Ok(())
    })
}

#[test]
fn a_chain_with_no_edges_is_linear_against_the_first_sweep() {
    assert_linear(|len| {
        let mut graph = Graph::new();
        let mut lamps: Vec<_> = (0..len).map(|_| lamp(&mut graph, vec![])).collect();
        lamps.reverse();
        let work = settle(light_in_turn(&lamps), &mut graph);
        assert!(is_lit(&graph, lamps[len - 1]));
        work
    });
}

#[test]
fn a_hub_below_a_chain_that_folds_late_is_linear() {
    assert_linear(|len| {
        let mut graph = Graph::new();
        let first = add(&mut graph, Param);
        let one = add(&mut graph, Const(1));
        let mut sums = vec![first];
        for index in 0..len {
            sums.push(add(&mut graph, Add(sums[index], one)));
        }
        hold_under_hub(&mut graph, &sums);
        // The last node of the first sweep sets the chain off.
        lamp(&mut graph, vec![]);

        let set_off = |graph: &mut Graph, _: Id<Lamp>| {
            if graph.contains(first) {
                graph.replace(first, one)?;
            }
            Ok(())
        };
        let rules = Rewriter::new("R").rule("set off", set_off);
        let work = settle(rules.rule("fold", fold), &mut graph);
        assert_eq!(graph.nodes_of::<Add>().len(), 0);
        work
    });
}

#[test]
fn a_twin_that_is_a_child_only_between_two_visits_is_merged() {
    let mut graph = Graph::new();
    let first = add(&mut graph, Const(1));
    let keep = graph.add(Keep(vec![first])).unwrap();
    let mut block = None;
    let rules = Rewriter::new("R").rule("lend", |graph, id: Id<Keep>| {
        if let Some(block) = block.take() {
            graph.remove_at(block, Block::_0, 0)?;
        } else if graph[id].0.len() == 1 {
            block = Some(graph.add(Block(vec![first]))?);
            let second = graph.add(Const(1))?;
            graph.push(id, Keep::_0, second)?;
        }
        Ok(())
    });
    settle(rules, &mut graph);
    assert_eq!(graph[keep].0, [first, first]);
}

#[test]
fn a_twin_that_a_rule_detaches_is_merged() {
    let mut graph = Graph::new();
    let free = add(&mut graph, Const(1));
    let held = add(&mut graph, Const(1));
    let keep = graph.add(Keep(vec![free, held])).unwrap();
    add(&mut graph, Block(vec![held]));
    let rules = Rewriter::new("R").rule("empty", |graph, id: Id<Block>| {
        if let Some(&child) = graph[id].0.first() {
            graph.detach(child)?;
        }
        Ok(())
    });
    settle(rules, &mut graph);
    assert_eq!(graph[keep].0, [free, free]);
}

/// A loop of `len` additions, whose phi has given way to the value from the back edge.
fn add_loop_without_entry(graph: &mut Graph, len: usize) -> NodeId {
    let phi = add(graph, Param);
    let mut last = phi;
    for _ in 0..len {
        last = add(graph, AddConst(last, 1));
    }
    graph.replace(phi, last).unwrap();
    last
}

fn reassociate(graph: &mut Graph, id: Id<AddConst>) -> PhaseResult {
    let AddConst(inner, b) = graph[id];
    if let Some(&AddConst(x, a)) = graph.get(inner) {
        let sum = graph.add(AddConst(x, a.wrapping_add(b)))?;
        graph.replace(id, sum)?;
    }
    Ok(())
}

/// Moves a constant towards the leaves, and so around a cycle without ever shortening it.
fn sink_constant(graph: &mut Graph, id: Id<AddConst>) -> PhaseResult {
    let AddConst(inner, b) = graph[id];
    if b != 0
        && let Some(inner) = graph.downcast::<AddConst>(inner)
    {
        graph.update(id, |it| it.1 = 0)?;
        graph.update(inner, |it| it.1 += b)?;
    }
    Ok(())
}

#[test]
fn dead_cycles_of_any_length_do_not_keep_sound_rules_firing() {
    for rule in [reassociate, sink_constant] {
        for len in [1, 2, 3, 50, 1000] {
            for has_unused_user in [false, true] {
                let mut graph = Graph::new();
                let result = add(&mut graph, Const(7));
                let counter = add_loop_without_entry(&mut graph, len);
                if has_unused_user {
                    add(&mut graph, Add(counter, counter));
                }
                settle(Rewriter::new("R").rule("rule", rule), &mut graph);
                assert!(graph.nodes().eq([result]), "{graph}");
            }
        }
    }
}

#[test]
fn a_cycle_stays_if_it_is_held_or_no_rule_fires_on_it() {
    let mut graph = Graph::new();
    let counter = add_loop_without_entry(&mut graph, 2);
    settle(Rewriter::new("R").rule("fold", fold), &mut graph);
    assert_eq!(graph.len(), 2);

    add(&mut graph, Keep(vec![counter]));
    let mut rules = Rewriter::new("R").rule("sink", sink_constant);
    let error = Context::new().run(&mut rules, &mut graph).unwrap_err();
    let kind = error.downcast_ref().map(node_runtime::Error::kind);
    assert_eq!((kind, graph.len()), (Some(ErrorKind::StepLimit), 3));
}

#[test]
fn a_rule_may_swap_or_compact_the_graph() {
    let upheavals: [fn(&mut Graph); 3] = [
        |graph| *graph = graph.clone(),
        |graph| _ = graph.compact(),
        |graph| {
            let mut fresh = Graph::new();
            fresh.copy_from(graph, graph.nodes().rev(), &[]).unwrap();
            *graph = fresh;
        },
    ];
    for upheaval in upheavals {
        let mut graph = Graph::new();
        let one = add(&mut graph, Const(1));
        let mut sum = one;
        for _ in 0..5 {
            sum = add(&mut graph, Add(sum, one));
        }
        add(&mut graph, Keep(vec![sum]));
        let rules = Rewriter::new("R").rule("fold", |graph, id: Id<Add>| {
            let before = graph.version();
            fold(graph, id)?;
            if graph.version() != before {
                upheaval(graph);
            }
            Ok(())
        });
        settle(rules, &mut graph);
        let keep = graph.nodes_of::<Keep>().next().unwrap();
        assert_eq!(graph.get::<Const>(graph[keep].0[0]).unwrap().0, 6);
    }
}

#[test]
fn a_rule_that_makes_a_node_and_takes_it_back_lets_the_run_end() {
    let mut graph = Graph::new();
    let mut lamps: Vec<_> = (0..5).map(|_| lamp(&mut graph, vec![])).collect();
    lamps.reverse();
    let mut rules = light_in_turn(&lamps).rule("try", |graph, id: Id<Lamp>| {
        let trial = graph.add(Keep(vec![id.into()]))?;
        Ok(graph.remove(trial)?)
    });
    add(&mut graph, Keep(lamps.clone()));
    Context::new().run(&mut rules, &mut graph).unwrap();
    assert!(is_lit(&graph, lamps[4]));
}

#[test]
fn hits_before_a_panic_are_counted() {
    let mut graph = Graph::new();
    lamp(&mut graph, vec![]);
    lamp(&mut graph, vec![]);
    add(&mut graph, Param);
    let mut rules = Rewriter::new("R")
        .rule("light", light)
        .rule("panic", |_, _: Id<Param>| panic!("on purpose"));
    let mut cx = Context::new();
    let ending = catch_unwind(AssertUnwindSafe(|| cx.run(&mut rules, &mut graph)));
    assert!(ending.is_err());
    assert_eq!(cx.report().rule_hits["light"], 2);
}

/// A node of a random graph. Each number picks one of the earlier nodes.
#[derive(Clone, Debug)]
enum Recipe {
    Const(i64),
    Add(usize, usize),
    Lamp(Vec<usize>),
    ConstInBlock(i64),
}

fn recipe() -> impl Strategy<Value = Recipe> {
    let pick = || 0..1000usize;
    prop_oneof![
        (0..3i64).prop_map(Recipe::Const),
        (pick(), pick()).prop_map(|(x, y)| Recipe::Add(x, y)),
        prop::collection::vec(pick(), 0..4).prop_map(Recipe::Lamp),
        prop::collection::vec(pick(), 0..24).prop_map(Recipe::Lamp),
        (0..3i64).prop_map(Recipe::ConstInBlock),
    ]
}

fn build(recipes: &[Recipe]) -> Graph {
    let mut graph = Graph::new();
    let mut nodes = vec![add(&mut graph, Param)];
    for recipe in recipes {
        let pick = |number: &usize| nodes[number % nodes.len()];
        let node = match recipe {
            Recipe::Const(value) => add(&mut graph, Const(*value)),
            Recipe::Add(x, y) => add(&mut graph, Add(pick(x), pick(y))),
            Recipe::Lamp(inputs) => lamp(&mut graph, inputs.iter().map(pick).collect()),
            Recipe::ConstInBlock(value) => {
                let constant = add(&mut graph, Const(*value));
                add(&mut graph, Block(vec![constant]));
                constant
            }
        };
        nodes.push(node);
    }
    graph
}

type Condition = fn(&Graph, NodeId) -> bool;

/// What a rule may wait for, from its operands' use counts to the whole graph.
const CONDITIONS: [Condition; 6] = [
    |graph, id| graph.inputs(id).any(|it| graph.use_count(it) == 1),
    |graph, id| {
        let mut two_down = graph.inputs(id).flat_map(|it| graph.inputs(it));
        two_down.any(|it| is_lit(graph, it))
    },
    |graph, id| graph.users(id).all(|it| is_lit(graph, it)),
    |graph, id| {
        let mut siblings = graph.inputs(id).flat_map(|it| graph.users(it));
        siblings.any(|it| is_lit(graph, it))
    },
    |graph, id| is_lit(graph, NodeId::from_index((id.index() * 7 + 3) % 40)),
    |graph, id| {
        let lit = graph.nodes().filter(|&it| is_lit(graph, it)).count();
        (lit + graph.len() + id.index()).is_multiple_of(5)
    },
];

proptest! {
    #![proptest_config(common::seeded(400))]

    #[test]
    fn a_second_run_never_finds_anything_to_do(
        recipes in prop::collection::vec(recipe(), 1..60),
        conditions in prop::array::uniform3(0..CONDITIONS.len()),
    ) {
        let [to_light, to_shorten, to_detach] = conditions.map(|index| CONDITIONS[index]);
        let rules = Rewriter::new("R")
            .rule("fold", fold)
            .rule("light", |graph, id: Id<Lamp>| {
                if to_light(graph, id.into()) {
                    light(graph, id)?;
                }
                Ok(())
            })
            .rule("shorten", |graph, id: Id<Lamp>| {
                if !graph[id].inputs.is_empty() && to_shorten(graph, id.into()) {
                    graph.remove_at(id, Lamp::INPUTS, 0)?;
                }
                Ok(())
            })
            .rule("detach", |graph, id: Id<Block>| {
                if let Some(&child) = graph[id].0.first()
                    && to_detach(graph, child)
                {
                    graph.detach(child)?;
                }
                Ok(())
            });
        settle(rules, &mut build(&recipes));
    }
}
