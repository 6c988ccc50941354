//! What a body knows of regions.

use std::sync::Arc;

use super::Body;
use crate::flow::BlockId;
use crate::flow::adjacency::Adjacency;
use crate::graph::Graph;
use crate::maps::NodeMap;
use crate::phase::PhaseResult;
use crate::schema::{Effects, Node, NodeId, RegionKind};
use crate::ssa::ir::entry_of;
use crate::ssa::regions::segments::{End, Owner, Segment, Segments, Start, result_number};
use crate::ssa::{Ir, Joins};

/// What only a function with regions needs.
pub struct Regions {
    segments: Segments,
    /// By block that ends in an owner or a yield: those of its inputs that are arguments.
    pub passed: Adjacency<NodeId>,
    /// The parameters of each region's first block, also those that get no arguments.
    pub given: Vec<(NodeId, BlockId)>,
}

impl<B: Node> Body<B> {
    /// The `Cfg` is not kept apart, as the version of the control flow does not cover regions.
    #[cold]
    pub(super) fn read_with_regions(ir: &impl Ir<Block = B>, graph: &Graph) -> PhaseResult<Self> {
        let Joins::Arguments(hooks) = ir.joins() else {
            return Err("a function with regions passes arguments, and has no phis".into());
        };
        let (segments, cfg) = Segments::read(graph, entry_of(ir, graph)?)?;
        let count = cfg.blocks().len();
        let mut parameters = Adjacency::with_capacity(count, count);
        let mut code = Adjacency::with_capacity(count, graph.len());
        let mut passed = Adjacency::with_capacity(count, count);
        let mut given = Vec::new();
        let mut first_edge = Vec::with_capacity(count);
        let mut edge_count = 0;
        for (block, segment) in cfg.blocks().zip(&segments.segments) {
            parameters.push_list_with(|list| {
                code.push_list(segments.contents(graph, block, list).iter().copied());
            });
            passed.push_list(segments.passed_by(graph, block));
            if let Start::Region(_) = segment.start {
                given.extend(
                    graph[segment.block]
                        .parameters
                        .iter()
                        .map(|&it| (it.into(), block)),
                );
            }
            first_edge.push(edge_count);
            edge_count += cfg.successors(block).len();
        }
        let mut body = Body {
            cfg: Arc::new(cfg),
            parameters,
            code,
            first_edge,
            arguments: Adjacency::with_capacity(0, 0),
            has_phis: false,
            id_bound: graph.id_bound(),
            regions: Some(Box::new(Regions {
                segments,
                passed,
                given,
            })),
        };
        body.arguments = body.read_arguments(hooks, graph, edge_count)?;
        Ok(body)
    }

    /// Adds a list for each edge out of a block that ends in an owner or a yield.
    pub(super) fn push_passed(
        &self,
        graph: &Graph,
        regions: &Regions,
        block: BlockId,
        lists: &mut Adjacency<NodeId>,
    ) {
        let passed = regions.passed.of(block.index());
        for &target in self.cfg.successors(block) {
            if let Start::After(_) = self.start(target) {
                let results = self.parameters(target).iter();
                lists.push_list(results.map(|&it| passed[result_number(graph, it)]));
            } else {
                lists.push_list(passed.iter().copied());
            }
        }
    }
}

/// # Regions
impl<B: Node> Body<B> {
    /// Whether the graph has any.
    #[inline]
    pub fn has_regions(&self) -> bool {
        self.regions.is_some()
    }

    /// Whether the block's edges are the successors of its terminator. They are not if it ends in
    /// an instruction with regions, or in a [`Yield`](crate::ssa::Yield).
    #[inline]
    pub fn ends_in_branch(&self, block: BlockId) -> bool {
        self.end(block) == End::Branch
    }

    /// The effects of each instruction that has regions, with all that is inside it. It takes
    /// linear time for them all, where [`Graph::effects`] would walk each one's regions anew.
    pub fn region_effects(&self, ir: &impl Ir, graph: &Graph) -> NodeMap<Effects> {
        let owners = self.owners();
        if owners.is_empty() {
            return NodeMap::new();
        }
        let own = |it: &Owner| graph.declared_effects(it.node) | graph.effects_of_flow_in(it.node);
        let mut effects: Vec<_> = owners.iter().map(own).collect();
        for block in self.cfg.blocks() {
            let Some(within) = self.within(block) else {
                continue;
            };
            let code = match self.end(block) {
                End::Branch => self.code(block),
                _ => self.straight_code(block),
            };
            for &instruction in code {
                effects[within] = effects[within] | ir.effects(graph, instruction);
            }
        }
        let mut by_node = NodeMap::new();
        for (number, owner) in owners.iter().enumerate().rev() {
            if let Some(outer) = owner.within {
                effects[outer] = effects[outer] | effects[number];
            }
            by_node.insert(owner.node, effects[number].without(Effects::TERMINATOR));
        }
        by_node
    }

    /// What happens between the block's straight code and its successors. An owner's own effects
    /// may come before, between and after the runs of its regions.
    pub(in crate::ssa) fn effects_at_end(
        &self,
        ir: &impl Ir,
        graph: &Graph,
        region_effects: &NodeMap<Effects>,
        block: BlockId,
    ) -> Effects {
        let owner = match self.end(block) {
            End::Branch => return ir.effects(graph, self.terminator(block)),
            End::Owner(number) | End::Yield(number) => &self.owners()[number],
        };
        match owner.kind {
            RegionKind::Opaque => region_effects[owner.node],
            _ => graph.declared_effects(owner.node),
        }
    }

    /// A tool for blocks alone calls this first. `tool` is its name.
    pub(in crate::ssa) fn refuse_regions(&self, graph: &Graph, tool: &str) -> Result<(), String> {
        let Some(owner) = self.owners().first() else {
            return Ok(());
        };
        let owner = graph.label(owner.node);
        Err(format!(
            "{owner} has regions, which {tool} does not take; lower them to blocks first"
        ))
    }

    #[inline]
    fn segment(&self, block: BlockId) -> Option<&Segment> {
        Some(&self.regions.as_ref()?.segments.segments[block.index()])
    }

    #[inline]
    pub(in crate::ssa) fn start(&self, block: BlockId) -> Start {
        self.segment(block)
            .map_or(Start::Block, |segment| segment.start)
    }

    #[inline]
    pub(in crate::ssa) fn end(&self, block: BlockId) -> End {
        self.segment(block)
            .map_or(End::Branch, |segment| segment.end)
    }

    /// The owner whose region the block is in.
    #[inline]
    pub(in crate::ssa) fn within(&self, block: BlockId) -> Option<usize> {
        self.segment(block)?.within
    }

    /// The nearest opaque owner around the block.
    #[inline]
    pub(in crate::ssa) fn enclosure(&self, block: BlockId) -> Option<usize> {
        self.owners()[self.within(block)?].enclosure
    }

    /// Each before those inside it.
    #[inline]
    pub(in crate::ssa) fn owners(&self) -> &[Owner] {
        self.regions.as_ref().map_or(&[], |it| &it.segments.owners)
    }
}
