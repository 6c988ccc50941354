//! What the scheduler does with no hook but the roles: it heeds effects and memory edges, and refuses
//! what it cannot place rightly.

use node_runtime::flow::{ControlFlow, Placement, Role, Schedule, Scheduler};
use node_runtime::{Effects, ErrorKind, Result, prelude::*};

#[derive(Node)]
struct Step {
    #[input]
    values: Vec<NodeId>,
    #[successor]
    next: Vec<NodeId>,
}

#[derive(Node)]
#[node(effects())]
struct Parameter;

#[derive(Node)]
#[node(effects = Operation::effects)]
struct Operation(Effects, #[input] NodeId);

impl Operation {
    fn effects(&self, _: &Graph) -> Effects {
        self.0
    }
}

#[derive(Node)]
#[node(value_number)]
struct Undeclared(#[input] NodeId);

#[derive(Node)]
#[node(value_number)]
struct Load(#[input(memory)] NodeId);

#[derive(Node)]
struct Store {
    #[input(memory)]
    memory: NodeId,
    #[successor]
    next: Vec<NodeId>,
}

#[derive(Node)]
struct Phi {
    #[input]
    values: Vec<NodeId>,
    #[input]
    sources: Vec<NodeId>,
    #[input]
    merge: NodeId,
}

#[derive(Clone, Copy)]
enum Listing {
    InOrder,
    Reversed,
    None,
}

impl ControlFlow for Listing {
    fn entry(&self, graph: &Graph) -> Option<NodeId> {
        graph.nodes().next()
    }

    fn role(&self, graph: &Graph, node: NodeId) -> Role {
        let phi = graph.get::<Phi>(node);
        phi.map_or_else(|| Role::from_edges(graph, node), |phi| Role::Phi(phi.merge))
    }

    fn predecessors(&self, graph: &Graph, node: NodeId, out: &mut Vec<NodeId>) {
        let Some(phi) = graph.get::<Phi>(node) else {
            return;
        };
        match self {
            Listing::InOrder => out.extend(&phi.sources),
            Listing::Reversed => out.extend(phi.sources.iter().rev()),
            Listing::None => {}
        }
    }
}

fn add(graph: &mut Graph, node: impl Node) -> NodeId {
    graph.add(node).unwrap().into()
}

/// A step for each list of successors, the entry first, and then a parameter.
fn steps<const N: usize>(edges: [&[usize]; N]) -> (Graph, [NodeId; N], NodeId) {
    let mut graph = Graph::new();
    let empty = || Step {
        values: vec![],
        next: vec![],
    };
    let steps = edges.map(|_| graph.add(empty()).unwrap());
    for (&step, targets) in steps.iter().zip(edges) {
        for &target in targets {
            graph.push(step, Step::NEXT, steps[target]).unwrap();
        }
    }
    let parameter = add(&mut graph, Parameter);
    (graph, steps.map(NodeId::from), parameter)
}

fn use_in(graph: &mut Graph, step: NodeId, value: NodeId) {
    let step: Id<Step> = graph.downcast(step).unwrap();
    graph.push(step, Step::VALUES, value).unwrap();
}

fn make_store(graph: &mut Graph, step: NodeId, memory: NodeId) {
    let next = graph.successors(step).collect();
    graph.morph(step, Store { memory, next }).unwrap();
}

const PLACEMENTS: [Placement; 3] = [
    Placement::Earliest,
    Placement::Latest,
    Placement::OutOfLoops,
];

#[track_caller]
fn schedule(graph: &Graph, placement: Placement) -> Result<Schedule> {
    let schedule = Scheduler::new(Listing::InOrder)
        .placement(placement)
        .run(graph)?;
    schedule.check(graph, &Listing::InOrder).unwrap();
    Ok(schedule)
}

#[track_caller]
fn assert_always_with(graph: &Graph, node: NodeId, step: NodeId) {
    for placement in PLACEMENTS {
        let schedule = schedule(graph, placement).unwrap();
        let listing = schedule.display(graph);
        assert_eq!(
            schedule.block_of(node),
            schedule.block_of(step),
            "{listing}"
        );
    }
}

/// `loop { if .. { use } }`.
const GUARD_IN_LOOP: [&[usize]; 4] = [&[1], &[2, 3], &[1], &[1]];

#[test]
fn only_what_is_speculable_leaves_a_loop_or_its_guard() {
    for (effects, is_hoisted) in [
        (Effects::PURE, true),
        (Effects::READS, true),
        (Effects::MAY_TRAP, false),
        (Effects::ALLOCATES, false),
        (Effects::OBSERVABLE, false),
    ] {
        let (mut graph, [entry, _, guarded, _], x) = steps(GUARD_IN_LOOP);
        let node = add(&mut graph, Operation(effects, x));
        let user = add(&mut graph, Operation(Effects::PURE, node));
        use_in(&mut graph, guarded, user);
        if is_hoisted {
            let schedule = schedule(&graph, Placement::default()).unwrap();
            assert_eq!(schedule.block_of(user), schedule.block_of(entry));
        } else {
            assert_always_with(&graph, node, guarded);
        }
    }
}

#[test]
fn a_class_that_declares_nothing_stays_below_its_guard_and_the_checker_knows() {
    let (mut graph, [entry, _, guarded, _], x) = steps(GUARD_IN_LOOP);
    let node = add(&mut graph, Undeclared(x));
    use_in(&mut graph, guarded, node);
    assert_always_with(&graph, node, guarded);

    let mut schedule = schedule(&graph, Placement::default()).unwrap();
    schedule.move_node(node, schedule.block_of(entry).unwrap(), 2);
    let faults = schedule.check(&graph, &Listing::InOrder).unwrap_err();
    assert!(
        faults
            .to_string()
            .contains("on a path that does not need it")
    );
}

#[test]
fn a_trap_that_only_some_arms_share_is_refused() {
    for is_through_pure_node in [false, true] {
        let (mut graph, [entry, arms @ ..], x) = steps([&[1, 2, 3], &[], &[], &[]]);
        let division = add(&mut graph, Operation(Effects::MAY_TRAP, x));
        let mut value = division;
        if is_through_pure_node {
            value = add(&mut graph, Operation(Effects::PURE, division));
        }
        use_in(&mut graph, arms[0], value);
        use_in(&mut graph, arms[1], value);
        let error = schedule(&graph, Placement::Latest).unwrap_err();
        assert_eq!(
            (error.kind(), error.nodes()),
            (ErrorKind::Speculation, &[division][..])
        );

        use_in(&mut graph, arms[2], division);
        assert_always_with(&graph, division, entry);
    }
}

#[test]
fn a_load_stays_above_the_store_that_overwrites_its_memory() {
    let (mut graph, [entry, store, end], memory) = steps([&[1], &[2], &[]]);
    make_store(&mut graph, store, memory);
    let load = add(&mut graph, Load(memory));
    use_in(&mut graph, end, load);
    for placement in PLACEMENTS {
        let schedule = schedule(&graph, placement).unwrap();
        assert_eq!(
            schedule.nodes(schedule.cfg().entry()),
            [entry, memory, load, store, end]
        );
    }
}

#[test]
fn the_order_of_memory_wins_over_a_guard_only_where_it_must() {
    // The store is in one arm, and the load is used only in a guarded block after both.
    let (mut graph, [entry, store, _, guarded, _], memory) =
        steps([&[1, 2], &[2], &[3, 4], &[], &[]]);
    make_store(&mut graph, store, memory);
    let load = add(&mut graph, Load(memory));
    use_in(&mut graph, guarded, load);
    assert_always_with(&graph, load, entry);

    // The load is used in an arm of its own.
    let (mut graph, [_, store, guarded, idle, merge], memory) =
        steps([&[1, 2, 3], &[4], &[4], &[4], &[]]);
    make_store(&mut graph, store, memory);
    let load = add(&mut graph, Load(memory));
    use_in(&mut graph, guarded, load);
    let values = vec![store, memory, memory];
    let sources = vec![store, guarded, idle];
    add(
        &mut graph,
        Phi {
            values,
            sources,
            merge,
        },
    );
    assert_always_with(&graph, load, guarded);
}

#[derive(Node)]
#[node(value_number, effects(reads, may_trap))]
struct TrappingLoad(#[input(memory)] NodeId);

#[test]
fn a_load_that_declares_a_trap_never_rises_above_its_guard() {
    let (mut graph, [_, store, _, guarded, _], memory) = steps([&[1, 2], &[2], &[3, 4], &[], &[]]);
    make_store(&mut graph, store, memory);
    let load = add(&mut graph, TrappingLoad(memory));
    use_in(&mut graph, guarded, load);
    let error = Scheduler::new(Listing::InOrder).run(&graph).unwrap_err();
    assert_eq!(
        (error.kind(), error.nodes()),
        (ErrorKind::Speculation, &[load][..])
    );
}

#[test]
fn a_load_stays_before_a_loop_that_stores() {
    let (mut graph, [entry, merge, store, exit], memory) = steps([&[1], &[2, 3], &[1], &[]]);
    let values = vec![memory, store];
    let sources = vec![entry, store];
    let phi = add(
        &mut graph,
        Phi {
            values,
            sources,
            merge,
        },
    );
    make_store(&mut graph, store, phi);
    let load = add(&mut graph, Load(memory));
    use_in(&mut graph, exit, load);
    assert_always_with(&graph, load, entry);
}

const DIAMOND: [&[usize]; 4] = [&[1, 2], &[3], &[3], &[]];

#[test]
fn a_phi_that_does_not_fit_its_predecessors_is_refused() {
    let (mut graph, [entry, left, right, merge], x) = steps(DIAMOND);
    let values = vec![x, x];
    let sources = vec![left, right];
    let phi = graph
        .add(Phi {
            values,
            sources,
            merge,
        })
        .unwrap();
    schedule(&graph, Placement::Latest).unwrap();
    for listing in [Listing::Reversed, Listing::None] {
        let error = Scheduler::new(listing).run(&graph).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::BadControlFlow);
    }

    graph.set_at(phi, Phi::SOURCES, 0, entry).unwrap();
    let error = schedule(&graph, Placement::Latest).unwrap_err();
    assert!(
        error.to_string().contains("lists other predecessors"),
        "{error}"
    );
}

#[test]
fn a_phis_value_may_be_its_predecessor_or_its_merge() {
    let (mut graph, [_, left, right, merge], x) = steps(DIAMOND);
    let other = add(&mut graph, Undeclared(x));
    let values = vec![left, other];
    let sources = vec![left, right];
    add(
        &mut graph,
        Phi {
            values,
            sources,
            merge,
        },
    );
    assert_always_with(&graph, other, right);

    let (mut graph, [entry, merge, latch], x) = steps([&[1], &[2], &[1]]);
    let other = add(&mut graph, Undeclared(x));
    let values = vec![merge, other];
    let sources = vec![latch, entry];
    add(
        &mut graph,
        Phi {
            values,
            sources,
            merge,
        },
    );
    assert_always_with(&graph, other, entry);
}
