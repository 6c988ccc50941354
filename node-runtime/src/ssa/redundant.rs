//! Finding the parameters that always get one value.
//!
//! Call a parameter a *join*. Draw an edge from a root to each other value, and from each argument
//! to its join. A join is needed exactly if only the root dominates it there. Otherwise all that
//! reaches it comes through its highest other dominator, which can take its place. That finds whole
//! cycles of needless joins, in irreducible loops too, in O(e log n).

use rustc_hash::FxHashMap;

use crate::flow::BlockId;
use crate::flow::adjacency::Adjacency;
use crate::flow::lengauer_tarjan::immediate_dominators;
use crate::flow::search::Search;
use crate::schema::NodeId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    Node(NodeId),
    /// The number of a join.
    Join(u32),
}

const ROOT: BlockId = BlockId::from_index(0);

/// By join: the value that stands for it, which is the join itself if it is needed. `arguments`
/// has a list for each join.
pub fn stand_ins(arguments: &Adjacency<Value>) -> Vec<Value> {
    let joins = (0..arguments.len() as u32).map(Value::Join);
    // By vertex, less one for the root: the joins, then the nodes.
    let mut values: Vec<_> = joins.collect();
    let is_needed = plainly_needed(arguments);
    if !is_needed.contains(&false) {
        return values;
    }
    let mut vertices = FxHashMap::default();
    let edge_count = arguments.items().len();
    let mut predecessors = Adjacency::with_capacity(1 + 2 * arguments.len(), 2 * edge_count);
    predecessors.close_list();
    for (join, &is_needed) in is_needed.iter().enumerate() {
        if is_needed {
            predecessors.push_list([ROOT]);
            continue;
        }
        for &argument in arguments.of(join) {
            let vertex = match argument {
                Value::Join(number) => number as usize + 1,
                Value::Node(node) => *vertices.entry(node).or_insert_with(|| {
                    values.push(argument);
                    values.len()
                }),
            };
            predecessors.push(BlockId::from_index(vertex));
        }
        predecessors.close_list();
    }
    for _ in 0..vertices.len() {
        predecessors.push_list([ROOT]);
    }

    let search = Search::from_root(&predecessors.reversed(), ROOT);
    let dominators = immediate_dominators(&search, &predecessors);
    for vertex in &search.preorder[1..] {
        let dominator = dominators[vertex.index()] as usize;
        if dominator != ROOT.index() {
            values[vertex.index() - 1] = values[dominator - 1];
        }
    }
    values.truncate(arguments.len());
    values
}

/// By join: whether it has two different arguments that only the root dominates. Most needed joins
/// do, and can hang on the root with no more search.
fn plainly_needed(arguments: &Adjacency<Value>) -> Vec<bool> {
    let mut is_needed = vec![false; arguments.len()];
    // The arguments come first in a function's order, and last in the order of the builder's search.
    for join in (0..arguments.len()).rev().chain(0..arguments.len()) {
        if is_needed[join] {
            continue;
        }
        let mut below_root = arguments.of(join).iter().filter(|argument| match argument {
            Value::Node(_) => true,
            Value::Join(number) => is_needed[*number as usize],
        });
        let first = below_root.next();
        is_needed[join] = below_root.any(|other| Some(other) != first);
    }
    is_needed
}

#[cfg(test)]
mod tests {
    use super::Value::{Join, Node};
    use super::*;

    const A: Value = Node(NodeId::from_index(10));
    const B: Value = Node(NodeId::from_index(11));

    fn solve(lists: &[&[Value]]) -> Vec<Value> {
        let mut arguments = Adjacency::new();
        for list in lists {
            arguments.push_list(list.iter().copied());
        }
        stand_ins(&arguments)
    }

    #[test]
    fn a_cycle_with_one_way_in_is_needless() {
        assert_eq!(solve(&[&[A, Join(1)], &[A, Join(0)]]), [A, A]);
    }

    #[test]
    fn a_cycle_below_a_needed_join_becomes_that_join() {
        let lists: [&[Value]; 3] = [&[A, B, Join(2)], &[Join(0), Join(2)], &[Join(0), Join(1)]];
        assert_eq!(solve(&lists), [Join(0); 3]);
    }

    #[test]
    fn joins_that_swap_are_needed() {
        assert_eq!(solve(&[&[A, Join(1)], &[B, Join(0)]]), [Join(0), Join(1)]);
    }
}
