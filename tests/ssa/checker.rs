//! Each fault that the checker reports.

use node_runtime::ssa::{self, Body, Phis};
use node_runtime::{EdgeList, FaultKind, Key, Pipeline, Spot, prelude::*};

use crate::checking;
use crate::ir::*;
use crate::lower::build;

/// A well-formed function, to be broken.
struct Diamond {
    style: Style,
    graph: Graph,
    entry: Id<Block>,
    left: Id<Block>,
    right: Id<Block>,
    join: Id<Block>,
}

impl Diamond {
    fn new(style: Style) -> Self {
        let graph = build(
            style,
            "entry: x = load a; y = load x; switch y left right
             left: z = load 1; goto join
             right: z = load 2; goto join
             join: w = load z; return w",
        );
        let labels = ["entry", "left", "right", "join"];
        let [entry, left, right, join] = labels.map(|label| block_named(&graph, label));
        Diamond {
            style,
            graph,
            entry,
            left,
            right,
            join,
        }
    }

    fn code(&self, block: Id<Block>, position: usize) -> NodeId {
        self.graph[block].code[position]
    }

    fn phi(&self) -> NodeId {
        self.graph[self.join].parameters[0]
    }

    fn set_incoming(&mut self, incoming: &[(Id<Block>, NodeId)]) {
        let phi = self.phi();
        self.style
            .set_incoming(&mut self.graph, phi, incoming.to_vec())
            .unwrap();
    }

    fn set_address(&mut self, load: NodeId, address: NodeId) {
        let load: Id<Load> = self.graph.downcast(load).unwrap();
        self.graph.update(load, |load| load.0 = address).unwrap();
    }

    /// The checker finds exactly these.
    #[track_caller]
    fn expect_faults(&self, expected: &[(NodeId, &str)]) {
        let faults = ssa::check(&self.style, &self.graph).unwrap_err();
        assert!(faults.iter().all(|fault| fault.kind == FaultKind::Ssa));
        let mut found: Vec<_> = faults.iter().map(|it| (it.node, &*it.message)).collect();
        let mut expected = expected.to_vec();
        found.sort();
        expected.sort();
        assert_eq!(found, expected);
    }

    fn reading_error(&self) -> String {
        let body = Body::read(&self.style, &self.graph, &mut Context::new());
        body.unwrap_err().to_string()
    }
}

#[test]
fn an_empty_graph_passes_but_blocks_need_an_entry() {
    let mut graph = Graph::new();
    ssa::check(&Style::Phis, &graph).unwrap();
    graph.add(Block::default()).unwrap();
    let faults = ssa::check(&Style::Phis, &graph).unwrap_err();
    assert_eq!(faults.to_string(), "%0 (Block): the function has no entry");
}

#[test]
fn a_block_ends_in_a_terminator() {
    let mut it = Diamond::new(Style::Phis);
    let join = it.join;
    for position in [1, 0] {
        it.graph.remove_subtree(it.code(join, position)).unwrap();
        it.expect_faults(&[(join.into(), "does not end in a terminator")]);
    }
    assert_eq!(
        it.reading_error(),
        format!("block {join} has no terminator")
    );
}

#[test]
fn a_terminator_is_last() {
    let mut it = Diamond::new(Style::Phis);
    let early = it.graph.add(Return(Vec::new())).unwrap();
    it.graph.insert_before(it.code(it.join, 0), early).unwrap();
    let message = format!("is a terminator, but not at the end of block {}", it.join);
    it.expect_faults(&[(early.into(), &message)]);
}

#[derive(Node)]
struct Odd {
    #[successor]
    next: Option<NodeId>,
    #[child]
    inner: Option<NodeId>,
}

#[test]
fn an_instruction_has_no_children_and_no_successor() {
    let mut it = Diamond::new(Style::Phis);
    let next = it.phi();
    let inner = Some(it.graph.add(Parameter).unwrap().into());
    let odd = it
        .graph
        .add(Odd {
            next: Some(next),
            inner,
        })
        .unwrap()
        .into();
    it.graph.insert_before(it.code(it.join, 0), odd).unwrap();
    it.expect_faults(&[
        (odd, "has a successor, but is no terminator"),
        (odd, "has children; mark each such field `#[child(region)]`"),
        (odd, &format!("leads to {next}, which is no block")),
    ]);
}

#[test]
fn only_an_instruction_leads_to_a_block() {
    let mut it = Diamond::new(Style::Phis);
    let stray = it
        .style
        .add_branch(&mut it.graph, Choice::default(), vec![it.left]);
    let message = format!(
        "leads to block {}, but is no instruction of a block",
        it.left
    );
    it.expect_faults(&[(stray, &message)]);
}

#[test]
fn nothing_leads_to_the_entry() {
    let mut it = Diamond::new(Style::Phis);
    let Diamond { entry, join, .. } = it;
    let jump = it
        .style
        .add_branch(&mut it.graph, Choice::default(), vec![entry]);
    it.graph.replace(it.code(join, 1), jump).unwrap();
    it.expect_faults(&[(jump, &format!("leads to the entry block {entry}"))]);
    assert_eq!(
        it.reading_error(),
        format!("block {join} leads to the entry block {entry}")
    );
}

#[test]
fn every_use_that_its_definition_does_not_dominate_is_reported() {
    for style in Style::BOTH {
        let mut it = Diamond::new(style);
        let Diamond {
            entry,
            left,
            right,
            join,
            ..
        } = it;
        let [first, second] = [0, 1].map(|position| it.code(entry, position));
        let [in_left, in_right, in_join] = [left, right, join].map(|block| it.code(block, 0));
        it.set_address(first, second);
        it.set_address(in_right, in_right);
        it.set_address(in_join, in_left);
        it.expect_faults(&[
            (first, &format!("uses {second} before its definition")),
            (in_right, &format!("uses {in_right} before its definition")),
            (
                in_join,
                &format!("uses {in_left}, whose block {left} does not dominate {join}"),
            ),
        ]);
    }
}

