//! What the branches above a block have told of their operands.

use std::any::type_name;

use crate::flow::{BlockId, CfgEdge};
use crate::graph::Graph;
use crate::maps::NodeMap;
use crate::schema::{Arity, Effects, Field, FieldKind, NodeId, RegionKind};
use crate::ssa::regions::segments::End;
use crate::ssa::{Body, Fold, Target};

/// A branch or a choice that goes by its operands alone.
pub struct Test {
    pub node: NodeId,
    /// There is at least one.
    pub operands: Vec<NodeId>,
    /// How many of its block's edges it picks from.
    pub way_count: usize,
}

impl Test {
    /// The one that ends the block, if one does.
    pub fn at_end_of<I: Fold>(
        ir: &I,
        graph: &Graph,
        body: &Body<I::Block>,
        block: BlockId,
    ) -> Option<Test> {
        let node = body.terminator(block);
        let way_count = match body.end(block) {
            End::Owner(number) => {
                let owner = &body.owners()[number];
                let only_picks = owner.kind == RegionKind::Choice
                    && graph.declared_effects(node) == Effects::PURE;
                only_picks.then_some(owner.entries.len())?
            }
            _ if body.edges(block).len() > 1 && body.only_branches(ir, graph, block) => {
                body.edges(block).len()
            }
            _ => return None,
        };
        let operands: Vec<_> = body.branch_operands(graph, block).collect();
        (!operands.is_empty()).then_some(Test {
            node,
            operands,
            way_count,
        })
    }

    /// Whether it goes as any other of its class does that has the same operands and as many ways.
    fn is_plain(&self, graph: &Graph) -> bool {
        let class = graph.class_of(self.node);
        let result_field = class.meaning.result_field.map(|it| &class.fields()[it]);
        let is_all_targets = |field: &Field| field.type_name() == type_name::<Vec<Target>>();
        // An absent edge, a length or a variant could be what `taken` goes by.
        let tells_nothing = |field: &Field| match field.kind() {
            FieldKind::Input | FieldKind::Successor => field.arity() == Arity::One,
            FieldKind::Nested => field.type_name() == type_name::<Target>(),
            FieldKind::Child => true,
            FieldKind::Data => Some(field) == result_field,
        };
        let mut telling = class.fields().iter().filter(|it| !tells_nothing(it));
        let is_bare = telling.next().is_none_or(is_all_targets) && telling.next().is_none();
        // Operands that are arguments too may have lost their order.
        let own_inputs = class.fields_of(FieldKind::Input);
        let own_inputs = own_inputs
            .flat_map(|it| graph.targets(self.node, it))
            .flatten();
        class.meaning.taken.is_some() && is_bare && own_inputs.eq(self.operands.iter().copied())
    }
}

pub struct Facts<'a, I: Fold> {
    pub ir: &'a I,
    pub body: &'a Body<I::Block>,
    /// By block.
    pub tests: Vec<Option<Test>>,
    /// By first operand of a test: the last edge out of one that was noted. Blocks come in pre-order
    /// of the dominator tree, so one that has ceased to dominate never will again.
    told: NodeMap<CfgEdge>,
}

/// A place in the function: in a block, or on an edge out of it.
#[derive(Clone, Copy)]
pub struct At {
    pub block: BlockId,
    pub edge: Option<CfgEdge>,
}

impl<'a, I: Fold> Facts<'a, I> {
    pub fn new(ir: &'a I, graph: &Graph, body: &'a Body<I::Block>) -> Self {
        let tests = body
            .cfg()
            .blocks()
            .map(|it| Test::at_end_of(ir, graph, body, it));
        Facts {
            ir,
            body,
            tests: tests.collect(),
            told: NodeMap::new(),
        }
    }

    /// The test that the edge is a way out of.
    fn test_before(&self, edge: CfgEdge) -> Option<&Test> {
        self.tests[edge.from.index()]
            .as_ref()
            .filter(|test| edge.index < test.way_count)
    }

    /// Notes the only edge into a block, unless more is known already.
    pub fn enter(&mut self, graph: &Graph, edge: CfgEdge) {
        let Some(test) = self.test_before(edge) else {
            return;
        };
        let operand = test.operands[0];
        let at = At {
            block: edge.to,
            edge: None,
        };
        let is_news = self.told_of(operand, at).is_none() && test.is_plain(graph);
        if is_news
            || (self.implied(graph, operand, at).is_none()
                && self.implied_by(graph, edge).is_some())
        {
            self.told.insert(operand, edge);
        }
    }

    /// The edges that lead here for sure, out of tests of this value.
    fn edges_for(&self, value: NodeId, at: At) -> impl Iterator<Item = CfgEdge> {
        let is_of_value = |&edge: &CfgEdge| {
            self.test_before(edge)
                .is_some_and(|it| it.operands[0] == value)
        };
        at.edge
            .filter(is_of_value)
            .into_iter()
            .chain(self.told_of(value, at))
    }

    #[inline]
    fn told_of(&self, value: NodeId, at: At) -> Option<CfgEdge> {
        let edge = self.told.get(value).copied();
        edge.filter(|edge| self.body.cfg().dominators().dominates(edge.to, at.block))
    }

    fn implied_by(&self, graph: &Graph, edge: CfgEdge) -> Option<I::Constant> {
        let test = self
            .test_before(edge)
            .filter(|test| test.operands.len() == 1)?;
        self.ir.implied(graph, test.node, edge.index)
    }

    /// The value's constant, if a branch has told it.
    #[inline]
    pub fn implied(&self, graph: &Graph, value: NodeId, at: At) -> Option<I::Constant> {
        self.edges_for(value, at)
            .find_map(|edge| self.implied_by(graph, edge))
    }

    /// As `implied`, or if it is a constant itself.
    pub fn known(&self, graph: &Graph, value: NodeId, at: At) -> Option<I::Constant> {
        match graph.is_like_a_constant(value) {
            true => self.ir.fold(graph, value, |_| None),
            false => self.implied(graph, value, at),
        }
    }

    /// The way that a test takes with these operands, if one just like it has been passed.
    pub fn repeated(
        &self,
        graph: &Graph,
        test: &Test,
        operands: &[NodeId],
        at: At,
    ) -> Option<usize> {
        let is_alike = |earlier: &Test| {
            graph.class_of(earlier.node) == graph.class_of(test.node)
                && (earlier.way_count, &earlier.operands[..]) == (test.way_count, operands)
                && earlier.is_plain(graph)
                && test.is_plain(graph)
        };
        let mut edges = self.edges_for(operands[0], at);
        Some(
            edges
                .find(|&edge| self.test_before(edge).is_some_and(is_alike))?
                .index,
        )
    }
}
