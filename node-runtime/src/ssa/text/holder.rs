//! Getting at the data of a node, through serde where its class has `persist`.

use std::fmt::Debug;

use crate::graph::Graph;
#[cfg(feature = "persist")]
use crate::persist::codec::{ClassCodec, Codec, ValueWriter};
use crate::schema::{NodeId, Parts};

/// A node, or a struct or variant inside it.
#[derive(Clone, Copy)]
pub struct Holder<'a> {
    pub parts: &'a dyn Parts,
    /// `None` if its class lacks `persist`.
    #[cfg(feature = "persist")]
    codec: Option<Codec>,
}

impl<'a> Holder<'a> {
    pub fn of(graph: &'a Graph, id: NodeId) -> Self {
        let node = graph.node(id);
        Holder {
            parts: node.parts(),
            #[cfg(feature = "persist")]
            codec: ClassCodec::of(node.class()).map(|codec| codec.fields),
        }
    }

    /// For the part with this index.
    #[cfg_attr(not(feature = "persist"), expect(unused_variables))]
    pub fn inside(self, index: usize, parts: &'a dyn Parts) -> Self {
        Holder {
            parts,
            #[cfg(feature = "persist")]
            codec: match self.parts.__form() {
                crate::schema::Form::Record(variant) => {
                    self.codec.map(|it| it.inside(variant.index(), index))
                }
                _ => self.codec,
            },
        }
    }

    /// The text of `value`, which is the part with this index.
    #[cfg_attr(not(feature = "persist"), expect(unused_variables))]
    pub fn data(self, index: usize, value: &dyn Debug) -> String {
        #[cfg(feature = "persist")]
        if let Some(text) = self.saved(index) {
            return text;
        }
        format!("{value:?}")
    }

    /// The field's value through serde, if that reads back.
    #[cfg(feature = "persist")]
    fn saved(self, index: usize) -> Option<String> {
        let field = self.parts.__form().field(index)?;
        let mut text = String::new();
        (self.codec?.save)(self.parts, index, ValueWriter::Ron(&mut text)).ok()?;
        if super::read::holds::<crate::schema::Type>(field) {
            return ron::from_str(&text).ok().map(super::spelling::type_text);
        }
        Some(text)
    }
}
