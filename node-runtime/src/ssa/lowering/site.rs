//! What a rule of a lowering works with.

use std::fmt;

use crate::graph::{Graph, Spot};
use crate::phase::PhaseResult;
use crate::schema::{Id, Location, Node, NodeId, Type};
use crate::ssa::check::types::counted;
use crate::ssa::edit::remove_trees;
use crate::ssa::ir::{entry_of, is_terminator, terminator_of};
use crate::ssa::regions::is_owner;
use crate::ssa::regions::opening::{
    add_parameters, check_room_beside, move_code, split_off_head, take_regions, yield_of,
};
use crate::ssa::standard::replace_results;
use crate::ssa::text::spelling::type_text;
use crate::ssa::{Block, Pick, Standard};

/// The place of the instruction that a [`Lowering`](super::Lowering) has given to a rule.
///
/// The instruction's regions are the rule's own: it may inline them, or give them to an instruction
/// that it emits. Those that it leaves are removed.
pub struct LoweringSite<'a> {
    graph: &'a mut Graph,
    /// It keeps its uses until the rule has ended.
    node: NodeId,
    /// Those that the rule must give.
    types: Vec<Type>,
    location: Option<Location>,
    /// Where instructions are emitted.
    spot: Spot,
    /// The block after which new ones are listed. A constant has none.
    last_block: Option<Id<Block>>,
    may_split: bool,
    /// The blocks of each region that has not been inlined.
    regions: Vec<Vec<Id<Block>>>,
    /// Those that the rule must end.
    unfinished: Vec<Id<Block>>,
}

impl<'a> LoweringSite<'a> {
    pub(super) fn open(graph: &'a mut Graph, node: NodeId, types: Vec<Type>) -> PhaseResult<Self> {
        let home = graph.parent(node).and_then(|it| graph.downcast(it));
        let first_instruction = || {
            let entry = entry_of(&Standard, graph)?;
            graph[entry]
                .code
                .first()
                .map_or_else(|| terminator_of(&Standard, graph, entry), Ok)
        };
        let anchor = if home.is_some() {
            node
        } else {
            first_instruction()?
        };
        let is_end = is_terminator(&Standard, graph, node);
        let mut site = LoweringSite {
            node,
            types,
            location: graph.location(node).cloned(),
            spot: Spot::before(anchor),
            last_block: home,
            may_split: home.is_some() && !is_end,
            regions: Vec::new(),
            unfinished: Vec::from_iter(home.filter(|_| is_end)),
            graph,
        };
        if is_owner(site.graph, node) {
            site.regions = take_regions(site.graph, node)?;
        }
        Ok(site)
    }

    /// Puts the values in the place of the instruction's results, and removes it.
    pub(super) fn close(self, values: &[NodeId]) -> PhaseResult {
        self.check_results(values)?;
        let LoweringSite { graph, node, .. } = self;
        if values == [node] {
            return Ok(());
        }
        let picks = graph
            .users(node)
            .filter_map(|it| Some((graph.get::<Pick>(it)?.index as usize, it)));
        let mut named: Vec<_> = picks.collect();
        named.extend((values.len() == 1).then_some((0, node)));
        for (index, old) in named {
            if let Some((&new, location)) = values.get(index).zip(graph.location(old).cloned())
                && graph.location(new).is_none()
            {
                graph.set_location(new, location)?;
            }
        }
        replace_results(graph, node, values)?;

        let left = self.regions.into_iter().flatten();
        let left = left.filter(|&block| graph.parent(block).is_none());
        let left: Vec<_> = left.map(NodeId::from).collect();
        if !left.is_empty() {
            let removed = remove_trees(graph, left);
            removed.map_err(|cause| {
                format!("the rule uses a region that it has not inlined: {cause}")
            })?;
        }
        graph.remove_subtree(node)?;
        let ends = |&block: &Id<Block>| {
            let last = graph[block].code.last();
            last.is_some_and(|last| is_terminator(&Standard, graph, last))
        };
        if !self.unfinished.iter().all(ends) {
            return Err("the rule leaves a block without a terminator".into());
        }
        Ok(())
    }

    fn check_results(&self, values: &[NodeId]) -> PhaseResult {
        if values.len() != self.types.len() {
            let wanted = counted(self.types.len(), "result");
            return Err(format!("it has {wanted}, but the rule gives {}", values.len()).into());
        }
        for (position, (&value, &wanted)) in values.iter().zip(&self.types).enumerate() {
            self.graph.live(value)?;
            if let Some(found) = self.graph.nearby_type_of(value).filter(|&it| it != wanted) {
                let mismatch = found.in_place_of(wanted, type_text);
                return Err(format!("result {position} is {mismatch}").into());
            }
        }
        Ok(())
    }

    /// The graph, for whatever else the rule needs.
    pub fn graph(&mut self) -> &mut Graph {
        self.graph
    }

