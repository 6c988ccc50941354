//! The verifier: the storage's audit, put into words, and then each class's own rule.

use std::any::Any;

use super::faults::Explains;
use super::{Fault, FaultKind, Faults, Graph};
use crate::maps::NodeSet;
use crate::schema::{Effects, Id, NodeClass, NodeId, typed};
use crate::storage::{Finding, Flaw, Slot};

/// Calls a class's own rule, for the derive.
pub fn run_rule<T>(
    rule: fn(&Graph, Id<T>) -> Result<(), String>,
    graph: &dyn Any,
    id: NodeId,
) -> Result<(), String> {
    let graph = graph.downcast_ref().expect("rules are run on graphs");
    rule(graph, typed(id))
}

/// # Verifying
impl Graph {
    /// Checks the whole graph, in release builds too, in time linear in its nodes and edges.
    ///
    /// Edges and reverse edges agree one for one, each struct agrees with the edge tables, targets
    /// are alive and of the declared class, `required` edges are set, and ownership is a forest.
    /// No data field without an attribute shows an id in the first 4 kB of its `Debug` text.
    /// Then, unless the structure itself is broken, each node that has its required edges is held
    /// to its class's own rule, and a pure node must not be its own input.
    ///
    /// # Errors
    /// All the faults found.
    pub fn verify(&self) -> Result<(), Faults> {
        self.explained(self.faults())
    }

    pub(crate) fn faults(&self) -> Vec<Fault> {
        let findings = self.storage.audit();
        let mut faults: Vec<_> = findings.iter().map(|it| self.fault_of(it)).collect();
        if faults.iter().all(|it| it.kind == FaultKind::MissingEdge) {
            self.run_rules(&mut faults);
            faults.extend(self.find_own_inputs());
        }
        faults
    }

    /// As [`Faults::check`], in the words of the graph's own text if it has one.
    pub(crate) fn explained(&self, mut faults: Vec<Fault>) -> Result<(), Faults> {
        // A graph whose tables are broken cannot be printed.
        let is_printable = |fault: &Fault| {
            use FaultKind::{DeadTarget, OwnershipCycle, ReverseEdge, StructMismatch};
            !matches!(
                fault.kind,
                DeadTarget | OwnershipCycle | ReverseEdge | StructMismatch
            )
        };
        if !faults.is_empty()
            && faults.iter().all(is_printable)
            && let Some(root) = self.nodes_of::<dyn Explains>().next()
        {
            self[root].explain(self, &mut faults);
        }
        Faults::check(faults)
    }

    fn run_rules(&self, faults: &mut Vec<Fault>) {
        let incomplete: NodeSet = faults.iter().map(|fault| fault.node).collect();
        for store in self.storage.stores() {
            let Some(rule) = store.class.rule else {
                continue;
            };
            for &id in store.ids.iter().filter(|&&id| !incomplete.contains(id)) {
                if let Err(message) = rule(self, id) {
                    faults.push(Fault::new(self, id, message));
                }
            }
        }
    }

    /// A pure node has no earlier value, so `x = x + 1` means nothing. A phi is not pure.
    fn find_own_inputs(&self) -> impl Iterator<Item = Fault> {
        let may_be_pure = |class: &NodeClass| class.is_value_numbered() && class.effects.is_some();
        let stores = self.storage.stores();
        let stores = stores.filter(move |store| may_be_pure(store.class));
        let nodes = stores.flat_map(|store| store.ids.iter().copied());
        nodes.filter_map(|id| {
            let edge = self.input_edges(id).find(|edge| edge.target == id)?;
            let message = format!("it is pure, but `{}` is the node itself", edge.path(self));
            (self.effects(id) == Effects::PURE).then(|| Fault {
                field: Some(edge.field),
                kind: FaultKind::OwnInput,
                ..Fault::new(self, id, message)
            })
        })
    }

    fn fault_of(&self, finding: &Finding) -> Fault {
        let (kind, what) = self.describe_flaw(finding.flaw, finding.slot);
        let message = match (finding.slot, finding.flaw) {
            (Some(slot), Flaw::Mismatch) => {
                let name = self.node(slot.node).path(slot.leaf.number, None);
                format!("`{name}` {what}")
            }
            (Some(slot), _) => format!("{} `{}` {what}", slot.kind(), self.slot_name(slot)),
            (None, _) => what,
        };
        Fault {
            field: finding.slot.map(|slot| slot.leaf.field),
            kind,
            ..Fault::new(self, finding.node, message)
        }
    }

    fn describe_flaw(&self, flaw: Flaw, slot: Option<Slot>) -> (FaultKind, String) {
        use FaultKind::{
            DeadTarget, HiddenId, MissingEdge, OwnershipCycle, ReverseEdge, StructMismatch,
            WrongClass,
        };
        match flaw {
            Flaw::WrongList { kind, count } => (
                ReverseEdge,
                format!("its reverse edges do not match the {count} {kind} edges that point at it"),
            ),
            Flaw::StraySlot(kind) => (
                ReverseEdge,
                format!("it has a reverse edge that is no node's {kind}"),
            ),
            Flaw::NotListed(target) => (
                ReverseEdge,
                format!("is not linked into the reverse edges of {target}"),
            ),
            Flaw::WrongParentLink(child) => (
                ReverseEdge,
                format!("holds {child}, whose parent link leads elsewhere"),
            ),
            Flaw::NotHeld(parent) => (ReverseEdge, format!("its parent {parent} does not hold it")),
            Flaw::DeadTarget(target) => (DeadTarget, format!("points at the dead node {target}")),
            Flaw::WrongClass(target) => {
                let wanted = slot.and_then(|slot| slot.leaf.field.target_name());
                let wanted = wanted.unwrap_or_default();
                let what = format!("points at {}, which is no {wanted}", self.label(target));
                (WrongClass, what)
            }
            Flaw::Missing => (MissingEdge, "is required but not set".to_owned()),
            Flaw::Mismatch => (
                StructMismatch,
                "differs between the struct and the edge table".to_owned(),
            ),
            Flaw::HiddenId(id) => {
                let advice = "derive `Edges` for its type, or mark it `#[data]`";
                (HiddenId, format!("holds {id}, which is no edge; {advice}"))
            }
            Flaw::OwnAncestor => (OwnershipCycle, "it is among its own ancestors".to_owned()),
        }
    }
}
