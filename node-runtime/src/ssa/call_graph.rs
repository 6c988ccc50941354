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
    /// That of the postponed functions, which comes after all others.
    last_round: usize,
}

/// What [`CallGraph::compile`] has made of other functions so far.
#[derive(Debug)]
pub struct Outputs<'a, R>(&'a [Option<R>]);

impl<'a, R> Outputs<'a, R> {
    /// The output for the function with this number, if there is one yet.
    pub fn get(&self, function: usize) -> Option<&'a R> {
        self.0.get(function)?.as_ref()
    }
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

        let components = components(&calls);
        let mut rounds: Vec<Option<usize>> = vec![None; count];
        for component in 0..components.len() {
            let members = components.of(component);
            let called = members.iter().flat_map(|it| calls.of(it.index()));
            let latest = called.filter_map(|callee| rounds[callee.index()]).max();
            for member in members {
                rounds[member.index()] = Some(latest.map_or(0, |round| round + 1));
            }
        }
        let rounds: Vec<_> = rounds.into_iter().flatten().collect();
        let last_round = rounds.iter().max().map_or(0, |latest| latest + 1);
        CallGraph { rounds, last_round }
    }

    /// The direct calls among these functions.
    pub fn of<'g, I: Calls>(ir: &I, functions: impl IntoIterator<Item = &'g Graph>) -> Self {
        CallGraph::new(functions.into_iter().map(|graph| {
            let blocks = graph.nodes_of::<I::Block>();
            let code = blocks.flat_map(|block| code_of(ir, graph, block));
            code.filter_map(|instruction| ir.callee(graph, instruction))
        }))
    }

    /// Leaves the functions that `is_late` picks for last. They are given the outputs of all that
    /// are not postponed, so their callees need not be listed, and no function is given theirs.
    /// That suits those which are too large to be inlined.
    #[must_use]
    pub fn postpone(mut self, mut is_late: impl FnMut(usize) -> bool) -> Self {
        for (function, round) in self.rounds.iter_mut().enumerate() {
            if is_late(function) {
                *round = self.last_round;
            }
        }
        self
    }

    /// As [`Runner::run`], with an item for each function. `work` is also given the outputs of its
    /// callees, except any that call it back or are postponed. It may be given others too, and they
    /// are the same for any number of threads.
    ///
    /// ```
    /// use node_runtime::{Runner, ssa::CallGraph};
    ///
    /// // Each function's need of stack: its own frame, and the most that a callee needs.
    /// let functions = [(16, vec![1, 2]), (8, vec![2]), (32, vec![])];
    /// let calls = CallGraph::new(functions.iter().map(|(_, callees)| callees.clone()));
    /// let batch = calls.compile(&Runner::new(), functions, |(frame, callees), done, _| {
    ///     let deepest = callees.iter().filter_map(|&callee| done.get(callee).copied()).max();
    ///     Ok(frame + deepest.unwrap_or(0))
    /// })?;
    /// assert_eq!(batch.outputs, [56, 40, 32]);
    /// # Ok::<(), node_runtime::BatchError>(())
    /// ```
    ///
    /// # Errors
    /// That of a function that failed, the same one for any number of threads. Those that wait for
    /// it are not compiled, and others may not be.
    ///
    /// # Panics
    /// If there is not one item for each function.
    pub fn compile<T: Send, R: Send + Sync>(
        &self,
        runner: &Runner<'_>,
        items: impl IntoIterator<Item = T>,
        work: impl Fn(T, &Outputs<'_, R>, &mut Context) -> PhaseResult<R> + Sync,
    ) -> Result<Batch<R>, BatchError> {
        let items: Vec<_> = items.into_iter().collect();
        assert_eq!(items.len(), self.rounds.len(), "one item for each function");
        let mut rounds: Vec<Vec<_>> = (0..=self.last_round).map(|_| Vec::new()).collect();
        for (function, item) in items.into_iter().enumerate() {
            rounds[self.rounds[function]].push((function, item));
        }
        runner.run_in_rounds(rounds, |item, done, cx| work(item, &Outputs(done), cx))
    }
}

/// A list for each cycle of calls and for each function in none, callees before their callers.
pub fn components(calls: &Adjacency) -> Adjacency {
    // Kosaraju's algorithm: in this order, each search finds one cycle or one function, all of
    // whose other callees have been found.
    let callers = calls.reversed();
    let mut upwards = Search::new(calls.len());
    for function in (0..calls.len()).map(BlockId::from_index) {
        upwards.extend(&callers, function);
    }
    let mut downwards = Search::new(calls.len());
    let mut components = Adjacency::new();
    for &function in upwards.postorder.iter().rev() {
        let found_before = downwards.preorder.len();
        downwards.extend(calls, function);
        if downwards.preorder.len() > found_before {
            components.push_list(downwards.preorder[found_before..].iter().copied());
        }
    }
    components
}
