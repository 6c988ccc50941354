//! What a node does besides giving a value, and so what may be done to it.

use std::any::Any;
use std::fmt;
use std::ops::BitOr;

use super::NodeId;

/// What a node does besides giving a value. A class declares its effects in `#[node(..)]`, and
/// [`Graph::effects`](crate::Graph::effects) tells those of a node. Combine them with `|`.
///
/// | node | declares | effects |
/// |---|---|---|
/// | an addition | `pure` | `PURE` |
/// | a division | `value_number, effects(may_trap)` | `MAY_TRAP` |
/// | a load | `value_number, effects(reads, may_trap)` | `READS \| MAY_TRAP` |
/// | a store | `effects(writes, may_trap)` | `WRITES \| MAY_TRAP` |
/// | an allocation | `effects(allocates)` | `ALLOCATES` |
/// | a print | `effects(observable)` | `OBSERVABLE` |
/// | a jump, a branch or a return | `terminator` | `TERMINATOR` |
/// | a call of an unknown function | nothing | `UNKNOWN` |
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Effects(u8);

impl Effects {
    /// Its value depends on its inputs and data alone, and it is safe to run anywhere.
    pub const PURE: Effects = Effects(0);
    /// It may end the program, or never end. It stays if unused, and never runs where it would not
    /// have.
    pub const MAY_TRAP: Effects = Effects(1);
    /// Its value depends on memory that some node [writes](Self::WRITES).
    pub const READS: Effects = Effects(2);
    /// It changes memory. It is never removed, merged or moved.
    pub const WRITES: Effects = Effects(4);
    /// It ends a block. With no other effect, it only picks one of its successors or leaves the
    /// function, so a jump may take its place once the choice is known.
    pub const TERMINATOR: Effects = Effects(8);
    /// It gives a fresh address each time it runs. It may go if unused, but is never merged or
    /// hoisted.
    pub const ALLOCATES: Effects = Effects(16);
    /// It can be seen from outside the program, as a print can. It keeps its order with its kind
    /// and with traps, and touches no memory.
    pub const OBSERVABLE: Effects = Effects(32);
    /// Those of a class that declares none: it reads, writes, is observable and may trap.
    pub const UNKNOWN: Effects = Effects::READS
        .and(Effects::WRITES)
        .and(Effects::OBSERVABLE)
        .and(Effects::MAY_TRAP);

    /// As `|`, for constants.
    #[inline]
    #[must_use]
    pub const fn and(self, others: Effects) -> Effects {
        Effects(self.0 | others.0)
    }

    #[inline]
    pub(crate) const fn without(self, others: Effects) -> Effects {
        Effects(self.0 & !others.0)
    }

    /// Whether these include any of `others`.
    #[inline]
    pub const fn has_any(self, others: Effects) -> bool {
        self.0 & others.0 != 0
    }

    #[inline]
    pub(crate) const fn are_within(self, allowed: Effects) -> bool {
        self.without(allowed).0 == 0
    }

    /// Whether the node may go when its value is not used.
    #[inline]
    pub const fn is_removable(self) -> bool {
        self.are_within(Effects::READS.and(Effects::ALLOCATES))
    }

    /// Whether an equal node that has run before may stand in for this one, if both see the same
    /// memory.
    #[inline]
    pub const fn is_mergeable(self) -> bool {
        self.are_within(Effects::READS.and(Effects::MAY_TRAP))
    }

    /// Whether the node may run on a path that would not have run it, if it sees the same memory.
    #[inline]
    pub const fn is_speculable(self) -> bool {
        self.are_within(Effects::READS)
    }
}

impl BitOr for Effects {
    type Output = Effects;

    #[inline]
    fn bitor(self, other: Effects) -> Effects {
        self.and(other)
    }
}

impl fmt::Debug for Effects {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Effects::PURE {
            return f.write_str("PURE");
        }
        let all = [
            (Effects::MAY_TRAP, "MAY_TRAP"),
            (Effects::READS, "READS"),
            (Effects::WRITES, "WRITES"),
            (Effects::ALLOCATES, "ALLOCATES"),
            (Effects::OBSERVABLE, "OBSERVABLE"),
            (Effects::TERMINATOR, "TERMINATOR"),
        ];
        let present = all.into_iter().filter(|&(one, _)| self.has_any(one));
        let names: Vec<_> = present.map(|(_, name)| name).collect();
        f.write_str(&names.join(" | "))
    }
}

/// What a class has declared of its effects.
#[derive(Clone, Copy)]
pub struct DeclaredEffects {
    /// Those of every node of the class.
    pub always: Effects,
    /// Gives a node's further effects.
    pub hook: Option<EffectsHook>,
}

/// Takes the graph first.
pub type EffectsHook = fn(&dyn Any, Asked<'_>) -> Effects;

/// The node whose effects are asked for.
#[derive(Clone, Copy)]
pub enum Asked<'a> {
    /// One that is in the graph.
    Stored(NodeId),
    /// A struct that is yet to be added.
    Loose(&'a dyn Any),
}
