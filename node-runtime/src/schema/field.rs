//! The static descriptor of a field.

use std::any::{TypeId, type_name};
use std::fmt;
use std::hash::{Hash, Hasher};

use super::{Nesting, NodeClass, may_hold_ids};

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
    /// An `#[edges]` field: a type of the user's, with edges and data inside.
    Nested,
}

impl FieldKind {
    /// The kinds of edge of which a node may be the target many times, and which have a table.
    /// As numbers they are 0 and 1.
    pub(crate) const LINKED: [FieldKind; 2] = [FieldKind::Input, FieldKind::Successor];

    #[inline]
    pub(crate) const fn is_linked(self) -> bool {
        matches!(self, FieldKind::Input | FieldKind::Successor)
    }

    #[inline]
    pub(crate) const fn bit(self) -> u8 {
        1 << self as u8
    }
}

impl fmt::Display for FieldKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            FieldKind::Input => "input",
            FieldKind::Successor => "successor",
            FieldKind::Child => "child",
            FieldKind::Data => "data",
            FieldKind::Nested => "edges",
        })
    }
}

/// What an input carries: a value unless its field says `#[input(memory)]`, `#[input(guard)]` or
/// `#[input(kind = CONSTANT)]`. Two kinds are equal if their names are.
///
/// ```
/// use node_runtime::{InputKind, prelude::*};
///
/// const STATE: InputKind = InputKind::new("state");
///
/// #[derive(Node)]
/// struct Load {
///     #[input] address: NodeId,
///     #[input(memory)] memory: NodeId,
///     #[input(kind = STATE)] frame: Option<NodeId>,
/// }
///
/// assert_eq!(Load::MEMORY.field().input_kind(), Some(InputKind::MEMORY));
/// assert_eq!(Load::FRAME.field().input_kind(), Some(STATE));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InputKind(&'static str);

impl InputKind {
    /// A value that is computed with.
    pub const VALUE: InputKind = InputKind("value");
    /// A state of memory.
    pub const MEMORY: InputKind = InputKind("memory");
    /// A check that must have passed.
    pub const GUARD: InputKind = InputKind("guard");

    /// A kind of your own.
    pub const fn new(name: &'static str) -> Self {
        InputKind(name)
    }

    /// The name, as pictures show it.
    pub const fn name(self) -> &'static str {
        self.0
    }
}

impl fmt::Display for InputKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.0)
    }
}

/// How many edges a field holds. A data field counts as [`One`](Self::One), and an `#[edges]`
/// field by its outermost type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Arity {
    /// An id.
    One,
    /// An `Option` of an id.
    Optional,
    /// A `Vec` or a [`Sequence`](crate::Sequence).
    List,
    /// An array of this length.
    Array(usize),
}

/// What the type of a field says about it.
#[derive(Clone, Copy, Debug)]
pub struct FieldType {
    pub(crate) arity: Arity,
    pub(crate) is_optional: bool,
    pub(crate) is_sequence: bool,
    pub(crate) target: Option<Target>,
    /// A function, since a type may contain itself.
    pub(crate) nesting: Option<fn() -> &'static Nesting>,
    pub(crate) name: fn() -> &'static str,
}

impl FieldType {
    pub(crate) const fn plain<T>() -> Self {
        FieldType {
            arity: Arity::One,
            is_optional: false,
            is_sequence: false,
            target: None,
            nesting: None,
            name: type_name::<T>,
        }
    }
}

/// The class or interface that a typed edge demands. Functions, since a class may point at itself.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub(crate) name: fn() -> &'static str,
    pub(crate) accepts: fn(&NodeClass) -> bool,
}

/// Where a field's slots of one linked kind lie among those of its node.
///
/// A node's slots are in field order. Lists and `#[edges]` fields vary in size, so the node has a
/// *span* for each; all its spans of inputs come before those of successors.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    /// The slots of the earlier fields that have a fixed size.
    pub fixed_before: u32,
    /// The node's first span of this kind.
    pub first_span: u16,
    /// The first span that is of no earlier field: this field's, if it has one.
    pub span: u16,
    /// The field's own slots, if it has no span.
    pub width: u32,
    pub has_span: bool,
}

