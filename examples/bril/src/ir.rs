//! Bril's types and operations. Functions, blocks, jumps, calls and returns are the ready classes.

use node_runtime::Access;
use node_runtime::prelude::*;
use node_runtime::ssa::{Builder, Effects, Standard, Target, Type};
use serde::{Deserialize, Serialize};

#[derive(Type, Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ty {
    Int,
    Bool,
    Float,
    Char,
    Ptr(Box<Ty>),
}

/// What a pointer of this type points at.
pub fn pointee(pointer: Type) -> Option<Type> {
    match pointer.get()? {
        Ty::Ptr(element) => Some(Ty::clone(element).into()),
        _ => None,
    }
}

#[derive(Node)]
#[node(name = "int", persist, constant, result = Ty::Int)]
pub struct Int(pub i64);

#[derive(Node)]
#[node(name = "bool", persist, constant, result = Ty::Bool)]
pub struct Bool(pub bool);

#[derive(Node)]
#[node(name = "float", persist, constant, result = Ty::Float)]
pub struct Float(pub f64);

#[derive(Node)]
#[node(name = "char", persist, constant, result = Ty::Char)]
pub struct Char(pub char);

/// What a pointer variable holds until it is set.
#[derive(Node)]
#[node(name = "null", persist, constant, result = 0)]
pub struct Null(pub Type);

/// JSON has no infinity and no NaN, so those are left to be computed.
fn finite(value: f64) -> Option<Float> {
    value.is_finite().then_some(Float(value))
}

/// A class for each operation on two values of one type, and a function that emits one by its name.
macro_rules! binary {
    ($($class:ident $name:literal [$($key:meta),*] $of:ident -> $result:ident $fold:expr;)*) => {
        $(
            #[derive(Node)]
            #[node(name = $name, persist, types(x = Ty::$of, y = x), result = Ty::$result, $($key),*)]
            #[node(fold = |_, x: &$of, y: &$of| apply(x.0, y.0, $fold))]
            pub struct $class {
                #[input]
                pub x: NodeId,
                #[input]
                pub y: NodeId,
            }
        )*

        pub fn emit_binary(
            builder: &mut Builder<Standard>,
            graph: &mut Graph,
            name: &str,
            [x, y]: [NodeId; 2],
        ) -> Option<PhaseResult<NodeId>> {
            match name {
                $($name => Some(builder.emit(graph, $class { x, y })),)*
                _ => None,
            }
        }
    };
}

/// Gives the closures below the types of their parameters.
fn apply<T, R>(x: T, y: T, operation: fn(T, T) -> R) -> R {
    operation(x, y)
}

binary! {
    Add "add" [pure, commutative(x, y)] Int -> Int |x, y| Some(Int(x.wrapping_add(y)));
    Mul "mul" [pure, commutative(x, y)] Int -> Int |x, y| Some(Int(x.wrapping_mul(y)));
    Sub "sub" [pure] Int -> Int |x, y| Some(Int(x.wrapping_sub(y)));
    Div "div" [value_number, effects = Div::effects] Int -> Int |x, y| (y != 0).then(|| Int(x.wrapping_div(y)));
    Eq "eq" [pure, commutative(x, y)] Int -> Bool |x, y| Some(Bool(x == y));
    Lt "lt" [pure] Int -> Bool |x, y| Some(Bool(x < y));
    Gt "gt" [pure] Int -> Bool |x, y| Some(Bool(x > y));
    Le "le" [pure] Int -> Bool |x, y| Some(Bool(x <= y));
    Ge "ge" [pure] Int -> Bool |x, y| Some(Bool(x >= y));
    And "and" [pure, commutative(x, y)] Bool -> Bool |x, y| Some(Bool(x && y));
    Or "or" [pure, commutative(x, y)] Bool -> Bool |x, y| Some(Bool(x || y));
    Fadd "fadd" [pure, commutative(x, y)] Float -> Float |x, y| finite(x + y);
    Fmul "fmul" [pure, commutative(x, y)] Float -> Float |x, y| finite(x * y);
    Fsub "fsub" [pure] Float -> Float |x, y| finite(x - y);
    Fdiv "fdiv" [pure] Float -> Float |x, y| finite(x / y);
    Feq "feq" [pure, commutative(x, y)] Float -> Bool |x, y| Some(Bool(x == y));
    Flt "flt" [pure] Float -> Bool |x, y| Some(Bool(x < y));
    Fgt "fgt" [pure] Float -> Bool |x, y| Some(Bool(x > y));
    Fle "fle" [pure] Float -> Bool |x, y| Some(Bool(x <= y));
    Fge "fge" [pure] Float -> Bool |x, y| Some(Bool(x >= y));
    Ceq "ceq" [pure, commutative(x, y)] Char -> Bool |x, y| Some(Bool(x == y));
    Clt "clt" [pure] Char -> Bool |x, y| Some(Bool(x < y));
    Cgt "cgt" [pure] Char -> Bool |x, y| Some(Bool(x > y));
    Cle "cle" [pure] Char -> Bool |x, y| Some(Bool(x <= y));
    Cge "cge" [pure] Char -> Bool |x, y| Some(Bool(x >= y));
}

