//! Where nodes came from.

use super::Graph;
use crate::schema::{Location, NodeId, Result};

/// # Locations
///
/// A location stays through a morph, goes with a copy, passes to a replacement that has none, is
/// fused in a [merge](Self::merge_equal), and appears in faults. A graph with no locations pays
/// nothing for them.
impl Graph {
    /// Where the node came from, if that was set.
    #[track_caller]
    pub fn location(&self, id: impl Into<NodeId>) -> Option<&Location> {
        let id = id.into();
        self.assert_live(id);
        self.storage.location(id)
    }

    /// Sets or clears where the node came from. O(1).
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let (mut graph, [one]) = constants([1]);
    /// graph.set_location(one, node_runtime::Location::new("a.src", 3, 9))?;
    /// assert_eq!(format!("{graph:#}"), "%0 = Const(0: 1) @ a.src:3:9\n");
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    pub fn set_location(
        &mut self,
        id: impl Into<NodeId>,
        location: impl Into<Option<Location>>,
    ) -> Result<()> {
        let id = self.live(id.into())?.id;
        self.write(|storage| storage.set_location(id, location.into()));
        Ok(())
    }
}
