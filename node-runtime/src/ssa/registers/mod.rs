//! The way out of SSA form: values share registers wherever their lives allow.

mod groups;
mod spans;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use self::groups::Groups;
use self::spans::Lives;
use super::Body;
use crate::graph::Graph;
use crate::maps::{NodeMap, NodeSet};
use crate::schema::{Node, NodeId};

/// Gives each value a register, of which there may be any number: the locals of WebAssembly, of C
/// or of a bytecode.
///
/// - Two values share a register only if they are of one kind, and never live at once. An
///   instruction's result may share with an operand that it is the last to use.
/// - An argument gets the register of its parameter where it can. For the others, copy on the edge,
///   reading all before writing any.
/// - The entry's parameters get the first registers, in order.
#[derive(Clone, Debug)]
pub struct Registers<K> {
    by_value: NodeMap<u32>,
    kinds: Vec<K>,
}

impl<K: Copy + Eq + Hash> Registers<K> {
    /// `kind_of` is asked about each parameter and instruction, and gives its type or its class of
    /// registers, or `None` if it needs no register. It takes about the time that
    /// [`Liveness`](super::Liveness) does, and memory only for each gap in a value's life.
    ///
    /// # Panics
    /// If the function has regions. Lower them first.
    pub fn assign<B: Node>(
        graph: &Graph,
        body: &Body<B>,
        kind_of: impl FnMut(NodeId) -> Option<K>,
    ) -> Self {
        body.refuse_regions(graph, "`Registers`")
            .unwrap_or_else(|why| panic!("{why}"));
        let lives = Lives::new(graph, body, kind_of);
        let mut groups = Groups::new(&lives.spans);
        for (parameter, argument) in copies_by_worth(body) {
            if let Some(receiver) = lives.number_of(parameter)
                && let Some(sender) = lives.number_of(argument)
                && lives.values[receiver].kind == lives.values[sender].kind
            {
                groups.try_to_unite(receiver, sender);
            }
        }

        let held_until = holds_across_loops(body, &lives, &mut groups);

        // Values are numbered in the order of their definitions, so this is a linear scan.
        let mut pool = Pool::default();
        let mut by_group = vec![None; lives.values.len()];
        let mut by_value = NodeMap::with_capacity(graph.id_bound());
        for (number, value) in lives.values.iter().enumerate() {
            let group = groups.leader(number);
            let register = by_group[group].get_or_insert_with(|| {
                let extent = groups.extent(group);
                pool.take(value.kind, extent.start, extent.end.max(held_until[group]))
            });
            by_value.insert(value.node, *register);
        }
        Registers {
            by_value,
            kinds: pool.kinds,
        }
    }

    /// The value's register, if it has one. A floating value has none.
    #[inline]
    pub fn get(&self, value: impl Into<NodeId>) -> Option<usize> {
        self.by_value.get(value).map(|&register| register as usize)
    }

    /// The kind of each register.
    pub fn kinds(&self) -> &[K] {
        &self.kinds
    }
}

/// By group: how long it keeps its register at least. A loop's parameter keeps it while its next
/// argument lives. Otherwise the argument of another could take it, and the copies would be a swap.
fn holds_across_loops<B: Node, K>(
    body: &Body<B>,
    lives: &Lives<K>,
    groups: &mut Groups<'_>,
) -> Vec<u32> {
    let mut held_until = vec![0; lives.values.len()];
    for edge in body.all_edges().filter(|edge| edge.to <= edge.from) {
        for (&parameter, &argument) in body.parameters(edge.to).iter().zip(body.arguments(edge)) {
            if let Some(receiver) = lives.number_of(parameter)
                && let Some(sender) = lives.number_of(argument)
            {
                let [receiver, sender] = [receiver, sender].map(|it| groups.leader(it));
                held_until[receiver] = held_until[receiver].max(groups.extent(sender).end);
            }
        }
    }
    held_until
}

/// Each parameter with each of its arguments, those first that gain most by sharing a register: the
/// ones in the deepest loops, and then the ones that pass on a parameter, as an unchanged variable
/// does.
fn copies_by_worth<B: Node>(body: &Body<B>) -> impl Iterator<Item = (NodeId, NodeId)> {
    let cfg = body.cfg();
    let mut copies = Vec::new();
    if body.join_count() > 0 {
        let parameters: NodeSet = cfg
            .blocks()
            .flat_map(|it| body.parameters(it))
            .copied()
            .collect();
        for edge in body.all_edges() {
            let depth = cfg.loops().depth(edge.from).min(cfg.loops().depth(edge.to));
            for (&parameter, &argument) in body.parameters(edge.to).iter().zip(body.arguments(edge))
            {
                let worth = (depth as u32, parameters.contains(argument));
                copies.push((Reverse(worth), parameter, argument));
            }
        }
    }
    copies.sort_by_key(|&(worth, ..)| worth);
    copies
        .into_iter()
        .map(|(_, parameter, argument)| (parameter, argument))
}

struct Pool<K> {
    /// By register.
    kinds: Vec<K>,
    /// Registers with the position at which each is free again, the earliest on top.
    busy: BinaryHeap<Reverse<(u32, u32)>>,
    /// The lowest on top.
    free: FxHashMap<K, BinaryHeap<Reverse<u32>>>,
}

impl<K> Default for Pool<K> {
    fn default() -> Self {
        Pool {
            kinds: Vec::new(),
            busy: BinaryHeap::new(),
            free: FxHashMap::default(),
        }
    }
}

impl<K: Copy + Eq + Hash> Pool<K> {
    /// The lowest register of the kind that is free from `start` on. No call has an earlier start
    /// than the one before it.
    fn take(&mut self, kind: K, start: u32, end: u32) -> u32 {
        while let Some(&Reverse((free_from, register))) = self.busy.peek()
            && free_from <= start
        {
            self.busy.pop();
            let alike = self.free.entry(self.kinds[register as usize]).or_default();
            alike.push(Reverse(register));
        }
        let register = match self.free.get_mut(&kind).and_then(BinaryHeap::pop) {
            Some(Reverse(register)) => register,
            None => {
                self.kinds.push(kind);
                self.kinds.len() as u32 - 1
            }
        };
        self.busy.push(Reverse((end, register)));
        register
    }
}
