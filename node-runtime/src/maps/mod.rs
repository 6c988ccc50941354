//! maps

mod id_map;
mod side_table;
pub use self::id_map::*;
pub use self::side_table::*;
