//! Equality and hashing for value numbering. The derives call these, field by field.

use std::hash::Hasher;

use rustc_hash::FxHasher;

use super::{EdgeField, EdgeSlot, NodeId, Parts, Port, port_slots};

/// Hashes a node's value.
#[derive(Default)]
pub struct NodeHasher(pub(crate) FxHasher);

impl NodeHasher {
    #[inline]
    fn target(&mut self, target: Option<NodeId>) {
        self.0.write_u32(NodeId::pack(target));
    }

    /// A length, or the number of a variant.
    #[inline]
    pub fn number(&mut self, number: usize) {
        self.0.write_usize(number);
    }

    /// An edge field.
    #[inline]
    pub(crate) fn edges<P: Port>(&mut self, port: &P) {
        for (_, target) in port_slots(port) {
            self.target(target);
        }
    }

    /// Two commutative inputs.
    #[inline]
    pub fn pair(&mut self, pair: Pair) {
        self.target(pair.low);
        self.target(pair.high);
    }
}

/// The hash of a node's struct, in a graph or not.
#[inline]
pub(crate) fn hash_of(node: &dyn Parts) -> u64 {
    let mut hasher = NodeHasher::default();
    node.__hash_value(&mut hasher);
    hasher.0.finish()
}

/// Whether two edge fields have the same targets.
#[inline]
pub(crate) fn same_edges<P: Port>(ours: &P, theirs: &P) -> bool {
    let mut pairs = port_slots(ours).zip(port_slots(theirs));
    ours.slot_count() == theirs.slot_count() && pairs.all(|((_, a), (_, b))| a == b)
}

/// Two inputs without their order.
#[derive(Clone, Copy)]
pub struct Pair {
    low: Option<NodeId>,
    high: Option<NodeId>,
}

impl Pair {
    /// The pair of these targets.
    #[inline]
    pub fn new(x: Option<NodeId>, y: Option<NodeId>) -> Self {
        Pair {
            low: x.min(y),
            high: x.max(y),
        }
    }

    /// Whether both have the same targets. It takes no branch between the two.
    #[inline]
    pub fn same(self, other: Pair) -> bool {
        (self.low == other.low) & (self.high == other.high)
    }
}

/// One of the two fields in `commutative(x, y)`.
#[diagnostic::on_unimplemented(
    message = "`commutative(x, y)` swaps two single inputs, and a `{Self}` is none",
    label = "name a field that is an id, or an `Option` of one"
)]
pub trait Operand {
    /// The target.
    fn operand(&self) -> Option<NodeId>;
}

#[diagnostic::do_not_recommend]
impl<S: EdgeSlot> Operand for S {
    #[inline]
    fn operand(&self) -> Option<NodeId> {
        self.__get()
    }
}

/// The one field in `commutative(operands)`.
#[diagnostic::on_unimplemented(
    message = "`commutative` with one field needs an array of two inputs, and a `{Self}` is none",
    label = "name two fields, or make this one an array of two"
)]
pub trait Operands: EdgeField {
    /// The two targets.
    fn pair(&self) -> Pair;

    /// The two elements.
    fn slots(&self) -> [&dyn std::any::Any; 2];
}

#[diagnostic::do_not_recommend]
impl<S: EdgeSlot> Operands for [S; 2] {
    #[inline]
    fn pair(&self) -> Pair {
        Pair::new(self[0].__get(), self[1].__get())
    }

    #[inline]
    fn slots(&self) -> [&dyn std::any::Any; 2] {
        [&self[0], &self[1]]
    }
}

/// An `#[edges]` field of a `value_number` class: its shape, edges and data all count.
#[diagnostic::on_unimplemented(
    message = "`value_number` cannot compare a `{Self}`",
    label = "this must derive `Edges`, and its data must be `Eq + Hash` or floats"
)]
pub trait NumberedNested {
    /// Why the type cannot be in such a class after all. A bound could not say it: whether a data
    /// field compares is only known by probing its type.
    const OBSTACLE: Option<&'static str>;

    /// Whether value numbering takes the two for one.
    fn same(&self, other: &Self) -> bool;
    /// Hashes all that `same` compares.
    fn feed(&self, hasher: &mut NodeHasher);
}

/// The first of a type's obstacles.
pub const fn first_obstacle(obstacles: &[Option<&'static str>]) -> Option<&'static str> {
    let mut rest = obstacles;
    while let [first, others @ ..] = rest {
        if first.is_some() {
            return *first;
        }
        rest = others;
    }
    None
}

macro_rules! numbered_elements {
    ($([$($parameters:tt)*] $container:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: NumberedNested, $($parameters)*> NumberedNested for $container {
            const OBSTACLE: Option<&'static str> = T::OBSTACLE;

            fn same(&self, other: &Self) -> bool {
                let mut pairs = self.iter().zip(other);
                self.iter().len() == other.iter().len() && pairs.all(|(a, b)| a.same(b))
            }

            fn feed(&self, hasher: &mut NodeHasher) {
                hasher.number(self.iter().len());
                for element in self.as_slice() {
                    element.feed(hasher);
                }
            }
        }
    )*};
}

numbered_elements!([] Option<T>, [] Vec<T>, [const N: usize] [T; N]);

#[diagnostic::do_not_recommend]
impl<T: NumberedNested> NumberedNested for Box<T> {
    const OBSTACLE: Option<&'static str> = T::OBSTACLE;

    fn same(&self, other: &Self) -> bool {
        T::same(self, other)
    }

    fn feed(&self, hasher: &mut NodeHasher) {
        T::feed(self, hasher);
    }
}
