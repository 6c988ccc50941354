//! Which functions may be inlined.

use rustc_hash::FxHashMap;

use super::Inlining;
use crate::flow::BlockId;
use crate::flow::adjacency::Adjacency;
use crate::graph::Graph;
use crate::schema::{Effects, Id, Node, NodeId};
use crate::ssa::Calls;
use crate::ssa::call_graph::components;
use crate::ssa::form::unsupported;
use crate::ssa::ir::code_of;
use crate::ssa::regions::{WayOut, region_around};

/// How many times the size limit a callee may come to, once later runs have inlined its own calls.
const MAX_EXPANSION: usize = 16;

/// A function that can be copied into a caller.
pub struct Callee<'a, B> {
    pub graph: &'a Graph,
    pub entry: Id<B>,
    /// The blocks that return, each with its terminator. There is at least one.
    pub returns: Vec<(Id<B>, NodeId)>,
    pub result_count: usize,
    /// The function's own, without those of regions.
    pub blocks: Vec<Id<B>>,
}

impl<'a, B: Node> Callee<'a, B> {
    fn read(ir: &impl Calls<Block = B>, graph: &'a Graph) -> Option<Self> {
        let entry = ir.entry(graph).filter(|&entry| graph.contains(entry))?;
        let mut returns = Vec::new();
        let mut blocks = Vec::new();
        for block in graph.nodes_of() {
            let end = code_of(ir, graph, block).next_back()?;
            if region_around(graph, block).is_some() {
                // No jump could take the place of a return there.
                let is_return = ir.is_return(graph, end) || graph.class_of(end).meaning.returns;
                if is_return || WayOut::of(graph, end) == WayOut::Unknown {
                    return None;
                }
                continue;
            }
            blocks.push(block);
            if graph.successors(end).next().is_some() {
                continue;
            }
            // Any way out but a return or a trap may be a tail call, or a return that does not say
            // so. Its copy would leave the caller.
            let effects = ir.effects(graph, end).without(Effects::TERMINATOR);
            if ir.callee(graph, end).is_some() || graph.class_of(end).meaning.callee.is_some() {
                return None;
            } else if ir.is_return(graph, end) && effects == Effects::PURE {
                returns.push((block, end));
            } else if ir.is_return(graph, end)
                || graph.inputs(end).next().is_some()
                || effects != Effects::MAY_TRAP
            {
                return None;
            }
        }
        let mut counts = returns.iter().map(|&(_, end)| graph.inputs(end).count());
        let result_count = counts.next()?;
        let do_agree = counts.all(|count| count == result_count);
        (do_agree && unsupported(ir, graph, entry).is_empty()).then_some(Callee {
            graph,
            entry,
            returns,
            result_count,
            blocks,
        })
    }
}

/// By number: those of `called`, and of the functions that they call in turn, that may be inlined.
///
/// None is on a cycle of such functions, and none expands without bound. So a pass that runs again
/// and again comes to an end.
pub fn inlinable<'a, I: Calls>(
    pass: &Inlining<'a, I>,
    called: impl Iterator<Item = usize>,
) -> FxHashMap<usize, Callee<'a, I::Block>> {
    let ir = &pass.ir;
    let mut found = Candidates {
        pass,
        positions: FxHashMap::default(),
        list: Vec::new(),
    };
    for number in called {
        found.position_of(number);
    }
    if found.list.is_empty() {
        return FxHashMap::default();
    }
    let mut calls = Adjacency::new();
    while let Some((_, callee)) = found.list.get(calls.len()) {
        let graph = callee.graph;
        let code = graph.nodes_of().flat_map(|block| code_of(ir, graph, block));
        let numbers = code.filter_map(|instruction| pass.callee(graph, instruction));
        calls.push_list(numbers.filter_map(|number| found.position_of(number)));
    }

    // By position: its nodes with those of its inlined callees, if it may be inlined itself.
    let mut sizes: Vec<Option<usize>> = vec![None; found.list.len()];
    let components = components(&calls);
    for component in 0..components.len() {
        let &[only] = components.of(component) else {
            continue;
        };
        let called = calls.of(only.index());
        let own_size = found.list[only.index()].1.graph.len();
        let inlined_sizes = called.iter().filter_map(|it| sizes[it.index()]);
        let size = inlined_sizes.fold(own_size, usize::saturating_add);
        let max_size = pass.limit_for(found.list[only.index()].0);
        if !called.contains(&only) && size <= max_size.saturating_mul(MAX_EXPANSION) {
            sizes[only.index()] = Some(size);
        }
    }
    let candidates = found.list.into_iter().zip(sizes);
    candidates
        .filter_map(|(it, size)| size.and(Some(it)))
        .collect()
}

/// The functions found so far that are small, and can be copied.
struct Candidates<'a, 'b, I: Calls> {
    pass: &'b Inlining<'a, I>,
    /// By number of a small function: its place in `list`, if it has one.
    positions: FxHashMap<usize, Option<BlockId>>,
    list: Vec<(usize, Callee<'a, I::Block>)>,
}

impl<I: Calls> Candidates<'_, '_, I> {
    fn position_of(&mut self, number: usize) -> Option<BlockId> {
        let graph = (self.pass.callees)(number)?;
        if graph.len() > self.pass.limit_for(number) {
            return None;
        }
        *self.positions.entry(number).or_insert_with(|| {
            self.list
                .push((number, Callee::read(&self.pass.ir, graph)?));
            Some(BlockId::from_index(self.list.len() - 1))
        })
    }
}
