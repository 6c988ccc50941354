//! Telling trackers and subscribers what each edit did.

use std::borrow::Cow;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::Graph;
use crate::schema::{FieldKind, NodeClass, NodeId};
use crate::storage::{Event, Storage};

/// One effect of an edit. Every edit reports alike, and only once the graph is consistent again.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// The node was added.
    Added(NodeId),
    /// The node was removed.
    Removed(NodeId),
    /// Some edge of this node was set, added or taken out. One edit may report a node several
    /// times.
    EdgeChanged(NodeId),
    /// The node's data may have changed.
    DataChanged(NodeId),
    /// The node lost its last use.
    Unused(NodeId),
    /// A node was replaced or morphed.
    Replaced(Replacement),
    /// The graph was compacted or cleared, so all earlier ids are void.
    Compacted,
}

/// What [`Graph::replace`] or [`Graph::morph`] did. After a morph, `old` and `new` are the same.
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

/// A clone is empty.
#[derive(Default)]
pub struct Watch {
    trackers: usize,
    /// What the outermost tracker has heard.
    log: Vec<Change>,
    subscribers: Vec<(Subscription, Subscriber)>,
    last_subscription: u64,
    /// What subscribers have yet to hear, each with the last subscription at its time.
    untold: Vec<(Change, u64)>,
    reason: Option<Cow<'static, str>>,
    /// Empty between edits, and kept for its memory.
    unused: Vec<NodeId>,
}

impl Clone for Watch {
    fn clone(&self) -> Self {
        Watch::default()
    }
}

/// How much had been heard at some moment.
#[derive(Clone, Copy)]
pub struct Position {
    logged: usize,
    untold: usize,
}

impl Watch {
    #[inline]
    pub fn is_active(&self) -> bool {
        self.trackers > 0 || !self.subscribers.is_empty()
    }

    /// Turns the events of one edit into changes.
    pub fn hear(&mut self, storage: &Storage) {
        for &event in storage.events() {
            match event {
                Event::Added(id) => self.record(Change::Added(id)),
                Event::Removed(id) => self.record(Change::Removed(id)),
                Event::EdgeChanged(id) => self.record(Change::EdgeChanged(id)),
                Event::DataChanged(id) => self.record(Change::DataChanged(id)),
                Event::Replaced {
                    old,
                    old_class,
                    new,
                } => self.record(Change::Replaced(Replacement {
                    old,
                    old_class,
                    new,
                    new_class: storage.node(new).class(),
                    reason: self.reason.clone(),
                })),
                Event::Unused(id) => self.unused.push(id),
                Event::Orphaned(_) => {}
                Event::Compacted => self.record(Change::Compacted),
            }
        }
        if !self.unused.is_empty() {
            self.record_unused(storage);
        }
    }

    /// Those that are still unused at the end of the edit, in id order.
    fn record_unused(&mut self, storage: &Storage) {
        self.unused.sort_unstable_by(|a, b| b.cmp(a));
        self.unused.dedup();
        while let Some(id) = self.unused.pop() {
            if storage.is_live(id) && storage.incoming_count(id, FieldKind::Input) == 0 {
                self.record(Change::Unused(id));
            }
        }
    }

    #[inline]
    fn record(&mut self, change: Change) {
        if !self.subscribers.is_empty() {
            self.untold.push((change.clone(), self.last_subscription));
        }
        if self.trackers > 0 {
            self.log.push(change);
        }
    }

    #[inline]
    pub fn tell_subscribers(&mut self) {
        if self.untold.is_empty() {
            return;
        }
        for (change, last_subscription) in self.untold.drain(..) {
            for (subscription, subscriber) in &mut self.subscribers {
                if subscription.0 <= last_subscription {
                    subscriber(&change);
                }
            }
        }
    }

    /// Gives a tracker that has ended what was logged from `start` on.
    fn hand_out(&mut self, start: usize, changes: &mut Vec<Change>) {
        if self.trackers == 0 {
            changes.append(&mut self.log);
        } else {
            // The log is shorter if the edit has put another graph in this one's place.
            changes.extend_from_slice(self.log.get(start..).unwrap_or_default());
        }
    }

    pub fn position(&self) -> Position {
        Position {
            logged: self.log.len(),
            untold: self.untold.len(),
        }
    }

    pub fn forget_since(&mut self, position: Position) {
        self.log.truncate(position.logged);
        self.untold.truncate(position.untold);
    }
}

/// # Watching changes
impl Graph {
    /// Runs `edit`, and returns its result with the changes that it made, in order. Calls may nest.
    ///
    /// While nothing watches, an edit pays a few branches for this.
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// use node_runtime::Change;
    ///
    /// let (mut graph, [one]) = constants([1]);
    /// let call = graph.add(Call { args: vec![one] })?.into();
    /// let (_, changes) = graph.track(|graph| graph.remove(call));
    /// assert_eq!(changes, [Change::Removed(call), Change::Unused(one)]);
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    pub fn track<R>(&mut self, edit: impl FnOnce(&mut Graph) -> R) -> (R, Vec<Change>) {
        let mut changes = Vec::new();
        let result = self.track_into(&mut changes, edit);
        (result, changes)
    }

    /// The changes since the outermost tracker began.
    #[inline]
    pub(crate) fn tracked(&self) -> &[Change] {
        &self.watch.log
    }

    #[inline]
    pub(crate) fn track_into<R>(
        &mut self,
        changes: &mut Vec<Change>,
        edit: impl FnOnce(&mut Graph) -> R,
    ) -> R {
        let start = self.watch.log.len();
        let outer_trackers = self.watch.trackers;
        self.watch.trackers += 1;
        self.refresh_watch();
        let outcome = catch_unwind(AssertUnwindSafe(|| edit(self)));
        self.watch.trackers = outer_trackers;
        self.refresh_watch();
        if !self.watch.log.is_empty() {
            self.watch.hand_out(start, changes);
        }
        outcome.unwrap_or_else(|panic| resume_unwind(panic))
    }

    /// Calls `subscriber` with every change from now on.
    pub fn subscribe(
        &mut self,
        subscriber: impl FnMut(&Change) + Send + Sync + 'static,
    ) -> Subscription {
        self.watch.last_subscription += 1;
        let subscription = Subscription(self.watch.last_subscription);
        let subscribers = &mut self.watch.subscribers;
        subscribers.push((subscription, Box::new(subscriber)));
        self.refresh_watch();
        subscription
    }

    /// Drops a subscriber, if it is still there.
    pub fn unsubscribe(&mut self, subscription: Subscription) {
        let subscribers = &mut self.watch.subscribers;
        subscribers.retain(|(other, _)| *other != subscription);
        self.refresh_watch();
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
}
