//! Instructions that hold blocks. Such an instruction is called the *owner* of its regions.
//!
//! This file answers questions about one owner. `segments` gives the passes the control flow that
//! lowering would, `results` changes what an owner gives, and `opening` takes the blocks out.

pub mod opening;
pub mod results;
pub mod segments;

use super::{Block, Pick};
use crate::graph::Graph;
pub use crate::graph::WayOut;
use crate::schema::{Field, Id, NodeId, Region, RegionKind, Results, Type};

#[inline]
pub fn is_owner(graph: &Graph, node: NodeId) -> bool {
    graph.class_of(node).has_regions()
}

#[inline]
pub fn regions_of(graph: &Graph, owner: NodeId) -> &'static [Region] {
    graph.class_of(owner).meaning.regions
}

pub fn field_of(graph: &Graph, owner: NodeId, index: usize) -> &'static Field {
    &graph.class_of(owner).fields()[index]
}

/// The first is its entry.
pub fn blocks_in(graph: &Graph, owner: NodeId, region: &Region) -> impl Iterator<Item = Id<Block>> {
    let children = graph.targets(owner, field_of(graph, owner, region.field));
    children.flatten().filter_map(|it| graph.downcast(it))
}

/// The owner and the region that a block is in.
pub fn region_around(graph: &Graph, block: impl Into<NodeId>) -> Option<(NodeId, &'static Region)> {
    let block = block.into();
    let owner = graph.parent(block).filter(|&it| is_owner(graph, it))?;
    let field = graph.parent_edge(block)?.field;
    let mut regions = regions_of(graph, owner).iter();
    let region = regions.find(|region| field_of(graph, owner, region.field) == field)?;
    Some((owner, region))
}

pub fn starts_a_region(graph: &Graph, block: impl Into<NodeId>) -> bool {
    let block = block.into();
    let entry_of = |(owner, region)| blocks_in(graph, owner, region).next();
    let entry = region_around(graph, block).and_then(entry_of);
    entry.is_some_and(|entry| entry == block)
}

/// Whether another block can stand beside this one. Not so in a region that is one block.
pub fn has_room_beside(graph: &Graph, block: impl Into<NodeId>) -> bool {
    let around = region_around(graph, block);
    around.is_none_or(|(owner, region)| field_of(graph, owner, region.field).is_list())
}

/// Why a branch in a block may not lead to `target`, if regions forbid it.
pub fn misleads(graph: &Graph, branch: NodeId, target: Id<Block>) -> Option<String> {
    let place = |block| region_around(graph, block).map(|(owner, it)| (owner, it.field));
    if graph.parent(branch).and_then(place) != place(target.into()) {
        return Some(format!(
            "leads to block {target}, which is not in the same region"
        ));
    }
    starts_a_region(graph, target)
        .then(|| format!("leads to block {target}, which starts its region"))
}

/// How the owner runs its regions. One that is opaque makes them all so.
pub fn kind_of(graph: &Graph, owner: NodeId) -> RegionKind {
    let regions = regions_of(graph, owner);
    let is_opaque = regions.iter().any(|it| it.kind == RegionKind::Opaque);
    match is_opaque {
        true => RegionKind::Opaque,
        false => regions[0].kind,
    }
}

/// The inputs in the field that `carried` or `condition` names.
pub fn inputs_in(graph: &Graph, owner: NodeId, index: Option<usize>) -> Vec<NodeId> {
    let field = index.map(|index| field_of(graph, owner, index));
    let slots = field.into_iter().flat_map(|it| graph.targets(owner, it));
    slots.flatten().collect()
}

/// The types of an instruction's results, as far as they are known.
pub fn result_types(graph: &Graph, instruction: NodeId) -> Vec<Type> {
    match graph.results(instruction) {
        Results::List(types) => types.to_vec(),
        Results::One(_) => Vec::from_iter(graph.type_of(instruction)),
    }
}

/// The picks of the owner that come right after it.
pub fn picks_after(graph: &Graph, owner: NodeId) -> impl Iterator<Item = Id<Pick>> {
    let later = std::iter::successors(graph.next_sibling(owner), |&it| graph.next_sibling(it));
    let picks = later.map_while(|it| graph.downcast::<Pick>(it));
    picks.take_while(move |&pick| graph[pick].of == owner)
}
