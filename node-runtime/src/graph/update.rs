//! Handing a whole struct to the user.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::thread;

use super::Graph;
use super::check::Adoption;
use crate::schema::{Id, Node, NodeId, Result};
use crate::storage::{EdgeBackup, Original};

/// # Changing a struct
impl Graph {
    /// Makes any change to the struct, and returns the closure's result. It costs the node's edges,
    /// and a copy of its `#[edges]` fields. For a class that has data, every call counts as a
    /// change.
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let (mut graph, [one, two]) = constants([1, 2]);
    /// let call = graph.add(Call { args: vec![one, two] })?;
    /// graph.update(call, |call| call.args.reverse())?;
    /// assert!(graph.inputs(call).eq([two, one]));
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`set`](Self::set) for each edge. Then, or if the closure panics, the edge fields are put
    /// back, and each `#[edges]` field whole. Changes to other data stay.
    #[inline]
    pub fn update<N: Node, R>(&mut self, id: Id<N>, change: impl FnOnce(&mut N) -> R) -> Result<R> {
        let id = id.into();
        self.live_as(id, N::__CLASS)?;
        let outcome = self.edit_in_place(id, change);
        if const { N::__CLASS.has_data() } {
            self.write(|storage| storage.note_data_change(id));
        }
        outcome.unwrap_or_else(|panic| resume_unwind(panic))
    }

    /// Runs `change` on a live `N`, and settles its edges. The caller must say if data has changed.
    #[inline]
    pub(super) fn edit_in_place<N: Node, R>(
        &mut self,
        id: NodeId,
        change: impl FnOnce(&mut N) -> R,
    ) -> thread::Result<Result<R>> {
        let mut backup = self.backup.take_for::<N>();
        let mut has_same_edges = true;
        let (outcome, original) = self.write(|storage| {
            let (node, original) = storage.struct_mut::<N>(id);
            backup.save(node);
            let outcome = catch_unwind(AssertUnwindSafe(|| change(node)));
            has_same_edges = backup.matches(node);
            (outcome, original)
        });

        let mut verdict = Ok(());
        if outcome.is_err() {
            self.write(|storage| storage.restore_edges(id, &mut backup, original));
        } else if has_same_edges {
            self.write(|storage| storage.keep_edges(id, N::__CLASS, original));
        } else {
            verdict = self.settle_edges::<N>(id, &mut backup, original);
        }
        self.backup.put_back::<N>(backup);
        outcome.map(|result| verdict.map(|()| result))
    }

    /// Brings the tables in line with a changed struct if that is allowed, else the struct with
    /// them.
    fn settle_edges<N: Node>(
        &mut self,
        id: NodeId,
        backup: &mut EdgeBackup,
        original: Original,
    ) -> Result<()> {
        let node = self.storage.node(id).as_struct::<N>();
        let verdict = self.check_struct(id, node, Adoption::anew_by(id));
        self.write(|storage| match verdict {
            Ok(()) => storage.relink(id, backup, original),
            Err(_) => storage.restore_edges(id, backup, original),
        });
        verdict
    }
}
