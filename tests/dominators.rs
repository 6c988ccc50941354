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
    let (mut seen, mut pending) = (Blocks::new(), starts.to_vec());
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
    cfg.blocks().for_each(|_| _ = graph.add_node(()));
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

fn check_loops(cfg: &Cfg<usize>, members: &Blocks, parent: Option<BlockId>, depth: usize) {
    let loops = cfg.loops();
    for mut component in components(cfg, members) {
        let header = *component.first().unwrap();
        if component.len() == 1 && !cfg.successors(header).contains(&header) {
            assert_eq!(
                (loops.innermost(header), loops.depth(header)),
                (parent, depth)
            );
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
        component.remove(&header);
        check_loops(cfg, &component, Some(header), depth + 1);
    }
}

proptest! {
    #![proptest_config(common::seeded(600))]

    #[test]
    fn random_graphs(edges in prop::collection::vec(prop::collection::vec(0..100usize, 0..4), 1..16)) {
        let cfg = Cfg::with_blocks(0, 0..edges.len(), |&from| edges[from].iter().map(|to| to % edges.len()).collect::<Vec<_>>());
        let (all, reachable) = (Blocks::from_iter(cfg.blocks()), reach(&[cfg.entry()], None, |it| cfg.successors(it)));
        prop_assert!(cfg.blocks().all(|it| cfg.is_reachable(it) == reachable.contains(&it)));
        check_tree(&cfg, cfg.dominators(), &[cfg.entry()], |it| cfg.successors(it));
        let theirs = simple_fast(&petgraph_of(&cfg, &all), NodeIndex::new(0));
        for block in cfg.blocks() {
            let expected = theirs.immediate_dominator(NodeIndex::new(block.index())).map(NodeIndex::index);
            prop_assert_eq!(cfg.dominators().immediate(block).map(BlockId::index), expected);
        }

        let is_closed = |set: &Blocks| set.iter().all(|&it| cfg.successors(it).iter().all(|next| set.contains(next)));
        let exits: Vec<_> = components(&cfg, &all).into_iter().filter(is_closed).filter_map(|set| set.last().copied()).collect();
        check_tree(&cfg, cfg.post_dominators(), &exits, |it| cfg.predecessors(it));

        check_loops(&cfg, &reachable, None, 0);
        for &from in &reachable {
            prop_assert!(cfg.successors(from).iter().all(|&to| from < to || cfg.loops().contains(to, from)));
        }
    }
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
