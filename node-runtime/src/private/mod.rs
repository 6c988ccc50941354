//! What the macros' output needs. Not part of the public API.

#![allow(missing_docs, reason = "reachable only through this hidden module")]

mod building;
mod data;
mod marking;
mod matching;
mod method;
mod probe;
mod skeleton;
mod types;

pub use std::any::Any;
pub use std::default::Default;
pub use std::option::Option::{self, None, Some};
pub use std::primitive::{bool, str, usize};
pub use std::result::Result::Ok;

pub use inventory;

pub use self::building::{Fit, Outcome, replacement};
pub use self::data::{Data, Numbered, Skipped, merge_hook, refuse, unless};
pub use self::matching::{Commuting, Look, Repeated, arm, as_list, by_value, is_class, is_text};
pub use self::probe::Probe;
pub use crate::__if_persist as if_persist;
pub use crate::graph::{Graph, Printed, PrintedLine, printed};
pub use crate::graph::{run_access, run_effects, run_merge, run_rule, run_update};
#[cfg(feature = "persist")]
pub use crate::persist::codec::{
    Codec, Content, LoadResult, Persist, Record, SaveResult, Saved, SavedNested, ValueWriter,
};
pub use crate::phase::RegisteredPhase;
pub use crate::registry::entries::{RegisteredClass, RegisteredCounter};
pub use crate::schema::{
    CHILD, CastTable, ClassTable, EdgeField, EdgesType, EdgesVariant, Effects, ExternalEntry,
    Field, FieldKind, Form, Handover, INPUT, Id, Implements, InputKind, Inside, Interface,
    InterfaceEntry, Key, Nested, Nesting, Node, NodeClass, NodeHasher, NodeId, NumberCell,
    NumberedNested, OneOf, Operand, Operands, Pair, Part, PartMut, Parts, SUCCESSOR, Skeleton,
    StructRef, VariantTable, View, Visit, first_obstacle, has_interface, is_interface_at, lay_out,
    struct_field, typed, variant_at, variant_form, variant_of, view_interface,
};

pub use crate::schema::{
    AnyConstant, Asked, Callee, Constant, Constraints, FoldOperand, Folded, Kind, KnownConstants,
    Meaning, NamesCallee, Region, RegionKind, RegisteredKind, ResultList, Results, Taken, TypeKind,
    one_result, own_struct, own_struct_mut, run_implies,
};

/// The traits that answer a [`Probe`] when none of its own methods does.
pub mod fallbacks {
    pub use super::data::fallbacks::*;
    pub use super::marking::fallbacks::*;
    pub use super::matching::fallbacks::*;
    pub use super::method::__OtherGraph;
    pub use super::skeleton::__NoSkeleton;
    pub use super::types::__NoTypeCodec;
}

#[cfg(not(feature = "persist"))]
pub trait Saved {}
#[cfg(not(feature = "persist"))]
pub trait SavedNested {}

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
            "`persist` needs a Cargo feature; add `features = [\"persist\"]` to node-runtime"
        );
    };
}
