//! Putting the instructions that a rule has made at the place of the one that it rewrote.
//!
//! ```text
//! before the rule   previous | visited            | next
//! after it          previous | heir               | next     loose: a b c
//! after placing     previous | a b heir c         | next
//!                            '---- the stretch ---'
//! ```
//!
//! The *stretch* is what is now where the visited instruction was: that one if it lives, its heir,
//! and the new nodes that the rule has put beside them. A *loose* instruction is new and has no
//! parent.

use std::iter::successors;

use rustc_hash::FxHashMap;

use super::agenda::heir_of;
use super::instructions::Instructions;
use super::order::inputs_first_among;
use super::rule::Closure;
use crate::graph::{Change, Edge, Graph, Mark, Spot};
use crate::phase::PhaseResult;
use crate::schema::{Error, ErrorKind, Location, NodeId, Result};

/// Where an instruction was before a rule was tried on it.
pub struct Site {
    /// From its parent.
    edge: Edge,
    previous: Option<NodeId>,
    next: Option<NodeId>,
    location: Option<Location>,
    start: Mark,
}

struct Stretch {
    /// In the order of their list.
    members: Vec<NodeId>,
    /// Before all of them.
    front: Spot,
}

impl Stretch {
    /// `gap` is where the stretch lies if it is empty.
    fn new(members: Vec<NodeId>, gap: Spot) -> Self {
        let front = members.first().map_or(gap, |&first| Spot::before(first));
        Stretch { members, front }
    }
}

impl Site {
    /// `None` unless the node is one of the instructions.
    #[inline]
    pub fn of(graph: &Graph, id: NodeId, instructions: &Instructions) -> Option<Self> {
        if !instructions.are_named() || !instructions.include(graph, id) {
            return None;
        }
        let edge = graph.parent_edge(id)?;
        let (list, index) = graph.place_in_parent(id)?;
        Some(Site {
            edge,
            previous: list.target_before(index),
            next: list.target_after(index),
            location: graph.location(id).cloned(),
            start: graph.mark(),
        })
    }

    /// Tries a closure on the instruction, and places the instructions that it makes. The graph's
    /// changes must be tracked.
    pub fn try_closure(
        &self,
        graph: &mut Graph,
        instructions: &Instructions,
        closure: &mut Closure<'_>,
    ) -> PhaseResult {
        let id = self.edge.target;
        let identity = graph.version().graph;
        let start = graph.tracked().len();
        closure(graph, id)?;
        let changes = graph.tracked().get(start..).unwrap_or_default();
        let has_new_ids = graph.version().graph != identity || changes.contains(&Change::Compacted);
        if !changes.is_empty() && !has_new_ids {
            let heir = heir_of(id, changes);
            self.place_loose(graph, instructions, heir)?;
        }
        Ok(())
    }

    /// Whether the visited instruction is gone, or has another neighbour.
    pub fn has_changed(&self, graph: &Graph) -> bool {
        let visited = self.edge.target;
        !graph.contains(visited)
            || graph.previous_sibling(visited) != self.previous
            || graph.next_sibling(visited) != self.next
    }

    /// The live instructions at both sides of both ends of the stretch, as far as they are known.
    pub fn neighbours(&self, graph: &Graph) -> Vec<NodeId> {
        let mut neighbours = Vec::new();
        if let Some(previous) = self.previous.filter(|&id| graph.contains(id)) {
            neighbours.push(previous);
            neighbours.extend(graph.next_sibling(previous));
        }
        if let Some(next) = self.next.filter(|&id| graph.contains(id)) {
            neighbours.extend(graph.previous_sibling(next));
            neighbours.push(next);
        }
        neighbours
    }

