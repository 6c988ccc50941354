//! Trying edits, and taking them back.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::Graph;
use super::changes::Position;
use crate::storage::Savepoint;

/// # Transactions
impl Graph {
    /// Runs `edit`, and undoes all that it did to the graph if it returns an error or panics:
    /// nodes, data, edges, locations, and the order of lists and of uses. It costs the edits made,
    /// and calls may nest.
    ///
    /// Ids that were given out inside stay dead. Subscribers hear of the edits only when the
    /// outermost transaction succeeds, and an enclosing [`track`](Self::track) only of those that
    /// are kept. A removed struct is dropped when it can no longer come back.
    ///
    /// Inside, [`update`](Self::update) and a `merge` hook first copy the struct, and
    /// [`compact`](Self::compact) the graph.
    /// Undoing restores `skip` fields too, as far as a refused `update` does. After an undone
    /// `compact` or [`clear`](Self::clear), ids mean what they did before it.
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let (mut graph, [one, two]) = constants([1, 2]);
    /// let call = graph.add(Call { args: vec![one] })?;
    /// let tried = graph.transaction(|graph| {
    ///     graph.replace(one, two)?;
    ///     graph.remove(two)
    /// });
    /// assert!(tried.is_err() && graph[call].args == [one]);
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    /// That of `edit`.
    ///
    /// # Panics
    /// If `edit` fails after it has put another graph in this one's place. That cannot be undone.
    /// Nor should `edit` move the graph away, as it would stay in the transaction.
    pub fn transaction<T, E>(
        &mut self,
        edit: impl FnOnce(&mut Graph) -> Result<T, E>,
    ) -> Result<T, E> {
        let start = self.begin();
        let outcome = catch_unwind(AssertUnwindSafe(|| edit(self)));
        let is_same_graph = self.identity.0 == start.graph;
        match outcome {
            Ok(Ok(_)) if is_same_graph => self.commit(start),
            _ if is_same_graph => self.abort(start),
            Ok(Err(_)) => panic!("a transaction failed after its graph was swapped for another"),
            _ => {}
        }
        outcome.unwrap_or_else(|panic| resume_unwind(panic))
    }

    fn begin(&mut self) -> Start {
        Start {
            graph: self.identity.0,
            savepoint: self.write(|storage| storage.begin()),
            heard: self.watch.position(),
        }
    }

    fn commit(&mut self, start: Start) {
        self.write(|storage| storage.commit(start.savepoint));
        if !self.storage.is_in_transaction() {
            self.watch.tell_subscribers();
        }
    }

    fn abort(&mut self, start: Start) {
        self.watch.forget_since(start.heard);
        self.roll_back(start.savepoint);
    }
}

struct Start {
    graph: u64,
    savepoint: Savepoint,
    heard: Position,
}
