//! How files name classes.

use crate::persist::codec::ClassCodec;
use crate::registry;
use crate::registry::class_map::ClassMap;
use crate::schema::{Error, ErrorKind, NodeClass, Result};

pub fn codec_of(class: &NodeClass) -> Result<ClassCodec> {
    class.codec.ok_or_else(|| {
        let message = format!(
            "class `{class}` of `{}` cannot be saved or loaded; add `#[node(persist)]`",
            class.module_path()
        );
        Error::new(ErrorKind::NotPersistent, message)
    })
}

/// The registered name. An unregistered class is generic, and only its Rust name tells which instantiation it is.
pub fn saved_name(class: &NodeClass) -> &'static str {
    registry::classes()
        .find(|&registered| registered == class)
        .map_or_else(|| class.type_name(), NodeClass::name)
}

/// The saved name, unless another registered class has it too.
pub fn unambiguous_name(class: &NodeClass) -> &'static str {
    Some(saved_name(class))
        .filter(|name| registry::class(name).is_ok())
        .unwrap_or_else(|| class.type_name())
}

pub fn find_class(classes: &ClassMap, name: &str) -> Result<&'static NodeClass> {
    classes.find(name).or_else(|error| {
        if error.kind() != ErrorKind::UnknownClass {
            return Err(error);
        }
        match registry::class(name) {
            // The map may hold a generic class under the struct's name, and the file under the registered one.
            Ok(class) if classes.id(class).is_some() => Ok(class),
            Ok(_) => Err(Error::new(
                ErrorKind::UnknownClass,
                format!("class `{name}` is not in the class map"),
            )),
            Err(_) => Err(match nearest(name, classes.iter().map(NodeClass::name)) {
                Some(other) => Error::new(
                    ErrorKind::UnknownClass,
                    format!("no class is named `{name}`; did you mean `{other}`?"),
                ),
                None => error,
            }),
        }
    })
}

/// The candidate that `name` is most likely a slip for.
pub fn nearest<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    let near = candidates.filter(|candidate| candidate.len().abs_diff(name.len()) <= 8);
    let scored = near.map(|candidate| {
        (
            strsim::osa_distance(&name, &candidate.to_lowercase()),
            candidate,
        )
    });
    scored
        .min()
        .filter(|&(distance, _)| distance <= name.chars().count().div_ceil(3))
        .map(|(_, candidate)| candidate)
}
