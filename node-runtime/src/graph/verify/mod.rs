//! The verifier. It trusts nothing that an edit keeps up, so it must not panic or loop on a corrupt graph.

mod links;
#[cfg(test)]
mod tests;

use std::any::Any;

use super::store::{Header, Store};
use super::{Fault, FaultKind, Faults, Graph};
use crate::maps::NodeSet;
use crate::schema::{Field, FieldKind, Id, NodeId, typed};
use crate::storage::EdgeImage;

/// Calls a class's own rule, for the derive.
pub fn run_rule<T>(
    rule: fn(&Graph, Id<T>) -> Result<(), String>,
    graph: &dyn Any,
    id: NodeId,
) -> Result<(), String> {
    rule(
        graph.downcast_ref().expect("rules are run on graphs"),
        typed(id),
    )
}

impl Graph {
    /// Checks the whole graph, in release builds too, in time linear in its nodes and edges.
    ///
    /// Edges and reverse edges agree one for one, each struct agrees with the edge table, targets are alive and of
    /// the declared class, `required` edges are set, and ownership is a forest. Then, unless the structure itself
    /// is broken, each node that has its required edges is held to its class's own rule.
    ///
    /// # Errors
    /// All the faults found.
    pub fn verify(&self) -> Result<(), Faults> {
        let mut verifier = Verifier {
            graph: self,
            faults: Vec::new(),
        };
        for kind in [FieldKind::Input, FieldKind::Successor] {
            verifier.linked_edges(kind);
        }
        verifier.ownership();
        self.stores.iter().for_each(|store| verifier.fields(store));
        if verifier
            .faults
            .iter()
            .all(|fault| fault.kind == FaultKind::MissingEdge)
        {
            verifier.rules();
        }
        Faults::check(verifier.faults)
    }
}

struct Verifier<'a> {
    graph: &'a Graph,
    faults: Vec<Fault>,
}

