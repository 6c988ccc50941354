//! The limits on input. docs/reference/node-igv.md states them.

use crate::error::{Error, ErrorKind, Result};

#[derive(Clone, Copy)]
pub struct Limit {
    most: u64,
    unit: &'static str,
}

pub const NODES: Limit = Limit::new(2_000_000, "nodes in a graph");
pub const EDGES: Limit = Limit::new(10_000_000, "edges in a graph");
pub const ITEMS: Limit = Limit::new(2_000_000, "items in a list");
pub const TOKEN_BYTES: Limit = Limit::new(64 << 20, "bytes in one string, tag or text");
pub const GRAPH_BYTES: Limit = Limit::new(1 << 30, "bytes in one graph");
/// As `Budget` counts it.
pub const MEMORY: Limit = Limit::new(1 << 30, "bytes of memory for one graph and its groups");
/// Each graph of a difference group is built in full, so without this the time could be quadratic.
pub const INHERITED: Limit = Limit::new(
    5000,
    "bytes that the graphs of difference groups inherit for each byte of XML",
);
pub const NAME_BYTES: Limit = Limit::new(1024, "bytes in the name of an element");
pub const NESTING: Limit = Limit::new(500, "levels of nesting");
pub const NESTED_GRAPHS: Limit = Limit::new(32, "levels of nested graphs");
pub const ENTITY_BYTES: Limit = Limit::new(16 << 20, "bytes in entities and their expansions");
pub const FILE_BYTES: Limit = Limit::new(64 << 30, "bytes after decompression");
/// Applies once `RATIO_GRACE` bytes have come out. Real dumps stay under 100.
pub const RATIO: Limit = Limit::new(500, "decompressed bytes for each compressed byte");
pub const RATIO_GRACE: u64 = 128 << 20;

impl Limit {
    const fn new(most: u64, unit: &'static str) -> Self {
        Limit { most, unit }
    }

    pub fn most(self) -> usize {
        usize::try_from(self.most).unwrap_or(usize::MAX)
    }

    #[inline]
    pub fn check(self, amount: impl TryInto<u64>) -> Result<()> {
        match amount.try_into() {
            Ok(amount) if amount <= self.most => Ok(()),
            _ => Err(self.exceeded()),
        }
    }

    #[cold]
    pub fn exceeded(self) -> Error {
        let message = format!("past the limit of {} {}", self.most, self.unit);
        Error::new(ErrorKind::TooLarge, message)
    }
}
