//! The scheduler and its result.

use std::fmt;

use super::adjacency::{Adjacency, BlockId};
use super::blocks::Blocks;
use super::description::Description;
use super::local_order::order_blocks;
use super::phis::check_phis;
use super::placement::{Placed, place};
use super::speculation::complaint;
use super::{Cfg, ControlFlow, Placement};
use crate::graph::Graph;
use crate::schema::{Error, ErrorKind, NodeId, Result};

/// Puts a graph's nodes into blocks.
///
/// It takes O(e log n), where an edge is also each pair of a node that reads a state of memory and
/// one that overwrites it. For a floating node with effects that is not in the block of a use, it
/// also searches the blocks between.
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
/// let block = schedule.cfg().entry();
/// assert_eq!(schedule.nodes(block), [NodeId::from(start), one.into(), end.into()]);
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

    /// Whether to make the best of a broken graph, as a viewer must: cycles are cut somewhere, and
    /// answers that make no sense are left out. Only a missing entry is then an error.
    #[must_use]
    pub fn lenient(self, is_lenient: bool) -> Self {
        Scheduler { is_lenient, ..self }
    }

    /// Schedules the graph. Whether each definition dominates its uses is for [`Schedule::check`]
    /// to say.
    ///
    /// # Errors
    /// [`Cycle`](ErrorKind::Cycle), with its [nodes](Error::nodes), if nodes depend on each other
    /// with no phi between. [`BadControlFlow`](ErrorKind::BadControlFlow) if there is no entry, if
    /// control leads to a node that is not control, if the description names a dead node, or if a
    /// phi's operands do not fit its predecessors. [`Speculation`](ErrorKind::Speculation) if a node
    /// with effects has no place but on a path that does not need it.
    pub fn run(&self, graph: &Graph) -> Result<Schedule> {
        let description = Description::new(graph, &self.flow)?;
        let blocks = Blocks::new(&description, &|node| self.flow.starts_block(graph, node));
        schedule(graph, description, blocks, self.placement, self.is_lenient)
    }
}

/// The part of a run that does not depend on the type of the description, so it is compiled once.
fn schedule(
    graph: &Graph,
    description: Description,
    blocks: Blocks,
    placement: Placement,
    is_lenient: bool,
) -> Result<Schedule> {
    let mut cycle = Vec::new();
    let Placed {
        block_of,
        speculated,
    } = place(&description, &blocks, placement, &mut cycle);
    let nodes = order_blocks(&description, &blocks, &block_of, &mut cycle);
    if !is_lenient {
        if let Some(flaw) = &description.flaw {
            return Err(flaw.clone());
        }
        if !cycle.is_empty() {
            return Err(cycle_error(graph, cycle));
        }
        check_phis(graph, &description, &blocks)?;
        if let Some(&first) = speculated.first() {
            let block = block_of[first.index()].expect("it runs in a block");
            let message = format!("cannot place {}: {}", graph.label(first), complaint(block));
            return Err(Error::new(ErrorKind::Speculation, message).about(speculated));
        }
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
    const MAX_NAMES: usize = 20;

    let named = cycle.iter().take(MAX_NAMES);
    let mut names: Vec<_> = named.map(|&id| graph.label(id)).collect();
    if cycle.len() > MAX_NAMES {
        names.push(format!("and {} more", cycle.len() - MAX_NAMES));
    }
    let names = names.join(", ");
    let message = format!("a cycle with no phi cannot be scheduled: {names}");
    Error::new(ErrorKind::Cycle, message).about(cycle)
}

/// Blocks, and the nodes of each in order. It does not follow later edits of the graph.
///
/// A block has its phis first, its control nodes in their order, and each definition before its
/// uses.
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

    /// The nodes in no block, in id order: the ignored ones, and floating ones that no reachable
    /// block needs.
    pub fn unplaced(&self) -> &[NodeId] {
        &self.unplaced
    }

    /// Puts a node at `position` among the other nodes of `block`, unchecked. It costs the whole
    /// schedule.
    ///
    /// # Panics
    /// If the block is not of this schedule, or has fewer other nodes than `position`.
    pub fn move_node(&mut self, node: impl Into<NodeId>, block: BlockId, position: usize) {
        let node = node.into();
        assert!(block.index() < self.nodes.len(), "there is no {block}");
        let mut nodes = Adjacency::new();
        for current in self.cfg.blocks() {
            let mut members = self.nodes(current).to_vec();
            members.retain(|&other| other != node);
            if current == block {
                members.insert(position, node);
            }
            nodes.push_list(members);
        }
        self.nodes = nodes;
        if self.block_of.len() <= node.index() {
            self.block_of.resize(node.index() + 1, None);
        }
        self.block_of[node.index()] = Some(block);
        self.unplaced.retain(|&other| other != node);
    }

    /// The graph, block by block. Nodes that have since been removed are left out.
    pub fn display<'a>(&'a self, graph: &'a Graph) -> impl fmt::Display + 'a {
        Listing {
            schedule: self,
            graph,
        }
    }
}

struct Listing<'a> {
    schedule: &'a Schedule,
    graph: &'a Graph,
}

impl Listing<'_> {
    fn write_heading(&self, f: &mut fmt::Formatter<'_>, block: BlockId) -> fmt::Result {
        let cfg = self.schedule.cfg();
        write!(f, "{block}")?;
        let mut separator = " -> ";
        for next in cfg.successors(block) {
            write!(f, "{separator}{next}")?;
            separator = ", ";
        }
        let depth = cfg.loops().depth(block);
        if !cfg.is_reachable(block) {
            write!(f, " (unreachable)")?;
        } else if depth > 0 {
            write!(f, " (loop depth {depth})")?;
        }
        writeln!(f)
    }

    fn write_nodes(&self, f: &mut fmt::Formatter<'_>, nodes: &[NodeId]) -> fmt::Result {
        for &id in nodes {
            if self.graph.contains(id) {
                writeln!(f, "  {}", self.graph.display(id))?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Listing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for block in self.schedule.cfg().blocks() {
            self.write_heading(f, block)?;
            self.write_nodes(f, self.schedule.nodes(block))?;
        }
        let unplaced = self.schedule.unplaced();
        if !unplaced.is_empty() {
            writeln!(f, "(no block)")?;
        }
        self.write_nodes(f, unplaced)
    }
}
