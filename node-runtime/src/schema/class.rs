//! The static descriptors that the derive makes.

use std::any::{Any, TypeId, type_name};
use std::fmt;
use std::hash::{Hash, Hasher};

use crate::schema::{Node, NodeId, View};
use crate::storage::{Column, new_column};

/// Describes a node class. [`Node::class`] and [`Graph::class_of`](crate::Graph::class_of) give it.
///
/// Two descriptors are equal if they describe the same Rust type.
pub struct NodeClass {
    name: &'static str,
    module_path: &'static str,
    doc: &'static str,
    fields: &'static [Field],
    is_value_numbered: bool,
    type_name: fn() -> &'static str,
    pub(crate) type_id: TypeId,
    pub(crate) interfaces: &'static [InterfaceEntry],
    pub(crate) rule: Option<Rule>,
    pub(crate) new_column: fn() -> Box<dyn Column>,
    /// How many of the fields are lists.
    pub(crate) lists: usize,
    #[cfg(feature = "persist")]
    pub(crate) codec: Option<crate::persist::codec::ClassCodec>,
}

/// Takes the graph as `Any`, so that descriptors need not know of graphs.
type Rule = fn(&dyn Any, NodeId) -> Result<(), String>;

#[derive(Debug)]
pub struct InterfaceEntry {
    pub(crate) type_id: TypeId,
    pub(crate) cast: &'static (dyn Any + Send + Sync),
}

impl NodeClass {
    /// The struct's name, or the one given by `#[node(name = "..")]`.
    #[inline]
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The module in which the struct is declared.
    pub const fn module_path(&self) -> &'static str {
        self.module_path
    }

    /// The struct's full Rust name, with its generic arguments, as [`type_name`] gives it.
    pub fn type_name(&self) -> &'static str {
        (self.type_name)()
    }

    /// The struct's doc comment.
    pub const fn doc(&self) -> &'static str {
        self.doc
    }

    /// All fields, in declaration order.
    #[inline]
    pub const fn fields(&self) -> &'static [Field] {
        self.fields
    }

    /// The field of this name.
    pub fn field(&self, name: &str) -> Option<&'static Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    /// The `#[input]` fields.
    pub fn inputs(&self) -> impl Iterator<Item = &'static Field> + Clone + use<> {
        self.fields_of(FieldKind::Input)
    }

    /// The `#[successor]` fields.
    pub fn successors(&self) -> impl Iterator<Item = &'static Field> + Clone + use<> {
        self.fields_of(FieldKind::Successor)
    }

    /// The `#[child]` fields.
    pub fn children(&self) -> impl Iterator<Item = &'static Field> + Clone + use<> {
        self.fields_of(FieldKind::Child)
    }

    /// Whether the class has `#[node(value_number)]`.
    #[inline]
    pub const fn is_value_numbered(&self) -> bool {
        self.is_value_numbered
    }

    /// Whether this is the class `T`, or for `dyn Trait` whether it has that interface.
    #[inline]
    pub fn is<T: View + ?Sized>(&self) -> bool {
        T::__accepts(self)
    }

    #[inline]
    pub(crate) fn fields_of(
        &self,
        kind: FieldKind,
    ) -> impl Iterator<Item = &'static Field> + Clone + use<> {
        self.fields.iter().filter(move |field| field.kind == kind)
    }

    pub(crate) fn edge_fields(&self) -> impl Iterator<Item = &'static Field> + Clone + use<> {
        self.fields.iter().filter(|field| field.is_edge())
    }

    #[doc(hidden)]
    pub const fn __new<T: Node>(
        name: &'static str,
        module_path: &'static str,
        doc: &'static str,
        fields: &'static [Field],
        interfaces: &'static [InterfaceEntry],
    ) -> Self {
        let (mut lists, mut index) = (0, 0);
        while index < fields.len() {
            lists += fields[index].is_list() as usize;
            index += 1;
        }
        NodeClass {
            name,
            module_path,
            doc,
            fields,
            is_value_numbered: false,
            type_name: type_name::<T>,
            type_id: TypeId::of::<T>(),
            interfaces,
            rule: None,
            new_column: new_column::<T>,
            lists,
            #[cfg(feature = "persist")]
            codec: None,
        }
    }

    #[doc(hidden)]
    pub const fn __value_numbered(self) -> Self {
        NodeClass {
            is_value_numbered: true,
            ..self
        }
    }

    #[doc(hidden)]
    pub const fn __with_rule(self, rule: Rule) -> Self {
        NodeClass {
            rule: Some(rule),
            ..self
        }
    }

    #[doc(hidden)]
    pub const fn __renamed(&self, name: &'static str) -> Self {
        NodeClass { name, ..*self }
    }

    /// The derive has already reported the missing feature.
    #[doc(hidden)]
    #[cfg(not(feature = "persist"))]
    pub const fn __persistent<T>(self) -> Self {
        self
    }
}

