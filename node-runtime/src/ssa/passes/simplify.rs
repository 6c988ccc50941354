//! Folding, as a rewriter that takes further rules.

use crate::graph::Graph;
use crate::rewrite::{Arm, Matcher, Replacement, Rewriter};
use crate::schema::{Effects, FieldKind, NodeClass, NodeId, StructRef};
use crate::ssa::Fold;
use crate::ssa::edit::{can_stand_for, check_folded};

/// A rewriter that folds the instructions whose operands are constant, and drops those that are
/// unused if their effects allow it. It places the instructions that your own rules make.
///
/// Branches are left to [`ConditionalConstants`](super::ConditionalConstants).
///
/// ```
/// # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/dialect.rs"));
/// #[node_runtime::rules]
/// fn algebra(node: NodeId) {
///     match node {
///         Add { x, y: Int(0) } => x,
///     }
/// }
///
/// # fn main() {
/// let simplify = || ssa::simplify(ssa::Standard).join(algebra());
/// let catalog = ssa::catalog(ssa::Standard).with("simplify", simplify);
/// # assert!(catalog.pipeline("Optimize", "simplify").is_ok()) }
/// ```
pub fn simplify<'a, I: Fold + Clone + 'a>(ir: I) -> Rewriter<'a> {
    let asked = ir.clone();
    let is_removable = move |graph: &Graph, id| {
        graph.is_like_a_constant(id) || asked.effects(graph, id).is_removable()
    };
    let mut rewriter = Rewriter::new("Simplify").in_code(ir.code().field(), is_removable);
    let may_fold = |class: &NodeClass| I::may_fold(class) && class.may_have(FieldKind::Input);
    let fold = Arm {
        matcher: Box::new(Folding(ir)),
        depth: 2,
        reads_graph: false,
        may_build_effects: false,
    };
    rewriter.__add_arm("fold", may_fold, fold);
    rewriter
}

struct Folding<I>(I);

impl<I: Fold> Matcher for Folding<I> {
    fn fit(&self, graph: &Graph, id: NodeId, _: &StructRef<'_>) -> Option<Replacement<'_>> {
        let value = value_of(&self.0, graph, id)?;
        Some(Replacement::Trusted(Box::new(move |graph| {
            let constant = self.0.make_constant(graph, value)?;
            check_folded(graph, id, constant)?;
            if !can_stand_for(graph, constant, id) {
                return Ok(());
            }
            graph.replace_uses(id, constant)?;
            Ok(graph.remove_subtree(id)?)
        })))
    }
}

/// The instruction's value, if its constant operands tell it.
#[inline]
fn value_of<I: Fold>(ir: &I, graph: &Graph, id: NodeId) -> Option<I::Constant> {
    let is_constant = |operand| graph.is_like_a_constant(operand);
    if !graph.inputs(id).any(is_constant) || !ir.effects(graph, id).are_within(Effects::MAY_TRAP) {
        return None;
    }
    let known = |operand| is_constant(operand).then(|| ir.fold(graph, operand, |_| None))?;
    let value = ir.fold(graph, id, known)?;
    let is_instruction = graph.parent_edge(id)?.field == ir.code().field();
    is_instruction.then_some(value)
}
