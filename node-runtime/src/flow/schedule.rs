//! The scheduler and its result.

use std::fmt;

use super::adjacency::{Adjacency, BlockId};
use super::blocks::Blocks;
use super::description::Description;
use super::local_order::order_blocks;
use super::placement::place;
use super::{Cfg, ControlFlow, Placement};
use crate::graph::Graph;
use crate::schema::{Error, ErrorKind, NodeId, Result};

/// Puts a graph's nodes into blocks, in O(e log n).
///
/// ```
/// use node_runtime::flow::{ControlFlow, Scheduler};
/// use node_runtime::prelude::*;
///
/// #[derive(Node)]
/// struct Start(#[successor] NodeId);
/// #[derive(Node)]
/// struct Return(#[input] NodeId);
/// #[derive(Node)]
/// struct Const(i64);
///
/// struct Flow;
///
/// impl ControlFlow for Flow {
///     fn entry(&self, graph: &Graph) -> Option<NodeId> {
///         graph.nodes_of::<Start>().next().map(Into::into)
///     }
/// }
///
/// let mut graph = Graph::new();
/// let one = graph.add(Const(1))?;
/// let end = graph.add(Return(one.into()))?;
/// let start = graph.add(Start(end.into()))?;
/// let schedule = Scheduler::new(Flow).run(&graph)?;
/// assert_eq!(schedule.nodes(schedule.cfg().entry()), [NodeId::from(start), one.into(), end.into()]);
/// schedule.check(&graph, &Flow)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scheduler<F> {
    flow: F,
    placement: Placement,
    is_lenient: bool,
}

impl<F: ControlFlow> Scheduler<F> {
    /// A scheduler that hoists [out of loops](Placement::OutOfLoops).
    pub fn new(flow: F) -> Self {
        Scheduler {
            flow,
            placement: Placement::default(),
            is_lenient: false,
        }
    }

    /// Chooses where floating nodes go.
    #[must_use]
    pub fn placement(self, placement: Placement) -> Self {
        Scheduler { placement, ..self }
    }

    /// Whether to make the best of a broken graph, as a viewer must: cycles are cut somewhere, and answers that make
    /// no sense are left out. Only a missing entry is then an error.
    #[must_use]
    pub fn lenient(self, is_lenient: bool) -> Self {
        Scheduler { is_lenient, ..self }
    }

    /// Schedules the graph. Whether each definition dominates its uses is for [`Schedule::check`] to say.
    ///
    /// # Errors
    /// [`Cycle`](ErrorKind::Cycle), with its [nodes](Error::nodes), if nodes depend on each other with no phi
    /// between. [`BadControlFlow`](ErrorKind::BadControlFlow) if there is no entry, if control leads to a node that
    /// is not control, or if the description names a dead node.
    pub fn run(&self, graph: &Graph) -> Result<Schedule> {
        let description = Description::new(graph, &self.flow)?;
        let blocks = Blocks::new(&description, &|node| self.flow.starts_block(graph, node));
        schedule(graph, description, blocks, self.placement, self.is_lenient)
    }
}

fn schedule(
    graph: &Graph,
    description: Description,
    blocks: Blocks,
    placement: Placement,
    is_lenient: bool,
) -> Result<Schedule> {
    let mut cycle = Vec::new();
    let block_of = place(&description, &blocks, placement, &mut cycle);
    let nodes = order_blocks(&description, &blocks, &block_of, &mut cycle);
    let flaw = description
        .flaw
        .or_else(|| (!cycle.is_empty()).then(|| cycle_error(graph, cycle)));
    if let Some(flaw) = flaw.filter(|_| !is_lenient) {
        return Err(flaw);
    }
    let unplaced = graph
        .nodes()
        .filter(|id| block_of[id.index()].is_none())
        .collect();
    Ok(Schedule {
        cfg: blocks.cfg,
        nodes,
        block_of,
        unplaced,
    })
}

