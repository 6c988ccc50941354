//! What the verifier and the schedule checker find.

use std::fmt;
use std::ops::Deref;

use super::{Graph, Printed};
use crate::schema::{Field, Location, NodeClass, NodeId};

/// One thing that is wrong with one node.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// The node at fault.
    pub node: NodeId,
    /// Its class, unless it is dead.
    pub class: Option<&'static NodeClass>,
    /// The field at fault, if one is.
    pub field: Option<&'static Field>,
    /// The node's source location, if it has one.
    pub location: Option<Location>,
    /// Which check failed.
    pub kind: FaultKind,
    /// What is wrong.
    pub message: String,
    pub(crate) shown: Option<Box<Shown>>,
}

/// A fault's node as the text of its function has it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shown {
    /// Such as `in @sum, %next (add)`.
    pub subject: String,
    pub line: Option<String>,
}

/// A node that gives its graph a text, in whose words faults are then told.
#[doc(hidden)]
#[node_derive::interface(crate = crate)]
pub trait Explains {
    fn explain(&self, graph: &Graph, faults: &mut [Fault]);

    fn printed(&self, graph: &Graph) -> Option<Printed>;
}

/// The check that a [`Fault`] comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FaultKind {
    /// A `required` edge is empty.
    MissingEdge,
    /// A class's own rule, or a user's check, failed.
    Rule,
    /// An edge points at a dead node.
    DeadTarget,
    /// A typed edge points at another class.
    WrongClass,
    /// An edge and its reverse do not agree one for one.
    ReverseEdge,
    /// The struct's edges are not those in the graph's table.
    StructMismatch,
    /// A node is among its own ancestors.
    OwnershipCycle,
    /// A pure node is its own input.
    OwnInput,
    /// A data field that is not marked `#[data]` holds an id, which nothing keeps right.
    HiddenId,
    /// The schedule checker found a node or block out of place.
    Schedule,
    /// The checker of the module `ssa` found an IR of blocks ill-formed.
    Ssa,
    /// That checker found a value of the wrong type, or an operand that gives no value.
    Type,
}

impl Fault {
    /// A fault of the kind [`Rule`](FaultKind::Rule), for a check of your own.
    pub fn new(graph: &Graph, node: impl Into<NodeId>, message: impl Into<String>) -> Self {
        let node = node.into();
        Fault {
            node,
            class: graph.storage.find(node).map(|found| found.class()),
            field: None,
            location: graph.storage.location(node).cloned(),
            kind: FaultKind::Rule,
            message: message.into(),
            shown: None,
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(location) = &self.location {
            write!(f, "{location}: ")?;
        }
        if let Some(shown) = &self.shown {
            write!(f, "{}: {}", shown.subject, self.message)?;
            return shown
                .line
                .iter()
                .try_for_each(|line| write!(f, "\n    {line}"));
        }
        match self.class {
            Some(class) => write!(f, "{} ({class}): {}", self.node, self.message),
            None => write!(f, "{}: {}", self.node, self.message),
        }
    }
}

impl std::error::Error for Fault {}

/// One or more faults, in node order. It derefs to a slice. It prints the first 20, and with
/// `{:#}` all.
#[derive(Clone, PartialEq, Eq)]
pub struct Faults(Vec<Fault>);

impl Faults {
    /// `Ok` if there are no faults, for the end of a check of your own.
    ///
    /// # Errors
    /// The faults, sorted by node.
    pub fn check(faults: impl IntoIterator<Item = Fault>) -> Result<(), Faults> {
        let mut faults: Vec<_> = faults.into_iter().collect();
        faults.sort_by_key(|fault| fault.node);
        if faults.is_empty() {
            Ok(())
        } else {
            Err(Faults(faults))
        }
    }
}

impl Faults {
    /// As `check`, for the faults of several graphs, which stay in their order.
    #[cfg(feature = "ssa")]
    pub(crate) fn in_order(faults: Vec<Fault>) -> Result<(), Faults> {
        if faults.is_empty() {
            return Ok(());
        }
        Err(Faults(faults))
    }
}

impl Deref for Faults {
    type Target = [Fault];

    fn deref(&self) -> &[Fault] {
        &self.0
    }
}

impl IntoIterator for Faults {
    type Item = Fault;
    type IntoIter = std::vec::IntoIter<Fault>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a> IntoIterator for &'a Faults {
    type Item = &'a Fault;
    type IntoIter = std::slice::Iter<'a, Fault>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

impl fmt::Display for Faults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let [only] = self.0.as_slice() {
            return write!(f, "{only}");
        }
        let shown = if f.alternate() {
            self.len()
        } else {
            self.len().min(20)
        };
        write!(f, "{} faults:", self.len())?;
        for fault in &self[..shown] {
            write!(f, "\n  {fault}")?;
        }
        if shown < self.len() {
            write!(f, "\n  and {} more", self.len() - shown)?;
        }
        Ok(())
    }
}

/// Readable, as this is what `unwrap` and a failing `main` print.
impl fmt::Debug for Faults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")
    }
}

impl std::error::Error for Faults {}
