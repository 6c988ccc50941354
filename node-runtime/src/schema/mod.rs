//! schema

mod class;
mod edge_field;
mod error;
mod id;
mod location;
mod node;
mod probe;
pub use self::class::*;
pub use self::edge_field::*;
pub use self::error::*;
pub use self::id::*;
pub use self::location::*;
pub use self::node::*;
pub use self::probe::*;
