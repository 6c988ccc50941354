//! How files name classes and their fields.

use crate::persist::codec::ClassCodec;
use crate::phase::spelling::nearest;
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

/// Those of the fields that a file holds.
pub fn saved_fields(fields: &'static [Field]) -> impl Iterator<Item = &'static Field> {
    fields.iter().filter(|field| !field.is_skipped())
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
