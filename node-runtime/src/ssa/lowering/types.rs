//! Mapping types one to one.

use crate::graph::Graph;
use crate::maps::NodeMap;
use crate::phase::PhaseResult;
use crate::schema::{Id, Node, NodeId, Results, Type};
use crate::ssa::regions::result_types;
use crate::ssa::regions::results::{edit_lists, has_type_list};
use crate::ssa::{Call, Function, Parameter};

pub type TypeMap<'a> = dyn Fn(Type) -> Type + 'a;

/// The types that values are to have. It remembers them, so a chain of `result = x` is walked once.
pub struct NewTypes<'a> {
    pub map: Option<&'a TypeMap<'a>>,
    known: NodeMap<Option<Type>>,
}

impl<'a> NewTypes<'a> {
    pub fn new(map: Option<&'a TypeMap<'a>>) -> Self {
        let known = NodeMap::new();
        NewTypes { map, known }
    }

    pub fn of_results(&mut self, graph: &Graph, instruction: NodeId) -> Vec<Type> {
        let mut types = match graph.results(instruction) {
            Results::List(types) => types.to_vec(),
            Results::One(_) => {
                Vec::from_iter(graph.remembered_type_of(instruction, &mut self.known))
            }
        };
        if let Some(map) = self.map {
            types.iter_mut().for_each(|ty| *ty = map(*ty));
        }
        types
    }
}

/// Maps the types that the ready classes hold, and the results of each instruction with regions.
pub fn map_structure(graph: &mut Graph, map: &TypeMap<'_>) -> PhaseResult {
    let changes = |types: &[Type]| types.iter().any(|&ty| map(ty) != ty);
    let apply = |types: &mut [Type]| types.iter_mut().for_each(|ty| *ty = map(*ty));
    for id in all::<Function>(graph, |it| changes(&it.parameters) || changes(&it.results)) {
        graph.update(id, |function| {
            apply(&mut function.parameters);
            apply(&mut function.results);
        })?;
    }
    for id in all::<Parameter>(graph, |it| changes(&[it.ty])) {
        graph.update(id, |parameter| parameter.ty = map(parameter.ty))?;
    }
    for id in all::<Call>(graph, |it| changes(&it.types)) {
        graph.update(id, |call| apply(&mut call.types))?;
    }
    for owner in graph.nodes_of_classes(&|class| class.has_regions()).iter() {
        if has_type_list(graph, owner) && changes(&result_types(graph, owner)) {
            edit_lists(graph, owner, |types| apply(types), |_| {})?;
        }
    }
    Ok(())
}

fn all<T: Node>(graph: &Graph, test: impl Fn(&T) -> bool) -> Vec<Id<T>> {
    graph
        .nodes_of::<T>()
        .filter(|&id| test(&graph[id]))
        .collect()
}
