//! The types of what goes into a region, and of what comes out.

use super::types::{TypeChecker, counted};
use crate::graph::Graph;
use crate::schema::{Constraint, NodeId, Region, RegionKind, Term};
use crate::ssa::Block;
use crate::ssa::regions::opening::yield_of;
use crate::ssa::regions::{blocks_in, field_of, inputs_in};

/// In `types(..)`, a region stands for its parameters.
pub fn open_regions(graph: &Graph, constraint: &mut Constraint) {
    let region = |term: &Term| match *term {
        Term::Of(node) => graph.get::<Block>(node),
        _ => None,
    };
    let open = |term: &Term| match region(term) {
        Some(block) => Vec::from_iter(block.parameters.iter().map(|&it| Term::Of(it.into()))),
        None => vec![*term],
    };
    constraint.is_for_each &= constraint.wanted.iter().all(|it| region(it).is_none());
    constraint.found = constraint.found.iter().flat_map(open).collect();
    constraint.wanted = constraint.wanted.iter().flat_map(open).collect();
}

fn types_of(values: impl IntoIterator<Item: Into<NodeId>>) -> Vec<Term> {
    values.into_iter().map(|it| Term::Of(it.into())).collect()
}

impl TypeChecker<'_> {
    /// What an opaque region takes and yields is its class's own business.
    pub(super) fn check_region(&mut self, owner: NodeId, region: &Region) {
        let graph = self.graph;
        let name = field_of(graph, owner, region.field).name();
        let count = graph.results(owner).count();
        let results: Vec<_> = (0..count).map(|index| Term::Nth(owner, index)).collect();
        let entry = blocks_in(graph, owner, region).next();
        let mut yielded = Vec::new();
        match region.kind {
            RegionKind::Opaque => return,
            RegionKind::Choice if entry.is_none() && count > 0 => {
                let results = counted(count, "result");
                return self.report(owner, None, format!("has {results}, but `{name}` is empty"));
            }
            RegionKind::Choice => {}
            RegionKind::Repeats { carried, condition } => {
                yielded = types_of(inputs_in(graph, owner, condition));
                let initial = types_of(inputs_in(graph, owner, carried));
                if initial.len() != count {
                    let [values, results] =
                        [counted(initial.len(), "value"), counted(count, "result")];
                    self.report(owner, None, format!("carries {values}, but has {results}"));
                } else {
                    self.check_list(owner, initial, results.clone(), |at| {
                        format!("carried value {at}")
                    });
                }
                if let Some(entry) = entry {
                    self.check_carried(owner, name, &graph[entry], &results);
                }
            }
        }

        yielded.extend(results);
        for end in blocks_in(graph, owner, region).filter_map(|block| yield_of(graph, block)) {
            let values = types_of(graph[end].values.iter().copied());
            if values.len() != yielded.len() {
                let values = counted(values.len(), "value");
                let message = format!("has {values}, but `{name}` must yield {}", yielded.len());
                self.report(end.into(), None, message);
            } else {
                self.check_list(end.into(), values, yielded.clone(), |at| {
                    format!("value {at}")
                });
            }
        }
    }

    fn check_carried(&mut self, owner: NodeId, name: &str, entry: &Block, results: &[Term]) {
        let count = entry.parameters.len();
        let Some(first) = count.checked_sub(results.len()) else {
            let parameters = counted(count, "parameter");
            let message = format!("`{name}` has {parameters}, but carries {}", results.len());
            return self.report(owner, None, message);
        };
        let carried = types_of(entry.parameters[first..].iter().copied());
        let describe = |at| format!("parameter {} of `{name}`", first + at);
        self.check_list(owner, carried, results.iter().copied(), describe);
    }
}
