//! How a file lays out the fields of today's classes, and of the `#[edges]` types inside them.

use super::declaration::Encoding;
use crate::persist::codec::ClassCodec;
use crate::schema::{EdgesVariant, Field, Nesting, NodeClass};

pub struct SavedClass {
    pub class: &'static NodeClass,
    pub codec: ClassCodec,
    /// In the file's order.
    pub fields: Vec<SavedField>,
}

pub struct SavedVariant {
    pub variant: &'static EdgesVariant,
    /// In the file's order.
    pub fields: Vec<SavedField>,
}

#[derive(Clone, Copy)]
pub struct SavedField {
    pub field: &'static Field,
    pub storage: Storage,
}

#[derive(Clone, Copy)]
pub enum Storage {
    Edges,
    Data {
        encoding: Encoding,
        /// Its values are known to load as they were saved.
        is_trusted: bool,
    },
    Nested {
        nesting: &'static Nesting,
        /// The place of the innermost type in a table of types.
        ty: usize,
    },
}
