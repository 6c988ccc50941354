//! The classes that the model test edits, and what each is to the naive graph. That is written out
//! by hand, so it owes nothing to the descriptors.

use node_runtime::prelude::*;
use node_runtime::{Edges, FieldKind, OneOf, Sequence};

use crate::naive::{NaiveNode, NaivePort, Shape};

#[interface]
pub trait Value {}

#[derive(Node, Clone, Debug)]
#[node(pure, implements(Value), persist)]
pub struct Const(pub i64);

#[derive(Node, Clone, Debug)]
#[node(value_number, commutative(0, 1), implements(Value), persist)]
pub struct Add(#[input] pub NodeId, #[input] pub NodeId);

#[derive(Node, Clone, Debug)]
#[node(value_number, implements(Value), persist)]
pub struct Neg(#[input] pub Id<dyn Value>);

#[derive(Node, Clone, Debug)]
#[node(value_number, persist)]
pub struct Tuple(#[edges] pub Vec<Operand>);

impl Value for Const {}
impl Value for Add {}
impl Value for Neg {}

/// Two lists of one kind around a single edge, and lists of the other kinds.
#[derive(Node, Clone, Debug)]
#[node(persist)]
pub struct Wide {
    #[input]
    pub args: Vec<NodeId>,
    #[child]
    pub body: Option<NodeId>,
    #[input]
    pub guard: Option<NodeId>,
    #[successor]
    pub exits: Vec<NodeId>,
    #[input]
    pub state: Vec<Option<NodeId>>,
    #[child]
    pub items: Vec<NodeId>,
}

#[derive(Node, Clone, Debug)]
#[node(persist)]
pub struct Pair(#[child] pub [NodeId; 2]);

#[derive(Node, Clone, Debug, Default)]
#[node(persist)]
pub struct Block(#[child] pub Sequence<NodeId>);

#[derive(Node, Clone, Debug)]
#[node(persist)]
pub struct Step(#[successor] pub Option<NodeId>);

/// A list of its own on each side of the nested edges.
#[derive(Node, Clone, Debug)]
#[node(persist)]
pub struct Switch {
    #[input]
    pub on: Vec<NodeId>,
    #[edges]
    pub cases: Vec<Case>,
    #[edges]
    pub otherwise: Option<Box<Case>>,
    #[successor]
    pub handlers: Vec<NodeId>,
}

#[derive(Edges, Clone, Debug)]
#[edges(persist)]
pub struct Case {
    pub weight: u8,
    #[successor]
    pub block: Option<NodeId>,
    #[edges]
    pub arguments: Vec<Operand>,
    #[child]
    pub code: Sequence<NodeId>,
}

#[derive(Edges, Clone, Debug)]
#[edges(persist)]
pub enum Operand {
    Any(#[input] NodeId),
    Typed(#[input] Id<dyn Value>),
    Immediate(u8),
    Nothing,
}

/// Declares an enum of the structs, and one of references to them.
macro_rules! any_class {
    ($($class:ident),*) => {
        #[derive(Clone, Debug)]
        pub enum Struct { $($class($class)),* }

        #[derive(OneOf)]
        enum Stored<'a> { $($class(&'a $class)),* }

        impl Struct {
            pub fn read(graph: &Graph, id: NodeId) -> Struct {
                match graph.one_of(id).unwrap() {
                    $(Stored::$class(node) => Struct::$class(node.clone())),*
                }
            }
        }

        /// Runs `$body` with `$node` bound to the struct, whatever its class.
        macro_rules! with_struct {
            ($value:expr, |$node:ident| $body:expr) => {
                match $value { $(Struct::$class($node) => $body),* }
            };
        }
        pub(crate) use with_struct;
    };
}

any_class!(Const, Add, Neg, Tuple, Wide, Pair, Block, Step, Switch);

impl Struct {
    pub fn naive(&self) -> NaiveNode {
        use FieldKind::{Child, Input, Successor};
        let mut node = NaiveNode::new(with_struct!(self, |own| class_of(own)));
        match self {
            Struct::Const(Const(value)) => node.data = value.to_string(),
            Struct::Add(Add(x, y)) => {
                node.port("0", Input, Shape::One, [Some(*x)]);
                node.port("1", Input, Shape::One, [Some(*y)]);
            }
            Struct::Neg(Neg(x)) => node.typed_port("0", *x),
            Struct::Tuple(Tuple(operands)) => node.operands("0", operands),
            Struct::Wide(wide) => {
                node.list("args", Input, wide.args.clone());
                node.port("body", Child, Shape::Optional, [wide.body]);
                node.port("guard", Input, Shape::Optional, [wide.guard]);
                node.list("exits", Successor, wide.exits.clone());
                node.port("state", Input, Shape::OptionalList, wide.state.clone());
                node.list("items", Child, wide.items.clone());
            }
            Struct::Pair(Pair(halves)) => node.port("0", Child, Shape::Array, halves.map(Some)),
            Struct::Block(Block(code)) => node.list("0", Child, code),
            Struct::Step(Step(next)) => node.port("0", Successor, Shape::Optional, [*next]),
            Struct::Switch(switch) => {
                node.list("on", Input, switch.on.clone());
                for (index, case) in switch.cases.iter().enumerate() {
                    node.case(&format!("cases[{index}]"), case);
                }
                if let Some(case) = &switch.otherwise {
                    node.case("otherwise", case);
                }
                node.list("handlers", Successor, switch.handlers.clone());
            }
        }
        node
    }
}

fn class_of<T: Node>(_: &T) -> &'static node_runtime::NodeClass {
    T::class()
}

impl NaiveNode {
    fn port(
        &mut self,
        path: &str,
        kind: FieldKind,
        shape: Shape,
        slots: impl IntoIterator<Item = Option<NodeId>>,
    ) {
        self.ports.push(NaivePort {
            path: path.to_owned(),
            kind,
            shape,
            takes_only_values: false,
            slots: slots.into_iter().collect(),
        });
    }

    fn list(&mut self, path: &str, kind: FieldKind, ids: impl IntoIterator<Item = NodeId>) {
        self.port(path, kind, Shape::List, ids.into_iter().map(Some));
    }

    fn typed_port(&mut self, path: &str, id: Id<dyn Value>) {
        self.port(path, FieldKind::Input, Shape::One, [Some(id.into())]);
        self.ports.last_mut().unwrap().takes_only_values = true;
    }

    fn operands(&mut self, path: &str, operands: &[Operand]) {
        for (index, operand) in operands.iter().enumerate() {
            let path = format!("{path}[{index}]");
            match *operand {
                Operand::Any(id) => self.port(&path, FieldKind::Input, Shape::One, [Some(id)]),
                Operand::Typed(id) => self.typed_port(&path, id),
                Operand::Immediate(value) => self.data += &format!("{path} = {value}; "),
                Operand::Nothing => self.data += &format!("{path}; "),
            }
        }
    }

    fn case(&mut self, path: &str, case: &Case) {
        self.data += &format!("{path}.weight = {}; ", case.weight);
        let block = format!("{path}.block");
        self.port(&block, FieldKind::Successor, Shape::Optional, [case.block]);
        self.operands(&format!("{path}.arguments"), &case.arguments);
        self.list(&format!("{path}.code"), FieldKind::Child, &case.code);
    }
}
