//! What the macros' output needs. Not part of the public API.

pub use std::fmt::Debug;
pub use std::option::Option::{self, None, Some};
pub use std::primitive::{bool, str, usize};
pub use std::result::Result::Ok;

pub use inventory;

pub use crate::__if_persist as if_persist;
pub use crate::graph::run_rule;
#[cfg(feature = "persist")]
pub use crate::persist::codec::{LoadResult, Persist, Record, SaveResult, Saved, ValueWriter};
#[cfg(feature = "persist")]
pub use crate::persist::shape::Shape;
pub use crate::registry::entries::{RegisteredClass, RegisteredCounter, RegisteredPhase};
pub use crate::schema::lay_out;
pub use crate::schema::typed;
pub use crate::schema::{Data, NodeHasher, Numbered, Probe, Skipped, fallbacks};
pub use crate::schema::{Place, has_interface, interface_entry, view_interface};
pub use crate::schema::{Visit, VisitMut};
pub use crate::{
    EdgeField, Field, FieldKind, Id, Implements, Interface, Key, Node, NodeClass, NodeId, View,
};

#[cfg(not(feature = "persist"))]
pub trait Saved {}

#[cfg(feature = "persist")]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_persist {
    ($($item:tt)*) => { $($item)* };
}

#[cfg(not(feature = "persist"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_persist {
    ($($item:tt)*) => {
        ::core::compile_error!(
            "`#[node(persist)]` needs a Cargo feature; add `features = [\"persist\"]` to node-runtime"
        );
    };
}
