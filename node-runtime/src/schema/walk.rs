//! Shows the edge fields of a struct. In a walk over a skeleton each field's kind is known at
//! compile time, and only lists, arrays and `#[edges]` fields loop.

use super::{
    EdgesVariant, Field, FieldKind, Nested, NodeClass, Part, Parts, Port, Skeleton, walk_leaves,
};

/// One field of one node that is not an `#[edges]` field, at any depth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Leaf {
    /// Leaves count from 0 in declaration order, data too. So in a class without `#[edges]` fields
    /// this is the field's index.
    pub(crate) number: u32,
    pub(crate) field: &'static Field,
    /// The node's own field that this is, or is inside of.
    pub(crate) top: &'static Field,
    /// For an input or successor: the slots of its kind that come earlier inside `top`.
    pub(crate) offset: u32,
}

impl Leaf {
    /// A field of the node's own.
    #[inline(always)]
    pub(crate) fn own(field: &'static Field, number: u32) -> Leaf {
        Leaf {
            number,
            field,
            top: field,
            offset: 0,
        }
    }
}

/// What a skeleton's type tells of an edge field. Unlike what the descriptor tells, it is constant
/// once a walk is inlined.
#[derive(Clone, Copy)]
pub struct Known {
    pub(crate) kind: FieldKind,
    pub(crate) is_typed: bool,
    /// Whether the field is an input or successor that lies in a span.
    pub(crate) has_span: bool,
}

/// Is shown each edge field of a struct.
pub trait Visit {
    /// One field.
    fn port<P: Port + ?Sized>(&mut self, known: Known, leaf: Leaf, port: &P);
}

/// Shows `visitor` each edge field of a node of `class`, in declaration order. Returns how many
/// parts the node has, at all depths.
#[inline(always)]
pub(crate) fn walk(class: &NodeClass, skeleton: impl Skeleton, visitor: &mut impl Visit) -> usize {
    let mut walker = Walker {
        visitor,
        fields: class.fields(),
        top: None,
        shift: 0,
        offsets: [0; 2],
        part_count: class.fields().len(),
    };
    skeleton.show(&mut walker);
    walker.part_count
}

/// As [`walk`], for a node whose type is not known.
pub(crate) fn walk_parts(node: &dyn Parts, fields: &'static [Field], visitor: &mut impl Visit) {
    walk_ports(node, fields, |leaf, port| {
        let kind = leaf.field.kind();
        let known = Known {
            kind,
            is_typed: leaf.field.is_typed(),
            has_span: kind.is_linked() && leaf.top.layout(kind).has_span,
        };
        visitor.port(known, leaf, port);
    });
}

/// Likewise, with a closure.
#[inline]
pub(crate) fn walk_ports(
    node: &dyn Parts,
    fields: &'static [Field],
    mut visit: impl FnMut(Leaf, &dyn Port),
) {
    let mut number = 0;
    for top in fields {
        let mut offsets = [0; 2];
        let mut show = |field: &'static Field, part: Part<'_>| {
            if let Part::Port(port) = part {
                let leaf = Leaf {
                    top,
                    offset: pass_slots(&mut offsets, field.kind(), port),
                    ..Leaf::own(field, number)
                };
                visit(leaf, port);
            }
            number += 1;
        };
        match node.__part(top.index()) {
            Part::Nested(value) => walk_leaves(value, &mut show),
            part => show(top, part),
        }
    }
}

/// Counts a port's slots among those of its linked kind, and returns how many came before.
#[inline(always)]
fn pass_slots<P: Port + ?Sized>(offsets: &mut [u32; 2], kind: FieldKind, port: &P) -> u32 {
    let Some(passed) = offsets.get_mut(kind as usize) else {
        return 0;
    };
    std::mem::replace(passed, *passed + port.slot_count() as u32)
}

/// Numbers the leaves of one struct or variant, on the way from its skeleton to a visitor.
pub struct Walker<'a, V> {
    visitor: &'a mut V,
    fields: &'static [Field],
    /// The node's own field that the struct is in, unless it is the node.
    top: Option<&'static Field>,
    /// Added to the index of a later field, this gives the number of its first leaf. It wraps, as
    /// an `#[edges]` field may have no leaves.
    shift: u32,
    /// By linked kind, the slots passed inside `top`.
    offsets: [u32; 2],
    part_count: usize,
}

impl<V: Visit> Walker<'_, V> {
    #[inline(always)]
    pub(super) fn port<P: Port>(&mut self, mut known: Known, index: u32, port: &P) {
        let field = &self.fields[index as usize];
        let mut leaf = Leaf::own(field, index.wrapping_add(self.shift));
        if let Some(top) = self.top {
            leaf.top = top;
            leaf.offset = pass_slots(&mut self.offsets, known.kind, port);
            known.has_span = known.kind.is_linked();
        }
        self.visitor.port(known, leaf, port);
    }

    #[inline(always)]
    pub(super) fn nested<N: Nested>(&mut self, index: u32, value: &N) {
        let mut inside = Inside {
            visitor: self.visitor,
            top: self.top.unwrap_or(&self.fields[index as usize]),
            next_leaf: index.wrapping_add(self.shift),
            offsets: self.offsets,
            part_count: self.part_count,
        };
        value.walk(&mut inside);
        self.shift = inside.next_leaf.wrapping_sub(index + 1);
        self.part_count = inside.part_count;
        if self.top.is_some() {
            self.offsets = inside.offsets;
        }
    }
}

/// A walk, as it goes from one value to the next inside an `#[edges]` field.
pub struct Inside<'a, V> {
    visitor: &'a mut V,
    top: &'static Field,
    next_leaf: u32,
    offsets: [u32; 2],
    part_count: usize,
}

impl<V: Visit> Inside<'_, V> {
    /// A struct, or one variant of an enum.
    #[inline]
    pub fn record(&mut self, variant: &'static EdgesVariant, skeleton: impl Skeleton) {
        let fields = variant.fields();
        let mut walker = Walker {
            visitor: self.visitor,
            fields,
            top: Some(self.top),
            shift: self.next_leaf,
            offsets: self.offsets,
            part_count: self.part_count + fields.len(),
        };
        skeleton.show(&mut walker);
        self.next_leaf = walker.shift.wrapping_add(fields.len() as u32);
        self.offsets = walker.offsets;
        self.part_count = walker.part_count;
    }

    /// What is in an `Option`, a `Vec` or an array.
    #[inline]
    pub(super) fn elements<N: Nested>(&mut self, elements: &[N]) {
        self.part_count += elements.len();
        for element in elements {
            element.walk(self);
        }
    }
}
