//! What classes declare of their effects, and how edits and the rewriter heed that.

use node_runtime::{Effects, ErrorKind, FaultKind, Rewriter, Sequence, prelude::*};

#[interface]
trait Instruction {}

#[derive(Node)]
struct Block(#[child] Sequence<NodeId>);

#[derive(Node)]
struct Parameter;

#[derive(Node)]
#[node(pure)]
struct Const(i64);

#[derive(Node)]
#[node(pure, implements(Instruction))]
struct Mul(#[input] NodeId, #[input] NodeId);

#[derive(Node)]
#[node(value_number, effects(may_trap), implements(Instruction))]
struct Div(#[input] NodeId, #[input] NodeId);

#[derive(Node)]
#[node(value_number, implements(Instruction))]
struct Undeclared(#[input] NodeId, #[input] NodeId);

#[derive(Node)]
#[node(value_number, effects = Operation::effects, implements(Instruction))]
struct Operation(Effects, #[input] NodeId);

impl Operation {
    fn effects(&self, _: &Graph) -> Effects {
        self.0
    }
}

#[derive(Node)]
#[node(implements(Instruction))]
struct Call(#[input] NodeId);

#[derive(Node)]
#[node(terminator)]
struct Return(#[input] NodeId);

#[derive(Node)]
#[node(terminator, effects(reads, writes))]
struct Invoke<const N: usize>;

#[derive(Node)]
#[node(pure)]
struct Parens(#[child] NodeId);

impl Instruction for Mul {}
impl Instruction for Div {}
impl Instruction for Undeclared {}
impl Instruction for Operation {}
impl Instruction for Call {}

fn add(graph: &mut Graph, node: impl Node) -> NodeId {
    graph.add(node).unwrap().into()
}

#[test]
fn a_node_has_the_effects_that_its_class_declares() {
    let mut graph = Graph::new();
    let x = add(&mut graph, Parameter);
    let division = add(&mut graph, Div(x, x));
    let cases = [
        (x, Effects::UNKNOWN),
        (division, Effects::MAY_TRAP),
        (add(&mut graph, Mul(x, x)), Effects::PURE),
        (add(&mut graph, Undeclared(x, x)), Effects::UNKNOWN),
        (
            add(&mut graph, Operation(Effects::READS, x)),
            Effects::READS,
        ),
        (add(&mut graph, Return(x)), Effects::TERMINATOR),
        (
            add(&mut graph, Invoke::<1>),
            Effects::TERMINATOR | Effects::READS | Effects::WRITES,
        ),
        (add(&mut graph, Parens(division)), Effects::MAY_TRAP),
    ];
    for (node, effects) in cases {
        assert_eq!(graph.effects(node), effects, "{}", graph.display(node));
    }
    assert!(Mul::class().is_value_numbered() && !Parens::class().is_value_numbered());
}

#[test]
fn what_writes_allocates_or_is_observable_has_no_twin() {
    let mut graph = Graph::new();
    let x = add(&mut graph, Parameter);
    for (effects, is_shared) in [
        (Effects::READS | Effects::MAY_TRAP, true),
        (Effects::WRITES, false),
        (Effects::ALLOCATES, false),
        (Effects::OBSERVABLE, false),
    ] {
        let [first, second] = [(); 2].map(|()| graph.unique(Operation(effects, x)).unwrap());
        assert_eq!(first == second, is_shared, "{effects:?}");
        let third = graph.add(Operation(effects, x)).unwrap();
        assert_eq!(graph.find_equal(third).is_some(), is_shared, "{effects:?}");
    }
}

/// `return operand(x) * 0`.
struct Program {
    graph: Graph,
    operand: NodeId,
    product: NodeId,
    zero: NodeId,
}

#[derive(Clone, Copy, PartialEq, Debug)]
enum Form {
    Placed,
    Floating,
}

fn program<T: Node>(form: Form, operand: impl Fn(NodeId) -> T) -> Program {
    let mut graph = Graph::new();
    let x = add(&mut graph, Parameter);
    let zero = add(&mut graph, Const(0));
    let operand = add(&mut graph, operand(x));
    let product = add(&mut graph, Mul(operand, zero));
    let end = add(&mut graph, Return(product));
    if form == Form::Placed {
        add(&mut graph, Block([operand, product, end].into()));
    }
    Program {
        graph,
        operand,
        product,
        zero,
    }
}

fn simplifier() -> Rewriter<'static> {
    Rewriter::new("Simplify").rule("x * 0", |graph, id: Id<Mul>| {
        let Mul(_, y) = graph[id];
        if matches!(graph.get(y), Some(Const(0))) {
            graph.replace_uses(id, y)?;
        }
        Ok(())
    })
}

fn survives(mut rewriter: Rewriter<'_>, mut program: Program) -> bool {
    Context::new()
        .run(&mut rewriter, &mut program.graph)
        .unwrap();
    program.graph.contains(program.operand)
}

/// Whether the operand stays when the product goes. The rewriter and pruning must agree.
#[track_caller]
fn stays<T: Node>(form: Form, operand: impl Fn(NodeId) -> T + Copy) -> bool {
    let rewriter = simplifier().instructions::<dyn Instruction>();
    let after_rewriting = survives(rewriter, program(form, operand));
    let mut pruned = program(form, operand);
    pruned
        .graph
        .supersede_and_prune(pruned.product, pruned.zero)
        .unwrap();
    assert_eq!(pruned.graph.contains(pruned.operand), after_rewriting);
    after_rewriting
}

#[test]
fn an_unused_node_goes_only_if_its_effects_allow_that() {
    for form in [Form::Placed, Form::Floating] {
        assert!(!stays(form, |x| Mul(x, x)));
        assert!(!stays(form, |x| Operation(Effects::READS, x)));
        assert!(!stays(form, |x| Operation(Effects::ALLOCATES, x)));
        assert!(stays(form, |x| Operation(Effects::OBSERVABLE, x)));
        assert!(stays(form, |x| Div(x, x)));
        assert!(stays(form, Call));
        // Nothing would ever run a floating one.
        assert_eq!(stays(form, |x| Undeclared(x, x)), form == Form::Placed);
    }
}

#[test]
fn pure_if_is_asked_about_floating_nodes_too() {
    let only = |class| {
        simplifier().pure_if(move |graph, id| {
            graph.class_of(id) == class || graph.effects(id).is_removable()
        })
    };
    let undeclared = || program(Form::Floating, |x| Undeclared(x, x));
    assert!(survives(only(Call::class()), undeclared()));
    assert!(!survives(
        only(Call::class()),
        program(Form::Floating, Call)
    ));
}

#[test]
fn a_shared_constant_never_takes_a_place() {
    let mut graph = Graph::new();
    let zero = add(&mut graph, Const(0));
    let early = add(&mut graph, Call(zero));
    let late = add(&mut graph, Mul(early, early));
    let end = add(&mut graph, Return(late));
    let block = add(&mut graph, Block([early, late, end].into()));

    let error = graph.replace(late, zero).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InUse);
    assert_eq!(
        error.to_string(),
        "`0` of %4 (Block) cannot point at %0 (Const): it floats, and is in use; \
         `supersede` leaves it floating"
    );
    graph.supersede(late, zero).unwrap();
    assert!(graph.children(block).eq([early, end]) && graph.inputs(end).eq([zero]));
    assert_eq!(graph.parent(zero), None);
}

#[test]
fn a_tree_keeps_its_child_rather_than_share_a_constant() {
    let mut graph = Graph::new();
    let zero = add(&mut graph, Const(0));
    add(&mut graph, Call(zero));
    let child = add(&mut graph, Parameter);
    let parens = add(&mut graph, Parens(child));
    assert_eq!(
        graph.replace(child, zero).unwrap_err().kind(),
        ErrorKind::InUse
    );
    assert_eq!(
        graph.supersede(child, zero).unwrap_err().kind(),
        ErrorKind::NotOptional
    );
    assert!(graph.children(parens).eq([child]));
}

#[test]
fn the_verifier_reports_a_pure_node_that_is_its_own_input() {
    let mut graph = Graph::new();
    let x = add(&mut graph, Parameter);
    let like_a_phi = graph.add(Undeclared(x, x)).unwrap();
    graph.set(like_a_phi, Undeclared::_1, like_a_phi).unwrap();
    graph.verify().unwrap();

    let product = graph.add(Mul(x, x)).unwrap();
    graph.set(product, Mul::_1, product).unwrap();
    let faults = graph.verify().unwrap_err();
    assert_eq!(faults[0].kind, FaultKind::OwnInput);
    assert_eq!(
        faults.to_string(),
        "%2 (Mul): it is pure, but `1` is the node itself"
    );
}
