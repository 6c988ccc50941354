//! How files name classes and their fields.

use crate::persist::codec::ClassCodec;
use crate::registry;
use crate::registry::class_map::ClassMap;
use crate::schema::{Error, ErrorKind, Field, NodeClass, Result};

pub fn codec_of(class: &NodeClass) -> Result<ClassCodec> {
    ClassCodec::of(class).ok_or_else(|| {
        let module = class.module_path();
        let message = format!(
            "class `{class}` of `{module}` cannot be saved or loaded; add `#[node(persist)]`"
        );
        Error::new(ErrorKind::NotPersistent, message)
    })
}

/// The fields that a file holds, in the class's order.
pub fn saved_fields(class: &'static NodeClass) -> impl Iterator<Item = &'static Field> {
    class.fields().iter().filter(|field| !field.is_skipped())
}

/// The registered name. An unregistered class is generic, and only its Rust name tells which
/// instantiation it is.
pub fn saved_name(class: &NodeClass) -> &'static str {
    match registry::classes().find(|&registered| registered == class) {
        Some(registered) => registered.name(),
        None => class.type_name(),
    }
}

/// The saved name, unless another registered class has it too.
pub fn unambiguous_name(class: &NodeClass) -> &'static str {
    let name = saved_name(class);
    match registry::class(name) {
        Ok(_) => name,
        Err(_) => class.type_name(),
    }
}

/// The class that a file means by `name`.
pub fn find_class(classes: &ClassMap, name: &str) -> Result<&'static NodeClass> {
    let unknown = match classes.find(name) {
        Err(error) if error.kind() == ErrorKind::UnknownClass => error,
        found_or_ambiguous => return found_or_ambiguous,
    };
    // The map may hold a generic class under the struct's name, and the file the registered one.
    if let Ok(class) = registry::class(name) {
        if classes.id(class).is_some() {
            return Ok(class);
        }
        let message = format!("class `{name}` is not in the class map");
        return Err(Error::new(ErrorKind::UnknownClass, message));
    }
    let Some(other) = nearest(name, classes.iter().map(NodeClass::name)) else {
        return Err(unknown);
    };
    let message = format!("no class is named `{name}`; did you mean `{other}`?");
    Err(Error::new(ErrorKind::UnknownClass, message))
}

/// The candidate that `name` is most likely a slip for.
pub fn nearest<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    // This keeps a huge name from being compared with every candidate.
    const MAX_LENGTH_DIFFERENCE: usize = 8;

    let name = name.to_lowercase();
    let distance_to = |candidate: &str| strsim::osa_distance(&name, &candidate.to_lowercase());
    let (distance, best) = candidates
        .filter(|candidate| candidate.len().abs_diff(name.len()) <= MAX_LENGTH_DIFFERENCE)
        .map(|candidate| (distance_to(candidate), candidate))
        .min()?;
    let tolerated = name.chars().count().div_ceil(3);
    (distance <= tolerated).then_some(best)
}
