//! Turning allocations into SSA values.

use std::collections::BTreeMap;

use super::place::stored_by;
use crate::flow::BlockId;
use crate::graph::Graph;
use crate::maps::{NodeMap, NodeSet};
use crate::phase::{Context, Phase, PhaseResult};
use crate::schema::{Access, Effects, NodeId, Role, Type};
use crate::ssa::edit::{erase, erase_unreachable, is_needed_as_it_is};
use crate::ssa::form::if_supported;
use crate::ssa::regions::results::can_resize;
use crate::ssa::regions::segments::End;
use crate::ssa::{Body, Builder, MakeParameter, Variable};

const MAX_VISITS: usize = 32_000_000;

crate::counter!(static PROMOTED = "ssa.promoted_allocations");

/// Replaces an [allocation](crate::Access::allocation) by SSA values, if its address is only loaded
/// from and stored to, at known offsets.
///
/// Each part of it must always be accessed with one size and type, and be written before it is
/// read. An allocation stays if it may trap, if an access to it may, or if a region that cannot
/// carry a value writes it. A part that is used in several blocks may cost a visit of each block of
/// the function, and one run pays for 32 million of those.
#[derive(Clone, Debug)]
pub struct AllocationPromotion<I> {
    ir: I,
}

impl<I: MakeParameter> AllocationPromotion<I> {
    /// The pass for this IR.
    pub fn new(ir: I) -> Self {
        AllocationPromotion { ir }
    }

    fn apply(&self, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
        let ir = &self.ir;
        let is_allocation = |&node: &NodeId| {
            matches!(
                graph.access(node),
                Some(Access {
                    role: Role::Allocation(_),
                    ..
                })
            )
        };
        let with_access = graph.nodes_of_classes(&|class| class.meaning.access.is_some());
        let mut allocations: Vec<_> = with_access.iter().filter(is_allocation).collect();
        if allocations.is_empty() {
            return Ok(());
        }
        erase_unreachable(ir, graph, cx)?;
        allocations.retain(|&node| graph.contains(node));
        let body = Body::read(ir, graph, cx)?;
        let mut survey = Survey::new(ir, graph, &body);
        let promoted: Vec<_> = allocations
            .into_iter()
            .filter_map(|it| survey.uses_of(it))
            .collect();
        cx.count(&PROMOTED, promoted.len() as u64);
        if promoted.is_empty() {
            return Ok(());
        }
        promote(ir, graph, &body, &promoted)
    }
}

#[node_derive::phase(crate = crate)]
impl<I: MakeParameter> Phase for AllocationPromotion<I> {
    fn run(&mut self, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
        if_supported(&self.ir, graph, cx, |graph, cx| self.apply(graph, cx))
    }
}

