//! Telling the states of graphs apart.

use std::sync::atomic::{AtomicU64, Ordering};

use super::Graph;

/// Tells graphs apart, a clone from its original too.
#[derive(Debug)]
pub struct Identity(pub(super) u64);

impl Default for Identity {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Identity(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

impl Clone for Identity {
    fn clone(&self) -> Self {
        Identity::default()
    }
}

/// One state of one graph. While [`Graph::version`] stays equal, nothing has been edited.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Version {
    pub(crate) graph: u64,
    pub(crate) added: u64,
    pub(crate) removed: u64,
    moment: u64,
}

/// One state of one graph's control flow, from [`Graph::control_version`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(hidden)]
pub struct ControlVersion {
    graph: u64,
    moment: u64,
}

impl Graph {
    /// Identifies this graph as it is now. Every edit changes it; source locations do not count.
    /// A [transaction](Self::transaction) that fails brings back the version from before it.
    #[inline]
    pub fn version(&self) -> Version {
        Version {
            graph: self.identity.0,
            added: self.storage.added_count(),
            removed: self.storage.removed_count(),
            moment: self.storage.moment(),
        }
    }

    /// What changes whenever the [`version`](Self::version) does, and is quicker to get.
    #[inline]
    pub(crate) fn identity_and_moment(&self) -> (u64, u64) {
        (self.identity.0, self.storage.moment())
    }

    /// Identifies this graph's successor edges as they are now, and the parent of each node that
    /// has a slot for one. Editing other nodes, or inputs and data alone, leaves it as it is. An
    /// edit of many children of a `Vec` at once may change it.
    #[inline]
    #[doc(hidden)]
    pub fn control_version(&self) -> ControlVersion {
        ControlVersion {
            graph: self.identity.0,
            moment: self.storage.control_moment(),
        }
    }
}
