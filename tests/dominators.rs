//! Dominators, frontiers and loops against their definitions, and against petgraph.

mod common;

use std::collections::BTreeSet;

use node_runtime::flow::{BlockId, Cfg, Dominators};
use petgraph::algo::{dominators::simple_fast, tarjan_scc};
use petgraph::graph::{DiGraph, NodeIndex};
use proptest::prelude::*;

type Blocks = BTreeSet<BlockId>;

/// What `starts` reach without entering `avoided`.
fn reach<'a>(
    starts: &[BlockId],
    avoided: Option<BlockId>,
    next: impl Fn(BlockId) -> &'a [BlockId],
) -> Blocks {
    let mut seen = Blocks::new();
    let mut pending = starts.to_vec();
    while let Some(block) = pending.pop() {
        if Some(block) != avoided && seen.insert(block) {
            pending.extend(next(block));
        }
    }
    seen
}

fn check_tree<'a>(
    cfg: &Cfg<usize>,
    tree: &Dominators,
    starts: &[BlockId],
    next: impl Fn(BlockId) -> &'a [BlockId] + Copy,
) {
    let reached = reach(starts, None, next);
    let without: Vec<_> = cfg.blocks().map(|a| reach(starts, Some(a), next)).collect();
    let dominates = |a: BlockId, b: BlockId| {
        a == b || (reached.contains(&b) && !without[a.index()].contains(&b))
    };
    let nearest = |test: &dyn Fn(BlockId) -> bool| {
        cfg.blocks()
            .filter(|&it| test(it))
            .max_by_key(|&it| cfg.blocks().filter(|&a| dominates(a, it)).count())
    };
    for a in cfg.blocks() {
        assert_eq!(
            tree.immediate(a),
            nearest(&|it| it != a && dominates(it, a))
        );
        for b in cfg.blocks() {
            assert_eq!(tree.dominates(a, b), dominates(a, b));
            assert_eq!(
                tree.common(a, b),
                nearest(&|it| dominates(it, a) && dominates(it, b))
            );
        }
        let ends = reached
            .iter()
            .filter(|&&it| dominates(a, it))
            .flat_map(|&it| next(it));
        let frontier: Blocks = ends
            .copied()
            .filter(|&end| end == a || !dominates(a, end))
            .collect();
        assert_eq!(tree.frontier(a), Vec::from_iter(frontier));
    }
}

fn petgraph_of(cfg: &Cfg<usize>, members: &Blocks) -> DiGraph<(), ()> {
    let mut graph = DiGraph::new();
    for _ in cfg.blocks() {
        graph.add_node(());
    }
    for &from in members {
        let inside = cfg
            .successors(from)
            .iter()
            .filter(|to| members.contains(to));
        graph.extend_with_edges(inside.map(|to| (from.index() as u32, to.index() as u32)));
    }
    graph
}

fn components(cfg: &Cfg<usize>, members: &Blocks) -> Vec<Blocks> {
    let components = tarjan_scc(&petgraph_of(cfg, members)).into_iter();
    components
        .map(|nodes| {
            nodes
                .iter()
                .map(|node| BlockId::from_index(node.index()))
                .collect::<Blocks>()
        })
        .filter(|it| it.is_subset(members))
        .collect()
}

/// `members` is empty for a block that heads no loop.
fn check_parts(cfg: &Cfg<usize>, header: BlockId, members: &Blocks) {
    let mut latches = Blocks::new();
    let mut exits = Vec::new();
    let mut entering = Vec::new();
    for from in cfg.blocks().filter(|&block| cfg.is_reachable(block)) {
        for (index, &to) in cfg.successors(from).iter().enumerate() {
            match (members.contains(&from), members.contains(&to)) {
                (true, true) if to == header => _ = latches.insert(from),
                (true, false) => exits.push((from, index, to)),
                (false, true) => entering.push(from),
                _ => {}
            }
        }
    }
    let preheader = match entering[..] {
        [only] if cfg.successors(only) == [header] => Some(only),
        _ => None,
    };

    let loops = cfg.loops();
    assert!(loops.latches(header).eq(latches));
    assert_eq!(loops.preheader(header), preheader);
    let edges = loops.exits(header);
    let mut found: Vec<_> = edges.map(|edge| (edge.from, edge.index, edge.to)).collect();
    found.sort();
    assert_eq!(found, exits);
}

