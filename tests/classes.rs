//! What a class can say of itself: kinds of input, commutativity and merging; and seeing it as one
//! of a set, or through an interface that it does not list.

use std::cell::Cell;
use std::panic;

use node_runtime::prelude::*;
use node_runtime::{
    Change, Edges, ErrorKind, InputKind, Location, LocationKind, OneOf, Result, Rewriter,
    ValueNumbering,
};

/// Stands for a crate that knows nothing of the interfaces below.
mod library {
    use node_runtime::prelude::*;

    #[derive(Node)]
    pub struct Parameter;

    #[derive(Node)]
    pub struct Literal<T>(pub T);

    #[derive(Node)]
    #[node(value_number, commutative(x, y), merge = Add::combine)]
    pub struct Add {
        #[input]
        pub x: NodeId,
        #[input]
        pub y: NodeId,
        #[data(no_compare)]
        pub never_wraps: bool,
    }

    impl Add {
        fn combine(&mut self, gone: &Add) {
            self.never_wraps &= gone.never_wraps;
        }
    }
}

use library::{Add, Literal, Parameter};

#[interface]
trait Cost {
    fn cost(&self) -> u32;

    fn user_count(id: Id<Self>, graph: &Graph) -> usize {
        graph.use_count(id)
    }
}

#[interface]
impl Cost for Add {
    fn cost(&self) -> u32 {
        2
    }
}

#[interface]
impl Cost for Literal<u8> {
    fn cost(&self) -> u32 {
        self.0.into()
    }
}

fn add(x: NodeId, y: NodeId, never_wraps: bool) -> Add {
    Add { x, y, never_wraps }
}

fn parameters<const N: usize>(graph: &mut Graph) -> [NodeId; N] {
    [(); N].map(|()| graph.add(Parameter).unwrap().into())
}

#[test]
fn an_interface_is_given_to_classes_that_do_not_list_it() -> PhaseResult {
    #[derive(Node)]
    struct Budget(#[input] Id<dyn Cost>);

    let mut graph = Graph::new();
    let [x] = parameters(&mut graph);
    let sum = graph.add(add(x, x, false))?;
    let byte = graph.add(Literal(7u8))?;
    graph.add(Literal(7u16))?;
    let costs = graph.nodes_of::<dyn Cost>().map(|id| graph[id].cost());
    assert!(costs.eq([2, 7]));

    graph.add(Budget(sum.upcast()))?;
    graph.replace_uses(sum, byte)?;
    assert_eq!(byte.upcast::<dyn Cost>().user_count(&graph), 1);
    assert_eq!(
        graph.replace_uses(byte, x).unwrap_err().kind(),
        ErrorKind::WrongClass
    );
    Ok(graph.verify()?)
}

#[test]
#[should_panic(expected = "node %0 (Parameter) is no Cost")]
fn a_call_on_a_node_that_has_lost_the_interface_names_it() {
    let mut graph = Graph::new();
    let id: Id<dyn Cost> = graph.add(Literal(1u8)).unwrap().upcast();
    assert_eq!(id.user_count(&graph), 0);
    graph.morph(id, Parameter).unwrap();
    id.user_count(&graph);
}

#[test]
fn a_call_on_a_dead_node_panics_at_the_caller() {
    thread_local!(static LINE: Cell<u32> = const { Cell::new(0) });
    let former_hook = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        LINE.set(info.location().unwrap().line());
        former_hook(info);
    }));

    let mut graph = Graph::new();
    let id: Id<dyn Cost> = graph.add(Literal(1u8)).unwrap().upcast();
    graph.remove(id).unwrap();
    let line_of_call = line!() + 1;
    let call = || id.user_count(&graph);
    assert!(panic::catch_unwind(panic::AssertUnwindSafe(call)).is_err());
    assert_eq!(LINE.get(), line_of_call);
}

