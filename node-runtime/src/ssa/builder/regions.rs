//! Carrying variables into regions and out of them.

use std::collections::BTreeMap;

use super::Variable;
use crate::graph::{Graph, Spot};
use crate::maps::NodeMap;
use crate::phase::PhaseResult;
use crate::schema::{Id, NodeId, RegionKind, Type};
use crate::ssa::regions::opening::yield_of;
use crate::ssa::regions::results::{can_resize, edit_lists, take_new_results};
use crate::ssa::regions::{WayOut, blocks_in, kind_of, region_around, regions_of};
use crate::ssa::{Block, Parameter, Yield};

/// A function's instructions with regions, and the variables that each is found to carry.
#[derive(Default)]
pub struct Owners {
    list: Vec<Owner>,
    /// By stretch that starts a region or follows an owner: the place in `list`.
    numbers: NodeMap<usize>,
    /// By owner that an unknown way out may leave: a stand-in for the stretch where all those meet.
    /// Through these, each such way leads to every owner around it, by one edge for each.
    escapes: NodeMap<NodeId>,
}

struct Owner {
    node: NodeId,
    /// `Opaque` also if an unknown way out is anywhere inside.
    kind: RegionKind,
    /// The stretch that it ends.
    before: NodeId,
    /// By region, unless that is empty.
    entries: Vec<Option<Id<Block>>>,
    /// The other blocks of its regions that nothing leads to.
    unreached: Vec<Id<Block>>,
    /// Each stretch at which a run of a region ends, with its yield if it has one.
    exits: Vec<(NodeId, Option<Id<Yield>>)>,
    /// How many regions have such a stretch.
    ending_regions: usize,
    carried: BTreeMap<Variable, Carried>,
}

#[derive(Default)]
struct Carried {
    /// The placeholders that stand for it in the loop and after the owner, as far as they are needed.
    parameter: Option<NodeId>,
    result: Option<NodeId>,
    /// By stretch before the owner or at the end of a region: its value there.
    values: BTreeMap<NodeId, NodeId>,
}

impl Owner {
    fn read(
        graph: &Graph,
        node: NodeId,
        before: NodeId,
        end_of: &dyn Fn(NodeId) -> NodeId,
    ) -> Owner {
        let mut owner = Owner {
            node,
            kind: kind_of(graph, node),
            before,
            entries: Vec::new(),
            unreached: Vec::new(),
            exits: Vec::new(),
            ending_regions: 0,
            carried: BTreeMap::new(),
        };
        for region in regions_of(graph, node) {
            owner.entries.push(blocks_in(graph, node, region).next());
            let later = blocks_in(graph, node, region).skip(1);
            owner
                .unreached
                .extend(later.filter(|&it| graph.predecessors(it).next().is_none()));
            let known = owner.exits.len();
            for block in blocks_in(graph, node, region) {
                let way_out = graph[block].code.last().map(|end| WayOut::of(graph, end));
                if matches!(way_out, Some(WayOut::Yield | WayOut::Unknown)) {
                    owner
                        .exits
                        .push((end_of(block.into()), yield_of(graph, block)));
                }
            }
            owner.ending_regions += usize::from(owner.exits.len() > known);
        }
        owner
    }

    fn unknown_exits(&self) -> impl Iterator<Item = NodeId> {
        let unknown = self.exits.iter().filter(|(_, end)| end.is_none());
        unknown.map(|&(exit, _)| exit)
    }

    fn is_loop(&self) -> bool {
        matches!(self.kind, RegionKind::Repeats { .. })
    }
}

impl Owners {
    /// `befores` has the stretch before each owner, and `end_of` gives a block's last stretch.
    pub fn read(
        graph: &mut Graph,
        befores: &NodeMap<NodeId>,
        end_of: &dyn Fn(NodeId) -> NodeId,
    ) -> PhaseResult<Owners> {
        let mut owners = Owners::default();
        for node in graph.nodes_of_classes(&|class| class.has_regions()).iter() {
            let Some(&before) = befores.get(node) else {
                let cause = "has regions, so variables can pass it only if the builder emits it";
                return Err(format!("{} {cause}", graph.label(node)).into());
            };
            let owner = Owner::read(graph, node, before, end_of);
            let starts = owner.entries.iter().flatten().map(|&it| it.into());
            let number = owners.list.len();
            owners
                .numbers
                .extend(starts.chain([node]).map(|it| (it, number)));
            owners.list.push(owner);
        }
        owners.spread_unknown_ways(graph)?;
        Ok(owners)
    }

    /// Makes each owner with an unknown way out opaque, and those around it too.
    fn spread_unknown_ways(&mut self, graph: &mut Graph) -> PhaseResult {
        let mut pending: Vec<_> = (0..self.list.len()).collect();
        while let Some(number) = pending.pop() {
            let owner = &mut self.list[number];
            if self.escapes.contains_key(owner.node) || owner.unknown_exits().next().is_none() {
                continue;
            }
            owner.kind = RegionKind::Opaque;
            let escape = graph.add(Yield { values: Vec::new() })?.into();
            self.escapes.insert(owner.node, escape);
            self.numbers.insert(escape, number);
            let home = graph.parent(owner.node);
            if let Some((outer, _)) = home.and_then(|it| region_around(graph, it)) {
                let outer = self.numbers[outer];
                self.list[outer].exits.push((escape, None));
                pending.push(outer);
            }
        }
        Ok(())
    }

