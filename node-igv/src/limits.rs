//! The limits on input. docs/node-igv.md states them.

use crate::error::{Error, ErrorKind, Result};

#[derive(Clone, Copy)]
pub struct Limit(pub u64, &'static str);

pub const NODES: Limit = Limit(10_000_000, "nodes in a graph");
pub const EDGES: Limit = Limit(50_000_000, "edges in a graph");
pub const ITEMS: Limit = Limit(10_000_000, "items in a list");
pub const TOKEN_BYTES: Limit = Limit(64 << 20, "bytes in one string, tag or text");
pub const GRAPH_BYTES: Limit = Limit(1 << 30, "bytes in one graph");
pub const NESTING: Limit = Limit(500, "levels of nesting");
pub const NESTED_GRAPHS: Limit = Limit(32, "levels of nested graphs");
pub const ENTITY_BYTES: Limit = Limit(16 << 20, "bytes from the expansion of entities");
pub const FILE_BYTES: Limit = Limit(64 << 30, "bytes after decompression");
/// Applies once `RATIO_GRACE` bytes have come out. Real dumps stay under 100.
pub const RATIO: Limit = Limit(500, "decompressed bytes for each compressed byte");
pub const RATIO_GRACE: u64 = 128 << 20;

impl Limit {
    #[inline]
    pub fn check(self, amount: impl TryInto<u64>) -> Result<()> {
        if amount.try_into().is_ok_and(|amount| amount <= self.0) {
            Ok(())
        } else {
            Err(self.exceeded())
        }
    }

    #[cold]
    fn exceeded(self) -> Error {
        Error::new(
            ErrorKind::TooLarge,
            format!("past the limit of {} {}", self.0, self.1),
        )
    }
}
