//! The scheduler and its checker, on both styles of IR.

mod common;

use node_runtime::ErrorKind;
use node_runtime::flow::{BlockId, ControlFlow, Placement, Role, Schedule, Scheduler};
use node_runtime::persist::Loaded;
use node_runtime::prelude::*;

/// Control as successor edges. A join lists its predecessors among its inputs.
#[derive(Node)]
#[node(persist)]
struct Go {
    #[input]
    uses: Vec<NodeId>,
    #[successor]
    to: Vec<NodeId>,
}

/// Control as inputs.
#[derive(Node)]
#[node(persist)]
struct After {
    #[input]
    from: Vec<NodeId>,
    #[input]
    uses: Vec<NodeId>,
}

#[derive(Node)]
#[node(persist)]
struct Phi {
    #[input]
    of: NodeId,
    #[input]
    uses: Vec<NodeId>,
}

#[derive(Node)]
#[node(persist, effects())]
struct Pin {
    #[input]
    to: NodeId,
}

#[derive(Node)]
#[node(persist, effects())]
struct Op {
    #[input]
    uses: Vec<NodeId>,
}

/// With pairs of a node and one that it must follow.
#[derive(Clone, Default)]
struct Flow(Vec<(NodeId, NodeId)>);

impl ControlFlow for Flow {
    fn entry(&self, graph: &Graph) -> Option<NodeId> {
        graph.nodes().next()
    }

    fn role(&self, graph: &Graph, node: NodeId) -> Role {
        match (
            graph.get::<Phi>(node),
            graph.get::<Pin>(node),
            graph.get::<After>(node),
        ) {
            (Some(phi), ..) => Role::Phi(phi.of),
            (_, Some(pin), _) => Role::Pinned(pin.to),
            (.., Some(_)) => Role::Control,
            _ => Role::from_edges(graph, node),
        }
    }

    fn predecessors(&self, graph: &Graph, node: NodeId, out: &mut Vec<NodeId>) {
        out.extend(
            graph
                .get::<After>(node)
                .iter()
                .flat_map(|after| &after.from),
        );
    }

    fn must_follow(&self, _: &Graph, node: NodeId, out: &mut Vec<NodeId>) {
        out.extend(
            self.0
                .iter()
                .filter(|pair| pair.0 == node)
                .map(|pair| pair.1),
        );
    }
}

const PLACEMENTS: [Placement; 3] = [
    Placement::Earliest,
    Placement::Latest,
    Placement::OutOfLoops,
];

fn listing(loaded: &Loaded, schedule: &Schedule) -> String {
    let name = |id: &NodeId| {
        loaded
            .names
            .iter()
            .find(|it| it.1 == id)
            .unwrap()
            .0
            .as_str()
    };
    let lists = schedule
        .cfg()
        .blocks()
        .map(|block| schedule.nodes(block))
        .chain([schedule.unplaced()]);
    lists
        .map(|nodes| nodes.iter().map(name).collect::<Vec<_>>().join(" "))
        .collect::<Vec<_>>()
        .join(" | ")
}

fn scheduled(loaded: &Loaded, flow: &Flow) -> [String; 3] {
    PLACEMENTS.map(|placement| {
        let schedule = Scheduler::new(flow.clone())
            .placement(placement)
            .run(&loaded.graph)
            .unwrap();
        schedule.check(&loaded.graph, flow).unwrap();
        listing(loaded, &schedule)
    })
}

const LOOP: &str = "
    %start = After(from: [], uses: [])  %enter = After(from: [%start], uses: [])
    %head = After(from: [%enter, %back], uses: [])  %test = After(from: [%head], uses: [%i])
    %back = After(from: [%test], uses: [])  %exit = After(from: [%test], uses: [%result])
    %i = Phi(of: %head, uses: [%zero, %next])
    %next = Op(uses: [%i, %step])
    %step = Op(uses: [%zero])
    %zero = Op(uses: [])  %result = Op(uses: [%i])  %unused = Op(uses: [%i])";

#[test]
fn the_three_placements_of_a_loop() {
    let [earliest, latest, hoisted] = scheduled(&common::parse(LOOP), &Flow::default());
    assert_eq!(
        earliest,
        "start zero step enter | i head next result test | back | exit | unused"
    );
    assert_eq!(
        latest,
        "start zero enter | i head test | step next back | result exit | unused"
    );
    assert_eq!(
        hoisted,
        "start zero step enter | i head test | next back | result exit | unused"
    );
}