    /// Puts each loose instruction into the stretch: after its operands, and otherwise in the order
    /// in which they were made, before the visited one.
    fn place_loose(
        &self,
        graph: &mut Graph,
        instructions: &Instructions,
        heir: NodeId,
    ) -> Result<()> {
        let mut nodes = self.take_loose(graph, instructions);
        let Some(&first) = nodes.first() else {
            return Ok(());
        };
        let Some(Stretch { members, front }) = self.stretch(graph, heir) else {
            return Err(lost_place(graph, first));
        };
        let mut earlier = FxHashMap::default();
        for pair in members.windows(2) {
            earlier.insert(pair[1], vec![pair[0]]);
        }
        nodes.extend(members);
        nodes.sort_unstable_by_key(|&id| (id == self.edge.target, id));

        let mut spot = front;
        for id in inputs_first_among(graph, &nodes, &earlier) {
            if graph.parent(id).is_none() {
                graph.move_to(id, spot)?;
                if self.location.is_some() && graph.location(id).is_none() {
                    graph.set_location(id, self.location.clone())?;
                }
            }
            spot = Spot::after(id);
        }
        Ok(())
    }

    /// The loose instructions, oldest first. Dead ones are removed instead: to put them in and take
    /// them out would change the block, so a rule that only tries something would never end.
    fn take_loose(&self, graph: &mut Graph, instructions: &Instructions) -> Vec<NodeId> {
        let mut loose: Vec<_> = graph.nodes_since(self.start).collect();
        loose.retain(|&id| instructions.is_loose(graph, id));
        let sorted = inputs_first_among(graph, &loose, &FxHashMap::default());
        for id in sorted.into_iter().rev() {
            if graph.use_count(id) == 0 && instructions.is_pure(graph, id) {
                graph.erase(&[id]);
            }
        }
        loose.retain(|&id| graph.contains(id));
        loose
    }

    /// `None` if the rule has left nothing that marks the place.
    fn stretch(&self, graph: &Graph, heir: NodeId) -> Option<Stretch> {
        let visited = self.edge.target;
        let belongs =
            |&id: &NodeId| id == visited || id == heir || self.start.precedes_unchecked(id);
        let starting_at = |first: Option<NodeId>| -> Vec<_> {
            let onwards = successors(first, |&id| graph.next_sibling(id));
            onwards.take_while(belongs).collect()
        };
        let ending_at = |last: Option<NodeId>| {
            let backwards = successors(last, |&id| graph.previous_sibling(id));
            let mut members: Vec<_> = backwards.take_while(belongs).collect();
            members.reverse();
            members
        };

        // An older heir may have a place of its own, anywhere.
        let marks_the_place = heir == visited || self.start.precedes_unchecked(heir);
        if marks_the_place && is_in_list(graph, heir) {
            let mut members = ending_at(graph.previous_sibling(heir));
            members.extend(starting_at(Some(heir)));
            return Some(Stretch::new(members, Spot::before(heir)));
        }
        if let Some(next) = self.next.filter(|&id| self.is_sibling(graph, id)) {
            let members = ending_at(graph.previous_sibling(next));
            return Some(Stretch::new(members, Spot::before(next)));
        }
        if let Some(previous) = self.previous.filter(|&id| self.is_sibling(graph, id)) {
            let members = starting_at(graph.next_sibling(previous));
            return Some(Stretch::new(members, Spot::after(previous)));
        }

        let Edge { source, field, .. } = self.edge;
        if !graph.contains(source) || graph.class_of(source).type_id != field.owner {
            return None;
        }
        let mut children = graph.targets(source, field).flatten();
        let members = match (self.previous, self.next) {
            (_, None) => ending_at(children.next_back()),
            (None, Some(_)) => starting_at(children.next()),
            (Some(_), Some(_)) => return None,
        };
        let end = Spot::at_an_end(source, field, self.next.is_none());
        Some(Stretch::new(members, end))
    }

    /// Whether the node is alive, and in the list that the visited one was in.
    fn is_sibling(&self, graph: &Graph, id: NodeId) -> bool {
        let is_same_list = |it: Edge| it.source == self.edge.source && it.field == self.edge.field;
        graph.contains(id) && graph.parent_edge(id).is_some_and(is_same_list)
    }
}

/// Whether the node is alive, and in a `Sequence` or a `Vec` of children.
fn is_in_list(graph: &Graph, id: NodeId) -> bool {
    graph.contains(id) && graph.parent_edge(id).is_some_and(|it| it.field.is_list())
}

#[cold]
fn lost_place(graph: &Graph, id: NodeId) -> Error {
    let cause = "the rewritten instruction and its neighbours are gone; insert it first";
    let message = format!("there is no place for {}: {cause}", graph.label(id));
    Error::new(ErrorKind::NotInList, message).about([id])
}
