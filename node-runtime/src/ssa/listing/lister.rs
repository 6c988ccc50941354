//! Turning each block and each edge into steps.

use rustc_hash::FxHashMap;

use super::copies::in_sequence;
use super::order::{Link, arrange};
use super::{ListedBlock, ListedEnd, ListedStep, Listing, is_floating};
use crate::flow::{BlockId, CfgEdge};
use crate::graph::Graph;
use crate::schema::{Node, NodeId, Type};
use crate::ssa::{Body, Pick};

/// Until they are arranged, the blocks are those of the body and then those on edges.
pub struct Lister<'a, B> {
    graph: &'a Graph,
    body: &'a Body<B>,
    listing: Listing,
    /// By type: the register that breaks a cycle of copies.
    spares: FxHashMap<Type, usize>,
    edge_blocks: Vec<ListedBlock>,
    links: Vec<Link>,
}

impl<'a, B: Node> Lister<'a, B> {
    /// `listing` has its registers, and no blocks yet.
    pub fn new(graph: &'a Graph, body: &'a Body<B>, listing: Listing) -> Self {
        Lister {
            graph,
            body,
            listing,
            spares: FxHashMap::default(),
            edge_blocks: Vec::new(),
            links: Vec::new(),
        }
    }

    pub fn add_block(&mut self, block: BlockId, constants: &[NodeId], is_jump: bool) {
        let body = self.body;
        let mut steps = Vec::new();
        for &value in constants {
            let to = self.listing.registers[value];
            steps.push(ListedStep::Constant { value, to });
        }
        let code = body.straight_code(block).iter();
        steps.extend(code.filter_map(|&instruction| self.step_for(instruction)));

        let end = match body.edges(block).next() {
            Some(edge) if is_jump => {
                steps.extend(self.copies(edge));
                self.link(block.index(), edge.to.index(), edge, true);
                ListedEnd::Jump(edge.to.index())
            }
            _ => ListedEnd::Terminator {
                node: body.terminator(block),
                targets: body
                    .edges(block)
                    .map(|edge| self.target_for(edge))
                    .collect(),
            },
        };
        self.listing.blocks.push(ListedBlock { steps, end });
    }

    fn step_for(&self, instruction: NodeId) -> Option<ListedStep> {
        let Some(&Pick { of, .. }) = self.graph.get(instruction) else {
            return Some(ListedStep::Instruction(instruction));
        };
        // An instruction with one result has a register of its own.
        let from = self.listing.register(of)?;
        let to = self.listing.registers[instruction];
        Some(ListedStep::Copy { from, to })
    }

    /// The block that a terminator's edge leads to, which is a new one if there are copies to make.
    fn target_for(&mut self, edge: CfgEdge) -> usize {
        let steps = self.copies(edge);
        let mut target = edge.to.index();
        if !steps.is_empty() {
            let added = self.body.cfg().blocks().len() + self.edge_blocks.len();
            let end = ListedEnd::Jump(target);
            self.edge_blocks.push(ListedBlock { steps, end });
            self.link(added, target, edge, true);
            target = added;
        }
        self.link(edge.from.index(), target, edge, false);
        target
    }

    fn link(&mut self, from: usize, to: usize, edge: CfgEdge, is_jump: bool) {
        let loops = self.body.cfg().loops();
        self.links.push(Link {
            from,
            to,
            is_jump,
            depth: loops.depth(edge.from).min(loops.depth(edge.to)),
        });
    }

    fn copies(&mut self, edge: CfgEdge) -> Vec<ListedStep> {
        let body = self.body;
        let mut moves = Vec::new();
        let mut constants = Vec::new();
        for (&parameter, &value) in body.parameters(edge.to).iter().zip(body.arguments(edge)) {
            let to = self.listing.registers[parameter];
            if is_floating::<B>(self.graph, value) {
                constants.push(ListedStep::Constant { value, to });
            } else {
                moves.push((self.listing.registers[value], to));
            }
        }
        let mut steps = in_sequence(&moves, |register| {
            let ty = self.listing.types[register];
            let listing = &mut self.listing;
            *self
                .spares
                .entry(ty)
                .or_insert_with(|| listing.add_register(ty))
        });
        steps.extend(constants);
        steps
    }

    pub fn finish(mut self) -> Listing {
        let mut blocks = std::mem::take(&mut self.listing.blocks);
        blocks.append(&mut self.edge_blocks);
        let order = arrange(blocks.len(), self.links);
        let mut positions = vec![0; order.len()];
        for (position, &block) in order.iter().enumerate() {
            positions[block] = position;
        }
        // A jump to a bare terminator does better to run that itself.
        for block in 0..blocks.len() {
            if let ListedEnd::Jump(to) = blocks[block].end
                && positions[to] != positions[block] + 1
                && blocks[to].steps.is_empty()
                && matches!(&blocks[to].end, ListedEnd::Terminator { targets, .. } if targets.len() <= 2)
            {
                blocks[block].end = blocks[to].end.clone();
            }
        }
        for (block, &position) in blocks.iter_mut().zip(&positions) {
            match &mut block.end {
                ListedEnd::Jump(to) if positions[*to] == position + 1 => {
                    block.end = ListedEnd::FallThrough
                }
                ListedEnd::Jump(to) => *to = positions[*to],
                ListedEnd::Terminator { targets, .. } => {
                    targets.iter_mut().for_each(|to| *to = positions[*to])
                }
                ListedEnd::FallThrough => {}
            }
        }
        let mut placed: Vec<_> = positions.into_iter().zip(blocks).collect();
        placed.sort_unstable_by_key(|&(position, _)| position);
        self.listing.blocks = placed.into_iter().map(|(_, block)| block).collect();
        self.listing
    }
}