fn cycle_error(graph: &Graph, cycle: Vec<NodeId>) -> Error {
    let mut names: Vec<_> = cycle.iter().take(20).map(|&id| graph.label(id)).collect();
    names.extend((cycle.len() > 20).then(|| format!("and {} more", cycle.len() - 20)));
    Error::new(
        ErrorKind::Cycle,
        format!(
            "a cycle with no phi cannot be scheduled: {}",
            names.join(", ")
        ),
    )
    .about(cycle)
}

/// Blocks, and the nodes of each in order. It does not follow later edits of the graph.
///
/// A block has its phis first, its control nodes in their order, and each definition before its uses.
#[derive(Clone, Debug)]
pub struct Schedule {
    cfg: Cfg,
    nodes: Adjacency<NodeId>,
    block_of: Vec<Option<BlockId>>,
    unplaced: Vec<NodeId>,
}

impl Schedule {
    /// The blocks and their edges, with dominators and loops.
    pub fn cfg(&self) -> &Cfg {
        &self.cfg
    }

    /// The block's nodes, in order.
    ///
    /// # Panics
    /// If the block is not of this schedule.
    #[inline]
    pub fn nodes(&self, block: BlockId) -> &[NodeId] {
        self.nodes.of(block.index())
    }

    /// The node's block, if it has one. O(1).
    #[inline]
    pub fn block_of(&self, node: impl Into<NodeId>) -> Option<BlockId> {
        self.block_of.get(node.into().index()).copied().flatten()
    }

    /// The nodes in no block, in id order: the ignored ones, and floating ones that no reachable block needs.
    pub fn unplaced(&self) -> &[NodeId] {
        &self.unplaced
    }

    /// Puts a node at `position` among the other nodes of `block`, unchecked. It costs the whole schedule.
    ///
    /// # Panics
    /// If the block is not of this schedule, or has fewer other nodes than `position`.
    pub fn move_node(&mut self, node: impl Into<NodeId>, block: BlockId, position: usize) {
        let node = node.into();
        let mut members: Vec<_> = self
            .nodes(block)
            .iter()
            .copied()
            .filter(|&other| other != node)
            .collect();
        members.insert(position, node);
        let others = self
            .nodes
            .pairs()
            .filter(|&(index, other)| index != block.index() && other != node);
        self.nodes = Adjacency::from_pairs(
            self.nodes.len(),
            others.chain(members.iter().map(|&it| (block.index(), it))),
        );
        self.block_of
            .resize(self.block_of.len().max(node.index() + 1), None);
        self.block_of[node.index()] = Some(block);
        self.unplaced.retain(|&other| other != node);
    }

    /// The graph, block by block. Nodes that have since been removed are left out.
    pub fn display<'a>(&'a self, graph: &'a Graph) -> impl fmt::Display + 'a {
        Listing(self, graph)
    }
}

struct Listing<'a>(&'a Schedule, &'a Graph);

impl fmt::Display for Listing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Listing(schedule @ Schedule { cfg, unplaced, .. }, graph) = *self;
        let list = |f: &mut fmt::Formatter<'_>, nodes: &[NodeId]| {
            nodes
                .iter()
                .filter(|&&id| graph.contains(id))
                .try_for_each(|&id| writeln!(f, "  {}", graph.display(id)))
        };
        for block in cfg.blocks() {
            write!(f, "{block}")?;
            for (index, next) in cfg.successors(block).iter().enumerate() {
                write!(f, "{}{next}", if index == 0 { " -> " } else { ", " })?;
            }
            match cfg.loops().depth(block) {
                _ if !cfg.is_reachable(block) => writeln!(f, " (unreachable)")?,
                0 => writeln!(f)?,
                depth => writeln!(f, " (loop depth {depth})")?,
            }
            list(f, schedule.nodes(block))?;
        }
        if !unplaced.is_empty() {
            writeln!(f, "(no block)")?;
        }
        list(f, unplaced)
    }
}
