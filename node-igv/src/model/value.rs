//! The value of a property.

use std::fmt;
use std::sync::Arc;

use super::object::Object;
use super::snapshot::Snapshot;

pub type Text = Arc<str>;

/// The value of a property. In XML it is always text. BGV also has numbers, arrays,
/// Java entities and nested graphs; they print readably, and are written to BGV again as they
/// were.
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
    Array {
        /// BGV's tag for the type of the items.
        item_tag: u8,
        items: Arc<[Value]>,
    },
    Graph(Arc<Snapshot>),
}

impl Value {
    pub(crate) fn text(text: impl Into<Text>) -> Self {
        Value(Repr::Text(text.into()))
    }

    pub(crate) fn is_null(&self) -> bool {
        matches!(self.0, Repr::Null)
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
        match &self.0 {
            Repr::Graph(graph) => Some(graph),
            _ => None,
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
            Repr::Array { items, .. } => {
                f.write_str("[")?;
                for (index, item) in items.iter().enumerate() {
                    let separator = if index > 0 { ", " } else { "" };
                    write!(f, "{separator}{item}")?;
                }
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