impl Verifier<'_> {
    #[cold]
    fn fault(
        &mut self,
        node: NodeId,
        field: Option<&'static Field>,
        kind: FaultKind,
        message: String,
    ) {
        self.faults.push(Fault {
            field,
            kind,
            ..Fault::new(self.graph, node, message)
        });
    }

    /// A fault in the slot at `offset` of the node's range.
    #[cold]
    fn slot_fault(
        &mut self,
        node: NodeId,
        edges: FieldKind,
        offset: usize,
        kind: FaultKind,
        what: &str,
    ) {
        let place = self.graph.find(node).and_then(|header| {
            let store = self.graph.store(header);
            store.class.fields_of(edges).find_map(|field| {
                let offsets = crate::storage::offsets(field, store.spans(header.row));
                offsets
                    .contains(&offset)
                    .then(|| (field, offset - offsets.start))
            })
        });
        let name = place.map_or_else(
            || format!("spare slot {offset}"),
            |(field, index)| format!("`{}`", field.slot_name(index)),
        );
        self.fault(
            node,
            place.map(|(field, _)| field),
            kind,
            format!("{edges} {name} {what}"),
        );
    }

    fn ownership(&mut self) {
        let (graph, table) = (self.graph, &self.graph.tables[FieldKind::Child]);
        let (mut points_up, mut points_down) = (false, false);
        let (mut confirmed, mut claimed) = (0, 0);
        for (index, head) in table.heads.iter().enumerate() {
            let id = NodeId::from_index(index);
            claimed += usize::from(head.count != 0);
            for slot in head.slots() {
                let Some(&Some(child)) = table.targets.get(slot) else {
                    continue;
                };
                (points_up, points_down) = (points_up | (child >= id), points_down | (child <= id));
                let (kind, what) = if !graph.contains(child) {
                    (
                        FaultKind::DeadTarget,
                        format!("points at the dead node {child}"),
                    )
                } else if table.parent(child) != Some(id) || table.head(child).first != slot as u32
                {
                    (
                        FaultKind::ReverseEdge,
                        format!("holds {child}, whose parent link leads elsewhere"),
                    )
                } else {
                    confirmed += 1;
                    continue;
                };
                self.slot_fault(
                    id,
                    FieldKind::Child,
                    slot - head.start as usize,
                    kind,
                    &what,
                );
            }
        }
        let ids = (0..table.heads.len()).map(NodeId::from_index);
        for id in ids.filter(|_| confirmed != claimed) {
            let (Some(parent), slot) = (table.parent(id), table.head(id).first as usize) else {
                continue;
            };
            if !table.head(parent).slots().contains(&slot)
                || table.targets.get(slot) != Some(&Some(id))
            {
                self.fault(
                    id,
                    None,
                    FaultKind::ReverseEdge,
                    format!("its parent {parent} does not hold it"),
                );
            }
        }
        // If ids only rise or only fall along child edges, there is no cycle.
        if points_up && points_down {
            for id in graph.ownership_cycles() {
                self.fault(
                    id,
                    None,
                    FaultKind::OwnershipCycle,
                    "it is among its own ancestors".into(),
                );
            }
        }
    }

    fn fields(&mut self, store: &Store) {
        let graph = self.graph;
        if store.class.edge_fields().next().is_none() {
            return;
        }
        let mut image = EdgeImage::default();
        for row in store
            .column
            .disagreements(&graph.tables, &store.ids, &store.spans)
        {
            store.column.read_edges(row, &mut image);
            let slots = graph.node_slots(store.ids[row], graph.headers[store.ids[row].index()]);
            for field in store.class.edge_fields() {
                let (own, table) = (
                    image.of(field.index()),
                    graph.tables[field.kind()].targets.get(slots.range(field)),
                );
                if Some(own) != table {
                    let message = format!(
                        "`{}` differs between the struct and the edge table",
                        field.name()
                    );
                    self.fault(
                        store.ids[row],
                        Some(field),
                        FaultKind::StructMismatch,
                        message,
                    );
                }
            }
        }
        for field in store
            .class
            .edge_fields()
            .filter(|field| field.is_required() || field.is_typed())
        {
            self.declared_targets(store, field);
        }
    }

    fn declared_targets(&mut self, store: &Store, field: &'static Field) {
        let graph = self.graph;
        // Asking once for each class pays only if the nodes outnumber the classes.
        let is_large = store.ids.len() > graph.stores.len();
        let accepted: Vec<_> = graph
            .stores
            .iter()
            .filter(|_| is_large)
            .map(|it| field.accepts(it.class))
            .collect();
        let accepts = |it: Header| {
            accepted
                .get(it.store as usize)
                .copied()
                .unwrap_or_else(|| field.accepts(graph.store(it).class))
        };
        for &id in &store.ids {
            let range = graph.node_slots(id, graph.headers[id.index()]).range(field);
            for (index, target) in graph.tables[field.kind()]
                .targets
                .get(range)
                .into_iter()
                .flatten()
                .enumerate()
            {
                let (kind, what) = match *target {
                    None if field.is_required() => {
                        (FaultKind::MissingEdge, "is required but not set".to_owned())
                    }
                    Some(target) if graph.find(target).is_some_and(|header| !accepts(header)) => {
                        let wanted = field.target_name().unwrap_or_default();
                        (
                            FaultKind::WrongClass,
                            format!("points at {}, which is no {wanted}", graph.label(target)),
                        )
                    }
                    _ => continue,
                };
                self.fault(
                    id,
                    Some(field),
                    kind,
                    format!("{} `{}` {what}", field.kind(), field.slot_name(index)),
                );
            }
        }
    }

    fn rules(&mut self) {
        let graph = self.graph;
        let incomplete: NodeSet = self.faults.iter().map(|fault| fault.node).collect();
        for (store, rule) in graph
            .stores
            .iter()
            .filter_map(|store| Some((store, store.class.rule?)))
        {
            for &id in store.ids.iter().filter(|&&id| !incomplete.contains(id)) {
                if let Err(message) = rule(graph, id) {
                    self.fault(id, None, FaultKind::Rule, message);
                }
            }
        }
    }
}

impl Graph {
    /// One node of each cycle of parent links.
    fn ownership_cycles(&self) -> Vec<NodeId> {
        let table = &self.tables[FieldKind::Child];
        let mut first_reached_from = vec![None; table.heads.len()];
        let mut cycles = Vec::new();
        for start in (0..table.heads.len()).map(NodeId::from_index) {
            for id in std::iter::successors(Some(start), |&id| table.parent(id)) {
                match first_reached_from.get_mut(id.index()) {
                    Some(entry @ None) => *entry = Some(start),
                    Some(&mut Some(earlier)) if earlier == start => {
                        cycles.push(id);
                        break;
                    }
                    _ => break,
                }
            }
        }
        cycles
    }
}
