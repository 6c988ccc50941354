//! A function's blocks, instructions and arguments, as slices.

mod control;
mod regions;

use std::fmt;
use std::sync::Arc;

pub use self::control::control_flow;
use self::control::flat_control_flow;
use self::regions::Regions;
use super::ir::entry_of;
use super::{Arguments, Effects, Ir, Joins, Phis};
use crate::flow::adjacency::Adjacency;
use crate::flow::{BlockId, Cfg, CfgEdge};
use crate::graph::Graph;
use crate::maps::NodeMap;
use crate::phase::{Context, PhaseResult};
use crate::schema::{Id, Node, NodeId};

/// The reachable blocks of a function, as they were when it was read.
///
/// It does not borrow the graph, so a pass can edit as it walks. Phis are seen as parameters, with
/// an argument on each edge. The methods panic on a block or an edge that is not of its
/// [`cfg`](Self::cfg).
///
/// Regions are seen as the blocks and edges that lowering would give. So an instruction with regions
/// ends its block here, and the rest is another block with the same [`node`](Self::node). The carried
/// values and the results are parameters, where it is known what they get. Only the edges of a
/// block that [ends in a branch](Self::ends_in_branch) can be changed.
pub struct Body<B> {
    cfg: Arc<Cfg<Id<B>>>,
    /// By block.
    parameters: Adjacency<NodeId>,
    /// By block. No list is empty.
    code: Adjacency<NodeId>,
    /// By block: the number of its first edge. Edges are numbered in the order of their sources.
    first_edge: Vec<usize>,
    /// By edge: one for each parameter of its target.
    arguments: Adjacency<NodeId>,
    has_phis: bool,
    id_bound: usize,
    regions: Option<Box<Regions>>,
}

impl<B: Node> Body<B> {
    /// Reads the function in linear time. `cx` keeps the result until the graph changes, and its
    /// `Cfg` until the control flow does.
    ///
    /// # Errors
    /// If there is no entry, a block is empty, or an edge has the wrong number of arguments.
    pub fn read(
        ir: &impl Ir<Block = B>,
        graph: &Graph,
        cx: &mut Context,
    ) -> PhaseResult<Arc<Self>> {
        let request = (
            entry_of(ir, graph)?,
            ir.parameters().field(),
            ir.code().field(),
        );
        cx.kept_or(&request, graph, |cx| Body::read_anew(ir, graph, cx))
    }

    fn read_anew(ir: &impl Ir<Block = B>, graph: &Graph, cx: &mut Context) -> PhaseResult<Self> {
        if graph.has_regions() {
            return Body::read_with_regions(ir, graph);
        }
        let cfg = flat_control_flow(ir, graph, cx)?;
        let count = cfg.blocks().len();
        let mut body = Body {
            cfg,
            parameters: Adjacency::with_capacity(count, count),
            code: Adjacency::with_capacity(count, graph.len()),
            first_edge: Vec::with_capacity(count),
            arguments: Adjacency::with_capacity(0, 0),
            has_phis: matches!(ir.joins(), Joins::Phis(_)),
            id_bound: graph.id_bound(),
            regions: None,
        };
        let mut edge_count = 0;
        for block in body.cfg.blocks() {
            let node = body.node(block);
            let parameters = graph.own_port(node.into(), ir.parameters().field());
            body.parameters
                .push_list_with(|list| parameters.push_targets(list));
            let code = graph.own_port(node.into(), ir.code().field());
            body.code.push_list_with(|list| code.push_targets(list));
            if body.code(block).is_empty() {
                return Err(format!("block {node} has no terminator").into());
            }
            body.first_edge.push(edge_count);
            edge_count += body.cfg.successors(block).len();
        }
        body.arguments = match ir.joins() {
            Joins::Arguments(hooks) => body.read_arguments(hooks, graph, edge_count)?,
            Joins::Phis(hooks) => body.read_phis(hooks, graph, edge_count)?,
        };
        Ok(body)
    }