#[test]
fn an_unreachable_block_may_use_any_value() {
    let mut it = Diamond::new(Style::Phis);
    let end = it.graph.add(Return(vec![it.code(it.left, 0)])).unwrap();
    let code = vec![end.into()];
    it.graph
        .add(Block {
            code,
            ..Block::default()
        })
        .unwrap();
    ssa::check(&it.style, &it.graph).unwrap();
}

#[test]
fn what_has_inputs_is_in_a_block() {
    let mut it = Diamond::new(Style::Phis);
    let [first, second, branch] = [0, 1, 2].map(|position| it.code(it.entry, position));
    it.graph.detach(second).unwrap();
    it.expect_faults(&[
        (second, &format!("uses {first}, but is in no block")),
        (
            branch,
            &format!("uses {second}, which has inputs but is in no block"),
        ),
    ]);
}

#[test]
fn an_edge_has_an_argument_for_each_parameter() {
    let mut it = Diamond::new(Style::Arguments);
    let extra = it.graph.add(Parameter).unwrap();
    it.graph
        .move_to(extra, Spot::end_of(it.join, Block::PARAMETERS))
        .unwrap();
    let [first, second] = [it.left, it.right].map(|block| it.code(block, 1));
    let message = format!("passes 1 argument to block {}, which takes 2", it.join);
    it.expect_faults(&[(first, &message), (second, &message)]);
    assert_eq!(it.reading_error(), format!("branch {first} {message}"));
}

#[test]
fn a_phi_has_one_value_from_each_predecessor_and_no_other() {
    let mut it = Diamond::new(Style::Phis);
    let Diamond {
        entry, left, right, ..
    } = it;
    let [above, own] = [entry, left].map(|block| it.code(block, 0));
    it.set_incoming(&[(left, own), (left, above), (entry, above)]);
    let phi = it.phi();
    it.expect_faults(&[
        (phi, &format!("has two values from block {left}")),
        (
            phi,
            &format!("has a value from {entry}, which is no predecessor"),
        ),
        (phi, &format!("has no value from block {right}")),
    ]);
    assert_eq!(
        it.reading_error(),
        format!("phi {phi} has no value from block {right}")
    );
}

#[test]
fn a_phi_uses_its_value_at_the_end_of_the_predecessor() {
    let mut it = Diamond::new(Style::Phis);
    let Diamond { left, right, .. } = it;
    let value = it.code(left, 0);
    it.set_incoming(&[(left, value), (right, value)]);
    let message = format!("uses {value}, whose block {left} does not dominate {right}");
    it.expect_faults(&[(it.phi(), &message)]);
}

/// Knows the blocks of a phi without looking at its inputs.
struct Forgetful;

impl ssa::Ir for Forgetful {
    type Block = Block;

    fn entry(&self, graph: &Graph) -> Option<Id<Block>> {
        Style::Phis.entry(graph)
    }

    fn parameters(&self) -> Key<Block, impl EdgeList> {
        Block::PARAMETERS
    }

    fn code(&self) -> Key<Block, impl EdgeList> {
        Block::CODE
    }

    fn effects(&self, graph: &Graph, instruction: NodeId) -> ssa::Effects {
        Style::Phis.effects(graph, instruction)
    }

    fn joins(&self) -> ssa::Joins<'_, Block> {
        ssa::Joins::Phis(self)
    }
}

impl Phis<Block> for Forgetful {
    fn incoming(&self, graph: &Graph, phi: NodeId, out: &mut Vec<(Id<Block>, NodeId)>) {
        let blocks = ["left", "right"].map(|label| block_named(graph, label));
        out.extend(
            blocks
                .into_iter()
                .zip(graph.get::<Phi>(phi).unwrap().values.clone()),
        );
    }

    fn set_incoming(&self, _: &mut Graph, _: NodeId, _: Vec<(Id<Block>, NodeId)>) -> PhaseResult {
        Err("the checker only reads".into())
    }
}

#[test]
fn a_phi_holds_its_blocks_as_inputs() {
    let mut it = Diamond::new(Style::Phis);
    ssa::check(&Forgetful, &it.graph).unwrap();
    let phi: Id<Phi> = it.graph.downcast(it.phi()).unwrap();
    it.graph.update(phi, |phi| phi.blocks.clear()).unwrap();
    let faults = ssa::check(&Forgetful, &it.graph).unwrap_err();
    let message = "does not hold both its blocks and its values as inputs";
    assert_eq!(faults.to_string(), format!("{phi} (Phi): {message}"));
}

/// Moves an instruction to the start of its block, whatever it uses.
struct Hasty(NodeId);

#[phase]
impl Phase for Hasty {
    fn run(&mut self, graph: &mut Graph, _: &mut Context) -> PhaseResult {
        let entry = block_named(graph, "entry");
        Ok(graph.move_to(self.0, Spot::start_of(entry, Block::CODE))?)
    }
}

#[test]
fn the_phase_that_broke_the_form_is_blamed() {
    let mut it = Diamond::new(Style::Phis);
    let second = it.code(it.entry, 1);
    let mut pipeline = Pipeline::new("Optimize")
        .then(ssa::GlobalValueNumbering::new(it.style))
        .then(Hasty(second))
        .then(ssa::DeadCodeElimination::new(it.style));
    let error = checking(it.style)
        .run(&mut pipeline, &mut it.graph)
        .unwrap_err();
    assert_eq!(error.phase(), "Hasty");
    assert_eq!(error.faults().unwrap()[0].node, second);
}
