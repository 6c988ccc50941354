//! The tree workloads of workloads.md.

use node_runtime::Walk;
use node_runtime::prelude::*;

use crate::harness::{Bench, Random, mix};
use crate::recipes::{LARGE, SIZES};

const WIDTHS: [usize; 2] = [2_000, 20_000];

#[derive(Node)]
struct Leaf(i64);

#[derive(Node)]
struct Add(#[child] NodeId, #[child] NodeId);

#[derive(Node)]
struct Block(#[child] Vec<NodeId>);

#[derive(Node)]
struct Root(#[child] NodeId);

struct Tree {
    graph: Graph,
    top: NodeId,
    /// In pre-order, once `with_leaves` has listed them.
    leaves: Vec<Id<Leaf>>,
}

/// Adds a tree of exactly `n` nodes.
fn grow(graph: &mut Graph, n: usize, random: &mut Random) -> NodeId {
    if n == 1 {
        return graph.add(Leaf(random.next() as i64)).unwrap().into();
    }
    if n == 2 {
        let only = grow(graph, 1, random);
        return graph.add(Block(vec![only])).unwrap().into();
    }
    let rest = n - 1;
    let wants_block = random.next() & 3 == 0;
    if wants_block && rest >= 4 {
        let quarter = rest / 4;
        let sizes = [quarter, quarter, quarter, rest - 3 * quarter];
        let items = sizes.map(|size| grow(graph, size, random));
        graph.add(Block(items.into())).unwrap().into()
    } else {
        let left = grow(graph, rest / 2, random);
        let right = grow(graph, rest - rest / 2, random);
        graph.add(Add(left, right)).unwrap().into()
    }
}

impl Tree {
    fn empty() -> Self {
        Tree {
            graph: Graph::new(),
            top: NodeId::from_index(0),
            leaves: Vec::new(),
        }
    }

    fn with_leaves(n: usize, build: impl FnOnce(&mut Tree, usize)) -> Self {
        let mut tree = Tree::empty();
        build(&mut tree, n);
        tree.leaves = tree.graph.descendants_of(tree.top).collect();
        tree
    }

    fn build(&mut self, n: usize) {
        self.top = grow(&mut self.graph, n, &mut Random::new());
        self.graph.add(Root(self.top)).unwrap();
    }

    /// One block of `n` leaves.
    fn build_wide(&mut self, n: usize) {
        let mut items = Vec::with_capacity(n);
        for value in 0..n as i64 {
            items.push(self.graph.add(Leaf(value)).unwrap().into());
        }
        self.top = self.graph.add(Block(items)).unwrap().into();
    }

    /// What a node adds to the checksum.
    #[inline]
    fn weight(&self, id: NodeId) -> u64 {
        if let Some(leaf) = self.graph.get::<Leaf>(id) {
            leaf.0 as u64
        } else if self.graph.class_of(id).is::<Add>() {
            1
        } else {
            2
        }
    }

    fn fold(&self) -> u64 {
        let mut hash = 0;
        _ = self.graph.visit(self.top, |id| {
            hash = mix(hash, self.weight(id));
            Walk::Continue
        });
        hash
    }

    fn fold_by_recursion(&self, hash: u64, id: NodeId) -> u64 {
        let children = self.graph.children(id);
        let hash = mix(hash, self.weight(id));
        children.fold(hash, |hash, child| self.fold_by_recursion(hash, child))
    }

    fn checked_fold(&self) -> u64 {
        self.graph.verify().unwrap();
        self.fold()
    }

    fn copy_top(&mut self) {
        self.top = self.graph.deep_copy(self.top).unwrap();
    }

    fn replace_leaves(&mut self) {
        for &old in &self.leaves {
            let value = self.graph[old].0 + 1;
            let new = self.graph.add(Leaf(value)).unwrap();
            self.graph.replace(old, new).unwrap();
        }
    }
}

pub fn run(bench: &Bench) {
    let row = bench.row("tree_bytes_per_node", LARGE);
    row.bytes(Tree::empty(), |tree| tree.build(LARGE), Tree::fold);
    for n in SIZES {
        run_size(bench, n);
    }
    for n in WIDTHS {
        let wide = || Tree::with_leaves(n, Tree::build_wide);
        let row = bench.row("wide_replace", n);
        row.time(wide, Tree::replace_leaves, Tree::checked_fold);
    }
}

fn run_size(bench: &Bench, n: usize) {
    let row = |name| bench.row(name, n);
    let fresh = || Tree::with_leaves(n, Tree::build);
    let tree = fresh();
    row("tree_build_adopt").time(Tree::empty, |tree| tree.build(n), Tree::checked_fold);
    row("tree_visit").query(|| tree.fold());
    row("tree_iter").query(|| tree.fold_by_recursion(0, tree.top));
    row("tree_verify").time(|| (), |()| tree.graph.verify().unwrap(), |()| tree.fold());
    row("tree_deep_copy").time(fresh, Tree::copy_top, Tree::checked_fold);
    // `&mut Graph` needs no lock, and with no subscriber there is no one to tell.
    row("tree_replace")
        .also("tree_replace_raw")
        .per(tree.leaves.len())
        .time(fresh, Tree::replace_leaves, Tree::checked_fold);
}
