//! Compiling callees before their callers.

use super::Calls;
use super::ir::code_of;
use crate::flow::BlockId;
use crate::flow::adjacency::Adjacency;
use crate::flow::search::Search;
use crate::graph::Graph;
use crate::phase::{Batch, BatchError, Context, PhaseResult, Runner};

/// Which functions call which, each known by its number. It compiles them bottom-up, for
/// [`Inlining`](super::Inlining).
#[derive(Clone, Debug)]
pub struct CallGraph {
    /// By function: how many rounds come before its own. Those of one cycle share a round.
    rounds: Vec<usize>,
}

impl CallGraph {
    /// `callees` has a list for each function. A number past the last function, such as that of an
    /// import, is ignored. It is linear.
    pub fn new(callees: impl IntoIterator<Item: IntoIterator<Item = usize>>) -> Self {
        let lists: Vec<_> = callees.into_iter().collect();
        let count = lists.len();
        let mut calls = Adjacency::new();
        for list in lists {
            let known = list.into_iter().filter(|&callee| callee < count);
            calls.push_list(known.map(BlockId::from_index));
        }

        // Kosaraju's algorithm: in this order, each search finds one cycle or one function, all of
        // whose other callees have been found.
        let callers = calls.reversed();
        let mut upwards = Search::new(count);
        for function in (0..count).map(BlockId::from_index) {
            upwards.extend(&callers, function);
        }
        let mut downwards = Search::new(count);
        let mut rounds: Vec<Option<usize>> = vec![None; count];
        for &function in upwards.postorder.iter().rev() {
            let found_before = downwards.preorder.len();
            downwards.extend(&calls, function);
            let members = &downwards.preorder[found_before..];
            let called = members.iter().flat_map(|it| calls.of(it.index()));
            let latest = called.filter_map(|callee| rounds[callee.index()]).max();
            for member in members {
                rounds[member.index()] = Some(latest.map_or(0, |round| round + 1));
            }
        }
        CallGraph {
            rounds: rounds.into_iter().flatten().collect(),
        }
    }

    /// The direct calls among these functions.
    pub fn of<I: Calls>(ir: &I, functions: &[Graph]) -> Self {
        CallGraph::new(functions.iter().map(|graph| {
            let blocks = graph.nodes_of::<I::Block>();
            let code = blocks.flat_map(|block| code_of(ir, graph, block));
            code.filter_map(|instruction| ir.callee(graph, instruction))
        }))
    }

    /// Moves the functions that `is_late` picks to a last round. They are given the outputs of all
    /// others, so their callees need not be listed, and no function is given theirs. That suits
    /// those which are too large to be inlined.
    #[must_use]
    pub fn postpone(mut self, mut is_late: impl FnMut(usize) -> bool) -> Self {
        let last = self.round_count();
        for (function, round) in self.rounds.iter_mut().enumerate() {
            if is_late(function) {
                *round = last;
            }
        }
        self
    }

    fn round_count(&self) -> usize {
        self.rounds.iter().max().map_or(0, |last| last + 1)
    }

    /// As [`Runner::run`], with an item for each function. `work` is also given the outputs so far,
    /// by function. They include those of all its callees, except any that call it back or are
    /// postponed, and are the same for any number of threads.
    ///
    /// ```
    /// use node_runtime::{Runner, ssa::CallGraph};
    ///
    /// // Each function's need of stack: its own frame, and the most that a callee needs.
    /// let functions = [(16, vec![1, 2]), (8, vec![2]), (32, vec![])];
    /// let calls = CallGraph::new(functions.iter().map(|(_, callees)| callees.clone()));
    /// let batch = calls.compile(&Runner::new(), functions, |(frame, callees), done, _| {
    ///     let deepest = callees.iter().filter_map(|&callee| done[callee]).max();
    ///     Ok(frame + deepest.unwrap_or(0))
    /// })?;
    /// assert_eq!(batch.outputs, [56, 40, 32]);
    /// # Ok::<(), node_runtime::BatchError>(())
    /// ```
    ///
    /// # Errors
    /// That of the first function that failed, in the first round in which any did.
    ///
    /// # Panics
    /// If there is not one item for each function.
    pub fn compile<T: Send, R: Send + Sync>(
        &self,
        runner: &Runner<'_>,
        items: impl IntoIterator<Item = T>,
        work: impl Fn(T, &[Option<R>], &mut Context) -> PhaseResult<R> + Sync,
    ) -> Result<Batch<R>, BatchError> {
        let items: Vec<_> = items.into_iter().collect();
        assert_eq!(items.len(), self.rounds.len(), "one item for each function");
        let mut rounds: Vec<Vec<_>> = (0..self.round_count()).map(|_| Vec::new()).collect();
        for (function, item) in items.into_iter().enumerate() {
            rounds[self.rounds[function]].push((function, item));
        }
        runner.run_in_rounds(rounds, work)
    }
}