impl Div {
    fn effects(&self, graph: &Graph) -> Effects {
        match graph.get(self.y) {
            None | Some(Int(0)) => Effects::MAY_TRAP,
            Some(Int(_)) => Effects::PURE,
        }
    }
}

#[derive(Node)]
#[node(name = "not", persist, pure, types(0 = Ty::Bool), result = Ty::Bool)]
#[node(fold = |_, x: &Bool| Some(Bool(!x.0)))]
pub struct Not(#[input] pub NodeId);

#[derive(Node)]
#[node(name = "char2int", persist, pure, types(0 = Ty::Char), result = Ty::Int)]
#[node(fold = |_, x: &Char| Some(Int(u32::from(x.0).into())))]
pub struct CharToInt(#[input] pub NodeId);

#[derive(Node)]
#[node(name = "int2char", persist, value_number, effects(may_trap))]
#[node(types(0 = Ty::Int), result = Ty::Char)]
#[node(fold = |_, x: &Int| char::from_u32(x.0.try_into().ok()?).map(Char))]
pub struct IntToChar(#[input] pub NodeId);

#[derive(Node)]
#[node(name = "print", persist, effects(observable))]
pub struct Print(#[input] pub Vec<NodeId>);

/// A size that is not positive traps, and so does a leak. So even an unused one stays.
#[derive(Node)]
#[node(name = "alloc", persist, effects(allocates, may_trap), types(0 = Ty::Int), result = 1)]
#[node(access = |_, _| Access::allocation(None))]
pub struct Alloc(#[input] pub NodeId, pub Type);

#[derive(Node)]
#[node(name = "free", persist, effects(writes, may_trap))]
pub struct Free(#[input] pub NodeId);

#[derive(Node)]
#[node(name = "ptradd", persist, pure, types(0 = 2, 1 = Ty::Int), result = 2)]
#[node(access = |it, graph| Access::derived(it.0, graph.get(it.1).map(|&Int(by)| by)))]
pub struct PtrAdd(#[input] pub NodeId, #[input] pub NodeId, pub Type);

#[derive(Node)]
#[node(name = "load", persist, value_number, effects(reads, may_trap))]
#[node(access = |it, _| Access::load(it.0).at(0, 1), result = 1)]
pub struct Load(#[input] pub NodeId, pub Type);

/// Its fields are the pointer, the value, and the type of that.
#[derive(Node)]
#[node(name = "store", persist, effects(writes, may_trap), types(1 = 2))]
#[node(access = |it, _| Access::store(it.0, it.1).at(0, 1))]
pub struct Store(#[input] pub NodeId, #[input] pub NodeId, pub Type);

#[derive(Node)]
#[node(name = "br", persist, terminator, types(on = Ty::Bool))]
#[node(taken = |_, on: &Bool| usize::from(!on.0), implies = |_, way| Some(Bool(way == 0)))]
pub struct Branch {
    #[input]
    pub on: NodeId,
    #[edges]
    pub then: Target,
    #[edges]
    pub otherwise: Target,
}