    fn read_arguments(
        &self,
        hooks: &dyn Arguments,
        graph: &Graph,
        edge_count: usize,
    ) -> PhaseResult<Adjacency<NodeId>> {
        let mut arguments = Adjacency::with_capacity(edge_count, 4 * self.join_count());
        for block in self.cfg.blocks() {
            if self.cfg.successors(block).is_empty() {
                continue;
            }
            if let Some(regions) = self
                .regions
                .as_ref()
                .filter(|_| !self.ends_in_branch(block))
            {
                self.push_passed(graph, regions, block, &mut arguments);
                continue;
            }
            let branch = self.terminator(block);
            let first = arguments.len();
            hooks.each_list(graph, branch, &mut |list| {
                arguments.push_list(list.iter().copied());
            });
            for edge in self.edges(block) {
                let passed = arguments.of(first + edge.index).len();
                let wanted = self.parameters(edge.to).len();
                if passed != wanted {
                    let mismatch = count_mismatch(passed, self.node(edge.to).into(), wanted);
                    return Err(format!("branch {branch} {mismatch}").into());
                }
            }
        }
        Ok(arguments)
    }

    fn read_phis(
        &self,
        hooks: &dyn Phis<B>,
        graph: &Graph,
        edge_count: usize,
    ) -> PhaseResult<Adjacency<NodeId>> {
        let edges_into = self.edges_by_target();
        // By block: the last phi that had a value from there, and that value.
        let mut offers = vec![None; self.cfg.blocks().len()];
        let mut incoming = Vec::new();
        let mut pairs = Vec::new();
        for block in self.cfg.blocks().skip(1) {
            for &phi in self.parameters(block) {
                hooks.incoming(graph, phi, &mut incoming);
                for (source, value) in incoming.drain(..) {
                    if let Some(source) = self.cfg.block(&source) {
                        offers[source.index()] = Some((phi, value));
                    }
                }
                for &edge in edges_into.of(block.index()) {
                    let offer = offers[edge.from.index()].filter(|&(owner, _)| owner == phi);
                    let Some((_, value)) = offer else {
                        let source = self.node(edge.from);
                        return Err(format!("phi {phi} has no value from block {source}").into());
                    };
                    pairs.push((self.edge_number(edge), value));
                }
            }
        }
        Ok(Adjacency::from_pairs(edge_count, pairs.into_iter()))
    }

    /// The control-flow graph, with its dominators and loops. Its blocks are in reverse postorder.
    #[inline]
    pub fn cfg(&self) -> &Cfg<Id<B>> {
        &self.cfg
    }

    /// The node that is this block.
    #[inline]
    pub fn node(&self, block: BlockId) -> Id<B> {
        *self.cfg.label(block)
    }

    /// The block's parameters or phis.
    #[inline]
    pub fn parameters(&self, block: BlockId) -> &[NodeId] {
        self.parameters.of(block.index())
    }

    /// The block's instructions, with the terminator last.
    #[inline]
    pub fn code(&self, block: BlockId) -> &[NodeId] {
        self.code.of(block.index())
    }

    /// The block's last instruction: a terminator, or one that has regions.
    #[inline]
    pub fn terminator(&self, block: BlockId) -> NodeId {
        let code = self.code(block);
        code[code.len() - 1]
    }

    /// The edges out of the block, in the order of its terminator's successors.
    #[inline]
    pub fn edges(&self, from: BlockId) -> impl ExactSizeIterator<Item = CfgEdge> {
        let targets = self.cfg.successors(from).iter().enumerate();
        targets.map(move |(index, &to)| CfgEdge { from, index, to })
    }

    /// The block's edge with this number, in constant time.
    pub(in crate::ssa) fn edge(&self, from: BlockId, index: usize) -> CfgEdge {
        let to = self.cfg.successors(from)[index];
        CfgEdge { from, index, to }
    }

    /// The value that the edge gives each parameter of its target.
    #[inline]
    pub fn arguments(&self, edge: CfgEdge) -> &[NodeId] {
        let target = self.cfg.successors(edge.from).get(edge.index);
        assert!(target == Some(&edge.to), "the edge is not of this body");
        self.arguments.of(self.edge_number(edge))
    }

