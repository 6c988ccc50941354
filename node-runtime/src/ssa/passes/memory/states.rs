//! Which write a read may see.
//!
//! A *state* of memory is made by a write, or by the start of a block in which several meet. A read
//! starts from the state at its place, and goes back over the writes that cannot touch what it
//! reads. If two reads end in one state and the first dominates the second, they see the same.

use super::place::{Place, given_values, stored_by};
use crate::flow::adjacency::Adjacency;
use crate::flow::{BlockId, Cfg};
use crate::graph::Graph;
use crate::maps::{NodeMap, NodeSet};
use crate::schema::{Effects, Node, NodeId, RegionKind, Role};
use crate::ssa::regions::segments::Start;
use crate::ssa::{Body, Ir};

/// How many states one read may go back over.
const MAX_STEPS: usize = 64;

/// The start of each block, and then each write.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct State(u32);

/// An instruction that is no terminator and has no regions.
#[derive(Clone, Copy)]
pub struct Step {
    pub node: NodeId,
    pub effects: Effects,
    /// The state that it runs in.
    pub state: State,
}

struct Write {
    node: NodeId,
    block: BlockId,
    before: State,
    /// It only gives a fresh allocation its first value.
    is_fresh: bool,
    /// Found when it is first asked for, by when its address has been merged with its twins.
    place: Option<Place>,
}

pub struct Memory<'a, I: Ir> {
    ir: &'a I,
    body: &'a Body<I::Block>,
    writes: Vec<Write>,
    /// By block. A state that is its own start stands for the one in `at_start`.
    at_end: Vec<State>,
    /// By block: its own start, unless only one state leads there.
    at_start: Vec<State>,
    given: NodeSet,
    /// By state: the last search that came by.
    visits: Vec<u32>,
    search: u32,
    /// Empty between searches, and kept for its memory.
    pending: Vec<State>,
}

impl<'a, I: Ir> Memory<'a, I> {
    /// Also gives each block's straight code. It takes near-linear time.
    pub fn read(
        ir: &'a I,
        graph: &Graph,
        body: &'a Body<I::Block>,
        region_effects: &NodeMap<Effects>,
    ) -> (Self, Adjacency<Step>) {
        let count = body.cfg().blocks().len();
        let mut steps = Adjacency::with_capacity(count, body.instruction_count());
        let mut writes = Vec::new();
        let mut at_end = Vec::with_capacity(count);
        for block in body.cfg().blocks() {
            let mut state = State(block.index() as u32);
            let mut write = |node, before, is_fresh, place| {
                writes.push(Write {
                    node,
                    block,
                    before,
                    is_fresh,
                    place,
                });
                State((count + writes.len() - 1) as u32)
            };
            for &node in body.straight_code(block) {
                let effects = ir.effects(graph, node);
                steps.push(Step {
                    node,
                    effects,
                    state,
                });
                if effects.has_any(Effects::WRITES) {
                    let place = effects
                        .has_any(Effects::ALLOCATES)
                        .then_some(Place::ANYWHERE);
                    state = write(node, state, false, place);
                } else if effects.has_any(Effects::ALLOCATES) && stored_by(graph, node).is_some() {
                    state = write(node, state, true, None);
                }
            }
            steps.close_list();
            if body
                .effects_at_end(ir, graph, region_effects, block)
                .has_any(Effects::WRITES)
            {
                state = write(body.terminator(block), state, false, Some(Place::ANYWHERE));
            }
            at_end.push(state);
        }
        let memory = Memory {
            ir,
            body,
            at_start: states_at_start(body, &at_end),
            visits: vec![0; count + writes.len()],
            writes,
            at_end,
            given: given_values(body),
            search: 0,
            pending: Vec::new(),
        };
        (memory, steps)
    }

    /// The state after all of the block.
    pub fn at_end(&self, block: BlockId) -> State {
        self.settled(self.at_end[block.index()])
    }

    fn settled(&self, state: State) -> State {
        self.at_start
            .get(state.0 as usize)
            .copied()
            .unwrap_or(state)
    }

    fn write_number(&self, state: State) -> Option<usize> {
        (state.0 as usize).checked_sub(self.at_start.len())
    }

    /// The block in which the state is made.
    pub fn block_of(&self, state: State) -> BlockId {
        let of_write = self.write_number(state).map(|it| self.writes[it].block);
        of_write.unwrap_or(BlockId::from_index(state.0 as usize))
    }

    /// The earliest state, within the budget, in which the instruction would read the same.
    /// `home_of` gives the block that defines a value, unless that floats.
    pub fn source(
        &mut self,
        graph: &Graph,
        reader: Step,
        home_of: impl Fn(NodeId) -> Option<BlockId>,
    ) -> State {
        let place = self.place_of(graph, reader.node);
        let anchor = place.extent.and_then(|extent| extent.anchor);
        let mut state = self.settled(reader.state);
        let mut budget = MAX_STEPS;
        loop {
            let earlier = match self.write_number(state) {
                Some(number) => self.past_write(graph, number, &place, &mut budget),
                None => {
                    // Around a loop that defines it, the anchor has had other values. Its home and
                    // this block both dominate the reader, so the earlier dominates the other.
                    let block = self.block_of(state);
                    let is_older = anchor.and_then(&home_of).is_none_or(|home| home < block);
                    is_older
                        .then(|| self.past_join(graph, block, &place, &mut budget))
                        .flatten()
                }
            };
            match earlier {
                Some(earlier) => state = earlier,
                None => return state,
            }
        }
    }