/// All that touches one allocation.
struct Uses {
    /// The allocation, and the addresses derived from it.
    addresses: Vec<NodeId>,
    /// By kind of memory and offset.
    slots: BTreeMap<(Option<&'static str>, i128), Slot>,
}

struct Slot {
    size: Option<u64>,
    ty: Type,
    loads: Vec<NodeId>,
    /// The allocation is one if it has an initial value.
    stores: Vec<NodeId>,
}

impl Uses {
    fn are_slots_apart(&self) -> bool {
        let mut neighbours = self.slots.iter().zip(self.slots.keys().skip(1));
        neighbours.all(|((&(memory, offset), slot), &(next_memory, next_offset))| {
            if memory != next_memory {
                // One of no kind comes first, and may overlap any.
                return memory.is_some();
            }
            slot.size
                .is_some_and(|size| offset + i128::from(size) <= next_offset)
        })
    }
}

fn promote<I: MakeParameter>(
    ir: &I,
    graph: &mut Graph,
    body: &Body<I::Block>,
    promoted: &[Uses],
) -> PhaseResult {
    let mut builder = Builder::new(ir);
    let mut variables: NodeMap<Variable> = NodeMap::new();
    let mut needless = NodeSet::new();
    for uses in promoted {
        needless.extend(uses.addresses.iter().copied());
        for slot in uses.slots.values() {
            // It gives only the type, since each load comes after a store.
            let like = slot.loads.iter().chain(&slot.stores).next();
            let like = *like.expect("a slot has an access");
            let variable = builder.variable(like);
            let accesses = slot.loads.iter().chain(&slot.stores).copied();
            variables.extend(accesses.clone().map(|node| (node, variable)));
            needless.extend(accesses);
        }
    }

    for block in body.cfg().blocks() {
        let node = body.node(block);
        for &access in body.straight_code(block) {
            let Some(&variable) = variables.get(access) else {
                continue;
            };
            if let Some(value) = stored_by(graph, access) {
                builder.write(node, variable, value);
            } else {
                let value = builder.read(graph, node, variable)?;
                graph.replace_uses(access, value)?;
            }
        }
        if let End::Owner(_) = body.end(block) {
            builder.pass_owner(node, body.terminator(block));
        }
    }
    builder.finish(graph)?;
    erase(ir, graph, &[], &Vec::from_iter(needless.iter()))
}

struct Survey<'a, I: MakeParameter> {
    ir: &'a I,
    graph: &'a Graph,
    body: &'a Body<I::Block>,
    /// By instruction: its block, and its position there.
    places: NodeMap<(BlockId, usize)>,
    /// By owner: the nearest around its regions that cannot carry a value, which may be itself.
    walls: Vec<Option<usize>>,
    /// By block: the last search that came to its end.
    visits: Vec<usize>,
    search: usize,
    types: NodeMap<Option<Type>>,
    /// How many more visits of blocks.
    budget: usize,
}

impl<'a, I: MakeParameter> Survey<'a, I> {
    fn new(ir: &'a I, graph: &'a Graph, body: &'a Body<I::Block>) -> Self {
        let mut places = NodeMap::with_capacity(graph.id_bound());
        for block in body.cfg().blocks() {
            let code = body.straight_code(block).iter().enumerate();
            places.extend(code.map(|(position, &node)| (node, (block, position))));
        }
        let mut walls: Vec<Option<usize>> = Vec::new();
        for (number, owner) in body.owners().iter().enumerate() {
            let carries = owner.enclosure != Some(number)
                && !owner.entries.contains(&None)
                && can_resize(graph, owner.node);
            let around = owner.within.and_then(|outer| walls[outer]);
            walls.push(if carries { around } else { Some(number) });
        }
        let visits = vec![0; body.cfg().blocks().len()];
        Survey {
            ir,
            graph,
            body,
            places,
            walls,
            visits,
            search: 0,
            types: NodeMap::new(),
            budget: MAX_VISITS,
        }
    }

    /// `None` unless the allocation can be promoted.
    fn uses_of(&mut self, allocation: NodeId) -> Option<Uses> {
        let graph = self.graph;
        let whole = graph.access(allocation)?;
        let &(home, _) = self.places.get(allocation)?;
        if self.ir.effects(graph, allocation) != Effects::ALLOCATES || whole.converts {
            return None;
        }
        let mut uses = Uses {
            addresses: vec![allocation],
            slots: BTreeMap::new(),
        };
        if stored_by(graph, allocation).is_some() {
            self.add_access(&mut uses, allocation, whole, 0, home)?;
        }
        let mut pending = vec![(allocation, 0)];
        while let Some((address, distance)) = pending.pop() {
            for user in graph.users(address) {
                let access = graph
                    .access(user)
                    .filter(|it| it.address == Some(address))?;
                // As any other operand, the address would escape.
                if graph.inputs(user).filter(|&it| it == address).count() != 1 {
                    return None;
                }
                let effects = self.ir.effects(graph, user);
                if let (Role::Derived(further), Effects::PURE) = (access.role, effects) {
                    self.places.get(user)?;
                    uses.addresses.push(user);
                    pending.push((user, distance + i128::from(further?)));
                    continue;
                }
                let plain = match access.role {
                    Role::Load if !is_needed_as_it_is(graph, user) => Effects::READS,
                    Role::Store(_) if graph.use_count(user) == 0 => Effects::WRITES,
                    _ => return None,
                };
                let may_trap =
                    effects.has_any(Effects::MAY_TRAP) && !is_within(&access, distance, &whole);
                if may_trap || access.converts || effects.without(Effects::MAY_TRAP) != plain {
                    return None;
                }
                self.add_access(&mut uses, user, access, distance, home)?;
            }
        }

        let can_promote = uses.are_slots_apart()
            && self.can_afford(&uses)
            && uses
                .slots
                .values()
                .all(|it| self.is_written_first(it, home));
        can_promote.then_some(uses)
    }

