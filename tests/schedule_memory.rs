//! The order of loads, stores and memory phis, against what a machine with one memory would do.

mod common;

use std::collections::BTreeSet;

use node_runtime::flow::{BlockId, Cfg, ControlFlow, Placement, Role, Schedule, Scheduler};
use node_runtime::prelude::*;
use proptest::prelude::*;

/// Any control node, and the first memory.
#[derive(Node, Default)]
struct Step {
    #[input]
    from: Vec<NodeId>,
    #[input]
    uses: Vec<NodeId>,
}

#[derive(Node)]
struct MemoryPhi {
    #[input]
    merge: NodeId,
    #[input]
    memories: Vec<NodeId>,
}

#[derive(Node)]
#[node(effects(reads))]
struct Read {
    #[input(memory)]
    memory: NodeId,
    #[input]
    address: Option<NodeId>,
}

/// It is a control node if it has `from`.
#[derive(Node)]
struct Write {
    #[input]
    from: Option<NodeId>,
    #[input(memory)]
    memory: NodeId,
}

struct Flow;

impl ControlFlow for Flow {
    fn entry(&self, graph: &Graph) -> Option<NodeId> {
        graph.nodes().next()
    }

    fn role(&self, graph: &Graph, node: NodeId) -> Role {
        let is_fixed_write = graph.get::<Write>(node).is_some_and(|it| it.from.is_some());
        if let Some(phi) = graph.get::<MemoryPhi>(node) {
            Role::Phi(phi.merge)
        } else if is_fixed_write || graph.get::<Step>(node).is_some() {
            Role::Control
        } else {
            Role::Floating
        }
    }

    fn predecessors(&self, graph: &Graph, node: NodeId, out: &mut Vec<NodeId>) {
        if let Some(step) = graph.get::<Step>(node) {
            out.extend(&step.from);
        } else if let Some(write) = graph.get::<Write>(node) {
            out.extend(write.from);
        }
    }
}

/// One block of a source program, which may write and then read.
#[derive(Clone, Debug, Default)]
struct Source {
    targets: Vec<usize>,
    writes: bool,
    /// Picks the block that uses the value, among those that this one dominates.
    read_for: Option<usize>,
    computes_address: bool,
}

fn programs() -> impl Strategy<Value = Vec<Source>> {
    let targets = prop::collection::vec(0..100usize, 0..3);
    let read_for = prop::option::of(0..100usize);
    let parts = (targets, any::<bool>(), read_for, any::<bool>());
    let source = parts.prop_map(|(targets, writes, read_for, computes_address)| Source {
        targets,
        writes,
        read_for,
        computes_address,
    });
    prop::collection::vec(source, 2..10)
}

/// The blocks that need a memory phi: the iterated dominance frontier of the writes.
fn phi_blocks(cfg: &Cfg<usize>, program: &[Source]) -> BTreeSet<BlockId> {
    let writes = |block: &BlockId| program.get(*cfg.label(*block)).is_some_and(|it| it.writes);
    let mut pending: Vec<_> = cfg.blocks().filter(writes).collect();
    let mut blocks = BTreeSet::new();
    while let Some(block) = pending.pop() {
        for &join in cfg.dominators().frontier(block) {
            if blocks.insert(join) {
                pending.push(join);
            }
        }
    }
    blocks
}

/// The program in memory SSA, after an empty entry block, and with a step on every edge.
fn build(program: &[Source], writes_float: bool) -> PhaseResult<Graph> {
    let cfg = Cfg::new(usize::MAX, |&label| match program.get(label) {
        Some(source) => source.targets.iter().map(|to| to % program.len()).collect(),
        None => vec![0],
    });
    let dominators = cfg.dominators();
    let phi_blocks = phi_blocks(&cfg, program);

    let mut graph = Graph::new();
    let mut heads = Vec::new();
    let mut phis = Vec::new();
    let mut ends = Vec::new();
    let mut memories: Vec<NodeId> = Vec::new();
    for block in cfg.blocks() {
        let head = graph.add(Step::default())?;
        let mut last = head.into();
        let above = dominators.immediate(block);
        let mut memory = above.map_or(last, |above| memories[above.index()]);
        let mut phi = None;
        if phi_blocks.contains(&block) {
            let id = graph.add(MemoryPhi {
                merge: last,
                memories: Vec::new(),
            })?;
            memory = id.into();
            phi = Some(id);
        }
        if program.get(*cfg.label(block)).is_some_and(|it| it.writes) {
            let from = (!writes_float).then_some(last);
            memory = graph.add(Write { from, memory })?.into();
            if !writes_float {
                last = memory;
            }
        }
        let end = graph.add(Step::default())?;
        graph.push(end, Step::FROM, last)?;
        if cfg.successors(block).is_empty() {
            graph.push(end, Step::USES, memory)?;
        }
        heads.push(head);
        phis.push(phi);
        ends.push(end);
        memories.push(memory);
    }

    for block in cfg.blocks() {
        let memory = memories[block.index()];
        for next in cfg.successors(block) {
            let edge = graph.add(Step::default())?;
            graph.push(edge, Step::FROM, ends[block.index()])?;
            graph.push(heads[next.index()], Step::FROM, edge)?;
            if let Some(phi) = phis[next.index()] {
                graph.push(phi, MemoryPhi::MEMORIES, memory)?;
            }
        }
        if let Some(source) = program.get(*cfg.label(block))
            && let Some(choice) = source.read_for
        {
            let head = heads[block.index()].into();
            let address = source.computes_address.then_some(head);
            let read = graph.add(Read { memory, address })?;
            let mut below: Vec<_> = cfg.blocks().collect();
            below.retain(|&other| dominators.dominates(block, other));
            let user = ends[below[choice % below.len()].index()];
            graph.push(user, Step::USES, read)?;
        }
    }
    Ok(graph)
}