#[test]
fn a_node_is_the_first_variant_that_fits() -> Result<()> {
    #[derive(OneOf)]
    enum Known<'g> {
        Add(&'g Add),
        Costly(&'g dyn Cost),
        Word(&'g Literal<u16>),
    }

    let mut graph = Graph::new();
    let [x, dead] = parameters(&mut graph);
    graph.remove(dead)?;
    graph.add(add(x, x, true))?;
    graph.add(Literal(7u8))?;
    graph.add(Literal(9u16))?;
    let describe = |index| match graph.one_of(NodeId::from_index(index)) {
        Some(Known::Add(add)) => format!("add {}", add.never_wraps),
        Some(Known::Costly(node)) => format!("costs {}", node.cost()),
        Some(Known::Word(word)) => format!("word {}", word.0),
        None => "none".to_owned(),
    };
    let expected = ["none", "none", "add true", "costs 7", "word 9"];
    assert_eq!([0, 1, 2, 3, 4].map(describe), expected);
    Ok(())
}

#[test]
fn uses_are_told_apart_by_kind() -> Result<()> {
    const STATE: InputKind = InputKind::new("state");
    #[derive(Edges)]
    struct Frame(#[input(kind = STATE)] Vec<NodeId>);
    #[derive(Node)]
    struct Load {
        #[input]
        address: NodeId,
        #[input(memory)]
        memory: NodeId,
        #[input(guard, required)]
        guard: Option<NodeId>,
        #[edges]
        frame: Frame,
    }

    let mut graph = Graph::new();
    let [x] = parameters(&mut graph);
    graph.add(Load {
        address: x,
        memory: x,
        guard: Some(x),
        frame: Frame(vec![x]),
    })?;
    let kinds = [InputKind::VALUE, InputKind::MEMORY, InputKind::GUARD, STATE];
    let paths = |kind| String::from_iter(graph.uses_of_kind(x, kind).map(|it| it.path(&graph)));
    assert_eq!(kinds.map(paths), ["address", "memory", "guard", "frame[0]"]);
    Ok(())
}

#[test]
fn each_field_tells_two_values_apart_wherever_it_stands() -> Result<()> {
    #[derive(Node)]
    #[node(value_number, commutative(2, 4))]
    struct Mixed(
        u8,
        #[input] Vec<NodeId>,
        #[input] NodeId,
        u8,
        #[input] NodeId,
        #[input] Option<NodeId>,
    );

    let mut graph = Graph::new();
    let [x, y, z] = parameters(&mut graph);
    let plain = graph.add(Mixed(0, vec![x], x, 0, y, None))?;
    let swapped = graph.add(Mixed(0, vec![x], y, 0, x, None))?;
    assert!(graph.same_value(plain, swapped));
    for other in [
        Mixed(1, vec![x], x, 0, y, None),
        Mixed(0, vec![x, x], x, 0, y, None),
        Mixed(0, vec![x], y, 0, y, None),
        Mixed(0, vec![x], x, 1, y, None),
        Mixed(0, vec![x], x, 0, z, None),
        Mixed(0, vec![x], x, 0, y, Some(z)),
    ] {
        let other = graph.add(other)?;
        assert!(!graph.same_value(plain, other));
    }
    Ok(())
}

#[test]
fn commutative_inputs_are_found_in_either_order_among_uses_and_by_hash() -> Result<()> {
    #[derive(Node)]
    #[node(value_number, commutative(0))]
    struct Max(#[input] [NodeId; 2], #[input] NodeId);

    let mut graph = Graph::new();
    let hubs: [NodeId; 20] = parameters(&mut graph);
    for x in hubs {
        for y in hubs {
            assert_eq!(
                graph.unique(add(x, y, true))?,
                graph.unique(add(y, x, true))?
            );
            assert_eq!(graph.unique(Max([x, y], y))?, graph.unique(Max([y, x], y))?);
        }
    }
    assert_eq!(graph.nodes_of::<Add>().len(), 20 * 21 / 2);
    assert_eq!(graph.nodes_of::<Max>().len(), 20 * 20);
    Ok(())
}

#[test]
fn the_merge_hook_runs_whenever_equal_nodes_meet() -> PhaseResult {
    type Meeting = fn(&mut Graph, Add, NodeId) -> PhaseResult;
    let meetings: [Meeting; 3] = [
        |graph, twin, _| Ok(graph.unique(twin).map(drop)?),
        |graph, twin, kept| {
            let gone = graph.add(twin)?;
            Ok(graph.merge_equal(gone, kept)?)
        },
        |graph, twin, _| {
            graph.add(twin)?;
            Context::new().run(&mut ValueNumbering::new(), graph)?;
            Ok(())
        },
    ];
    for meet in meetings {
        let mut graph = Graph::new();
        let [x, y] = parameters(&mut graph);
        let kept = graph.add(add(x, y, true))?;
        meet(&mut graph, add(y, x, false), kept.into())?;
        assert!(graph.len() == 3 && !graph[kept].never_wraps);
    }
    Ok(())
}

#[test]
fn a_hook_that_changes_nothing_is_no_edit() -> PhaseResult {
    let mut graph = Graph::new();
    let [x] = parameters(&mut graph);
    let sum = graph.add(add(x, x, true))?;
    let (_, changes) = graph.track(|graph| graph.unique(add(x, x, false)));
    assert_eq!(changes, [Change::DataChanged(sum.into())]);

    let look_up =
        |graph: &mut Graph, _: Id<Parameter>| Ok(graph.unique(add(x, x, true)).map(drop)?);
    let mut rules = Rewriter::new("LookUp").rule("look up", look_up);
    assert!(!Context::new().run(&mut rules, &mut graph)?.changed);
    Ok(())
}

#[test]
fn locations_of_every_kind_follow_copies_and_are_fused_by_a_merge() -> Result<()> {
    let mut graph = Graph::new();
    let [x] = parameters(&mut graph);
    let sum = graph.add(add(x, x, true))?;
    let range = Location::range("callee", (1, 2), (1, 7));
    graph.set_location(sum, range.clone())?;
    let copy = graph.deep_copy(sum)?;
    let inlined = graph.location(copy).cloned().unwrap();
    let inlined = inlined.inlined_at(Location::new("caller", 9, 1));
    graph.set_location(copy, inlined.clone())?;

    graph.merge_equal(copy, sum)?;
    let fused = graph.location(sum).unwrap();
    assert_eq!(fused.kind(), LocationKind::Fused(&[range, inlined]));
    Ok(())
}
