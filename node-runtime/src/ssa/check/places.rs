//! Where each value is defined.

use std::ops::Range;

use crate::flow::{BlockId, Cfg};
use crate::graph::Graph;
use crate::maps::NodeMap;
use crate::schema::{Id, NodeId};
use crate::ssa::ir::{code_of, parameters_of};
use crate::ssa::regions::{blocks_in, region_around, regions_of};
use crate::ssa::{Block, Ir};

#[derive(Clone, Copy)]
pub struct Place {
    pub block: BlockId,
    /// In the order of the text, but an instruction comes after its regions.
    pub position: usize,
}

pub struct Places {
    by_value: NodeMap<Place>,
    /// By block: the positions in it and in its regions.
    spans: Vec<Range<usize>>,
    /// By block in a region: the positions in that.
    region_spans: Vec<Option<Range<usize>>>,
}

enum Step {
    Enter(BlockId),
    Define(NodeId, BlockId),
    Leave(BlockId),
}

impl Places {
    pub fn new<I: Ir>(ir: &I, graph: &Graph, cfg: &Cfg<Id<I::Block>>) -> Places {
        let mut places = Places {
            by_value: NodeMap::with_capacity(graph.id_bound()),
            spans: vec![0..0; cfg.blocks().len()],
            region_spans: vec![None; cfg.blocks().len()],
        };
        let number_of = |block: NodeId| cfg.block(&graph.downcast(block)?);
        let regions_in = |owner| {
            let regions = regions_of(graph, owner).iter();
            regions.map(move |region| {
                blocks_in(graph, owner, region).filter_map(move |it| number_of(it.into()))
            })
        };
        let is_nested = |&block: &BlockId| {
            let block = graph.downcast::<Block>(*cfg.label(block));
            let owner = block
                .and_then(|it| region_around(graph, it))
                .map(|(owner, _)| owner);
            let place = owner.and_then(|owner| graph.parent_edge(owner));
            place.is_some_and(|place| place.field == ir.code().field())
        };

        let mut steps: Vec<_> = cfg
            .blocks()
            .filter(|it| !is_nested(it))
            .map(Step::Enter)
            .collect();
        let mut owners = Vec::new();
        let mut position = 0;
        while let Some(step) = steps.pop() {
            position += 1;
            match step {
                Step::Enter(block) => {
                    let node = *cfg.label(block);
                    places.spans[block.index()].start = position;
                    let parameters = parameters_of(ir, graph, node);
                    places
                        .by_value
                        .extend(parameters.map(|it| (it, Place { block, position })));
                    steps.push(Step::Leave(block));
                    for instruction in code_of(ir, graph, node).rev() {
                        steps.push(Step::Define(instruction, block));
                        let waiting = steps.len();
                        steps.extend(regions_in(instruction).flatten().map(Step::Enter));
                        if steps.len() > waiting {
                            owners.push(instruction);
                        }
                    }
                }
                Step::Define(value, block) => {
                    places.by_value.insert(value, Place { block, position });
                }
                Step::Leave(block) => places.spans[block.index()].end = position + 1,
            }
        }
        for region in owners.into_iter().flat_map(regions_in) {
            places.note_region(region.collect());
        }
        places
    }

    fn note_region(&mut self, blocks: Vec<BlockId>) {
        let spans = blocks.iter().map(|block| self.spans[block.index()].clone());
        let whole = spans.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
        for block in blocks {
            self.region_spans[block.index()] = whole.clone();
        }
    }

    pub fn get(&self, value: NodeId) -> Option<Place> {
        self.by_value.get(value).copied()
    }

    /// After the terminator.
    pub fn end_of(&self, block: BlockId) -> Place {
        let position = self.spans[block.index()].end - 1;
        Place { block, position }
    }

    /// Whether the place is in the block, or in a region inside it.
    pub fn is_within(&self, place: Place, block: BlockId) -> bool {
        self.spans[block.index()].contains(&place.position)
    }

    /// Whether the block is in a region that the place is outside of.
    pub fn is_hidden(&self, block: BlockId, from: Place) -> bool {
        let region = self.region_spans[block.index()].as_ref();
        region.is_some_and(|region| !region.contains(&from.position))
    }
}
