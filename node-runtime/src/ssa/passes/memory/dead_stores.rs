//! Removing stores that nothing can see.

use super::place::{Place, given_values};
use crate::flow::BlockId;
use crate::graph::Graph;
use crate::maps::NodeSet;
use crate::phase::{Context, Phase, PhaseResult};
use crate::schema::{Effects, NodeId, Role};
use crate::ssa::edit::erase;
use crate::ssa::form::if_supported;
use crate::ssa::{Body, Ir};

crate::counter!(static DEAD_STORES = "ssa.dead_stores");

/// How many later stores are kept in mind.
const MAX_STORES: usize = 16;

/// Removes a [store](crate::Access::store) that is overwritten on every path before anything could
/// see it. A read that may overlap it could, and so could a trap, a call or a return.
///
/// A store that may trap goes only if the later one would trap in its place, with no other effect
/// between them. It takes linear time, since it keeps at most 16 later stores in mind.
#[derive(Clone, Debug)]
pub struct DeadStoreElimination<I> {
    ir: I,
}

impl<I: Ir> DeadStoreElimination<I> {
    /// The pass for this IR.
    pub fn new(ir: I) -> Self {
        DeadStoreElimination { ir }
    }

    fn apply(&self, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
        let ir = &self.ir;
        let body = Body::read(ir, graph, cx)?;
        let region_effects = body.region_effects(ir, graph);
        let mut scan = Scan {
            ir,
            graph,
            given: given_values(&body),
            ahead: Vec::new(),
        };
        // By block: what is ahead of its start. So nothing is, at the end of an edge that leads back.
        let mut at_start = vec![Vec::new(); body.cfg().blocks().len()];
        let mut dead = Vec::new();
        for block in body.cfg().blocks().rev() {
            scan.start_from(body.cfg().successors(block), &at_start);
            if !scan.ahead.is_empty() {
                scan.pass(None, body.effects_at_end(ir, graph, &region_effects, block));
            }
            dead.extend(
                body.straight_code(block)
                    .iter()
                    .rev()
                    .filter(|&&it| scan.is_dead(it)),
            );
            at_start[block.index()] = std::mem::take(&mut scan.ahead);
        }
        cx.count(&DEAD_STORES, dead.len() as u64);
        erase(ir, graph, &[], &dead)
    }
}

#[node_derive::phase(crate = crate)]
impl<I: Ir> Phase for DeadStoreElimination<I> {
    fn run(&mut self, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
        if_supported(&self.ir, graph, cx, |graph, cx| self.apply(graph, cx))
    }
}

#[derive(Clone, Copy)]
struct Store {
    place: Place,
    value: NodeId,
    may_trap: bool,
    /// Whether nothing with an effect comes before it.
    is_next: bool,
}

impl Store {
    fn is_at_place_of(&self, other: &Store, graph: &Graph) -> bool {
        let types = || [self.value, other.value].map(|value| graph.nearby_type_of(value));
        self.place.is_same(&other.place, types)
    }
}

/// A walk backwards through the code.
struct Scan<'a, I> {
    ir: &'a I,
    graph: &'a Graph,
    given: NodeSet,
    /// The stores that will surely run before their places are seen.
    ahead: Vec<Store>,
}

impl<I: Ir> Scan<'_, I> {
    fn start_from(&mut self, successors: &[BlockId], at_start: &[Vec<Store>]) {
        let Some((first, others)) = successors.split_first() else {
            return;
        };
        self.ahead.clone_from(&at_start[first.index()]);
        for other in others {
            self.ahead.retain_mut(|store| {
                let mut alike = at_start[other.index()].iter();
                let twin = alike.find(|it| {
                    it.may_trap == store.may_trap && it.is_at_place_of(store, self.graph)
                });
                store.is_next &= twin.is_some_and(|twin| twin.is_next);
                twin.is_some()
            });
        }
    }

    /// Goes past the instruction, unless it is a dead store.
    fn is_dead(&mut self, node: NodeId) -> bool {
        let graph = self.graph;
        let access = graph.access(node);
        if access.is_none() && self.ahead.is_empty() {
            return false;
        }
        let effects = self.ir.effects(graph, node);
        // What an allocation reads is elsewhere.
        let access = access.filter(|it| !matches!(it.role, Role::Allocation(_)));
        let place = access.map(|access| Place::of(graph, &self.given, node, &access));
        let only_writes = effects.without(Effects::MAY_TRAP) == Effects::WRITES;
        let Some((access, place)) = access.zip(place).filter(|_| only_writes) else {
            self.pass(place, effects);
            return false;
        };
        let Role::Store(value) = access.role else {
            self.pass(Some(place), effects);
            return false;
        };
        let may_trap = effects.has_any(Effects::MAY_TRAP);
        let store = Store {
            place,
            value,
            may_trap,
            is_next: true,
        };
        // Of one that converts, the value's type does not tell how much it writes.
        let has_extent = access.size.is_some() || !access.converts;
        let hides = |later: &Store| {
            let traps_alike = later.may_trap == may_trap && (later.is_next || !may_trap);
            traps_alike && later.is_at_place_of(&store, graph)
        };
        if has_extent && graph.use_count(node) == 0 && self.ahead.iter().any(hides) {
            return true;
        }
        self.pass(Some(place), effects);
        if has_extent && self.ahead.len() < MAX_STORES {
            self.ahead.push(store);
        }
        false
    }

    fn pass(&mut self, place: Option<Place>, effects: Effects) {
        if effects.has_any(Effects::MAY_TRAP) {
            self.ahead.clear();
        }
        if effects.has_any(Effects::READS) {
            let read = place.unwrap_or(Place::ANYWHERE);
            self.ahead
                .retain(|store| !store.place.may_overlap(&read, self.ir, self.graph));
        }
        if effects.has_any(Effects::WRITES | Effects::OBSERVABLE) {
            self.ahead
                .iter_mut()
                .for_each(|store| store.is_next = false);
        }
    }
}