    /// The index of each stretch that an owner leads to, with one that leads there.
    pub fn edges(&self) -> Vec<(usize, NodeId)> {
        let mut edges = Vec::new();
        for owner in &self.list {
            let is_choice = owner.kind == RegionKind::Choice;
            let exits = owner.exits.iter().map(|&(exit, _)| exit);
            for entry in owner.entries.iter().flatten() {
                edges.push((entry.index(), owner.before));
                if !is_choice {
                    edges.extend(exits.clone().map(|exit| (entry.index(), exit)));
                }
            }
            if let Some(escape) = self.escapes.get(owner.node) {
                edges.extend(owner.unknown_exits().map(|exit| (escape.index(), exit)));
            }
            // With its initial value there, each variable would seem to be assigned in the region.
            edges.extend(
                owner
                    .unreached
                    .iter()
                    .map(|block| (block.index(), owner.before)),
            );
            edges.extend(exits.map(|exit| (owner.node.index(), exit)));
            // Were one region the only way, its values would be taken to be in sight after it.
            if !is_choice || owner.ending_regions < 2 || owner.entries.contains(&None) {
                edges.push((owner.node.index(), owner.before));
            }
        }
        edges
    }

    /// Notes a join that is needed, unless its stretch starts a plain block. Returns whether it did.
    #[inline]
    pub fn take_join(
        &mut self,
        stretch: NodeId,
        variable: Variable,
        node: NodeId,
        arriving: impl Iterator<Item = (NodeId, NodeId)>,
    ) -> bool {
        let Some(&number) = self.numbers.get(stretch) else {
            return false;
        };
        let owner = &mut self.list[number];
        let carried = owner.carried.entry(variable).or_default();
        carried.values.extend(arriving);
        match stretch == owner.node {
            true => carried.result = Some(node),
            false => carried.parameter = Some(node),
        }
        true
    }

    fn carrying(&self) -> impl Iterator<Item = &Owner> {
        self.list.iter().filter(|owner| !owner.carried.is_empty())
    }

    pub fn check(&self, graph: &Graph) -> PhaseResult {
        for owner in self.carrying() {
            let cause = if owner.kind == RegionKind::Opaque {
                "it is opaque, or has a terminator that is no yield, and declares none of `taken`, `returns` and `traps`"
            } else if owner.entries.contains(&None) {
                "one of its regions is empty"
            } else if !can_resize(graph, owner.node) {
                "its `results` are no `Vec<Type>`, or its `carried` is no `Vec`"
            } else {
                continue;
            };
            let owner = graph.label(owner.node);
            return Err(format!(
                "a variable is assigned in {owner}, which cannot pass it on: {cause}"
            )
            .into());
        }
        Ok(())
    }

    /// `final_value` gives what stands for a placeholder that is gone.
    pub fn carry(&self, graph: &mut Graph, final_value: &dyn Fn(NodeId) -> NodeId) -> PhaseResult {
        graph.remove_all(self.escapes.iter().map(|(_, &escape)| escape))?;
        for owner in self.carrying() {
            extend_lists(graph, owner, final_value)?;
        }
        // Only now have the placeholders and the owners all their uses.
        for owner in self.carrying() {
            let old_count = graph.results(owner.node).count() - owner.carried.len();
            let results = take_new_results(graph, owner.node, old_count)?;
            for (carried, result) in owner.carried.values().zip(results) {
                if let Some(placeholder) = carried.result {
                    graph.replace_uses(placeholder, result)?;
                    graph.remove(placeholder)?;
                }
            }
        }
        Ok(())
    }
}

fn extend_lists(
    graph: &mut Graph,
    owner: &Owner,
    final_value: &dyn Fn(NodeId) -> NodeId,
) -> PhaseResult {
    let values_at = |stretch| {
        owner
            .carried
            .values()
            .map(move |it| final_value(it.values[&stretch]))
    };
    let type_of = |it: &Carried| graph.type_of(it.parameter.or(it.result)?);
    let types: Option<Vec<Type>> = owner.carried.values().map(type_of).collect();
    let types = types.ok_or("a variable that a region assigns needs a type")?;
    edit_lists(
        graph,
        owner.node,
        |list| list.extend(&types),
        |list| {
            for value in values_at(owner.before) {
                list.insert_slot(None, Some(value));
            }
        },
    )?;
    for &(exit, end) in &owner.exits {
        let end = end.expect("an owner with another way out is opaque");
        graph.update(end, |it| it.values.extend(values_at(exit)))?;
    }
    if let Some(entry) = owner.entries[0].filter(|_| owner.is_loop()) {
        for (carried, ty) in owner.carried.values().zip(types) {
            let parameter = match carried.parameter {
                Some(placeholder) => placeholder,
                None => graph.add(Parameter { ty })?.into(),
            };
            graph.move_to(parameter, Spot::end_of(entry, Block::PARAMETERS))?;
        }
    }
    Ok(())
}
