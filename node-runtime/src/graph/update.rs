//! Handing a whole struct to the user.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::Graph;
use super::check::Adoption;
use crate::schema::{Id, Node, NodeId, Result};
use crate::storage::ChangedEdges;

/// What a change to a struct returns.
pub(super) struct Edited<R> {
    pub result: R,
    /// Whether its data may differ from the backup's.
    pub has_new_data: bool,
}

/// # Changing a struct
impl Graph {
    /// Makes any change to the struct, and returns the closure's result. It costs a copy of the
    /// struct, unless the class has no edges. For a class that has data, every call that succeeds
    /// counts as a change.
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
    /// As [`set`](Self::set) for each edge. Then, or if the closure panics, the copy is put back,
    /// with its data and its `skip` fields. A `skip` field that is not `Clone` stays as the closure
    /// left it, or is reset if the `#[edges]` value around it was reshaped. Outside a transaction,
    /// a class without edges keeps what the closure did before it panicked.
    #[inline]
    pub fn update<N: Node, R>(&mut self, id: Id<N>, change: impl FnOnce(&mut N) -> R) -> Result<R> {
        let id = id.into();
        self.live_as(id, N::__CLASS)?;
        let has_new_data = const { N::__CLASS.has_data() };
        if const { !N::__CLASS.may_have_edges() } && !self.storage.is_in_transaction() {
            // First, as the closure may panic. Nobody reads the struct in between.
            if has_new_data {
                self.write(|storage| storage.note_data_change(id));
            }
            return Ok(self.write(|storage| change(storage.struct_mut(id))));
        }
        self.edit_in_place(id, |node, _| Edited {
            result: change(node),
            has_new_data,
        })
    }

    /// Runs `change` on a live `N`, beside a backup of it. The graph keeps all of that, or nothing.
    #[inline]
    pub(super) fn edit_in_place<N: Node, R>(
        &mut self,
        id: NodeId,
        change: impl FnOnce(&mut N, &N) -> Edited<R>,
    ) -> Result<R> {
        let backup: N = self.write(|storage| storage.back_up(id));
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let edited = self.write(|storage| change(storage.struct_mut(id), &backup));
            Ok((edited, self.check_edit(id, &backup)?))
        }));
        let (edited, changed_edges) = match outcome {
            Ok(Ok(accepted)) => accepted,
            Ok(Err(refusal)) => {
                self.restore(id, backup);
                return Err(refusal);
            }
            Err(panic) => {
                self.restore(id, backup);
                resume_unwind(panic)
            }
        };
        self.write(|storage| {
            storage.accept(id, backup, changed_edges);
            if edited.has_new_data {
                storage.note_data_change(id);
            }
        });
        Ok(edited.result)
    }

    /// The edited struct may stay.
    #[inline]
    fn check_edit<N: Node>(&self, id: NodeId, backup: &N) -> Result<ChangedEdges> {
        if const { !N::__CLASS.may_have_edges() } {
            return Ok(ChangedEdges::None);
        }
        let changed = self.storage.changed_edges(id, backup);
        if changed != ChangedEdges::None {
            let node = self.storage.node(id).as_struct::<N>();
            self.check_struct(id, node, Adoption::anew_by(id))?;
        }
        Ok(changed)
    }

    #[cold]
    fn restore<N: Node>(&mut self, id: NodeId, backup: N) {
        self.write(|storage| storage.restore(id, backup));
    }
}
