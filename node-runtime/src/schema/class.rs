//! The static descriptor of a node class.

use std::any::{Any, TypeId, type_name};
use std::fmt;
use std::hash::{Hash, Hasher};

use super::{
    DeclaredEffects, EdgesVariant, Effects, EffectsHook, Field, FieldKind, Form, HasCell,
    InterfaceEntry, Meaning, Node, NodeId, NumberCell, View,
};
use crate::storage::{Column, new_column};

/// Describes a node class. [`Node::class`] and [`Graph::class_of`](crate::Graph::class_of) give it.
///
/// Two descriptors are equal if they describe the same Rust type.
pub struct NodeClass {
    /// The name, the doc comment and the fields.
    pub(crate) record: EdgesVariant,
    module_path: &'static str,
    is_value_numbered: bool,
    type_name: fn() -> &'static str,
    pub(crate) type_id: TypeId,
    pub(crate) interfaces: &'static [InterfaceEntry],
    pub(crate) effects: Option<DeclaredEffects>,
    pub(crate) meaning: &'static Meaning,
    pub(crate) rule: Option<Rule>,
    pub(crate) merge: Option<Merge>,
    /// The one point at which the schema names the storage.
    pub(crate) new_column: fn() -> Box<dyn Column>,
    /// A generic class has none, as a static cannot be generic. It is behind a trait, or clippy
    /// would warn users that a descriptor is a mutable key.
    pub(crate) number_cell: Option<&'static dyn HasCell>,
    /// How many spans a node needs to say where its inputs and successors lie.
    pub(crate) span_count: usize,
    /// A bit for the kind of each field.
    kinds: u8,
    has_data: bool,
    /// How to save the class. Only `persist` knows the type.
    #[cfg(feature = "persist")]
    pub(crate) codec: Option<&'static (dyn Any + Send + Sync)>,
}

// These take the graph as `Any`, so that descriptors need not know of graphs.
type Rule = fn(&dyn Any, NodeId) -> Result<(), String>;
/// Takes the node that is kept, and then the one that goes.
type Merge = fn(&mut dyn Any, NodeId, NodeId) -> super::Result<()>;

