//! Every ordinary shape of struct derives, and does so silently.

#![deny(warnings, missing_docs, clippy::pedantic, unused_qualifications)]
#![forbid(unsafe_code, non_snake_case)]

use std::marker::PhantomData;
use std::sync::atomic::{AtomicU32, Ordering};

use node_runtime::prelude::*;
use node_runtime::{Arity, EdgeField};

/// An interface with parameters and editing methods.
#[interface]
pub trait Scaled<T: Copy = i64> {
    /// The factor.
    fn factor(&self) -> T;

    /// Removes the node, and gives its class's name and `tag` back.
    fn vanish<'a>(id: Id<Self>, graph: &mut Graph, tag: &'a str) -> (&'static str, &'a str) {
        graph.remove(id).unwrap();
        (Self::class().name(), tag)
    }
}

#[derive(Node)]
#[node(value_number, implements(Scaled<T>))]
struct Generic<T: Copy = i64, const N: usize = 2>
where
    T: Send + Sync,
{
    #[input]
    peers: [Option<Id<Self>>; N],
    factor: T,
}

impl<T: Copy + Send + Sync, const N: usize> Scaled<T> for Generic<T, N>
where
    Self: Node,
{
    fn factor(&self) -> T {
        self.factor
    }
}

#[test]
fn instantiations_are_distinct_classes_and_dispatch() -> PhaseResult {
    let mut graph = Graph::new();
    let a = graph.unique::<Generic>(Generic {
        peers: [None; 2],
        factor: 3,
    })?;
    let b = graph.unique(Generic {
        peers: [None; 1],
        factor: 3u8,
    })?;
    graph.set_at(a, Generic::PEERS, 1, a)?;
    assert!(graph.class_of(a) != graph.class_of(b) && graph.get::<dyn Scaled>(b).is_none());
    assert_eq!(graph.class_of(b).fields()[0].arity(), Arity::Array(1));
    let scaled: Id<dyn Scaled> = a.upcast();
    assert_eq!(
        (graph[scaled].factor(), scaled.vanish(&mut graph, "tag")),
        (3, ("Generic", "tag"))
    );
    Ok(())
}

struct NoTraits;