#[test]
fn a_load_stays_before_the_store_that_overwrites_it() {
    let loaded = common::parse(
        "%start = Go(uses: [], to: [%branch])  %branch = Go(uses: [], to: [%store, %skip])
         %store = Go(uses: [], to: [%end])
         %skip = Go(uses: [], to: [%end])
         %end = Go(uses: [%load], to: [])
         %load = Op(uses: [%start])",
    );
    assert_eq!(
        scheduled(&loaded, &Flow::default())[1],
        "start branch | store | skip | load end | "
    );
    let flow = Flow(vec![(loaded.names["store"], loaded.names["load"])]);
    assert_eq!(
        scheduled(&loaded, &flow),
        ["start load branch | store | skip | end | "; 3]
    );
    let sunk = Scheduler::new(Flow::default()).run(&loaded.graph).unwrap();
    let flow = Flow(vec![(loaded.names["branch"], loaded.names["load"])]);
    assert!(
        sunk.check(&loaded.graph, &flow)
            .unwrap_err()
            .to_string()
            .contains("must follow")
    );
}

#[test]
fn the_checker_sees_a_load_below_a_branch_that_stores() {
    let loaded = common::parse(
        "%start = After(from: [], uses: [])
         %store = After(from: [%start], uses: [])
         %skip = After(from: [%start], uses: [])
         %end = After(from: [%store, %skip], uses: [])
         %return = After(from: [%end], uses: [%floating, %pinned, %later])
         %beside = Pin(to: %skip)
         %pinned = Pin(to: %end)
         %floating = Op(uses: [])
         %later = Op(uses: [%end])",
    );
    let sunk = Scheduler::new(Flow::default()).run(&loaded.graph).unwrap();
    let is_too_late = |load: &str| {
        let flow = Flow(vec![(loaded.names["store"], loaded.names[load])]);
        let faults = sunk.check(&loaded.graph, &flow).err();
        faults.is_some_and(|faults| faults.to_string().contains("must follow"))
    };
    assert!(is_too_late("floating") && is_too_late("pinned"));
    assert!(!is_too_late("beside") && !is_too_late("later"));
}

#[test]
fn a_phi_holds_back_a_projection_and_its_tuple() {
    let loaded = common::parse(
        "%start = After(from: [], uses: [])
         %head = After(from: [%start, %back], uses: [])
         %back = After(from: [%head], uses: [])
         %exit = After(from: [%head], uses: [%part])
         %memory = Phi(of: %head, uses: [%start, %back])
         %tuple = Op(uses: [%start])
         %part = Pin(to: %tuple)",
    );
    let flow = Flow(vec![(loaded.names["memory"], loaded.names["part"])]);
    assert_eq!(
        scheduled(&loaded, &flow),
        ["start tuple part | memory head | back | exit | "; 3]
    );
}

#[test]
fn pins_projections_branch_values_and_dead_blocks() {
    let loaded = common::parse(
        "%start = Go(uses: [], to: [%call])  %call = Go(uses: [], to: [%ok, %thrown])
         %ok = Go(uses: [%sum, %guard, %part], to: [])
         %thrown = Go(uses: [%other], to: [])
         %dead = Go(uses: [%lost], to: [%dead])
         %guard = Pin(to: %start)  %sum = Op(uses: [%call])  %lost = Op(uses: [])
         %tuple = Op(uses: [])  %part = Pin(to: %tuple)  %other = Pin(to: %tuple)",
    );
    assert_eq!(
        scheduled(&loaded, &Flow::default()),
        ["start guard tuple part other call | sum ok | thrown | dead | lost"; 3]
    );
}

#[test]
fn a_phi_with_one_predecessor_still_heads_a_block() {
    let loaded = common::parse(
        "%a = After(from: [], uses: [])
         %b = After(from: [%a], uses: [%p])
         %p = Phi(of: %b, uses: [%v])
         %v = Op(uses: [])",
    );
    assert_eq!(scheduled(&loaded, &Flow::default()), ["a v | p b | "; 3]);
}