impl NodeClass {
    /// The struct's name, or the one given by `#[node(name = "..")]`.
    #[inline]
    pub const fn name(&self) -> &'static str {
        self.record.name()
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
        self.record.doc()
    }

    /// The struct's fields, in declaration order. [`Field::nesting`] leads into an `#[edges]` one.
    #[inline]
    pub const fn fields(&self) -> &'static [Field] {
        self.record.fields()
    }

    /// The field of this name.
    pub fn field(&self, name: &str) -> Option<&'static Field> {
        self.fields().iter().find(|field| field.name() == name)
    }

    /// The struct's own `#[input]` fields.
    pub fn inputs(&self) -> impl Iterator<Item = &'static Field> + Clone + use<> {
        self.fields_of(FieldKind::Input)
    }

    /// The struct's own `#[successor]` fields.
    pub fn successors(&self) -> impl Iterator<Item = &'static Field> + Clone + use<> {
        self.fields_of(FieldKind::Successor)
    }

    /// The struct's own `#[child]` fields.
    pub fn children(&self) -> impl Iterator<Item = &'static Field> + Clone + use<> {
        self.fields_of(FieldKind::Child)
    }

    /// The struct's fields, and then those of every type inside its `#[edges]` fields, each once.
    pub fn all_fields(&self) -> impl Iterator<Item = &'static Field> + use<> {
        let own = self.fields().iter();
        own.chain(super::fields_inside(self.fields()))
    }

    /// Whether the class has `#[node(value_number)]`, or is `pure` and has no children.
    #[inline]
    pub const fn is_value_numbered(&self) -> bool {
        self.is_value_numbered
    }

    /// Whether the class has `#[node(constant)]`.
    #[inline]
    pub const fn is_constant(&self) -> bool {
        self.meaning.is_constant
    }

    #[inline]
    pub(crate) const fn has_regions(&self) -> bool {
        !self.meaning.regions.is_empty()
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
        let fields = self.fields().iter();
        fields.filter(move |field| field.kind() == kind)
    }

    /// Whether the struct itself has a field of this kind.
    #[inline]
    pub(crate) const fn has_field(&self, kind: FieldKind) -> bool {
        self.kinds & kind.bit() != 0
    }

    #[inline]
    pub(crate) const fn is_nested(&self) -> bool {
        self.has_field(FieldKind::Nested)
    }

    /// Whether a node could have edges of this kind. An `#[edges]` field is taken to have any.
    #[inline]
    pub(crate) const fn may_have(&self, kind: FieldKind) -> bool {
        self.kinds & (kind.bit() | FieldKind::Nested.bit()) != 0
    }

    #[inline]
    pub(crate) const fn may_have_edges(&self) -> bool {
        self.kinds & !FieldKind::Data.bit() != 0
    }

    /// Whether a node has more to it than its edges: data that is not skipped, or a shape.
    pub(crate) const fn has_data(&self) -> bool {
        self.has_data
    }

    #[doc(hidden)]
    pub const fn __new<T: Node>(
        name: &'static str,
        module_path: &'static str,
        doc: &'static str,
        fields: &'static [Field],
        interfaces: &'static [InterfaceEntry],
    ) -> Self {
        let mut kinds = 0;
        let mut has_data = false;
        let mut rest = fields;
        while let [field, later @ ..] = rest {
            kinds |= field.kind().bit();
            has_data |= !field.is_edge() && !field.is_skipped();
            rest = later;
        }
        NodeClass {
            record: EdgesVariant::__new(name, doc, fields),
            module_path,
            is_value_numbered: false,
            type_name: type_name::<T>,
            type_id: TypeId::of::<T>(),
            interfaces,
            effects: None,
            meaning: &Meaning::NONE,
            rule: None,
            merge: None,
            new_column: new_column::<T>,
            number_cell: None,
            span_count: super::span_count(fields),
            kinds,
            has_data,
            #[cfg(feature = "persist")]
            codec: None,
        }
    }

    #[doc(hidden)]
    pub const fn __with_cell(mut self, cell: &'static NumberCell) -> Self {
        self.number_cell = Some(cell);
        self
    }

    #[doc(hidden)]
    pub const fn __value_numbered(mut self) -> Self {
        self.is_value_numbered = true;
        self
    }

    #[doc(hidden)]
    pub const fn __with_effects(mut self, always: Effects, hook: Option<EffectsHook>) -> Self {
        self.effects = Some(DeclaredEffects { always, hook });
        self
    }

    #[doc(hidden)]
    #[track_caller]
    pub const fn __with_meaning(mut self, meaning: &'static Meaning) -> Self {
        let mut regions = meaning.regions;
        while let [region, later @ ..] = regions {
            let field = &self.fields()[region.field];
            assert!(
                field.is_sequence() || !field.is_bracketed(),
                "a region is one block or a `Sequence` of them; give each region a field of its own"
            );
            regions = later;
        }
        self.meaning = meaning;
        self
    }

    #[doc(hidden)]
    pub const fn __with_rule(mut self, rule: Rule) -> Self {
        self.rule = Some(rule);
        self
    }

    #[doc(hidden)]
    pub const fn __with_merge(mut self, merge: Merge) -> Self {
        self.merge = Some(merge);
        self
    }

    #[doc(hidden)]
    pub const fn __renamed(&self, name: &'static str) -> Self {
        let record = EdgesVariant::__new(name, self.doc(), self.fields());
        NodeClass { record, ..*self }
    }

    /// The form of every node of the class.
    #[doc(hidden)]
    #[inline]
    pub const fn __form(&'static self) -> Form {
        Form::Record(&self.record)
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
            .field("name", &self.name())
            .field("fields", &self.fields())
            .finish_non_exhaustive()
    }
}

impl fmt::Display for NodeClass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