    /// Takes the cost, if that is left. A slot that is used in several blocks may cost all blocks.
    fn can_afford(&mut self, uses: &Uses) -> bool {
        let is_spread = |slot: &&Slot| {
            let mut blocks = slot
                .loads
                .iter()
                .chain(&slot.stores)
                .map(|&it| self.places[it].0);
            let first = blocks.next();
            blocks.any(|block| Some(block) != first)
        };
        let cost = uses.slots.values().filter(is_spread).count() * self.visits.len();
        let left = self.budget.checked_sub(cost);
        self.budget = left.unwrap_or(self.budget);
        left.is_some()
    }

    fn add_access(
        &mut self,
        uses: &mut Uses,
        node: NodeId,
        access: Access,
        distance: i128,
        home: BlockId,
    ) -> Option<()> {
        let body = self.body;
        let stored = stored_by(self.graph, node);
        let ty = self
            .graph
            .remembered_type_of(stored.unwrap_or(node), &mut self.types)?;
        let &(block, _) = self.places.get(node)?;
        let wall_around = |block| self.walls[body.within(block)?];
        let can_pass = match stored {
            Some(_) => wall_around(block) == wall_around(home),
            None => body.enclosure(block) == body.enclosure(home),
        };
        let size = access.size;
        let new = Slot {
            size,
            ty,
            loads: Vec::new(),
            stores: Vec::new(),
        };
        let slot = uses
            .slots
            .entry((access.memory, distance + i128::from(access.offset)))
            .or_insert(new);
        match stored {
            Some(_) => slot.stores.push(node),
            None => slot.loads.push(node),
        }
        (can_pass && (slot.size, slot.ty) == (size, ty)).then_some(())
    }

    /// Whether no way from the allocation, which is in `home`, comes to a load before a store.
    fn is_written_first(&mut self, slot: &Slot, home: BlockId) -> bool {
        let mut first_stores: BTreeMap<BlockId, usize> = BTreeMap::new();
        for &(block, position) in slot.stores.iter().map(|&store| &self.places[store]) {
            first_stores
                .entry(block)
                .and_modify(|it| *it = position.min(*it))
                .or_insert(position);
        }
        let is_first = |&(block, position): &(BlockId, usize)| {
            first_stores.get(&block).is_none_or(|&it| it > position)
        };
        let exposed = slot
            .loads
            .iter()
            .map(|&load| self.places[load])
            .filter(is_first);
        // The blocks whose start is reached with no store on the way back from a load.
        let mut pending: Vec<_> = exposed.map(|(block, _)| block).collect();
        self.search += 1;
        while let Some(block) = pending.pop() {
            if block == home {
                return false;
            }
            for &source in self.body.cfg().predecessors(block) {
                let is_new =
                    std::mem::replace(&mut self.visits[source.index()], self.search) != self.search;
                if is_new && !first_stores.contains_key(&source) {
                    pending.push(source);
                }
            }
        }
        true
    }
}

/// Whether an access, at a distance from the start of an allocation, surely lies inside it.
fn is_within(access: &Access, distance: i128, whole: &Access) -> bool {
    let start = distance + i128::from(access.offset) - i128::from(whole.offset);
    let fits =
        |(size, room): (u64, u64)| start >= 0 && start + i128::from(size) <= i128::from(room);
    access.size.zip(whole.size).is_some_and(fits)
}
