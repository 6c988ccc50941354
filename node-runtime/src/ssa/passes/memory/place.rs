//! Whether two accesses touch the same memory.

use crate::graph::Graph;
use crate::maps::NodeSet;
use crate::schema::{Access, Node, NodeId, Role, Type};
use crate::ssa::{Body, Ir};

/// How many derived addresses are followed to their base.
const MAX_DERIVATIONS: usize = 8;

/// The memory that a node touches.
#[derive(Clone, Copy)]
pub struct Place {
    memory: Option<&'static str>,
    /// `None` for anywhere in it.
    pub extent: Option<Extent>,
}

#[derive(Clone, Copy)]
pub struct Extent {
    /// As the node has it.
    address: Option<NodeId>,
    /// The earliest address that it is at a known distance from.
    pub anchor: Option<NodeId>,
    /// From the anchor.
    pub offset: i128,
    pub size: Option<u64>,
    origin: Origin,
}

/// What an address is derived from, at any distance.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Allocation(NodeId),
    /// A parameter of the function, which is older than any allocation in it.
    Caller,
    Unknown,
}

/// The function's parameters, as [`Place::of`] takes them.
pub fn given_values<B: Node>(body: &Body<B>) -> NodeSet {
    body.parameters(body.cfg().entry())
        .iter()
        .copied()
        .collect()
}

impl Place {
    pub const ANYWHERE: Place = Place {
        memory: None,
        extent: None,
    };

    /// `given` are the function's parameters.
    pub fn of(graph: &Graph, given: &NodeSet, node: NodeId, access: &Access) -> Place {
        let address = match access.role {
            Role::Load | Role::Store(_) => access.address,
            Role::Allocation(_) => Some(node),
            Role::Anywhere | Role::Derived(_) => {
                return Place {
                    memory: access.memory,
                    extent: None,
                };
            }
        };
        let mut extent = Extent {
            address,
            anchor: address,
            offset: access.offset.into(),
            size: access.size,
            origin: Origin::Unknown,
        };
        if let Some(address) = address {
            extent.follow(graph, given, address);
        }
        Place {
            memory: access.memory,
            extent: Some(extent),
        }
    }

    /// Where an anchor is the same node in both, it must have had the same value.
    pub fn may_overlap(&self, other: &Place, ir: &impl Ir, graph: &Graph) -> bool {
        if self
            .memory
            .zip(other.memory)
            .is_some_and(|(ours, theirs)| ours != theirs)
        {
            return false;
        }
        let Some((ours, theirs)) = self.extent.zip(other.extent) else {
            return true;
        };
        if ours.anchor == theirs.anchor {
            // An offset alone may count from another start in a memory that is not named.
            let have_one_start = ours.anchor.is_some() || self.memory == other.memory;
            return !have_one_start || !ours.is_beside(&theirs);
        }
        match (ours.origin, theirs.origin) {
            (Origin::Allocation(a), Origin::Allocation(b)) if a != b => false,
            (Origin::Allocation(_), Origin::Caller) | (Origin::Caller, Origin::Allocation(_)) => {
                false
            }
            _ => !ours
                .address
                .zip(theirs.address)
                .is_some_and(|(a, b)| ir.are_apart(graph, a, b)),
        }
    }

    /// Whether both are surely the same memory, if they hold values of these types. Where no size
    /// is declared, the type stands for it.
    pub fn is_same(&self, other: &Place, types: impl FnOnce() -> [Option<Type>; 2]) -> bool {
        let Some((ours, theirs)) = self.extent.zip(other.extent) else {
            return false;
        };
        let have_one_type = || matches!(types(), [Some(ours), Some(theirs)] if ours == theirs);
        self.memory == other.memory
            && (ours.anchor, ours.offset, ours.size) == (theirs.anchor, theirs.offset, theirs.size)
            && (ours.size.is_some() || have_one_type())
    }
}

impl Extent {
    fn follow(&mut self, graph: &Graph, given: &NodeSet, mut address: NodeId) {
        let mut is_at_anchor = true;
        for _ in 0..MAX_DERIVATIONS {
            match graph.access(address) {
                Some(Access {
                    role: Role::Derived(distance),
                    address: Some(base),
                    ..
                }) => {
                    is_at_anchor &= distance.is_some();
                    if let Some(distance) = distance.filter(|_| is_at_anchor) {
                        self.anchor = Some(base);
                        self.offset += i128::from(distance);
                    }
                    address = base;
                }
                Some(Access {
                    role: Role::Allocation(_),
                    ..
                }) => {
                    self.origin = Origin::Allocation(address);
                    return;
                }
                _ => break,
            }
        }
        if given.contains(address) {
            self.origin = Origin::Caller;
        }
    }

    /// Whether one ends before the other starts.
    pub fn is_beside(&self, other: &Extent) -> bool {
        let ends_before = |a: &Extent, b: &Extent| {
            a.size
                .is_some_and(|size| a.offset + i128::from(size) <= b.offset)
        };
        ends_before(self, other) || ends_before(other, self)
    }
}

/// What a store or an allocation leaves in memory, if a load would give that very value.
pub fn stored_by(graph: &Graph, node: NodeId) -> Option<NodeId> {
    match graph.access(node)? {
        Access { converts: true, .. } => None,
        Access {
            role: Role::Store(value),
            ..
        } => Some(value),
        Access {
            role: Role::Allocation(initial),
            ..
        } => initial,
        _ => None,
    }
}
