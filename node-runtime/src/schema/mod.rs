//! What a class is: descriptors, the types of edge fields, and the traits that the macros
//! implement.

mod class;
mod class_number;
mod edge_field;
mod effects;
mod error;
mod field;
mod id;
mod id_map;
mod interface;
mod key;
mod leading;
mod location;
mod nesting;
mod node;
mod parts;
mod port;
mod sequence;
mod skeleton;
mod value;
mod view;
mod walk;

pub use self::class::*;
pub use self::class_number::*;
pub use self::edge_field::*;
pub use self::effects::*;
pub use self::error::*;
pub use self::field::*;
pub use self::id::*;
pub use self::id_map::*;
pub use self::interface::*;
pub use self::key::*;
use self::leading::{LeadingSlot, LeadingSlots};
pub use self::location::*;
pub use self::nesting::*;
pub use self::node::*;
pub use self::parts::*;
pub use self::port::*;
pub use self::sequence::*;
pub use self::skeleton::*;
pub use self::value::*;
pub use self::view::*;
pub use self::walk::*;