    /// Adds an instruction at the current place, with the location of the one that is lowered. That
    /// place is at first right before it, or for a constant the start of the function. A `constant`
    /// floats instead, and is shared.
    ///
    /// # Errors
    /// As [`Graph::add`].
    pub fn emit<T: Node>(&mut self, instruction: T) -> PhaseResult<NodeId> {
        if const { T::__CLASS.is_constant() } {
            return Ok(self.graph.unique(instruction)?.into());
        }
        let id = self.graph.add(instruction)?.into();
        self.graph.move_to(id, self.spot)?;
        self.graph.set_location(id, self.location.clone())?;
        Ok(id)
    }

    /// Ends the block at the instruction, and makes that end the current place. It gives the block
    /// with the rest of the code, and that block's parameters: one for each result.
    ///
    /// # Errors
    /// If the block is a region that can have only one; or for a terminator, a constant, or a
    /// second split.
    pub fn split(&mut self) -> PhaseResult<(Id<Block>, Vec<NodeId>)> {
        let tail = self
            .graph
            .parent(self.node)
            .and_then(|it| self.graph.downcast(it));
        let tail = tail.filter(|_| std::mem::take(&mut self.may_split));
        let tail =
            tail.ok_or("a rule can split its block once, and not at a terminator or a constant")?;
        let head = split_off_head(self.graph, self.node, tail)?;
        self.unfinished.push(head);
        self.last_block = self
            .last_block
            .map(|last| if last == tail { head } else { last });
        self.switch_to(head);
        Ok((tail, add_parameters(self.graph, tail, &self.types)?))
    }

    /// Adds a block with parameters of these types, and gives those too.
    ///
    /// # Errors
    /// If the instruction is in a region that can have only one block, or is a constant.
    pub fn add_block(&mut self, types: &[Type]) -> PhaseResult<(Id<Block>, Vec<NodeId>)> {
        let (block, parameters) = Block::add(self.graph, types)?;
        self.list(block)?;
        self.unfinished.push(block);
        Ok((block, parameters))
    }

    fn list(&mut self, block: Id<Block>) -> PhaseResult {
        let earlier = self
            .last_block
            .replace(block)
            .ok_or("a rule for a constant cannot add blocks")?;
        check_room_beside(self.graph, earlier)?;
        Ok(self.graph.move_to(block, Spot::after(earlier))?)
    }

    /// Makes the end of `block` the current place.
    pub fn switch_to(&mut self, block: Id<Block>) {
        self.spot = Spot::end_of(block, Block::CODE);
    }

    /// Makes plain blocks of the region that starts at `entry`. That block keeps its parameters, so
    /// a branch can lead there. In the place of each [`Yield`](crate::ssa::Yield), `leave` is given
    /// the values, and emits a terminator. The current place stays as it is.
    ///
    /// # Errors
    /// If `entry` starts no region of the instruction; as [`add_block`](Self::add_block); or that
    /// of `leave`.
    pub fn inline(
        &mut self,
        entry: Id<Block>,
        mut leave: impl FnMut(&mut Self, Vec<NodeId>) -> PhaseResult<NodeId>,
    ) -> PhaseResult {
        let spot = self.spot;
        for block in self.take_region(entry)? {
            self.list(block)?;
            if let Some(end) = yield_of(self.graph, block) {
                let values = self.graph[end].values.clone();
                self.graph.remove_subtree(end)?;
                self.unfinished.push(block);
                self.switch_to(block);
                leave(self, values)?;
            }
        }
        self.spot = spot;
        Ok(())
    }

    /// Moves the code of a region of one block to the current place, with `arguments` for its
    /// parameters. It gives the values that the region yields.
    ///
    /// # Errors
    /// Unless `entry` is a whole region of the instruction, takes these arguments, and yields.
    pub fn inline_here(
        &mut self,
        entry: Id<Block>,
        arguments: &[NodeId],
    ) -> PhaseResult<Vec<NodeId>> {
        let blocks = self.take_region(entry)?;
        let graph = &mut *self.graph;
        let end = yield_of(graph, entry).filter(|_| blocks.len() == 1);
        let end =
            end.ok_or("`inline_here` takes a region of one block that yields; use `inline`")?;
        let parameters = graph[entry].parameters.clone();
        if parameters.len() != arguments.len() {
            let [given, wanted] = [arguments.len(), parameters.len()];
            return Err(
                format!("the region has {wanted} parameters, but the rule gives {given}").into(),
            );
        }
        for (parameter, &argument) in parameters.into_iter().zip(arguments) {
            graph.replace_uses(parameter, argument)?;
        }
        move_code(graph, entry, self.spot)?;
        let values = graph[end].values.clone();
        graph.remove_subtree(entry)?;
        Ok(values)
    }

    fn take_region(&mut self, entry: Id<Block>) -> PhaseResult<Vec<Id<Block>>> {
        let position = self
            .regions
            .iter()
            .position(|it| it.first() == Some(&entry));
        let stranger = || format!("block {entry} starts no region that is left to inline");
        Ok(self.regions.remove(position.ok_or_else(stranger)?))
    }
}

impl fmt::Debug for LoweringSite<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LoweringSite")
            .field("node", &self.node)
            .finish_non_exhaustive()
    }
}
