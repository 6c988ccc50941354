//! The description of any IR that is made of the ready classes.

use super::inference::effects_of_call;
use super::{
    Arguments, Block, Calls, Fold, Function, Ir, Joins, Jump, MakeJump, MakeParameter, Parameter,
    Pick, Target,
};
use crate::graph::Graph;
use crate::phase::PhaseResult;
use crate::schema::{
    AnyConstant, EdgeList, Effects, FieldKind, Id, Key, NodeClass, NodeId, Part, PartMut, Parts,
    Result, Type, port_slots,
};

/// Describes any IR of the ready classes and of instructions that declare what they mean, from any
/// number of crates. Give it to the builder, the checker and the passes.
///
/// A terminator holds each of its successors as a [`Target`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Standard;

impl Ir for Standard {
    type Block = Block;

    #[inline]
    fn entry(&self, graph: &Graph) -> Option<Id<Block>> {
        Function::of(graph)?.blocks.first()
    }

    fn parameters(&self) -> Key<Block, impl EdgeList> {
        Block::PARAMETERS
    }

    fn code(&self) -> Key<Block, impl EdgeList> {
        Block::CODE
    }

    #[inline]
    fn effects(&self, graph: &Graph, instruction: NodeId) -> Effects {
        match graph.effects(instruction) {
            Effects::UNKNOWN => effects_of_call(graph, instruction).unwrap_or(Effects::UNKNOWN),
            declared => declared,
        }
    }

    fn joins(&self) -> Joins<'_, Block> {
        Joins::Arguments(self)
    }
}

impl Arguments for Standard {
    fn arguments(&self, graph: &Graph, branch: NodeId, index: usize, out: &mut Vec<NodeId>) {
        let mut position = 0;
        self.each_list(graph, branch, &mut |list| {
            if position == index {
                out.extend(list);
            }
            position += 1;
        });
    }

    fn each_list(&self, graph: &Graph, branch: NodeId, each: &mut dyn FnMut(&[NodeId])) {
        match graph.get::<Jump>(branch) {
            Some(jump) => each(&jump.target.arguments),
            None => each_target(graph.node(branch).parts(), &mut |target| {
                each(target.map_or(&[], |target| &target.arguments));
            }),
        }
    }

    fn set_arguments(
        &self,
        graph: &mut Graph,
        branch: NodeId,
        lists: Vec<Vec<NodeId>>,
    ) -> PhaseResult {
        let mut has_only_targets = true;
        if graph.get::<Jump>(branch).is_none() {
            let node = graph.node(branch).parts();
            each_target(node, &mut |target| has_only_targets &= target.is_some());
        }
        let update = graph.class_of(branch).meaning.update;
        let Some(update) = update.filter(|_| has_only_targets) else {
            return Err(format!("{} {BARE_SUCCESSOR}", graph.label(branch)).into());
        };
        let mut lists = lists.into_iter();
        Ok(update(graph, branch, &mut |node| {
            each_target_mut(node, &mut |target| {
                target.arguments = lists.next().unwrap_or_default();
            });
        })?)
    }
}

pub const BARE_SUCCESSOR: &str = "cannot pass arguments; it must be a `terminator` that holds each successor in an `ssa::Target`";

/// Gives `None` for a successor that is in no `Target`. It recurses on the value, as `Drop` does.
pub fn each_target(value: &dyn Parts, each: &mut dyn FnMut(Option<&Target>)) {
    let form = value.__form();
    for index in 0..form.part_count() {
        let kind = form.field(index).map(|field| field.kind());
        if matches!(
            kind,
            Some(FieldKind::Data | FieldKind::Input | FieldKind::Child)
        ) {
            continue;
        }
        match value.__part(index) {
            Part::Nested(inner) => match inner.__as_any().downcast_ref() {
                Some(target) => each(Some(target)),
                None => each_target(inner, each),
            },
            Part::Port(port) => port_slots(port)
                .filter_map(|it| it.1)
                .for_each(|_| each(None)),
            Part::Data(_) | Part::Hidden => {}
        }
    }
}

fn each_target_mut(value: &mut dyn Parts, each: &mut dyn FnMut(&mut Target)) {
    for index in 0..value.__form().part_count() {
        if let PartMut::Nested(inner) = value.__part_mut(index) {
            match inner.__as_any_mut().downcast_mut() {
                Some(target) => each(target),
                None => each_target_mut(inner, each),
            }
        }
    }
}

impl MakeJump for Standard {
    fn make_jump(&self, graph: &mut Graph, target: Id<Block>) -> PhaseResult<NodeId> {
        Ok(graph.add(Jump::to(target))?.into())
    }
}

impl MakeParameter for Standard {
    fn make_parameter(&self, graph: &mut Graph, like: NodeId) -> PhaseResult<NodeId> {
        let no_value = || {
            format!(
                "{} gives no value; its class needs a `result`",
                graph.label(like)
            )
        };
        let ty: Type = graph.type_of(like).ok_or_else(no_value)?;
        Ok(graph.add(Parameter { ty })?.into())
    }
}

impl Fold for Standard {
    type Constant = AnyConstant;

    #[inline]
    fn fold(
        &self,
        graph: &Graph,
        node: NodeId,
        known: impl Fn(NodeId) -> Option<AnyConstant>,
    ) -> Option<AnyConstant> {
        AnyConstant::fold(graph, node, known)
    }

    fn may_fold(class: &NodeClass) -> bool {
        class.meaning.fold.is_some()
    }

    #[inline]
    fn taken_successor(
        &self,
        graph: &Graph,
        branch: NodeId,
        known: impl Fn(NodeId) -> Option<AnyConstant>,
    ) -> Option<usize> {
        AnyConstant::taken_successor(graph, branch, known)
    }

    fn implied(&self, graph: &Graph, branch: NodeId, successor: usize) -> Option<AnyConstant> {
        AnyConstant::implied(graph, branch, successor)
    }

    fn make_constant(&self, graph: &mut Graph, constant: AnyConstant) -> PhaseResult<NodeId> {
        Ok(constant.add_to(graph)?)
    }
}

impl Calls for Standard {
    fn replace_results(&self, graph: &mut Graph, call: NodeId, results: &[NodeId]) -> PhaseResult {
        Ok(replace_results(graph, call, results)?)
    }
}

/// Leaves an instruction unused, if it has no more results than these. Its picks go.
pub fn replace_results(graph: &mut Graph, old: NodeId, results: &[NodeId]) -> Result<()> {
    let picks = graph.users(old).filter_map(|user| graph.downcast(user));
    let picks: Vec<Id<Pick>> = picks.collect();
    for pick in picks {
        if let Some(&result) = results.get(graph[pick].index as usize) {
            graph.replace_uses(pick, result)?;
            graph.remove_subtree(pick)?;
        }
    }
    match *results {
        [result] => graph.replace_uses(old, result),
        _ => Ok(()),
    }
}
