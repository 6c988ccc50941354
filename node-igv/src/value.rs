//! Properties and their values.

use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::object::Object;
use crate::snapshot::Snapshot;

pub type Text = Arc<str>;

/// The value of a property. In XML it is always text. BGV also has numbers, arrays, Java entities and nested
/// graphs; they print readably, and are written to BGV again as they were.
#[derive(Clone, Default)]
pub struct Value(pub(crate) Repr);

#[derive(Clone, Default)]
pub(crate) enum Repr {
    #[default]
    Null,
    Text(Text),
    Object(Arc<Object>),
    Bool(bool),
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    /// With BGV's tag for the type of the elements.
    Array(u8, Arc<[Value]>),
    Graph(Arc<Snapshot>),
}

impl Value {
    pub(crate) fn text(text: impl Into<Text>) -> Self {
        Value(Repr::Text(text.into()))
    }

    /// The text, if the value is a string or an enum constant.
    pub fn as_str(&self) -> Option<&str> {
        match &self.0 {
            Repr::Text(text) => Some(text),
            Repr::Object(object) => object.constant_name(),
            _ => None,
        }
    }

    /// The number, if the value is an integer or the text of one.
    pub fn as_i64(&self) -> Option<i64> {
        match &self.0 {
            Repr::Int(number) => Some((*number).into()),
            Repr::Long(number) => Some(*number),
            Repr::Text(text) => text.parse().ok(),
            _ => None,
        }
    }

    /// The nested graph, if the value is one.
    pub fn as_graph(&self) -> Option<&Snapshot> {
        if let Repr::Graph(graph) = &self.0 {
            Some(graph)
        } else {
            None
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Repr::Null => f.write_str("null"),
            Repr::Text(text) => f.write_str(text),
            Repr::Object(object) => write!(f, "{object}"),
            Repr::Bool(value) => write!(f, "{value}"),
            Repr::Int(value) => write!(f, "{value}"),
            Repr::Long(value) => write!(f, "{value}"),
            Repr::Float(value) => write!(f, "{value:?}"),
            Repr::Double(value) => write!(f, "{value:?}"),
            Repr::Array(_, items) => {
                f.write_str("[")?;
                items.iter().enumerate().try_for_each(|(i, item)| {
                    write!(f, "{}{item}", if i > 0 { ", " } else { "" })
                })?;
                f.write_str("]")
            }
            Repr::Graph(graph) => write!(f, "(a graph of {} nodes)", graph.graph().len()),
        }
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Repr::Text(text) => write!(f, "{text:?}"),
            _ => write!(f, "{self}"),
        }
    }
}

/// Named values, in the file's order. Each name occurs once.
#[derive(Clone, Default)]
pub struct Properties(Arc<[(Text, Value)]>);

impl Properties {
    /// Empties `pairs`. A repeated name keeps its first place and its last value.
    pub(crate) fn take(pairs: &mut Vec<(Text, Value)>) -> Self {
        if may_repeat(pairs) {
            let mut last: FxHashMap<_, _> = pairs.iter().cloned().collect();
            pairs.retain_mut(|(name, value)| {
                last.remove(name).map(|latest| *value = latest).is_some()
            });
        }
        Properties(pairs.drain(..).collect())
    }

    /// The value of this name. It costs the number of properties.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0
            .iter()
            .find(|(key, _)| **key == *name)
            .map(|(_, value)| value)
    }

    pub(crate) fn text(&self, name: &str) -> Option<&str> {
        self.get(name)?.as_str()
    }

    /// The names and values.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Value)> + Clone {
        self.0.iter().map(|(name, value)| (&**name, value))
    }

    pub(crate) fn pairs(&self) -> &[(Text, Value)] {
        &self.0
    }
}

/// Nearly always false, and this runs for every node, so a small filter goes before any comparison.
fn may_repeat(pairs: &[(Text, Value)]) -> bool {
    let mut seen = [0u64; 4];
    pairs.len() > 64
        || pairs.iter().enumerate().any(|(index, (name, _))| {
            let ends = name.bytes().next().unwrap_or(0) as usize * 7
                + name.bytes().next_back().unwrap_or(0) as usize;
            let (word, bit) = (
                &mut seen[name.len() % 4],
                1 << ((ends + name.len() * 3) % 64),
            );
            std::mem::replace(word, *word | bit) & bit != 0
                && pairs[..index].iter().any(|(earlier, _)| earlier == name)
        })
}

impl fmt::Debug for Properties {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

/// Shares equal short strings, since most names and values repeat. Long ones seldom do.
#[derive(Default)]
pub struct Interner(FxHashMap<(u64, u64, u8), Text>);

impl Interner {
    #[inline]
    pub fn intern(&mut self, text: &str) -> Text {
        // The two ends and the length are the whole string, and compare without a call.
        let (head, tail) = match text.as_bytes() {
            bytes if bytes.len() > 16 => return text.into(),
            &[a, b, c, d, e, f, g, h, ..] => ends::<8>([a, b, c, d, e, f, g, h], text),
            &[a, b, c, d, ..] => ends::<4>([a, b, c, d], text),
            bytes => (
                bytes
                    .iter()
                    .fold(0, |packed, &byte| packed << 8 | u64::from(byte)),
                0,
            ),
        };
        let key = (head, tail, text.len() as u8);
        self.0
            .get(&key)
            .cloned()
            .unwrap_or_else(|| self.0.entry(key).or_insert(text.into()).clone())
    }

    /// Call between graphs, so that memory follows the graph and not the file.
    pub fn trim(&mut self) {
        if self.0.len() > 1 << 16 {
            self.0.clear();
        }
    }
}

#[inline(always)]
fn ends<const N: usize>(head: [u8; N], text: &str) -> (u64, u64) {
    let number = |bytes: &[u8; N]| {
        u64::from_le_bytes(std::array::from_fn(|index| {
            bytes.get(index).copied().unwrap_or(0)
        }))
    };
    (
        number(&head),
        text.as_bytes().last_chunk().map_or(0, number),
    )
}
