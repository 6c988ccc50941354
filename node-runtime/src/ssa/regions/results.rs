//! Changing which results an owner has, with its carried values and its yields.

use std::any::type_name;

use super::{field_of, is_owner, kind_of, picks_after};
use crate::graph::{Graph, Spot};
use crate::phase::PhaseResult;
use crate::schema::{Id, NodeId, PartMut, Port, RegionKind, Type};
use crate::ssa::{Pick, Yield};

/// Whether the lists that have an element for each result can grow and shrink.
pub fn can_resize(graph: &Graph, owner: NodeId) -> bool {
    let can_carry = match kind_of(graph, owner) {
        RegionKind::Opaque => false,
        RegionKind::Choice => true,
        RegionKind::Repeats { carried, .. } => {
            carried.is_some_and(|index| field_of(graph, owner, index).is_list())
        }
    };
    can_carry && has_type_list(graph, owner)
}

/// Whether `edit_lists` can be used.
pub fn has_type_list(graph: &Graph, owner: NodeId) -> bool {
    let meaning = graph.class_of(owner).meaning;
    let field = meaning.result_field.map(|it| field_of(graph, owner, it));
    meaning.result_list.is_some()
        && field.is_some_and(|it| it.type_name() == type_name::<Vec<Type>>())
}

/// Edits the types of the results, and the carried values if the owner is a loop.
pub fn edit_lists(
    graph: &mut Graph,
    owner: NodeId,
    mut edit_types: impl FnMut(&mut Vec<Type>),
    mut edit_carried: impl FnMut(&mut dyn Port),
) -> PhaseResult {
    let meaning = graph.class_of(owner).meaning;
    let hooks = meaning.update.zip(meaning.result_list);
    let (update, result_list) = hooks.expect("the caller has asked `has_type_list`");
    let kind = kind_of(graph, owner);
    Ok(update(graph, owner, &mut |node| {
        edit_types(
            result_list(node)
                .downcast_mut()
                .expect("it is a list of types"),
        );
        if let RegionKind::Repeats {
            carried: Some(index),
            ..
        } = kind
            && let PartMut::Port(carried) = node.__part_mut(index)
        {
            edit_carried(carried);
        }
    })?)
}

/// Drops the results that are not kept. Their picks and parameters are left to the caller. If one
/// result remains, the owner becomes that value, and its picks are returned unused.
pub fn keep_results(
    graph: &mut Graph,
    owner: NodeId,
    yields: &[Id<Yield>],
    is_kept: &[bool],
) -> PhaseResult<Vec<NodeId>> {
    let retain_carried = |carried: &mut dyn Port| {
        let mut values = Vec::new();
        carried.push_targets(&mut values);
        retain_last(&mut values, is_kept);
        while let Some(last) = carried.last_index() {
            carried.remove_slot(last);
        }
        for value in values {
            carried.insert_slot(None, Some(value));
        }
    };
    edit_lists(
        graph,
        owner,
        |types| retain_last(types, is_kept),
        retain_carried,
    )?;
    for &id in yields {
        graph.update(id, |it| retain_last(&mut it.values, is_kept))?;
    }

    let old_indexes: Vec<_> = (0..is_kept.len()).filter(|&it| is_kept[it]).collect();
    let mut needless = Vec::new();
    for pick in Vec::from_iter(picks_after(graph, owner)) {
        let Ok(index) = old_indexes.binary_search(&(graph[pick].index as usize)) else {
            continue;
        };
        if old_indexes.len() > 1 {
            graph.update(pick, |it| it.index = index as u32)?;
        } else {
            graph.replace_uses(pick, owner)?;
            pass_name(graph, pick.into(), owner)?;
            needless.push(pick.into());
        }
    }
    Ok(needless)
}

/// `is_kept` is about the last elements. The earlier ones stay.
fn retain_last<T>(list: &mut Vec<T>, is_kept: &[bool]) {
    let earlier = std::iter::repeat_n(&true, list.len() - is_kept.len());
    let mut verdicts = earlier.chain(is_kept);
    list.retain(|_| verdicts.next() == Some(&true));
}

/// A name goes with a location.
fn pass_name(graph: &mut Graph, from: NodeId, to: NodeId) -> PhaseResult {
    if let Some(location) = graph.location(from).cloned() {
        graph.set_location(to, location)?;
    }
    Ok(())
}

/// Gives the values of an owner's last results, which have just been added to `old_count` others.
pub fn take_new_results(
    graph: &mut Graph,
    of: NodeId,
    old_count: usize,
) -> PhaseResult<Vec<NodeId>> {
    let count = graph.results(of).count();
    if count == 1 {
        return Ok(vec![of]);
    }
    if old_count == 1 && graph.use_count(of) > 0 {
        let first = graph.add(Pick { of, index: 0 })?;
        graph.replace_uses_if(of, first, |graph, it| {
            graph.get::<Pick>(it.source).is_none()
        })?;
        graph.move_to(first, Spot::after(of))?;
    }
    let mut last = picks_after(graph, of).last().map_or(of, NodeId::from);
    let mut picks = Vec::new();
    for index in old_count as u32..count as u32 {
        let pick = graph.add(Pick { of, index })?.into();
        graph.move_to(pick, Spot::after(last))?;
        picks.push(pick);
        last = pick;
    }
    Ok(picks)
}

/// Puts the picks of each owner right after it, where the passes take them for its results.
pub fn gather_picks(graph: &mut Graph) -> PhaseResult {
    let picked = graph.nodes_of::<Pick>().map(|pick| graph[pick].of);
    let mut owners: Vec<_> = picked.filter(|&of| is_owner(graph, of)).collect();
    owners.sort_unstable();
    owners.dedup();
    for owner in owners {
        if picks_after(graph, owner).count() == graph.use_count(owner) {
            continue;
        }
        let picks = graph
            .users(owner)
            .filter_map(|it| graph.downcast::<Pick>(it));
        let mut picks: Vec<_> = picks.collect();
        picks.sort_unstable_by_key(|&pick| (graph[pick].index, pick));
        let mut last = owner;
        for pick in picks {
            if graph.next_sibling(last) != Some(pick.into()) {
                graph.move_to(pick, Spot::after(last))?;
            }
            last = pick.into();
        }
    }
    Ok(())
}