impl PartialEq for NodeClass {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.type_id == other.type_id
    }
}

impl Eq for NodeClass {}

impl Hash for NodeClass {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.type_id.hash(state);
    }
}

impl fmt::Debug for NodeClass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NodeClass")
            .field("name", &self.name)
            .field("fields", &self.fields)
            .finish_non_exhaustive()
    }
}

impl fmt::Display for NodeClass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

/// What a field is to the graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum FieldKind {
    /// A value that the node uses. The reverse edge is a *use*.
    Input,
    /// Where control goes next. The reverse edge is a *predecessor*.
    Successor,
    /// A node that this one owns. The reverse edge is the one *parent*.
    Child,
    /// No edge.
    Data,
}

impl FieldKind {
    pub(crate) const EDGES: [FieldKind; 3] =
        [FieldKind::Input, FieldKind::Successor, FieldKind::Child];
}

impl fmt::Display for FieldKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["input", "successor", "child", "data"][*self as usize])
    }
}

/// How many edges a field holds. A data field counts as [`One`](Self::One).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Arity {
    /// An id.
    One,
    /// An `Option` of an id.
    Optional,
    /// A `Vec`.
    List,
    /// An array of this length.
    Array(usize),
}

/// What the type of an edge field says about it.
#[derive(Clone, Copy, Debug)]
pub struct EdgeShape {
    pub(crate) arity: Arity,
    pub(crate) is_optional: bool,
    pub(crate) target: Option<Target>,
    pub(crate) type_name: fn() -> &'static str,
}

/// The class or interface that a typed edge demands. Functions, since a class may point at itself.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub(crate) name: fn() -> &'static str,
    pub(crate) accepts: fn(&NodeClass) -> bool,
}

/// Describes one field of a node class. It compares with a [`Key`](crate::Key): `edge.field == Add::X`.
#[derive(Clone, Copy)]
pub struct Field {
    name: &'static str,
    doc: &'static str,
    kind: FieldKind,
    shape: EdgeShape,
    is_required: bool,
    is_skipped: bool,
    is_compared: bool,
    index: u32,
    pub(crate) owner: TypeId,
    /// Slots taken by the earlier fields of this kind that are not lists.
    pub(crate) offset: u32,
    /// The slots that this field takes, unless it is a list.
    pub(crate) width: u32,
    /// With a class's lists numbered by kind and then by field: the first of this kind,
    pub(crate) first_list: u32,
    /// and the first that is not before this field.
    pub(crate) list: u32,
}