    /// The value that the load gives if its source is this state, if that is known.
    pub fn forwarded(&mut self, graph: &Graph, load: Step, source: State) -> Option<NodeId> {
        let number = self.write_number(source)?;
        let Write {
            node: writer,
            is_fresh,
            ..
        } = self.writes[number];
        let access = graph.access(load.node)?;
        // An allocation of no size may be too small for the load.
        let may_lose_trap =
            is_fresh && access.size.is_none() && load.effects.has_any(Effects::MAY_TRAP);
        if access.role != Role::Load || access.converts || may_lose_trap {
            return None;
        }
        let value = stored_by(graph, writer)?;
        let types = [load.node, value].map(|it| graph.nearby_type_of(it));
        let is_typed = graph.class_of(load.node).meaning.results.is_some();
        let do_agree = types[0] == types[1] && types[0].is_some() == is_typed;
        let place = Place::of(graph, &self.given, load.node, &access);
        (do_agree && place.is_same(&self.written(graph, number), || types)).then_some(value)
    }

    fn place_of(&self, graph: &Graph, node: NodeId) -> Place {
        let access = graph.access(node);
        access.map_or(Place::ANYWHERE, |it| {
            Place::of(graph, &self.given, node, &it)
        })
    }

    fn written(&mut self, graph: &Graph, number: usize) -> Place {
        let Write { node, place, .. } = self.writes[number];
        let place = place.unwrap_or_else(|| self.place_of(graph, node));
        *self.writes[number].place.insert(place)
    }

    /// The state before the write, if that leaves the place alone.
    fn past_write(
        &mut self,
        graph: &Graph,
        number: usize,
        place: &Place,
        budget: &mut usize,
    ) -> Option<State> {
        *budget = budget.checked_sub(1)?;
        let Write {
            node,
            before,
            is_fresh,
            ..
        } = self.writes[number];
        // A read that reaches a fresh allocation in another way has an operand that comes after it.
        let touches = match is_fresh {
            true => place
                .extent
                .is_some_and(|extent| extent.anchor == Some(node)),
            false => place.may_overlap(&self.written(graph, number), self.ir, graph),
        };
        (!touches).then(|| self.settled(before))
    }

    /// The state at the end of the block's dominator, if all ways from there leave the place alone.
    fn past_join(
        &mut self,
        graph: &Graph,
        block: BlockId,
        place: &Place,
        budget: &mut usize,
    ) -> Option<State> {
        let cfg = self.body.cfg();
        let goal = self.at_end(cfg.dominators().immediate(block)?);
        self.search += 1;
        self.visits[goal.0 as usize] = self.search;
        self.pending.clear();
        self.pending.push(State(block.index() as u32));
        while let Some(state) = self.pending.pop() {
            if std::mem::replace(&mut self.visits[state.0 as usize], self.search) == self.search {
                continue;
            }
            if let Some(number) = self.write_number(state) {
                let before = self.past_write(graph, number, place, budget)?;
                self.pending.push(before);
                continue;
            }
            let join = self.block_of(state);
            *budget = budget.checked_sub(cfg.predecessors(join).len())?;
            if is_cut_off(self.body, join) {
                return None;
            }
            for &source in cfg.predecessors(join) {
                self.pending.push(self.at_end(source));
            }
        }
        Some(goal)
    }
}

/// Whether the block starts an opaque region, which may be run at any time.
fn is_cut_off<B: Node>(body: &Body<B>, block: BlockId) -> bool {
    matches!(body.start(block), Start::Region(owner) if body.owners()[owner].kind == RegionKind::Opaque)
}

fn states_at_start<B: Node>(body: &Body<B>, at_end: &[State]) -> Vec<State> {
    let cfg = body.cfg();
    let is_write = |state: &State| state.0 as usize >= at_end.len();
    let changes_around = changes_around(cfg, at_end.iter().map(is_write));
    let mut at_start: Vec<State> = Vec::with_capacity(at_end.len());
    for block in cfg.blocks() {
        let leaving = |source: &BlockId| match at_end[source.index()] {
            write if is_write(&write) => write,
            _ => at_start[source.index()],
        };
        let mut arriving = cfg
            .predecessors(block)
            .iter()
            .filter(|&&it| it < block)
            .map(leaving);
        let may_inherit = !changes_around[block.index()] && !is_cut_off(body, block);
        let first = arriving.next().filter(|_| may_inherit);
        let common = first.filter(|&first| arriving.all(|other| other == first));
        at_start.push(common.unwrap_or(State(block.index() as u32)));
    }
    at_start
}

/// By block: whether it heads a loop that may come around in another state. `writes` tells of each
/// block whether it writes.
fn changes_around<L>(cfg: &Cfg<L>, writes: impl Iterator<Item = bool>) -> Vec<bool> {
    if !cfg.has_loops() {
        return vec![false; cfg.blocks().len()];
    }
    let loops = cfg.loops();
    let mut changes: Vec<_> = writes.collect();
    // A header comes before its loop's other blocks.
    for block in cfg.blocks().rev() {
        if let Some(header) = loops.parent(block) {
            changes[header.index()] |= changes[block.index()];
        }
        // An irreducible loop may be entered at its side, in another state.
        changes[block.index()] =
            loops.is_header(block) && (changes[block.index()] || loops.is_irreducible(block));
    }
    changes
}
