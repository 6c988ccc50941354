//! The tree workloads.

use node_runtime::Walk;
use node_runtime::prelude::*;

use crate::harness::{Bench, Random, mix};
use crate::recipes::SIZES;

#[derive(Node)]
struct Leaf(i64);

#[derive(Node)]
struct Add(#[child] NodeId, #[child] NodeId);

#[derive(Node)]
struct Block(#[child] Vec<NodeId>);

#[derive(Node)]
struct Root(#[child] NodeId);

#[derive(Clone)]
struct Tree {
    graph: Graph,
    top: NodeId,
    leaves: Vec<Id<Leaf>>,
}

fn grow(graph: &mut Graph, n: usize, random: &mut Random) -> NodeId {
    let rest = n - 1;
    let items = match n {
        1 => return graph.add(Leaf(random.next() as i64)).unwrap().into(),
        2 => vec![grow(graph, 1, random)],
        _ if random.next() & 3 == 0 && rest >= 4 => {
            [rest / 4, rest / 4, rest / 4, rest - rest / 4 * 3]
                .map(|n| grow(graph, n, random))
                .into()
        }
        _ => {
            let add = Add(
                grow(graph, rest / 2, random),
                grow(graph, rest - rest / 2, random),
            );
            return graph.add(add).unwrap().into();
        }
    };
    graph.add(Block(items)).unwrap().into()
}

impl Tree {
    fn empty() -> Self {
        Tree {
            graph: Graph::new(),
            top: NodeId::from_index(0),
            leaves: Vec::new(),
        }
    }

    fn build(&mut self, n: usize) {
        self.top = grow(&mut self.graph, n, &mut Random::new());
        self.graph.add(Root(self.top)).unwrap();
    }

    fn with_leaves(build: impl FnOnce(&mut Tree)) -> Self {
        let mut tree = Tree::empty();
        build(&mut tree);
        Tree {
            leaves: tree.graph.descendants_of(tree.top).collect(),
            ..tree
        }
    }

    #[inline]
    fn weight(&self, id: NodeId) -> u64 {
        self.graph.get::<Leaf>(id).map_or_else(
            || {
                if self.graph.class_of(id).is::<Add>() {
                    1
                } else {
                    2
                }
            },
            |leaf| leaf.0 as u64,
        )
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
        self.graph
            .children(id)
            .fold(mix(hash, self.weight(id)), |hash, child| {
                self.fold_by_recursion(hash, child)
            })
    }

    fn checked_fold(&self) -> u64 {
        self.graph.verify().unwrap();
        self.fold()
    }

    fn replace_leaves(&mut self) {
        for &old in &self.leaves {
            let new = self.graph.add(Leaf(self.graph[old].0 + 1)).unwrap();
            self.graph.replace(old, new).unwrap();
        }
    }
}

pub fn run(bench: &Bench) {
    bench.bytes(
        "tree_bytes_per_node",
        SIZES[1],
        Tree::empty(),
        |it| it.build(SIZES[1]),
        Tree::fold,
    );
    for n in SIZES {
        let fresh = || Tree::with_leaves(|it| it.build(n));
        let tree = fresh();
        bench.row(
            "tree_build_adopt",
            (n, n),
            Tree::empty,
            |it| it.build(n),
            Tree::checked_fold,
        );
        bench.query("tree_visit", (n, n), || tree.fold());
        bench.query("tree_iter", (n, n), || tree.fold_by_recursion(0, tree.top));
        bench.row(
            "tree_verify",
            (n, n),
            || (),
            |()| tree.graph.verify().unwrap(),
            |()| tree.fold(),
        );
        bench.row(
            "tree_deep_copy",
            (n, n),
            fresh,
            |it| it.top = it.graph.deep_copy(it.top).unwrap(),
            Tree::checked_fold,
        );
        // `&mut Graph` needs no lock, and with no subscriber there is no one to tell.
        bench.row(
            "tree_replace tree_replace_raw",
            (n, tree.leaves.len()),
            fresh,
            Tree::replace_leaves,
            Tree::checked_fold,
        );
    }
    for n in [2_000, 20_000] {
        let wide = |tree: &mut Tree| {
            let items = (0..n as i64)
                .map(|value| tree.graph.add(Leaf(value)).unwrap().into())
                .collect();
            tree.top = tree.graph.add(Block(items)).unwrap().into();
        };
        bench.row(
            "wide_replace",
            (n, n),
            || Tree::with_leaves(wide),
            Tree::replace_leaves,
            Tree::checked_fold,
        );
    }
}