#[derive(Node)]
struct Reference<T: ?Sized>(#[input] Vec<Id<T>>, #[input] Option<Id<Back<T>>>)
where
    T: node_runtime::View;

#[derive(Node)]
struct Back<T: ?Sized + node_runtime::View>(#[input] Id<Reference<T>>);

#[derive(Node)]
struct Unbounded<T>(#[input] Id<T>);

#[derive(Node)]
struct Associated<I: Iterator, M, E: EdgeField> {
    item: I::Item,
    marker: PhantomData<fn(M, I)>,
    #[input]
    edge: E,
}

#[derive(Clone, Debug)]
struct Private;

type Alias = Vec<Option<Id<dyn Scaled>>>;
const LIMIT: usize = 2;

#[derive(Clone, Debug)]
struct Bounded<const N: usize>;

/// Public, with private parts.
///
/// And a second paragraph.
#[derive(Node, serde::Serialize)]
#[serde(rename = "other")]
pub struct Mixed {
    /// Its type.
    #[input(required)]
    #[serde(skip)]
    pub r#type: Alias,
    #[cfg(any())]
    #[input]
    absent: NotEvenAType,
    #[serde(skip)]
    private: (Private, Bounded<LIMIT>, [u8; LIMIT + 1]),
    #[serde(skip)]
    holds_no_id: (fn(NodeId), PhantomData<NodeId>),
    #[data]
    #[serde(skip)]
    no_edge: Vec<(i64, NodeId)>,
    #[data(skip)]
    hits: AtomicU32,
    #[deprecated]
    old: u8,
}

#[derive(Node)]
struct Empty {}

#[derive(Node)]
#[node(value_number)]
struct Tuple(
    #[input] Option<NodeId>,
    Option<f32>,
    [Vec<f64>; 1],
    #[data(no_compare)] Private,
);

#[deprecated]
#[derive(Node)]
struct r#Old;

macro_rules! through_macro {
    ($name:ident, $text:literal, $ty:ty, $rule:path, $key:meta, $(#[$attribute:meta])*) => {
        #[derive(Node)]
        #[node(name = $text, verify = $rule, $key)]
        struct $name {
            $(#[$attribute])*
            x: $ty,
        }
    };
}

through_macro!(Made, "made.by", Option<NodeId>, refuse, value_number, #[input]);

fn refuse(graph: &Graph, id: Id<Made>) -> Result<(), String> {
    Err(graph.display(id).to_string())
}

#[test]
fn descriptors_say_what_was_written() -> PhaseResult {
    let (class, field) = (Mixed::class(), Mixed::TYPE.field());
    assert_eq!(
        (class.doc(), class.module_path(), class.fields().len()),
        (
            "Public, with private parts.\n\nAnd a second paragraph.",
            "shapes",
            6
        )
    );
    assert_eq!(
        (
            field.name(),
            field.doc(),
            field.target_name(),
            field.is_required()
        ),
        ("type", "Its type.", Some("Scaled"), true)
    );
    assert!(
        Associated::<std::ops::Range<u8>, NoTraits, NodeId>::class()
            .inputs()
            .count()
            == 1
            && Empty::class().fields().is_empty()
    );
    assert_eq!(
        [
            Unbounded::<Empty>::_0.field(),
            Back::<dyn Scaled>::_0.field()
        ]
        .map(node_runtime::Field::target_name),
        [Some("Empty"), Some("Reference")]
    );
    assert_eq!(node_runtime::registry::class("Old")?.name(), "Old");

    let mut graph = Graph::new();
    graph.add(Made { x: None })?;
    assert_eq!(graph.verify().unwrap_err()[0].message, "%0 = made.by(x: _)");
    let mut tuple = |zero| {
        graph
            .unique(Tuple(None, Some(f32::NAN), [vec![zero]], Private))
            .unwrap()
    };
    assert!(tuple(0.0) == tuple(0.0) && tuple(0.0) != tuple(-0.0));
    Ok(())
}

#[test]
fn a_skipped_field_is_not_printed_and_is_reset_by_every_copy() -> PhaseResult {
    #[derive(Node)]
    struct Counted(#[data(skip)] AtomicU32);
    let mut graph = Graph::new();
    let id = graph.add(Counted(AtomicU32::new(5)))?;
    let copy = graph.deep_copy(id)?;
    assert_eq!(
        [&graph[id], &graph[copy], &graph.clone()[id]].map(|node| node.0.load(Ordering::Relaxed)),
        [5, 0, 0]
    );
    assert_eq!(graph.display(id).to_string(), "%0 = Counted");
    Ok(())
}

mod reexport {
    pub use node_runtime as runtime;
}

#[allow(dead_code, non_camel_case_types, non_upper_case_globals)]
#[no_implicit_prelude]
mod own_names {
    use crate::reexport::runtime as rt;

    struct Box;
    struct Option;
    struct Result;
    struct Some;
    struct None;
    struct Ok;
    struct usize;
    struct bool;
    const id: u8 = 0;

    #[rt::interface(crate = crate::reexport::runtime)]
    pub trait Input {}

    #[derive(rt::Node)]
    #[node(crate = crate::reexport::runtime, value_number, persist, implements(Input))]
    pub struct Node {
        #[input]
        pub class: ::std::option::Option<rt::NodeId>,
        pub inputs: u8,
    }

    impl Input for Node {}

    impl Node {
        pub fn class() -> u8 {
            7
        }
    }
}

#[test]
fn the_users_names_never_collide_with_ours() {
    assert_eq!(
        (
            own_names::Node::class(),
            own_names::Node::CLASS.field().name()
        ),
        (7, "class")
    );
}

/// The same for `#[derive(Edges)]`.
mod edges {
    use std::marker::PhantomData;

    use node_runtime::prelude::*;
    use node_runtime::{ClassMap, Edges, Sequence, persist};

    use super::NoTraits;

    mod renamed {
        pub use node_runtime as runtime;
    }

    /// Public, so lints about documentation apply.
    #[derive(Edges, Debug)]
    #[edges(crate = renamed::runtime, persist)]
    pub struct Public {
        /// Has a constant.
        #[input]
        pub r#type: Option<NodeId>,
    }

    #[derive(Edges)]
    #[edges(persist)]
    struct Unit;

    #[derive(Edges)]
    #[edges(persist)]
    enum Never {}

    type Operands<T> = Vec<Operand<T>>;

    #[derive(Edges)]
    #[edges(persist)]
    enum Operand<T, const N: usize = 1>
    where
        T: Copy,
    {
        r#Value(#[input] [NodeId; N]),
        #[cfg(not(test))]
        Absent(#[input] NoSuchType),
        Literal {
            #[cfg(not(test))]
            #[input]
            absent: NoSuchType,
            #[cfg_attr(test, data(no_compare))]
            r#in: u8,
            value: T,
        },
        #[deprecated]
        Old,
        Group(#[edges] Vec<Self>),
    }

    #[derive(Edges)]
    #[edges(persist)]
    struct Tagged<E, T>(#[edges] E, #[data(skip)] PhantomData<fn() -> T>);

    #[derive(Edges)]
    #[edges(persist)]
    #[repr(u8)]
    enum Flag {
        Off = 3,
        On = 7,
    }

    macro_rules! declare {
        ($(#[$meta:meta])* $name:ident { $(#[$kind:ident] $field:ident: $ty:ty),* }) => {
            #[derive(Edges)]
            #[edges(persist)]
            $(#[$meta])*
            struct $name { $(#[$kind] $field: $ty),* }
        };
    }

    declare!(
        #[edges(commutative(x, y))]
        Made {
            #[input]
            x: NodeId,
            #[input]
            y: NodeId
        }
    );
    declare!(Region { #[child] code: Sequence<Id<Owner>>, #[edges] never: Option<Never> });

    #[derive(Node)]
    #[node(value_number, persist)]
    struct Numbered<T: Copy> {
        #[edges]
        operands: Operands<T>,
        #[edges]
        tagged: Tagged<Made, NoTraits>,
        #[edges]
        flags: [Flag; 2],
    }

    #[derive(Node)]
    #[node(persist)]
    struct Owner(#[edges] Region, #[edges] Public, #[edges] Unit);

    #[test]
    fn awkward_types_work_as_plain_ones_do() -> PhaseResult {
        let mut graph = Graph::new();
        let owner = |code, r#type| Owner(Region { code, never: None }, Public { r#type }, Unit);
        let inner = graph.add(owner(Sequence::new(), None))?;
        let outer = graph.add(owner([inner].into(), Some(inner.into())))?;
        let edge = graph.uses(inner).next().unwrap();
        assert!(edge.field == Public::TYPE && edge.path(&graph) == "1.type");

        let numbered = |x, y, r#in| Numbered {
            operands: vec![Operand::Group(vec![
                Operand::Value([inner.into()]),
                Operand::Literal { r#in, value: 'x' },
            ])],
            tagged: Tagged(Made { x, y }, PhantomData),
            flags: [Flag::Off, Flag::On],
        };
        let first = graph.unique(numbered(inner.into(), outer.into(), 1))?;
        assert_eq!(
            graph.unique(numbered(outer.into(), inner.into(), 2))?,
            first
        );
        assert_eq!(
            graph.display(first).to_string(),
            "%2 = Numbered(operands: [Group([Value([%0]), Literal(in: 1, value: 'x')])], \
             tagged: Tagged(Made(x: %0, y: %1)), flags: [Off, On])"
        );

        let classes = ClassMap::from_iter([Owner::class(), Numbered::<char>::class()]);
        let binary = persist::from_bytes(&persist::to_bytes(&graph, &[])?, &classes)?;
        let text = persist::from_text(persist::to_text(&graph, &[])?, &classes)?;
        assert!(binary.graph.structurally_eq(&graph) && text.graph.structurally_eq(&graph));
        Ok(graph.verify()?)
    }
}

/// A bound on `Node` must bring no method of a name that a user's trait may have.
#[test]
fn a_node_bound_leaves_the_users_own_methods_unambiguous() {
    trait Typed {
        fn type_id(&self) -> u8 {
            7
        }
    }
    #[derive(Node)]
    struct Constant;
    impl Typed for Constant {}
    fn type_of<T: Node + Typed>(node: &T) -> u8 {
        node.type_id()
    }
    assert_eq!(type_of(&Constant), 7);
}

#[interface]
trait Counted {
    fn count(nodes: Vec<Self>) -> usize
    where
        Self: Sized,
    {
        nodes.len()
    }

    fn last(_: Id<Self>, _: &Graph, _: u32, argument1: u32) -> u32 {
        argument1
    }

    fn type_(_: Id<Self>, _: &Graph) -> &'static str {
        "sheep"
    }
}

#[derive(Node)]
#[node(implements(Counted))]
struct Sheep;

impl Counted for Sheep {}

#[test]
fn an_interface_takes_other_types_of_self_and_any_argument_names() -> PhaseResult {
    let mut graph = Graph::new();
    let sheep: Id<dyn Counted> = graph.add(Sheep)?.upcast();
    assert_eq!(sheep.last(&graph, 1, 2), 2);
    assert_eq!(sheep.type_(&graph), "sheep");
    assert_eq!(Sheep::count(vec![Sheep, Sheep]), 2);
    Ok(())
}

#[interface]
trait Shorn<T>
where
    Self: Counted,
    T: Default,
{
    fn wool(_: Id<Self>, _: &Graph, fleece: Option<T>) -> T {
        fleece.unwrap_or_default()
    }
}

#[derive(Node)]
#[node(implements(Counted, Shorn<u8>))]
struct Ram;

impl Counted for Ram {}
impl Shorn<u8> for Ram {}

#[test]
fn an_interface_names_its_supertrait_in_a_where_clause() -> PhaseResult {
    let mut graph = Graph::new();
    let ram: Id<dyn Shorn<u8>> = graph.add(Ram)?.upcast();
    assert_eq!(ram.wool(&graph, Some(3)), 3);
    Ok(())
}
