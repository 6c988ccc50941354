//! What the builder, the checker and the passes refuse or leave alone, on an IR of its own: one with
//! floats, tail calls, regions and blocks that have data.

use node_runtime::ssa::{self, Builder, Inlining, Joins};
use node_runtime::{EdgeList, Edges, Key, Pipeline, Sequence, prelude::*};

#[derive(Node)]
struct Function(#[child] Sequence<Id<Block>>);

#[derive(Node, Default)]
struct Block {
    handler: Option<u32>,
    #[child]
    parameters: Vec<NodeId>,
    #[child]
    code: Sequence<NodeId>,
}

#[derive(Node)]
#[node(effects())]
struct Parameter;

#[derive(Node)]
#[node(pure)]
struct Float(f64);

#[derive(Node)]
#[node(pure)]
struct Negate(#[input] NodeId);

#[derive(Edges)]
struct Target(#[successor] Id<Block>, #[input] Vec<NodeId>);

#[derive(Node)]
#[node(terminator)]
struct Branch(#[input] Option<NodeId>, #[edges] Vec<Target>);

#[derive(Node)]
#[node(terminator)]
struct Return(#[input] Vec<NodeId>);

#[derive(Node)]
#[node(terminator, effects(may_trap))]
struct Trap;

/// It may be a return that does not say so.
#[derive(Node)]
#[node(terminator)]
struct Leave;

#[derive(Node)]
struct Call(usize, #[input] Vec<NodeId>);

/// With no number, it calls its first input.
#[derive(Node)]
#[node(terminator)]
struct TailCall(Option<usize>, #[input] Vec<NodeId>);

#[derive(Node)]
struct Owner(#[child] NodeId);

#[derive(Clone, Copy)]
struct Lang;

impl ssa::Ir for Lang {
    type Block = Block;

    fn entry(&self, graph: &Graph) -> Option<Id<Block>> {
        graph[graph.nodes_of::<Function>().next()?].0.first()
    }

    fn parameters(&self) -> Key<Block, impl EdgeList> {
        Block::PARAMETERS
    }

    fn code(&self) -> Key<Block, impl EdgeList> {
        Block::CODE
    }

    fn joins(&self) -> Joins<'_, Block> {
        Joins::Arguments(self)
    }
}

impl ssa::Arguments for Lang {
    fn arguments(&self, graph: &Graph, id: NodeId, index: usize, out: &mut Vec<NodeId>) {
        out.extend(&graph.get::<Branch>(id).unwrap().1[index].1);
    }

    fn set_arguments(&self, graph: &mut Graph, id: NodeId, lists: Vec<Vec<NodeId>>) -> PhaseResult {
        let id: Id<Branch> = graph.downcast(id).unwrap();
        Ok(graph.update(id, |branch| {
            for (target, list) in branch.1.iter_mut().zip(lists) {
                target.1 = list;
            }
        })?)
    }
}

impl ssa::MakeJump for Lang {
    fn make_jump(&self, graph: &mut Graph, target: Id<Block>) -> PhaseResult<NodeId> {
        Ok(graph.add(branch(None, &[target]))?.into())
    }
}

impl ssa::MakeParameter for Lang {
    fn make_parameter(&self, graph: &mut Graph, _: NodeId) -> PhaseResult<NodeId> {
        Ok(graph.add(Parameter)?.into())
    }
}

impl ssa::Fold for Lang {
    type Constant = f64;

    fn fold(
        &self,
        graph: &Graph,
        id: NodeId,
        known: impl Fn(NodeId) -> Option<f64>,
    ) -> Option<f64> {
        match graph.get(id) {
            Some(&Negate(x)) => Some(-known(x)?),
            None => graph.get::<Float>(id).map(|float| float.0),
        }
    }

    fn taken_successor(
        &self,
        _: &Graph,
        _: NodeId,
        _: impl Fn(NodeId) -> Option<f64>,
    ) -> Option<usize> {
        None
    }

    fn make_constant(&self, graph: &mut Graph, value: f64) -> PhaseResult<NodeId> {
        Ok(graph.unique(Float(value))?.into())
    }
}

impl ssa::Calls for Lang {
    fn callee(&self, graph: &Graph, id: NodeId) -> Option<usize> {
        let direct = graph.get::<Call>(id).map(|call| call.0);
        direct.or_else(|| graph.get::<TailCall>(id)?.0)
    }

    fn is_return(&self, graph: &Graph, id: NodeId) -> bool {
        graph.get::<Return>(id).is_some()
    }
}

fn branch(on: Option<NodeId>, blocks: &[Id<Block>]) -> Branch {
    Branch(on, blocks.iter().map(|&it| Target(it, vec![])).collect())
}

fn emit(graph: &mut Graph, block: Id<Block>, instruction: impl Node) -> NodeId {
    let id: NodeId = graph.add(instruction).unwrap().into();
    graph.push(block, Block::CODE, id).unwrap();
    id
}

fn float(graph: &mut Graph, value: f64) -> NodeId {
    graph.unique(Float(value)).unwrap().into()
}

/// Adds a function of one parameter.
fn function<const N: usize>(graph: &mut Graph) -> (NodeId, [Id<Block>; N]) {
    let blocks = [(); N].map(|()| graph.add(Block::default()).unwrap());
    graph.add(Function(blocks.into())).unwrap();
    let x = graph.add(Parameter).unwrap().into();
    graph.push(blocks[0], Block::PARAMETERS, x).unwrap();
    (x, blocks)
}

/// The checker and each pass say `cause`, and no pass edits.
#[track_caller]
fn assert_refused(graph: &mut Graph, cause: &str) {
    let faults = ssa::check(&Lang, graph).unwrap_err().to_string();
    assert!(faults.contains(cause), "{faults}");
    let catalog = ssa::catalog(Lang).with("inline", || Inlining::new(Lang, |_| None));
    let version = graph.version();
    // `simplify` only ever looks at one instruction and its operands, so it needs no such form.
    for name in catalog.names().filter(|&name| name != "simplify") {
        let mut pass = catalog.pipeline("Test", name).unwrap();
        let error = Context::new().run(&mut pass, graph).unwrap_err();
        assert!(error.to_string().contains(cause), "{name}: {error}");
        assert_eq!(graph.version(), version, "{name}");
    }
}

#[test]
fn a_second_function_is_refused() {
    let mut graph = Graph::new();
    for _ in 0..2 {
        let (x, [entry]) = function(&mut graph);
        emit(&mut graph, entry, Return(vec![x]));
    }
    assert_refused(&mut graph, "is not of the function that starts at %0");
}

#[test]
fn an_instruction_that_owns_a_block_or_an_expression_is_refused() {
    for owns_block in [true, false] {
        let mut graph = Graph::new();
        let (x, [entry]) = function(&mut graph);
        let child = if owns_block {
            let inner = graph.add(Block::default()).unwrap();
            emit(&mut graph, inner, Return(vec![x]));
            inner.into()
        } else {
            graph.add(Negate(x)).unwrap().into()
        };
        emit(&mut graph, entry, Owner(child));
        emit(&mut graph, entry, Return(vec![x]));
        assert_refused(&mut graph, "has children");
    }
}

#[test]
fn a_user_outside_the_blocks_is_refused_also_after_a_pass_has_run() {
    let mut graph = Graph::new();
    let (x, [entry]) = function(&mut graph);
    let negated = emit(&mut graph, entry, Negate(x));
    emit(&mut graph, entry, Return(vec![x]));
    let mut cx = Context::new();
    let mut gvn = ssa::GlobalValueNumbering::new(Lang);
    cx.run(&mut gvn, &mut graph).unwrap();

    graph.add(Negate(negated)).unwrap();
    assert!(cx.run(&mut gvn, &mut graph).is_err());
    assert_refused(&mut graph, "but is in no block");
}

#[test]
fn an_operand_with_effects_must_be_in_a_block() {
    let mut graph = Graph::new();
    let (_, [entry]) = function(&mut graph);
    let call = graph.add(Call(0, vec![])).unwrap().into();
    emit(&mut graph, entry, Return(vec![call]));
    let faults = ssa::check(&Lang, &graph).unwrap_err().to_string();
    assert!(
        faults.contains("has effects but is in no block"),
        "{faults}"
    );
}

/// What `x ? -first : second` is folded to.
fn fold_choice(first: f64, second: f64) -> Option<u64> {
    let mut graph = Graph::new();
    let (x, [entry, join]) = function(&mut graph);
    let [first, second] = [first, second].map(|value| float(&mut graph, value));
    let negated = emit(&mut graph, entry, Negate(first));
    let targets = [negated, second].map(|value| Target(join, vec![value]));
    emit(&mut graph, entry, Branch(Some(x), targets.into()));
    let chosen = graph.add(Parameter).unwrap().into();
    graph.push(join, Block::PARAMETERS, chosen).unwrap();
    let end = emit(&mut graph, join, Return(vec![chosen]));

    let mut sccp = Pipeline::new("Test").then(ssa::ConditionalConstants::new(Lang));
    sccp = sccp.until_stable(2);
    Context::new().run(&mut sccp, &mut graph).unwrap();
    let result = graph.inputs(end).next().unwrap();
    graph.get::<Float>(result).map(|float| float.0.to_bits())
}

#[test]
fn sccp_tells_the_zeros_apart_though_the_constants_type_does_not() {
    assert_eq!(fold_choice(0.0, 0.0), None);
    assert_eq!(fold_choice(0.0, -0.0), Some((-0.0f64).to_bits()));
    assert_eq!(fold_choice(2.0, -2.0), Some((-2.0f64).to_bits()));
}

/// `x = f(x)`, so many times, where `f` is function 0.
fn caller(call_count: usize) -> Graph {
    let mut graph = Graph::new();
    let (mut x, [entry]) = function(&mut graph);
    for _ in 0..call_count {
        x = emit(&mut graph, entry, Call(0, vec![x]));
    }
    emit(&mut graph, entry, Return(vec![x]));
    graph
}

/// Inlines until nothing changes, and returns how many calls that took.
fn inline(graph: &mut Graph, callees: &[Graph]) -> u64 {
    let inlining = Inlining::new(Lang, |number| callees.get(number)).max_growth(usize::MAX);
    let mut pipeline = Pipeline::new("Test").then(inlining).until_stable(50);
    let mut cx = Context::new().with_check(|graph| Ok(ssa::check(&Lang, graph)?));
    cx.run(&mut pipeline, graph).unwrap();
    cx.report().counters["ssa.inlined_calls"]
}

/// A function that returns its argument on one path, and ends as `end` says on another.
fn with_second_exit<T: Node>(end: impl FnOnce(NodeId) -> T) -> Graph {
    let mut graph = Graph::new();
    let (x, [entry, first, second]) = function(&mut graph);
    emit(&mut graph, entry, branch(Some(x), &[first, second]));
    emit(&mut graph, first, Return(vec![x]));
    emit(&mut graph, second, end(x));
    graph
}

#[test]
fn a_callee_with_a_tail_call_or_with_returns_that_disagree_is_left() {
    let inlined = |callee| inline(&mut caller(1), &[callee]);
    assert_eq!(inlined(with_second_exit(|_| TailCall(Some(7), vec![]))), 0);
    assert_eq!(inlined(with_second_exit(|x| TailCall(None, vec![x]))), 0);
    assert_eq!(inlined(with_second_exit(|_| Return(vec![]))), 0);
    assert_eq!(inlined(with_second_exit(|_| Trap)), 1);
    assert_eq!(inlined(with_second_exit(|_| Leave)), 0);
}

#[test]
fn both_parts_of_a_split_block_have_its_data() {
    let mut graph = caller(2);
    let entry = graph.nodes_of::<Block>().next().unwrap();
    let end = graph[entry].code.last().unwrap();
    graph.update(entry, |it| it.handler = Some(3)).unwrap();
    assert_eq!(inline(&mut graph, &[with_second_exit(|_| Trap)]), 2);

    let last = graph.parent(end).unwrap();
    assert!(last != entry && graph.get::<Block>(last).unwrap().handler == Some(3));
    let blocks = graph.nodes_of::<Block>();
    assert_eq!(blocks.filter(|&it| graph[it].handler.is_some()).count(), 3);
}

/// A function that calls these, and returns its argument.
fn calling(callees: &[usize]) -> Graph {
    let mut graph = Graph::new();
    let (x, [entry]) = function(&mut graph);
    for &callee in callees {
        emit(&mut graph, entry, Call(callee, vec![x]));
    }
    emit(&mut graph, entry, Return(vec![x]));
    graph
}

#[test]
fn repeated_inlining_ends() {
    assert_eq!(inline(&mut caller(1), &[calling(&[0, 0])]), 0);
    let cycle = [calling(&[1]), calling(&[2, 2]), calling(&[1, 1])];
    assert_eq!(inline(&mut caller(1), &cycle), 1);

    let doubling: Vec<_> = (1..40).map(|next| calling(&[next, next])).collect();
    let mut graph = caller(1);
    inline(&mut graph, &doubling);
    assert!(graph.len() <= 16 * 40, "{} nodes", graph.len());
}

#[test]
fn a_chain_of_calls_that_return_their_argument_takes_linear_work() {
    let edits = |call_count| {
        let mut graph = caller(call_count);
        let (inlined, changes) = graph.track(|graph| inline(graph, &[calling(&[9])]));
        assert_eq!(inlined, call_count as u64);
        changes.len()
    };
    assert!(edits(1000) < 11 * edits(100));
}

/// `y = 0; while y { y = x }; return y`, where `slip` may go wrong at each step.
fn build_loop(slip: &str) -> (Graph, PhaseResult) {
    let mut graph = Graph::new();
    let (x, [entry, head, body, exit]) = function(&mut graph);
    let mut builder = Builder::new(Lang);
    let y = builder.variable(float(&mut graph, 0.0));
    emit(&mut graph, entry, branch(None, &[head]));
    if slip == "seal the header" {
        builder.seal(&graph, head);
    }
    let seen = builder.read(&mut graph, head, y).unwrap();
    emit(&mut graph, head, branch(Some(seen), &[body, exit]));
    builder.seal(&graph, exit);
    let result = builder.read(&mut graph, exit, y).unwrap();
    emit(&mut graph, exit, Return(vec![result]));
    builder.write(if slip == "write late" { head } else { body }, y, x);
    if slip != "omit the back edge" {
        let again = if slip == "loop to the entry" {
            entry
        } else {
            head
        };
        emit(&mut graph, body, branch(None, &[again]));
    }
    if slip == "omit finish" {
        return (graph, Ok(()));
    }
    let finished = builder.finish(&mut graph);
    (graph, finished)
}

#[test]
fn the_builder_names_what_was_done_too_early() {
    let (graph, finished) = build_loop("");
    finished.unwrap();
    ssa::check(&Lang, &graph).unwrap();

    let error_of = |slip| build_loop(slip).1.unwrap_err().to_string();
    assert_eq!(
        error_of("seal the header"),
        "block %1 was sealed too early: block %2 now leads to it too"
    );
    assert_eq!(
        error_of("write late"),
        "block %3 was sealed too early: its predecessor %1 wrote a variable afterwards"
    );
    assert_eq!(
        error_of("omit the back edge"),
        "the builder is finished too early: block %2 does not end in a terminator"
    );
    assert_eq!(
        error_of("loop to the entry"),
        "block %2 leads to the entry block %0; start the loop in a block of its own"
    );
}

#[test]
fn the_checker_finds_an_unfinished_builder() {
    let (graph, _) = build_loop("omit finish");
    let faults = ssa::check(&Lang, &graph).unwrap_err().to_string();
    assert!(faults.contains("is a parameter of no block"), "{faults}");
}

#[test]
fn a_loop_that_nothing_enters_has_no_value_that_is_its_own_operand() {
    let mut graph = Graph::new();
    let (x, [entry, dead]) = function(&mut graph);
    emit(&mut graph, entry, Return(vec![x]));
    let mut builder = Builder::new(Lang);
    let y = builder.variable(x);
    let before = builder.read(&mut graph, dead, y).unwrap();
    let after = emit(&mut graph, dead, Negate(before));
    builder.write(dead, y, after);
    emit(&mut graph, dead, branch(None, &[dead]));
    builder.finish(&mut graph).unwrap();

    assert!(graph.inputs(after).eq([x]));
    graph.verify().unwrap();
}

/// So many joins that they are decided in several batches, each using another's placeholders.
#[test]
fn many_variables_across_many_blocks_get_only_the_parameters_that_they_need() {
    let mut graph = Graph::new();
    let (x, blocks) = function::<401>(&mut graph);
    let mut builder = Builder::new(Lang);
    let zero = float(&mut graph, 0.0);
    let variables: Vec<_> = (0..400).map(|_| builder.variable(zero)).collect();
    for fork in (0..400).step_by(2) {
        let [then, join] = [blocks[fork + 1], blocks[fork + 2]];
        emit(&mut graph, blocks[fork], branch(Some(x), &[then, join]));
        emit(&mut graph, then, branch(None, &[join]));
    }
    builder.write(blocks[1], variables[0], x);
    let chosen = builder.read(&mut graph, blocks[4], variables[0]).unwrap();
    for &variable in &variables[1..] {
        builder.write(blocks[4], variable, chosen);
    }
    let read = |&variable| builder.read(&mut graph, blocks[400], variable).unwrap();
    let results = variables.iter().map(read).collect();
    let end = emit(&mut graph, blocks[400], Return(results));
    builder.finish(&mut graph).unwrap();

    ssa::check(&Lang, &graph).unwrap();
    assert_eq!(graph.nodes_of::<Parameter>().len(), 2);
    assert!(
        graph
            .inputs(end)
            .all(|it| it == graph[blocks[2]].parameters[0])
    );
}