fn check_loops(cfg: &Cfg<usize>, members: &Blocks, parent: Option<BlockId>, depth: usize) {
    let loops = cfg.loops();
    for mut component in components(cfg, members) {
        let header = *component.first().unwrap();
        if component.len() == 1 && !cfg.successors(header).contains(&header) {
            assert_eq!(
                (loops.innermost(header), loops.depth(header)),
                (parent, depth)
            );
            check_parts(cfg, header, &Blocks::new());
            continue;
        }
        assert_eq!(
            Blocks::from_iter(loops.blocks(header).iter().copied()),
            component
        );
        assert_eq!(
            (loops.parent(header), loops.depth(header)),
            (parent, depth + 1)
        );
        let is_entered = |&it: &BlockId| {
            cfg.predecessors(it)
                .iter()
                .any(|&from| cfg.is_reachable(from) && !component.contains(&from))
        };
        assert_eq!(
            loops.is_irreducible(header),
            component.iter().skip(1).any(is_entered)
        );
        check_parts(cfg, header, &component);
        component.remove(&header);
        check_loops(cfg, &component, Some(header), depth + 1);
    }
}

fn check_dominators(cfg: &Cfg<usize>) {
    check_tree(cfg, cfg.dominators(), &[cfg.entry()], |it| {
        cfg.successors(it)
    });
    let graph = petgraph_of(cfg, &cfg.blocks().collect());
    let theirs = simple_fast(&graph, NodeIndex::new(0));
    for block in cfg.blocks() {
        let expected = theirs.immediate_dominator(NodeIndex::new(block.index()));
        let found = cfg.dominators().immediate(block);
        assert_eq!(found.map(BlockId::index), expected.map(NodeIndex::index));
    }
}

fn check_post_dominators(cfg: &Cfg<usize>) {
    let mut exits = Vec::new();
    for component in components(cfg, &cfg.blocks().collect()) {
        let mut targets = component.iter().flat_map(|&block| cfg.successors(block));
        if targets.all(|target| component.contains(target)) {
            exits.extend(component.last());
        }
    }
    check_tree(cfg, cfg.post_dominators(), &exits, |it| {
        cfg.predecessors(it)
    });
}

fn check_order_and_loops(cfg: &Cfg<usize>) {
    let reachable = reach(&[cfg.entry()], None, |it| cfg.successors(it));
    for block in cfg.blocks() {
        assert_eq!(cfg.is_reachable(block), reachable.contains(&block));
    }
    check_loops(cfg, &reachable, None, 0);
    for &from in &reachable {
        for &to in cfg.successors(from) {
            assert!(from < to || cfg.loops().contains(to, from));
        }
    }
}

fn check_outermost_without(cfg: &Cfg<usize>) {
    let loops = cfg.loops();
    for block in cfg.blocks() {
        for other in cfg.blocks() {
            let separates = |&header: &BlockId| {
                let members = loops.blocks(header);
                members.contains(&block) && !members.contains(&other)
            };
            let around = loops.headers().filter(separates);
            let largest = around.max_by_key(|&header| loops.blocks(header).len());
            assert_eq!(loops.outermost_without(block, other), largest);
        }
    }
}

fn edge_lists() -> impl Strategy<Value = Vec<Vec<usize>>> {
    prop::collection::vec(prop::collection::vec(0..100usize, 0..4), 1..16)
}

proptest! {
    #![proptest_config(common::seeded(600))]

    #[test]
    fn random_graphs(edges in edge_lists()) {
        let len = edges.len();
        let cfg = Cfg::with_blocks(0, 0..len, |&from| edges[from].iter().map(|to| to % len));
        check_dominators(&cfg);
        check_post_dominators(&cfg);
        check_order_and_loops(&cfg);
        check_outermost_without(&cfg);
    }
}

#[test]
fn an_edge_from_an_unreachable_block_does_not_spoil_a_preheader() {
    let edges: [&[usize]; 4] = [&[1], &[1, 1, 2], &[], &[1]];
    let cfg = Cfg::with_blocks(0, [3], |&from| edges[from].iter().copied());
    let header = cfg.block(&1).unwrap();
    assert_eq!(cfg.loops().preheader(header), Some(cfg.entry()));
    assert!(cfg.loops().latches(header).eq([header]));
    assert!(cfg.loops().exits(header).map(|edge| edge.index).eq([2]));
}

#[test]
fn half_a_million_nested_loops_need_no_stack() {
    common::on_small_stack(|| {
        const LEN: usize = 1_000_000;
        let cfg = Cfg::new(0, |&at: &usize| {
            (at + 1 < LEN)
                .then_some(at + 1)
                .into_iter()
                .chain((at >= LEN / 2).then(|| LEN - 1 - at))
        });
        let middle = cfg.block(&(LEN / 2)).unwrap();
        assert_eq!(
            (cfg.dominators().depth(middle), cfg.loops().depth(middle)),
            (LEN / 2, LEN / 2)
        );
        assert!(cfg.post_dominators().dominates(middle, cfg.entry()));
    });
}