    #[inline]
    fn edge_number(&self, edge: CfgEdge) -> usize {
        self.first_edge[edge.from.index()] + edge.index
    }

    /// The block's instructions before the terminator.
    #[inline]
    pub(super) fn straight_code(&self, block: BlockId) -> &[NodeId] {
        let code = self.code(block);
        &code[..code.len() - 1]
    }

    pub(super) fn all_edges(&self) -> impl Iterator<Item = CfgEdge> {
        self.cfg.blocks().flat_map(|block| self.edges(block))
    }

    /// By block: the edges into it.
    pub(super) fn edges_by_target(&self) -> Adjacency<CfgEdge> {
        let mut pairs = Vec::with_capacity(self.arguments.len());
        for block in self.cfg.blocks() {
            pairs.extend(self.edges(block).map(|edge| (edge.to.index() as u32, edge)));
        }
        Adjacency::from_listed_pairs(self.cfg.blocks().len(), &pairs)
    }

    /// The arguments of all edges out of the block.
    #[inline]
    pub(super) fn all_arguments(&self, block: BlockId) -> &[NodeId] {
        let first = self.first_edge[block.index()];
        let count = self.cfg.successors(block).len();
        self.arguments.of_all(first..first + count)
    }

    /// The terminator's inputs without its arguments, in no sure order.
    pub(super) fn branch_operands(
        &self,
        graph: &Graph,
        block: BlockId,
    ) -> impl Iterator<Item = NodeId> {
        let held = match &self.regions {
            Some(regions) if !self.ends_in_branch(block) => regions.passed.of(block.index()),
            _ if self.has_phis => &[],
            _ => self.all_arguments(block),
        };
        // Should the fields be in another order, some arguments stay, which errs on the safe side.
        let mut unmatched = held.iter().peekable();
        let inputs = graph.inputs(self.terminator(block));
        inputs.filter(move |input| unmatched.next_if_eq(&input).is_none())
    }

    /// Whether the terminator does nothing but go to its one successor.
    pub(super) fn ends_in_jump(&self, ir: &impl Ir, graph: &Graph, block: BlockId) -> bool {
        self.cfg.successors(block).len() == 1 && self.only_branches(ir, graph, block)
    }

    /// Whether the terminator has no effect but to pick a successor, and no use as a value.
    pub(super) fn only_branches(&self, ir: &impl Ir, graph: &Graph, block: BlockId) -> bool {
        let terminator = self.terminator(block);
        self.ends_in_branch(block)
            && ir.effects(graph, terminator) == Effects::TERMINATOR
            && graph.use_count(terminator) == 0
    }

    /// The parameters of the blocks after the entry.
    pub(super) fn joins(&self) -> &[NodeId] {
        self.parameters.of_all(1..self.parameters.len())
    }

    pub(super) fn join_count(&self) -> usize {
        self.joins().len()
    }

    /// How many instructions there are.
    pub(super) fn instruction_count(&self) -> usize {
        self.code.items().len()
    }

    /// The block of each parameter and instruction.
    pub(super) fn homes(&self) -> NodeMap<BlockId> {
        let mut homes = NodeMap::with_capacity(self.id_bound);
        for block in self.cfg.blocks() {
            for &value in self.parameters(block).iter().chain(self.code(block)) {
                homes.insert(value, block);
            }
        }
        if let Some(regions) = &self.regions {
            homes.extend(regions.given.iter().copied());
        }
        homes
    }
}

impl<B: Node> fmt::Debug for Body<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let blocks = self.cfg.blocks();
        let entries = blocks.map(|it| (self.node(it), (self.parameters(it), self.code(it))));
        f.debug_map().entries(entries).finish()
    }
}

/// What to say of a branch whose arguments do not fit.
pub fn count_mismatch(passed: usize, target: NodeId, wanted: usize) -> String {
    let plural = if passed == 1 { "" } else { "s" };
    format!("passes {passed} argument{plural} to block {target}, which takes {wanted}")
}
