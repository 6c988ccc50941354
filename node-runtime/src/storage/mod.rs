//! storage

mod append;
mod column;
mod table;
pub use self::append::*;
pub use self::column::*;
pub use self::table::*;
