//! The edits, and how each is made on the real graph.

use node_runtime::prelude::*;
use node_runtime::{Location, Result, Spot};

use crate::classes::{Block, Pair, Struct, Switch, Wide, with_struct};

/// A list that has a key, and the node that it is in.
#[derive(Clone, Copy, Debug)]
pub enum List {
    Args(Id<Wide>),
    Exits(Id<Wide>),
    Items(Id<Wide>),
    Code(Id<Block>),
    On(Id<Switch>),
    Handlers(Id<Switch>),
}

/// Runs `$body` with the list's node and key.
macro_rules! with_key {
    ($list:expr, |$id:ident, $key:ident| $body:expr) => {
        with_key!($list, $id, $key, $body, Args Wide::ARGS, Exits Wide::EXITS, Items Wide::ITEMS,
            Code Block::_0, On Switch::ON, Handlers Switch::HANDLERS)
    };
    ($list:expr, $id:ident, $key:ident, $body:expr, $($variant:ident $constant:expr),*) => {
        match $list {
            $(List::$variant($id) => { let $key = $constant; $body })*
        }
    };
}

impl List {
    pub fn node_and_name(self) -> (NodeId, &'static str) {
        with_key!(self, |id, key| (id.into(), key.field().name()))
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Place {
    Before(NodeId),
    After(NodeId),
    StartOf(List),
    EndOf(List),
}

impl Place {
    fn spot(self) -> Spot {
        match self {
            Place::Before(id) => Spot::before(id),
            Place::After(id) => Spot::after(id),
            Place::StartOf(list) => with_key!(list, |id, key| Spot::start_of(id, key)),
            Place::EndOf(list) => with_key!(list, |id, key| Spot::end_of(id, key)),
        }
    }
}

/// Each is named after the method that makes it, and has its arguments.
#[derive(Clone, Debug)]
pub enum Edit {
    Add(Struct),
    Unique(Struct),
    /// The node is of the struct's class.
    Update(NodeId, Struct),
    Morph(NodeId, Struct),
    ReplaceWith(NodeId, Struct),
    /// In a `Pair` with the second node.
    Wrap(NodeId, NodeId),
    Push(List, NodeId),
    Insert(List, usize, NodeId),
    SetAt(List, usize, NodeId),
    RemoveAt(List, usize),
    /// The node's edge with this number.
    SetEdge(NodeId, usize, Option<NodeId>),
    Detach(NodeId),
    DetachAll(Vec<NodeId>),
    InsertBefore(NodeId, NodeId),
    InsertAfter(NodeId, NodeId),
    MoveTo(NodeId, Place),
    Splice(NodeId, NodeId, Place),
    /// Into a new `Block`.
    Split(NodeId),
    ChainAfter(NodeId, NodeId),
    ChainBefore(NodeId, NodeId),
    Unchain(NodeId),
    RemoveFromChain(NodeId),
    ReplaceUses(NodeId, NodeId),
    /// Those of the users with even ids.
    ReplaceUsesIf(NodeId, NodeId),
    Replace(NodeId, NodeId),
    Supersede(NodeId, NodeId),
    SupersedeAndPrune(NodeId, NodeId),
    Merge(NodeId, NodeId),
    Remove(NodeId),
    RemoveAll(Vec<NodeId>),
    RemoveSubtree(NodeId),
    DeepCopy(NodeId),
    /// With one substitute.
    Copy(Vec<NodeId>, (NodeId, NodeId)),
    SetLocation(NodeId, Option<Location>),
    Compact,
    Clear,
}

pub fn is_even(id: NodeId) -> bool {
    id.index().is_multiple_of(2)
}

impl Edit {
    pub fn apply(&self, graph: &mut Graph) -> Result<()> {
        match self.clone() {
            Edit::Add(node) => with_struct!(node, |node| graph.add(node).map(drop)),
            Edit::Unique(node) => with_struct!(node, |node| graph.unique(node).map(drop)),
            Edit::Update(id, node) => with_struct!(node, |node| overwrite(graph, id, node)),
            Edit::Morph(id, node) => with_struct!(node, |node| graph.morph(id, node).map(drop)),
            Edit::ReplaceWith(id, node) => {
                with_struct!(node, |node| graph.replace_with(id, |_, _| node).map(drop))
            }
            Edit::Wrap(id, other) => graph.wrap(id, |id| Pair([id, other])).map(drop),
            Edit::Push(list, target) => with_key!(list, |id, key| graph.push(id, key, target)),
            Edit::Insert(list, index, target) => {
                with_key!(list, |id, key| graph.insert(id, key, index, target))
            }
            Edit::SetAt(list, index, target) => {
                with_key!(list, |id, key| graph.set_at(id, key, index, target))
            }
            Edit::RemoveAt(list, index) => {
                with_key!(list, |id, key| graph.remove_at(id, key, index).map(drop))
            }
            Edit::SetEdge(id, number, target) => {
                let edge = graph.edges(id).nth(number).unwrap();
                graph.set_edge(edge, target)
            }
            Edit::Detach(id) => graph.detach(id),
            Edit::DetachAll(ids) => graph.detach_all(ids),
            Edit::InsertBefore(anchor, id) => graph.insert_before(anchor, id),
            Edit::InsertAfter(anchor, id) => graph.insert_after(anchor, id),
            Edit::MoveTo(id, place) => graph.move_to(id, place.spot()),
            Edit::Splice(first, last, place) => graph.splice(first, last, place.spot()),
            Edit::Split(first) => graph
                .split_before(first, Block::default(), Block::_0)
                .map(drop),
            Edit::ChainAfter(anchor, id) => graph.chain_after(anchor, id),
            Edit::ChainBefore(anchor, id) => graph.chain_before(anchor, id),
            Edit::Unchain(id) => graph.unchain(id),
            Edit::RemoveFromChain(id) => graph.remove_from_chain(id),
            Edit::ReplaceUses(old, new) => graph.replace_uses(old, new),
            Edit::ReplaceUsesIf(old, new) => {
                graph.replace_uses_if(old, new, |_, edge| is_even(edge.source))
            }
            Edit::Replace(old, new) => graph.replace(old, new),
            Edit::Supersede(old, new) => graph.supersede(old, new),
            Edit::SupersedeAndPrune(old, new) => graph.supersede_and_prune(old, new).map(drop),
            Edit::Merge(gone, kept) => graph.merge_equal(gone, kept),
            Edit::Remove(id) => graph.remove(id),
            Edit::RemoveAll(ids) => graph.remove_all(ids),
            Edit::RemoveSubtree(id) => graph.remove_subtree(id),
            Edit::DeepCopy(id) => graph.deep_copy(id).map(drop),
            Edit::Copy(ids, substitute) => graph.copy(ids, &[substitute]).map(drop),
            Edit::SetLocation(id, location) => graph.set_location(id, location),
            Edit::Compact => {
                let live: Vec<_> = graph.nodes().collect();
                let renumbered = live.into_iter().zip((0..).map(NodeId::from_index));
                assert!(graph.compact().iter().eq(renumbered));
                Ok(())
            }
            Edit::Clear => {
                graph.clear();
                Ok(())
            }
        }
    }
}

fn overwrite<T: Node>(graph: &mut Graph, id: NodeId, new: T) -> Result<()> {
    graph.update(graph.downcast(id).unwrap(), |node| *node = new)
}
