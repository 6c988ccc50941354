//! Solving dataflow problems over the blocks of a `Cfg`.

use std::borrow::Cow;

use super::Cfg;
use super::adjacency::{Adjacency, BlockId, CfgEdge};
use super::rounds::Rounds;

/// Which way the facts of a [`Dataflow`] problem travel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FlowDirection {
    /// From the entry along the edges, as reaching definitions do.
    Forward,
    /// From the blocks with no successor against the edges, as liveness does.
    Backward,
}

/// A dataflow problem, for [`Cfg::solve`].
///
/// Facts start at [`bottom`](Self::bottom) and rise by [`join`](Self::join). For the solver to end,
/// a fact must be able to rise only so often; with ranges, widen in `join`. For the solution to be
/// the least one, a higher fact must never be transferred to a lower one.
///
/// ```
/// use node_runtime::flow::{BlockId, Cfg, Dataflow, FlowDirection};
///
/// /// Whether some path has passed the given block.
/// struct MayHavePassed(BlockId);
///
/// impl Dataflow for MayHavePassed {
///     type Fact = bool;
///     const DIRECTION: FlowDirection = FlowDirection::Forward;
///
///     fn bottom(&self) -> bool {
///         false
///     }
///
///     fn join(&self, fact: &mut bool, other: &bool) -> bool {
///         let rises = *other && !*fact;
///         *fact |= other;
///         rises
///     }
///
///     fn transfer(&self, block: BlockId, fact: &mut bool) {
///         *fact |= block == self.0;
///     }
/// }
///
/// let edges: [&[usize]; 4] = [&[1], &[2, 3], &[1], &[]];
/// let cfg = Cfg::new(0, |&block: &usize| edges[block].iter().copied());
/// let [header, body] = [1, 2].map(|label| cfg.block(&label).unwrap());
/// let passed = cfg.solve(&MayHavePassed(body));
/// assert!(*passed.at_start(header) && !*passed.at_end(cfg.entry()));
/// ```
pub trait Dataflow {
    /// What is known at one point.
    type Fact: Clone;

    /// Which way facts travel.
    const DIRECTION: FlowDirection;

    /// The fact of a point that no path leads to. Joining it changes nothing: it is the empty set
    /// if `join` unites, and the full set if `join` intersects.
    fn bottom(&self) -> Self::Fact;

    /// The fact at the start of the entry or, going backward, at the end of a block with no
    /// successor. The default is `bottom`.
    fn boundary(&self, block: BlockId) -> Self::Fact {
        _ = block;
        self.bottom()
    }

    /// Makes `fact` hold for the paths of `other` too. Returns whether that changed it.
    fn join(&self, fact: &mut Self::Fact, other: &Self::Fact) -> bool;

    /// Carries a fact through the block, in the problem's direction.
    fn transfer(&self, block: BlockId, fact: &mut Self::Fact);

    /// Carries a fact across an edge, in the problem's direction. This is the place for phis, block
    /// arguments and what a branch has tested. The default leaves the fact as it is.
    fn transfer_edge<'a>(&self, edge: CfgEdge, fact: &'a Self::Fact) -> Cow<'a, Self::Fact> {
        _ = edge;
        Cow::Borrowed(fact)
    }
}

/// The facts at both ends of each block, from [`Cfg::solve`]. Start and end are those of the
/// program, whichever way the facts travelled.
///
/// The methods panic on a block that is not of the `Cfg`.
#[derive(Clone, Debug)]
pub struct DataflowSolution<F> {
    at_start: Vec<F>,
    at_end: Vec<F>,
}

impl<F> DataflowSolution<F> {
    /// The fact before the block's first instruction.
    pub fn at_start(&self, block: BlockId) -> &F {
        &self.at_start[block.index()]
    }

    /// The fact after the block's last instruction.
    pub fn at_end(&self, block: BlockId) -> &F {
        &self.at_end[block.index()]
    }
}

impl<L> Cfg<L> {
    /// The least solution of a dataflow problem. Unreachable blocks take no part, and keep
    /// [`bottom`](Dataflow::bottom).
    ///
    /// It goes in rounds through the blocks in reverse postorder, or backward in postorder. The
    /// first round transfers every block, and later ones only those whose fact has risen. Without
    /// loops there is one round. Problems such as liveness take at most two more than the most back
    /// edges on a path that repeats no block. It keeps two facts for each block.
    pub fn solve<P: Dataflow>(&self, problem: &P) -> DataflowSolution<P::Fact> {
        let mut solver = Solver::new(self, problem);
        while let Some(turn) = solver.rounds.pop() {
            solver.visit(solver.block_at(turn));
        }
        match P::DIRECTION {
            FlowDirection::Forward => DataflowSolution {
                at_start: solver.entering,
                at_end: solver.leaving,
            },
            FlowDirection::Backward => DataflowSolution {
                at_start: solver.leaving,
                at_end: solver.entering,
            },
        }
    }
}

/// A block's *turn* is its place in a round.
struct Solver<'a, P: Dataflow> {
    problem: &'a P,
    /// By reachable block: the edges on which its fact travels on.
    onward: Adjacency<CfgEdge>,
    /// By block: the join of the facts that have travelled to it.
    entering: Vec<P::Fact>,
    /// By block: `entering` as it was last transferred.
    leaving: Vec<P::Fact>,
    rounds: Rounds,
}

impl<'a, P: Dataflow> Solver<'a, P> {
    fn new<L>(cfg: &Cfg<L>, problem: &'a P) -> Self {
        let leaving = vec![problem.bottom(); cfg.blocks().len()];
        let mut entering = leaving.clone();
        let reachable = cfg.blocks().take(cfg.reachable);
        for block in reachable.clone() {
            let is_boundary = match P::DIRECTION {
                FlowDirection::Forward => block == cfg.entry(),
                FlowDirection::Backward => cfg.successors(block).is_empty(),
            };
            if is_boundary {
                entering[block.index()] = problem.boundary(block);
            }
        }

        let edges = reachable.flat_map(|block| cfg.successors.edges_from(block));
        let by_sender = edges.map(|edge| match P::DIRECTION {
            FlowDirection::Forward => (edge.from.index(), edge),
            FlowDirection::Backward => (edge.to.index(), edge),
        });
        Solver {
            problem,
            onward: Adjacency::from_pairs(cfg.reachable, by_sender),
            entering,
            leaving,
            rounds: Rounds::starting_with_all(cfg.reachable),
        }
    }

    fn visit(&mut self, block: BlockId) {
        let fact = &mut self.leaving[block.index()];
        fact.clone_from(&self.entering[block.index()]);
        self.problem.transfer(block, fact);

        for &edge in self.onward.of(block.index()) {
            let receiver = match P::DIRECTION {
                FlowDirection::Forward => edge.to,
                FlowDirection::Backward => edge.from,
            };
            let sent = &self.leaving[block.index()];
            let arrived = self.problem.transfer_edge(edge, sent);
            let known = &mut self.entering[receiver.index()];
            if self.problem.join(known, &arrived) {
                self.rounds.push(self.turn_of(receiver));
            }
        }
    }

    fn turn_of(&self, block: BlockId) -> usize {
        match P::DIRECTION {
            FlowDirection::Forward => block.index(),
            FlowDirection::Backward => self.onward.len() - 1 - block.index(),
        }
    }

    fn block_at(&self, turn: usize) -> BlockId {
        BlockId::from_index(match P::DIRECTION {
            FlowDirection::Forward => turn,
            FlowDirection::Backward => self.onward.len() - 1 - turn,
        })
    }
}