/// Whether some path runs a write after `memory` was last made, and then reaches `reader`.
fn can_be_stale(graph: &Graph, schedule: &Schedule, reader: NodeId, memory: NodeId) -> bool {
    let mut seen = BTreeSet::new();
    let mut pending = vec![(schedule.cfg().entry(), true)];
    while let Some((block, mut is_stale)) = pending.pop() {
        if !seen.insert((block, is_stale)) {
            continue;
        }
        for &node in schedule.nodes(block) {
            if node == reader && is_stale {
                return true;
            }
            if node == memory {
                is_stale = false;
            } else if graph.get::<Write>(node).is_some() {
                is_stale = true;
            }
        }
        for &next in schedule.cfg().successors(block) {
            pending.push((next, is_stale));
        }
    }
    false
}

fn assert_sound(graph: &Graph, placement: Placement) -> Schedule {
    let scheduler = Scheduler::new(Flow).placement(placement);
    let schedule = scheduler.run(graph).unwrap();
    let listing = schedule.display(graph).to_string();
    for node in graph.nodes() {
        let read = graph.get::<Read>(node).map(|read| read.memory);
        let written = graph.get::<Write>(node).map(|write| write.memory);
        if let Some(memory) = read.or(written) {
            let is_stale = can_be_stale(graph, &schedule, node, memory);
            assert!(!is_stale, "{placement:?}: {node} in\n{listing}");
        }
    }
    if let Err(faults) = schedule.check(graph, &Flow) {
        panic!("{placement:?}: {faults}\n{listing}");
    }
    schedule
}

/// Tries the read at every place between its operands and its use.
fn assert_checker_is_exact(graph: &Graph, schedule: &Schedule, read: Id<Read>) {
    for block in schedule.cfg().blocks() {
        let mut others = schedule.nodes(block).to_vec();
        others.retain(|&other| other != NodeId::from(read));
        for position in 0..=others.len() {
            let mut moved = schedule.clone();
            moved.move_node(read, block, position);
            let faults = moved.check(graph, &Flow).err();
            let message = faults.map(|it| it.to_string()).unwrap_or_default();
            if message.contains("does not dominate") || message.contains("not at the start") {
                continue;
            }
            assert_eq!(
                message.contains("must follow"),
                can_be_stale(graph, &moved, read.into(), graph[read].memory),
                "{read:?}: {message}\n{}",
                moved.display(graph)
            );
        }
    }
}

proptest! {
    #![proptest_config(common::seeded(400))]

    #[test]
    fn every_read_sees_its_own_memory(program in programs()) {
        let graph = build(&program, false).unwrap();
        for placement in [Placement::Earliest, Placement::Latest, Placement::OutOfLoops] {
            assert_sound(&graph, placement);
        }
    }

    #[test]
    fn floating_writes_are_sound_or_refused(program in programs()) {
        let graph = build(&program, true).unwrap();
        if let Err(error) = Scheduler::new(Flow).run(&graph) {
            prop_assert_eq!(error.kind(), node_runtime::ErrorKind::Speculation);
            prop_assume!(false);
        }
        for placement in [Placement::Earliest, Placement::Latest, Placement::OutOfLoops] {
            assert_sound(&graph, placement);
        }
    }

    #[test]
    fn the_checker_refuses_just_the_stale_reads(program in programs()) {
        let graph = build(&program, false).unwrap();
        let schedule = assert_sound(&graph, Placement::Latest);
        for read in graph.nodes_of::<Read>() {
            assert_checker_is_exact(&graph, &schedule, read);
        }
    }
}

fn block(targets: &[usize]) -> Source {
    Source {
        targets: targets.to_vec(),
        ..Source::default()
    }
}

#[test]
fn a_read_from_before_a_loop_stays_above_its_floating_write() -> PhaseResult {
    let mut program = [block(&[1]), block(&[2, 3]), block(&[1]), block(&[])];
    program[0].read_for = Some(3);
    program[2].writes = true;
    let graph = build(&program, true)?;
    let read = graph.nodes_of::<Read>().next().unwrap();
    for placement in [Placement::Latest, Placement::OutOfLoops] {
        let schedule = assert_sound(&graph, placement);
        assert_eq!(schedule.block_of(read), Some(schedule.cfg().entry()));
        assert_checker_is_exact(&graph, &schedule, read);
    }
    Ok(())
}

#[test]
fn a_phi_does_not_drag_a_floating_write_out_of_its_arm() -> PhaseResult {
    let mut program = [block(&[1, 2]), block(&[2]), block(&[])];
    program[1].writes = true;
    program[1].read_for = Some(0);
    let graph = build(&program, true)?;
    let write = graph.nodes_of::<Write>().next().unwrap();
    for placement in [Placement::Latest, Placement::OutOfLoops] {
        let schedule = assert_sound(&graph, placement);
        assert_ne!(schedule.block_of(write), Some(schedule.cfg().entry()));
    }
    Ok(())
}
