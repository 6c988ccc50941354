//! Every class, phase and counter in the program, gathered at link time.
//!
//! A dependency that no code names registers nothing; `use dialect as _;` mends that. A generic
//! class is listed only through [`register_class!`](crate::register_class). Graphs work with
//! unregistered classes too.

pub(crate) mod class_map;

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use self::entries::{RegisteredClass, RegisteredCounter};
use crate::phase::{Counter, PhaseType, RegisteredPhase};
use crate::schema::{Error, ErrorKind, NodeClass, Result};

#[allow(missing_docs, reason = "reachable only through the hidden module")]
pub(crate) mod entries {
    pub struct RegisteredClass(pub &'static super::NodeClass);
    pub struct RegisteredCounter(pub &'static super::Counter);

    inventory::collect!(RegisteredClass);
    inventory::collect!(RegisteredCounter);
}

/// The classes, sorted by name and then by module path.
pub fn classes() -> impl ExactSizeIterator<Item = &'static NodeClass> + Clone {
    static SORTED: OnceLock<Vec<&NodeClass>> = OnceLock::new();
    SORTED.get_or_init(gather_classes).iter().copied()
}

fn gather_classes() -> Vec<&'static NodeClass> {
    let entries = inventory::iter::<RegisteredClass>();
    let mut classes: Vec<_> = entries.map(|entry| entry.0).collect();
    classes.sort_by_key(|class| (class.name(), class.module_path(), class.type_name()));
    // A class that is registered twice keeps the first of its names.
    let mut seen = FxHashSet::default();
    classes.retain(|&class| seen.insert(class));
    classes
}

/// The class with this [name](NodeClass::name) or [Rust name](NodeClass::type_name). O(classes).
///
/// # Errors
/// [`UnknownClass`](ErrorKind::UnknownClass), or [`AmbiguousClass`](ErrorKind::AmbiguousClass)
/// listing the matches.
pub fn class(name: &str) -> Result<&'static NodeClass> {
    find_class(classes(), name)
}

pub(crate) fn find_class(
    classes: impl Iterator<Item = &'static NodeClass> + Clone,
    name: &str,
) -> Result<&'static NodeClass> {
    let by_name = classes.clone().filter(|class| class.name() == name);
    let mut matches: Vec<_> = by_name.collect();
    if matches.is_empty() {
        matches.extend(classes.filter(|class| class.type_name() == name));
    }
    match matches.as_slice() {
        [class] => Ok(class),
        [] => Err(unknown_class(name)),
        several => Err(ambiguous_class(name, several)),
    }
}

fn unknown_class(name: &str) -> Error {
    let message = format!(
        "no class is named `{name}` (a crate that no code names needs `use its_name as _;`, \
         and a generic class needs `register_class!`)"
    );
    Error::new(ErrorKind::UnknownClass, message)
}

fn ambiguous_class(name: &str, matches: &[&NodeClass]) -> Error {
    let type_names: Vec<_> = matches.iter().map(|class| class.type_name()).collect();
    let message = format!("`{name}` could be `{}`", type_names.join("` or `"));
    Error::new(ErrorKind::AmbiguousClass, message)
}

/// The phase types, sorted by name and then by module path.
pub fn phases() -> impl ExactSizeIterator<Item = &'static PhaseType> + Clone {
    let mut phases: Vec<_> = inventory::iter::<RegisteredPhase>()
        .map(|entry| entry.0)
        .collect();
    phases.sort_by_key(|phase| (phase.name(), phase.module_path()));
    phases.into_iter()
}

/// The counters, sorted by name and then by module path.
pub fn counters() -> impl ExactSizeIterator<Item = &'static Counter> + Clone {
    let mut counters: Vec<_> = inventory::iter::<RegisteredCounter>()
        .map(|entry| entry.0)
        .collect();
    counters.sort_by_key(|counter| (counter.name(), counter.module_path()));
    counters.into_iter()
}

/// Registers one instantiation of a generic class under a name of its own, which saved files use.
///
/// ```
/// use node_runtime::{Node, register_class, registry};
///
/// #[derive(Node)]
/// struct Literal<T>(T);
///
/// register_class!(Literal<i64> as "IntLiteral");
/// assert!(registry::class("IntLiteral")?.is::<Literal<i64>>());
/// # Ok::<(), node_runtime::Error>(())
/// ```
#[macro_export]
macro_rules! register_class {
    ($class:ty as $name:expr) => {
        const _: () = {
            static CLASS: $crate::NodeClass = <$class as $crate::Node>::__CLASS.__renamed($name);
            $crate::__private::inventory::submit!($crate::__private::RegisteredClass(&CLASS));
        };
    };
}

/// Declares and registers a [`Counter`](crate::Counter), for
/// [`Context::count`](crate::Context::count).
///
/// ```
/// use node_runtime::{Context, counter};
///
/// counter!(static INLINED = "calls inlined");
///
/// let mut cx = Context::new();
/// cx.count(&INLINED, 2);
/// assert_eq!(cx.report().counters["calls inlined"], 2);
/// ```
#[macro_export]
macro_rules! counter {
    ($(#[$attribute:meta])* $visibility:vis static $ident:ident = $name:expr $(;)?) => {
        $(#[$attribute])*
        $visibility static $ident: $crate::Counter = {
            $crate::__private::inventory::submit!($crate::__private::RegisteredCounter(&$ident));
            $crate::Counter::__new($name, ::core::module_path!())
        };
    };
}