impl Layout {
    const EMPTY: Layout = Layout {
        fixed_before: 0,
        first_span: 0,
        span: 0,
        width: 0,
        has_span: false,
    };
}

/// Describes one field of a node class, or of a type that derives [`Edges`](macro@crate::Edges).
/// It compares with a [`Key`](crate::Key): `edge.field == Add::X`.
#[derive(Clone, Copy)]
pub struct Field {
    name: &'static str,
    doc: &'static str,
    kind: FieldKind,
    input_kind: InputKind,
    pub(crate) ty: FieldType,
    is_required: bool,
    is_skipped: bool,
    is_compared: bool,
    /// It has no attribute, and the compiler could not rule out an id in it.
    is_unchecked: bool,
    pub(crate) owner: TypeId,
    variant: u32,
    index: u32,
    /// By linked kind.
    layouts: [Layout; 2],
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

    /// The field's position in [`NodeClass::fields`] or
    /// [`EdgesVariant::fields`](crate::EdgesVariant::fields).
    #[inline]
    pub const fn index(&self) -> usize {
        self.index as usize
    }

    /// Input, successor, child, data or nested.
    #[inline]
    pub const fn kind(&self) -> FieldKind {
        self.kind
    }

    /// What an input carries. `None` for any other field.
    #[inline]
    pub const fn input_kind(&self) -> Option<InputKind> {
        match self.kind {
            FieldKind::Input => Some(self.input_kind),
            _ => None,
        }
    }

    /// How many edges the field holds.
    #[inline]
    pub const fn arity(&self) -> Arity {
        self.ty.arity
    }

    /// Whether the field is a [`Sequence`](crate::Sequence).
    #[inline]
    pub const fn is_sequence(&self) -> bool {
        self.ty.is_sequence
    }

    /// The shape of an `#[edges]` field. `None` for any other.
    pub fn nesting(&self) -> Option<&'static Nesting> {
        self.ty.nesting.map(|nesting| nesting())
    }

    /// The field's Rust type, as [`type_name`] gives it.
    pub fn type_name(&self) -> &'static str {
        (self.ty.name)()
    }

    /// The name of the class or interface that a typed edge demands. `None` for a `NodeId` and for
    /// data.
    pub fn target_name(&self) -> Option<&'static str> {
        self.ty.target.map(|target| (target.name)())
    }

    /// Whether this is an edge field that may point at a node of `class`.
    #[inline]
    pub fn accepts(&self, class: &NodeClass) -> bool {
        let target = self.ty.target;
        self.is_edge() && target.is_none_or(|target| (target.accepts)(class))
    }

    /// Whether the field's slots may be empty: it is an `Option`, or a `Vec` or array of them.
    #[inline]
    pub const fn is_optional(&self) -> bool {
        self.ty.is_optional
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

    /// Whether the verifier must look for ids in this data field.
    pub(crate) fn may_hide_ids(&self) -> bool {
        self.is_unchecked && may_hold_ids(self.type_name())
    }

    #[inline]
    pub(crate) const fn is_edge(&self) -> bool {
        self.kind.is_linked() || matches!(self.kind, FieldKind::Child)
    }

    #[inline]
    pub(crate) const fn is_list(&self) -> bool {
        matches!(self.ty.arity, Arity::List)
    }

    /// Whether the field is written in brackets, and its slots with an index.
    pub(crate) const fn is_bracketed(&self) -> bool {
        matches!(self.ty.arity, Arity::List | Arity::Array(_))
    }

    #[inline]
    pub(crate) const fn is_typed(&self) -> bool {
        self.ty.target.is_some()
    }

    /// How many slots an edge field has, unless it is a list.
    #[inline]
    pub(crate) const fn width(&self) -> Option<usize> {
        match self.ty.arity {
            Arity::One | Arity::Optional => Some(1),
            Arity::Array(len) => Some(len),
            Arity::List => None,
        }
    }

    #[inline]
    pub(crate) const fn layout(&self, kind: FieldKind) -> Layout {
        self.layouts[kind as usize]
    }

    /// Whether the number of the field's slots of a linked kind varies from node to node.
    const fn needs_span(&self, kind: FieldKind) -> bool {
        let is_own_list = self.kind as u8 == kind as u8 && self.is_list();
        is_own_list || matches!(self.kind, FieldKind::Nested)
    }

    #[doc(hidden)]
    #[track_caller]
    pub const fn __new(
        name: &'static str,
        doc: &'static str,
        kind: FieldKind,
        ty: FieldType,
    ) -> Self {
        assert!(
            !(ty.is_sequence && kind.is_linked()),
            "a `Sequence` holds only children; use a `Vec` for inputs and successors"
        );
        Field {
            name,
            doc,
            kind,
            input_kind: InputKind::VALUE,
            ty,
            is_required: false,
            is_skipped: false,
            is_compared: true,
            is_unchecked: false,
            owner: TypeId::of::<()>(),
            variant: 0,
            index: 0,
            layouts: [Layout::EMPTY; 2],
        }
    }

    #[doc(hidden)]
    pub const fn __data<T>(name: &'static str, doc: &'static str) -> Self {
        Field::__new(name, doc, FieldKind::Data, FieldType::plain::<T>())
    }

    /// For a data field of type `T` that has no attribute. One that is known to be `Unpin` can
    /// hold ids only behind a pointer.
    #[doc(hidden)]
    pub const fn __unmarked<T>(mut self, is_unpin: bool) -> Self {
        self.is_unchecked = !is_unpin || align_of::<T>() >= align_of::<usize>();
        self
    }

    #[doc(hidden)]
    pub const fn __required(mut self) -> Self {
        self.is_required = true;
        self
    }

    #[doc(hidden)]
    pub const fn __carrying(mut self, input_kind: InputKind) -> Self {
        self.input_kind = input_kind;
        self
    }

    #[doc(hidden)]
    pub const fn __not_compared(mut self) -> Self {
        self.is_compared = false;
        self
    }

    #[doc(hidden)]
    pub const fn __skipped(mut self) -> Self {
        self.is_skipped = true;
        self.__not_compared()
    }
}