impl Field {
    /// The name, without `r#`. A tuple struct's fields are named `0`, `1` and so on.
    #[inline]
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The field's doc comment.
    pub const fn doc(&self) -> &'static str {
        self.doc
    }

    /// The field's position in [`NodeClass::fields`].
    #[inline]
    pub const fn index(&self) -> usize {
        self.index as usize
    }

    /// Input, successor, child or data.
    #[inline]
    pub const fn kind(&self) -> FieldKind {
        self.kind
    }

    /// How many edges the field holds.
    #[inline]
    pub const fn arity(&self) -> Arity {
        self.shape.arity
    }

    /// The field's Rust type, as [`type_name`] gives it.
    pub fn type_name(&self) -> &'static str {
        (self.shape.type_name)()
    }

    /// The name of the class or interface that a typed edge demands. `None` for a `NodeId` and for data.
    pub fn target_name(&self) -> Option<&'static str> {
        self.shape.target.map(|target| (target.name)())
    }

    /// Whether this is an edge field that may point at a node of `class`.
    #[inline]
    pub fn accepts(&self, class: &NodeClass) -> bool {
        self.is_edge()
            && self
                .shape
                .target
                .is_none_or(|target| (target.accepts)(class))
    }

    /// Whether the field's slots may be empty: it is an `Option`, or a `Vec` or array of them.
    #[inline]
    pub const fn is_optional(&self) -> bool {
        self.shape.is_optional
    }

    /// Whether the field is marked `required`, so that the verifier reports an empty slot.
    #[inline]
    pub const fn is_required(&self) -> bool {
        self.is_required
    }

    /// Whether the field is `#[data(skip)]`.
    pub const fn is_skipped(&self) -> bool {
        self.is_skipped
    }

    /// Whether the field counts when nodes are compared: all do but `no_compare` and `skip` ones.
    #[inline]
    pub const fn is_compared(&self) -> bool {
        self.is_compared
    }

    #[inline]
    pub(crate) const fn is_edge(&self) -> bool {
        !matches!(self.kind, FieldKind::Data)
    }

    #[inline]
    pub(crate) const fn is_list(&self) -> bool {
        matches!(self.shape.arity, Arity::List)
    }

    /// Whether the field is written in brackets, and its slots with an index.
    pub(crate) const fn is_indexed(&self) -> bool {
        matches!(self.shape.arity, Arity::List | Arity::Array(_))
    }

    #[inline]
    pub(crate) const fn is_typed(&self) -> bool {
        self.shape.target.is_some()
    }

    /// `x`, or `args[2]`.
    pub(crate) fn slot_name(&self, index: usize) -> String {
        if self.is_indexed() {
            format!("{}[{index}]", self.name)
        } else {
            self.name.to_owned()
        }
    }

    #[doc(hidden)]
    pub const fn __edge(
        name: &'static str,
        doc: &'static str,
        kind: FieldKind,
        is_required: bool,
        shape: EdgeShape,
    ) -> Self {
        let width = match shape.arity {
            Arity::One | Arity::Optional => 1,
            Arity::List => 0,
            Arity::Array(length) => length as u32,
        };
        let (owner, is_skipped, is_compared) = (TypeId::of::<()>(), false, true);
        let (index, offset, first_list, list) = (0, 0, 0, 0);
        Field {
            name,
            doc,
            kind,
            shape,
            is_required,
            is_skipped,
            is_compared,
            index,
            owner,
            offset,
            width,
            first_list,
            list,
        }
    }

    #[doc(hidden)]
    pub const fn __data<T>(
        name: &'static str,
        doc: &'static str,
        is_skipped: bool,
        is_compared: bool,
    ) -> Self {
        let shape = EdgeShape {
            arity: Arity::One,
            is_optional: false,
            target: None,
            type_name: type_name::<T>,
        };
        Field {
            is_skipped,
            is_compared,
            ..Field::__edge(name, doc, FieldKind::Data, false, shape)
        }
    }
}

/// Numbers the fields of `T` and fixes where each one's slots lie.
pub const fn lay_out<T: 'static, const N: usize>(mut fields: [Field; N]) -> [Field; N] {
    let (mut slots, mut lists) = ([0; 4], [0; 4]);
    let mut index = 0;
    while index < N {
        let field = &mut fields[index];
        let kind = field.kind as usize;
        (field.index, field.owner) = (index as u32, TypeId::of::<T>());
        (field.offset, field.list) = (slots[kind], lists[kind]);
        slots[kind] += field.width;
        lists[kind] += field.is_list() as u32;
        index += 1;
    }
    let first_lists = [0, lists[0], lists[0] + lists[1], 0];
    while index > 0 {
        index -= 1;
        let field = &mut fields[index];
        field.first_list = first_lists[field.kind as usize];
        field.list += field.first_list;
    }
    fields
}

impl PartialEq for Field {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index && self.owner == other.owner
    }
}

impl Eq for Field {}

impl Hash for Field {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.owner, self.index).hash(state);
    }
}

impl fmt::Debug for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Field");
        fields
            .field("name", &self.name)
            .field("kind", &self.kind)
            .field("arity", &self.arity());
        fields.finish_non_exhaustive()
    }
}
