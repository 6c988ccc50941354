//! Counts what a reader holds, so that no mix of parts that are each within their limits can
//! exhaust memory.

use crate::error::Result;
use crate::limits;

/// Bytes of memory for each part, with its share of spare capacity and of sorting.
/// `tests/limits.rs` shows that they are high enough.
pub mod cost {
    pub const NODE: usize = 256;
    pub const EDGE: usize = 96;
    pub const EDGE_LABEL: usize = 96;
    pub const BLOCK: usize = 256;
    /// A property, or an item of any other list.
    pub const ITEM: usize = 48;
    pub const POOL_ENTRY: usize = 160;
    pub const NESTED_GRAPH: usize = 2048;

    pub fn text(len: usize) -> usize {
        32 + len
    }
}

/// What has been read of one graph, with the graphs nested in it.
#[derive(Default)]
pub struct Budget {
    nodes: usize,
    edges: usize,
    bytes: usize,
}

impl Budget {
    /// For the next record, while `bytes` are still held for earlier ones.
    pub fn holding(bytes: usize) -> Self {
        Budget {
            bytes,
            ..Budget::default()
        }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Counts towards the limits what a graph takes over from the one before. It is held already.
    pub fn inherit(&mut self, nodes: usize, edges: usize) {
        self.nodes += nodes;
        self.edges += edges;
    }

    #[inline]
    pub fn add_nodes(&mut self, count: usize) -> Result<()> {
        self.nodes += count;
        limits::NODES.check(self.nodes)?;
        self.spend(count * cost::NODE)
    }

    #[inline]
    pub fn add_edges(&mut self, count: usize) -> Result<()> {
        self.edges += count;
        limits::EDGES.check(self.edges)?;
        self.spend(count * cost::EDGE)
    }

    #[inline]
    pub fn spend(&mut self, bytes: usize) -> Result<()> {
        self.bytes += bytes;
        limits::MEMORY.check(self.bytes)
    }

    /// Appends an item that costs `bytes` to a list that is within its limit.
    #[inline]
    pub fn push<T>(&mut self, list: &mut Vec<T>, item: T, bytes: usize) -> Result<()> {
        limits::ITEMS.check(list.len() + 1)?;
        list.push(item);
        self.spend(bytes)
    }
}