/// Numbers the fields of one variant of `T`, and fixes where each one's slots lie.
pub const fn lay_out<T: 'static, const N: usize>(
    variant: u32,
    mut fields: [Field; N],
) -> [Field; N] {
    let mut index = 0;
    while index < N {
        fields[index].owner = TypeId::of::<T>();
        fields[index].variant = variant;
        fields[index].index = index as u32;
        index += 1;
    }
    let input_spans = lay_out_kind(&mut fields, FieldKind::Input, 0);
    lay_out_kind(&mut fields, FieldKind::Successor, input_spans);
    fields
}

/// Returns the number of the span after the last.
const fn lay_out_kind(fields: &mut [Field], kind: FieldKind, first_span: u16) -> u16 {
    let mut fixed_before = 0;
    let mut span = first_span;
    let mut index = 0;
    while index < fields.len() {
        let field = &mut fields[index];
        let has_span = field.needs_span(kind);
        let width = match field.width() {
            Some(width) if field.kind as u8 == kind as u8 => width as u32,
            _ => 0,
        };
        field.layouts[kind as usize] = Layout {
            fixed_before,
            first_span,
            span,
            width,
            has_span,
        };
        fixed_before += width;
        span += has_span as u16;
        index += 1;
    }
    span
}

/// How many spans a node with these fields has.
pub(crate) const fn span_count(fields: &[Field]) -> usize {
    let Some(last) = fields.last() else { return 0 };
    let layout = last.layouts[FieldKind::Successor as usize];
    layout.span as usize + layout.has_span as usize
}

impl PartialEq for Field {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index && self.variant == other.variant && self.owner == other.owner
    }
}

impl Eq for Field {}

impl Hash for Field {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.owner, self.variant, self.index).hash(state);
    }
}

impl fmt::Debug for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Field")
            .field("name", &self.name)
            .field("kind", &self.kind)
            .field("arity", &self.arity())
            .finish_non_exhaustive()
    }
}
