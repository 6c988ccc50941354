//! Graal's BGV: big-endian, with a pool of strings and Java entities that are defined where
//! first used.

mod entries;
mod pool_read;
mod pool_write;
mod ports;
mod read;
mod write;

pub use self::read::Parser;
pub use self::write::Encoder;

pub const MAGIC: &[u8] = b"BIGV";

/// The magic, then the major and the minor version.
pub const HEADER_LEN: usize = 6;

/// From version 8, this count of properties means that the true count follows.
const LONG_COUNT: usize = 0xffff;

/// The first byte of a record.
mod record {
    pub const OPEN_GROUP: u8 = 0;
    pub const GRAPH: u8 = 1;
    pub const CLOSE_GROUP: u8 = 2;
    pub const DOCUMENT: u8 = 3;
}

/// The first byte of a property's value.
mod tag {
    pub const POOLED: u8 = 0;
    pub const INT: u8 = 1;
    pub const LONG: u8 = 2;
    pub const DOUBLE: u8 = 3;
    pub const FLOAT: u8 = 4;
    pub const TRUE: u8 = 5;
    pub const FALSE: u8 = 6;
    pub const ARRAY: u8 = 7;
    pub const GRAPH: u8 = 8;
}

/// The first byte of a pool reference, and the kind of a pool entry.
mod kind {
    pub const DEFINITION: u8 = 0;
    pub const STRING: u8 = 1;
    pub const CONSTANT: u8 = 2;
    pub const CLASS: u8 = 3;
    pub const METHOD: u8 = 4;
    pub const NULL: u8 = 5;
    pub const NODE_CLASS: u8 = 6;
    pub const FIELD: u8 = 7;
    pub const SIGNATURE: u8 = 8;
    pub const POSITION: u8 = 9;
    pub const NODE: u8 = 10;
}