#[test]
fn a_cycle_with_no_phi_is_an_error_that_names_its_nodes() {
    let floating = "%start = Go(uses: [%a], to: [])  %a = Op(uses: [%b])  %b = Op(uses: [%a])";
    let through_control =
        "%start = Go(uses: [], to: [%a])  %a = Go(uses: [%b], to: [])  %b = Op(uses: [%a])";
    for loaded in [floating, through_control].map(common::parse) {
        let error = Scheduler::new(Flow::default())
            .run(&loaded.graph)
            .unwrap_err();
        assert_eq!(
            (error.kind(), error.nodes()),
            (ErrorKind::Cycle, &common::ids(&loaded, ["a", "b"])[..])
        );
        assert!(
            Scheduler::new(Flow::default())
                .lenient(true)
                .run(&loaded.graph)
                .unwrap()
                .unplaced()
                .is_empty()
        );
    }
}

#[test]
fn the_checker_finds_each_kind_of_fault() {
    let loaded = common::parse(LOOP);
    let good = Scheduler::new(Flow::default()).run(&loaded.graph).unwrap();
    let moved = |name: &str, block, position| {
        let mut schedule = good.clone();
        schedule.move_node(loaded.names[name], BlockId::from_index(block), position);
        schedule
            .check(&loaded.graph, &Flow::default())
            .unwrap_err()
            .to_string()
    };
    let edited = |name: &str, edit: &dyn Fn(&mut Graph, NodeId) -> node_runtime::Result<()>| {
        let mut graph = loaded.graph.clone();
        edit(&mut graph, loaded.names[name]).unwrap();
        good.check(&graph, &Flow::default())
            .unwrap_err()
            .to_string()
    };
    let [zero, exit, unused] = ["zero", "exit", "unused"].map(|name| loaded.names[name]);
    let faults = [
        moved("next", 3, 0),
        moved("zero", 0, 2),
        moved("i", 1, 1),
        moved("i", 0, 0),
        moved("test", 1, 1),
        edited("i", &|graph, id| {
            graph.push(graph.downcast(id).unwrap(), Phi::USES, zero)
        }),
        edited("head", &|graph, id| {
            graph.set_at(graph.downcast(id).unwrap(), After::FROM, 1, exit)
        }),
        edited("exit", &|graph, id| {
            graph.set_at(graph.downcast(id).unwrap(), After::USES, 0, unused)
        }),
    ];
    insta::assert_snapshot!(faults.join("\n\n"));
}

#[test]
fn a_million_blocks_and_a_hub_need_no_stack_and_no_quadratic_step() {
    common::on_small_stack(|| {
        let mut graph = Graph::new();
        let start = graph
            .add(After {
                from: vec![],
                uses: vec![],
            })
            .unwrap()
            .into();
        let hub: NodeId = graph.add(Op { uses: vec![] }).unwrap().into();
        let mut control = start;
        let mut value = hub;
        for _ in 0..500_000 {
            value = graph
                .add(Op {
                    uses: vec![value, hub],
                })
                .unwrap()
                .into();
            graph
                .add(After {
                    from: vec![control],
                    uses: vec![hub],
                })
                .unwrap();
            control = graph
                .add(After {
                    from: vec![control],
                    uses: vec![hub],
                })
                .unwrap()
                .into();
        }
        graph
            .add(After {
                from: vec![control],
                uses: vec![value],
            })
            .unwrap();
        let schedule = Scheduler::new(Flow::default()).run(&graph).unwrap();
        assert_eq!(schedule.cfg().blocks().len(), 1_000_001);
        assert_eq!(
            (schedule.block_of(hub), schedule.block_of(value)),
            (Some(schedule.cfg().entry()), schedule.block_of(control))
        );
        schedule.check(&graph, &Flow::default()).unwrap();
    });
}

#[test]
fn a_floating_store_does_not_rise_above_a_load_on_another_path() {
    let loaded = common::parse(
        "%branch = Go(uses: [], to: [%a, %b])
         %a = Go(uses: [], to: [%end])
         %end = Go(uses: [%load], to: [])
         %b = Go(uses: [%store], to: [%b])  %load = Op(uses: [%a])  %store = Op(uses: [])",
    );
    let flow = Flow(vec![(loaded.names["store"], loaded.names["load"])]);
    assert_eq!(
        scheduled(&loaded, &flow),
        ["branch | a load end | store b | "; 3]
    );
}
