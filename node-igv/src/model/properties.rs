//! Named values.

use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::value::{Text, Value};

/// Named values, in the file's order. Each name occurs once.
#[derive(Clone, Default)]
pub struct Properties(Arc<[Property]>);

#[derive(Clone)]
pub struct Property {
    pub name: Text,
    pub value: Value,
}

impl Property {
    pub fn text(name: impl Into<Text>, text: impl Into<Text>) -> Self {
        Property {
            name: name.into(),
            value: Value::text(text),
        }
    }
}

impl Properties {
    /// Empties `list`. A repeated name keeps its first place and its last value.
    pub(crate) fn take(list: &mut Vec<Property>) -> Self {
        if may_repeat(list) {
            merge_repeats(list);
        }
        Properties(list.drain(..).collect())
    }

    /// The first name in a list of texts that is repeated with another text.
    pub(crate) fn first_overridden(list: &[Property]) -> Option<&str> {
        if !may_repeat(list) {
            return None;
        }
        let mut texts = FxHashMap::default();
        for Property { name, value } in list {
            let earlier = texts.insert(name, value.as_str());
            if earlier.is_some_and(|text| text != value.as_str()) {
                return Some(name);
            }
        }
        None
    }

    /// The value of this name. It costs the number of properties.
    pub fn get(&self, name: &str) -> Option<&Value> {
        let property = self.0.iter().find(|property| *property.name == *name)?;
        Some(&property.value)
    }

    pub(crate) fn text(&self, name: &str) -> Option<&str> {
        self.get(name)?.as_str()
    }

    /// The names and values.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Value)> + Clone {
        self.0
            .iter()
            .map(|property| (&*property.name, &property.value))
    }

    pub(crate) fn as_slice(&self) -> &[Property] {
        &self.0
    }
}

/// Nearly always false, and this runs for every node. So each name sets one of 256 bits, and is
/// compared with the earlier ones only if its bit was set already.
fn may_repeat(list: &[Property]) -> bool {
    const TOO_MANY_TO_COMPARE: usize = 64;
    if list.len() > TOO_MANY_TO_COMPARE {
        return true;
    }
    let mut seen = [0u64; 4];
    for (index, Property { name, .. }) in list.iter().enumerate() {
        let first = usize::from(name.bytes().next().unwrap_or(0));
        let last = usize::from(name.bytes().next_back().unwrap_or(0));
        let word = &mut seen[name.len() % 4];
        let bit = 1 << ((first * 7 + last + name.len() * 3) % 64);
        if *word & bit != 0 && list[..index].iter().any(|earlier| earlier.name == *name) {
            return true;
        }
        *word |= bit;
    }
    false
}

fn merge_repeats(list: &mut Vec<Property>) {
    let mut last_values = FxHashMap::default();
    for property in list.iter() {
        last_values.insert(property.name.clone(), property.value.clone());
    }
    for Property { name, .. } in std::mem::take(list) {
        if let Some(value) = last_values.remove(&name) {
            list.push(Property { name, value });
        }
    }
}

impl fmt::Debug for Properties {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeated_name_keeps_its_first_place_and_its_last_value() {
        for others in [1, 100] {
            let mut list = vec![Property::text("a", "old")];
            list.extend((0..others).map(|number| Property::text(number.to_string(), "")));
            list.push(Property::text("a", "new"));

            let properties = Properties::take(&mut list);
            assert_eq!(properties.iter().len(), others + 1);
            assert_eq!(&*properties.as_slice()[0].name, "a");
            assert_eq!(properties.text("a"), Some("new"));
        }
    }
}
