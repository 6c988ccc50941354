//! Where in memory a node reads or writes.

#![cfg_attr(
    not(feature = "ssa"),
    allow(dead_code, reason = "only the passes read it")
)]

use super::NodeId;

/// Which memory a node touches. Its [`Effects`](super::Effects) say whether it reads or writes, and
/// this narrows down where. Without it, a node may touch any memory. If a load or a store may trap,
/// that depends only on its place: after a store has succeeded, a load from there would too.
///
/// A class gives one in `access = function`, which takes the node and the graph, and may give `None`.
///
/// ```
/// use node_runtime::{Access, prelude::*};
///
/// #[derive(Node)]
/// #[node(value_number, effects(reads, may_trap))]
/// #[node(access = |it, _| Access::load(it.address).at(it.offset, 4).of("heap"))]
/// struct LoadWord { #[input] address: NodeId, offset: i64 }
///
/// #[derive(Node)]
/// #[node(effects(writes))]
/// #[node(access = |it, _| Access::store(None, it.value).at(it.index, 1).of("globals"))]
/// struct SetGlobal { index: i64, #[input] value: NodeId }
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Access {
    pub(crate) role: Role,
    pub(crate) memory: Option<&'static str>,
    pub(crate) address: Option<NodeId>,
    pub(crate) offset: i64,
    pub(crate) size: Option<u64>,
    pub(crate) converts: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    Anywhere,
    Load,
    Store(NodeId),
    /// With what it holds at first.
    Allocation(Option<NodeId>),
    /// With the distance from the address, if that is known.
    Derived(Option<i64>),
}

impl Access {
    const fn new(role: Role, address: Option<NodeId>) -> Access {
        Access {
            role,
            memory: None,
            address,
            offset: 0,
            size: None,
            converts: false,
        }
    }

    /// The node gives what is stored at the address. Without one, the [offset](Self::at) is all.
    pub fn load(address: impl Into<Option<NodeId>>) -> Access {
        Access::new(Role::Load, address.into())
    }

    /// The node puts `value` at the address, in the place of all that a load would have found there.
    pub fn store(address: impl Into<Option<NodeId>>, value: NodeId) -> Access {
        Access::new(Role::Store(value), address.into())
    }

    /// The node touches any part [`of`](Self::of) one memory.
    pub fn anywhere() -> Access {
        Access::new(Role::Anywhere, None)
    }

    /// The node gives the address of memory that nothing else points to, as if `initial` were
    /// stored there as one value of the whole size. For an array, give `None`. With a size from [`at`](Self::at), no access within it traps. If the node also
    /// reads or writes, it may do so anywhere.
    pub fn allocation(initial: impl Into<Option<NodeId>>) -> Access {
        Access::new(Role::Allocation(initial.into()), None)
    }

    /// The node touches nothing, and gives an address `distance` after `base`, if that is known. No
    /// access through it reaches another allocation than that of `base`. A distance is signed. One
    /// beyond 2²⁴ either way counts as unknown, so that sums of them do not wrap around 32 bits.
    pub fn derived(base: NodeId, distance: Option<i64>) -> Access {
        let distance = distance.filter(|it| it.unsigned_abs() <= 1 << 24);
        Access::new(Role::Derived(distance), Some(base))
    }

    /// Names the kind of memory, such as the heap or the globals. Two kinds never overlap.
    pub const fn of(self, memory: &'static str) -> Access {
        Access {
            memory: Some(memory),
            ..self
        }
    }

    /// The node touches `size` units, from `offset` after its address. Without a size, accesses at
    /// different offsets may overlap.
    pub const fn at(self, offset: i64, size: u64) -> Access {
        Access {
            offset,
            size: Some(size),
            ..self
        }
    }

    /// The value is not what the memory holds, as with a load that extends a byte, or a store that
    /// cuts one off. So it is never passed from a store to a load.
    pub const fn converting(self) -> Access {
        Access {
            converts: true,
            ..self
        }
    }
}
