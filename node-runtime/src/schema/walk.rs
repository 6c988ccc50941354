//! Shows the edge fields of a struct whose type is known. Once inlined, a walk over a class without
//! `#[edges]` fields is straight-line code in which every descriptor is a constant.

use super::{Field, Node, Part, Parts, Port, walk_leaves};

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

/// Is shown each edge field of a struct.
pub trait Visit {
    /// One field.
    fn port<P: Port + ?Sized>(&mut self, leaf: Leaf, port: &P);
}

/// Shows `visitor` each edge field of `node`, in declaration order.
#[inline(always)]
pub(crate) fn walk<T: Node>(node: &T, visitor: &mut impl Visit) {
    node.__edges(&mut Walker::new(visitor));
}

/// As [`walk`], for a node whose type is not known.
pub(crate) fn walk_parts(node: &dyn Parts, fields: &'static [Field], visitor: &mut impl Visit) {
    let mut walker = Walker::new(visitor);
    for field in fields {
        match node.__part(field.index()) {
            Part::Port(port) => walker.port(field, port),
            Part::Nested(value) => walker.nested(field, value),
            Part::Data(_) | Part::Hidden => {}
        }
    }
}

/// Numbers the leaves on the way from the derive's `__edges` to a visitor.
pub struct Walker<'a, V> {
    visitor: &'a mut V,
    /// The `#[edges]` fields passed so far.
    nested_fields: u32,
    /// The leaves inside them.
    nested_leaves: u32,
}

impl<'a, V: Visit> Walker<'a, V> {
    #[inline(always)]
    fn new(visitor: &'a mut V) -> Self {
        Walker {
            visitor,
            nested_fields: 0,
            nested_leaves: 0,
        }
    }

    #[inline(always)]
    fn first_leaf_of(&self, field: &Field) -> u32 {
        field.index() as u32 - self.nested_fields + self.nested_leaves
    }

    /// An edge field of the node's own.
    #[inline(always)]
    pub(crate) fn port<P: Port + ?Sized>(&mut self, field: &'static Field, port: &P) {
        let leaf = Leaf::own(field, self.first_leaf_of(field));
        self.visitor.port(leaf, port);
    }

    /// An `#[edges]` field.
    pub fn nested(&mut self, top: &'static Field, value: &dyn Parts) {
        let first = self.first_leaf_of(top);
        let mut number = first;
        let mut offsets = [0; 2];
        walk_leaves(value, &mut |field, part| {
            if let Part::Port(port) = part {
                let mut leaf = Leaf::own(field, number);
                leaf.top = top;
                if field.kind().is_linked() {
                    leaf.offset = offsets[field.kind() as usize];
                    offsets[field.kind() as usize] += port.slot_count() as u32;
                }
                self.visitor.port(leaf, port);
            }
            number += 1;
        });
        self.nested_fields += 1;
        self.nested_leaves += number - first;
    }
}
