//! Telling trackers and subscribers what each edit did.

use std::borrow::Cow;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::Graph;
use crate::schema::{FieldKind, NodeClass, NodeId};

/// One effect of an edit. Every edit reports alike, and only once the graph is consistent again.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// The node was added.
    Added(NodeId),
    /// The node was removed.
    Removed(NodeId),
    /// Some edge of this node was set, added or taken out. One edit may report a node several times.
    EdgeChanged(NodeId),
    /// The node's data may have changed.
    DataChanged(NodeId),
    /// The node lost its last use.
    Unused(NodeId),
    /// A node was replaced or morphed.
    Replaced(Replacement),
    /// The graph was compacted, so all earlier ids are void.
    Compacted,
}

/// What [`Graph::replace`] or [`Graph::morph`] did. After a morph, `old` and `new` are the same id.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Replacement {
    /// The node that gave way.
    pub old: NodeId,
    /// Its class.
    pub old_class: &'static NodeClass,
    /// The node that took its place.
    pub new: NodeId,
    /// Its class.
    pub new_class: &'static NodeClass,
    /// From the enclosing [`Graph::because`].
    pub reason: Option<Cow<'static, str>>,
}

/// Names a subscriber, for [`Graph::unsubscribe`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Subscription(u64);

type Subscriber = Box<dyn FnMut(&Change) + Send + Sync>;

#[derive(Default)]
pub struct Watch {
    /// Whether there is a tracker or a subscriber.
    pub is_active: bool,
    trackers: usize,
    log: Vec<Change>,
    subscribers: Vec<(Subscription, Subscriber)>,
    subscriptions: u64,
    reason: Option<Cow<'static, str>>,
}

impl Clone for Watch {
    fn clone(&self) -> Self {
        Watch::default()
    }
}

impl Watch {
    #[inline]
    fn refresh(&mut self) {
        self.is_active = self.trackers > 0 || !self.subscribers.is_empty();
    }
}

/// # Watching changes
impl Graph {
    /// Runs `edit`, and returns its result with the changes that it made, in order. Calls may nest.
    ///
    /// While nothing watches, an edit pays one branch for this.
    pub fn track<R>(&mut self, edit: impl FnOnce(&mut Graph) -> R) -> (R, Vec<Change>) {
        let mut changes = Vec::new();
        (self.track_into(&mut changes, edit), changes)
    }

    #[inline]
    pub(crate) fn track_into<R>(
        &mut self,
        changes: &mut Vec<Change>,
        edit: impl FnOnce(&mut Graph) -> R,
    ) -> R {
        let (start, trackers) = (self.watch.log.len(), self.watch.trackers);
        (self.watch.trackers, self.watch.is_active) = (trackers + 1, true);
        let outcome = catch_unwind(AssertUnwindSafe(|| edit(self)));
        self.watch.trackers = trackers;
        self.watch.refresh();
        if trackers == 0 {
            changes.append(&mut self.watch.log);
        } else {
            changes.extend_from_slice(self.watch.log.get(start..).unwrap_or_default());
        }
        outcome.unwrap_or_else(|panic| resume_unwind(panic))
    }

    /// Calls `subscriber` with every change from now on.
    pub fn subscribe(
        &mut self,
        subscriber: impl FnMut(&Change) + Send + Sync + 'static,
    ) -> Subscription {
        self.watch.subscriptions += 1;
        let subscription = Subscription(self.watch.subscriptions);
        self.watch
            .subscribers
            .push((subscription, Box::new(subscriber)));
        self.watch.refresh();
        subscription
    }

    /// Drops a subscriber, if it is still there.
    pub fn unsubscribe(&mut self, subscription: Subscription) {
        self.watch
            .subscribers
            .retain(|(other, _)| *other != subscription);
        self.watch.refresh();
    }

    /// Runs `edit`, and gives `reason` to each [`Replacement`] that it makes.
    pub fn because<R>(
        &mut self,
        reason: impl Into<Cow<'static, str>>,
        edit: impl FnOnce(&mut Graph) -> R,
    ) -> R {
        let outer = self.watch.reason.replace(reason.into());
        let outcome = catch_unwind(AssertUnwindSafe(|| edit(self)));
        self.watch.reason = outer;
        outcome.unwrap_or_else(|panic| resume_unwind(panic))
    }

    /// Whether changes must be reported at all.
    #[inline]
    pub(super) fn is_watched(&self) -> bool {
        self.watch.is_active | self.numbering.is_active
    }

    #[inline(never)]
    pub(super) fn report(&mut self, change: Change) {
        match change {
            Change::Added(id)
            | Change::Removed(id)
            | Change::EdgeChanged(id)
            | Change::DataChanged(id) => self.requeue(id),
            Change::Replaced(Replacement { old, .. }) => self.requeue(old),
            Change::Unused(_) | Change::Compacted => {}
        }
        self.watch
            .subscribers
            .iter_mut()
            .for_each(|(_, subscriber)| subscriber(&change));
        if self.watch.trackers > 0 {
            self.watch.log.push(change);
        }
    }

    /// Counts and reports one changed slot of `source`, which held `former`.
    #[inline(always)]
    pub(super) fn edge_changed(&mut self, source: NodeId, kind: FieldKind, former: Option<NodeId>) {
        self.edits += 1;
        if self.is_watched() {
            self.report(Change::EdgeChanged(source));
            if let (FieldKind::Input, Some(former)) = (kind, former) {
                self.report_if_unused(former);
            }
        }
    }

    pub(super) fn report_replacement(
        &mut self,
        old: NodeId,
        old_class: &'static NodeClass,
        new: NodeId,
    ) {
        let (new_class, reason) = (self.class_of(new), self.watch.reason.clone());
        self.report(Change::Replaced(Replacement {
            old,
            old_class,
            new,
            new_class,
            reason,
        }));
    }

    /// The inputs that these nodes are about to let go of, for `report_unused`.
    #[inline]
    pub(super) fn inputs_if_watched(&self, nodes: impl IntoIterator<Item = NodeId>) -> Vec<NodeId> {
        if self.watch.is_active {
            nodes.into_iter().flat_map(|id| self.inputs(id)).collect()
        } else {
            Vec::new()
        }
    }

    #[inline]
    pub(super) fn report_unused(&mut self, mut former_inputs: Vec<NodeId>) {
        if !former_inputs.is_empty() {
            former_inputs.sort_unstable();
            former_inputs.dedup();
            former_inputs
                .into_iter()
                .for_each(|id| self.report_if_unused(id));
        }
    }

    pub(super) fn report_if_unused(&mut self, id: NodeId) {
        if self.watch.is_active && self.contains(id) && self.use_count(id) == 0 {
            self.report(Change::Unused(id));
        }
    }
}
