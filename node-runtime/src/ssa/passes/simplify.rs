//! Folding, as a rewriter that takes further rules.

use crate::graph::Graph;
use crate::phase::PhaseResult;
use crate::rewrite::Rewriter;
use crate::schema::{Effects, FieldKind, NodeClass, NodeId};
use crate::ssa::Fold;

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
    let rewriter = Rewriter::new("Simplify").in_code(ir.code().field());
    let asked = ir.clone();
    let is_removable = move |graph: &Graph, id| {
        graph.is_like_a_constant(id) || asked.effects(graph, id).is_removable()
    };
    let may_fold = |class: &NodeClass| I::may_fold(class) && class.may_have(FieldKind::Input);
    let rewriter = rewriter.pure_if(is_removable);
    let asked = ir.clone();
    let folds = move |graph: &Graph, id| value_of(&asked, graph, id).is_some();
    rewriter.rule_on("fold", may_fold, folds, move |graph, id| {
        fold(&ir, graph, id)
    })
}

/// The instruction's value, if its constant operands tell it.
#[inline]
fn value_of<I: Fold>(ir: &I, graph: &Graph, id: NodeId) -> Option<I::Constant> {
    let is_constant = |operand| {
        let class = graph.class_of(operand);
        class.is_value_numbered() && !class.may_have(FieldKind::Input)
    };
    if !graph.inputs(id).any(is_constant) || !ir.effects(graph, id).are_within(Effects::MAY_TRAP) {
        return None;
    }
    let known = |operand| is_constant(operand).then(|| ir.fold(graph, operand, |_| None))?;
    let value = ir.fold(graph, id, known)?;
    let is_instruction = graph.parent_edge(id)?.field == ir.code().field();
    is_instruction.then_some(value)
}

fn fold<I: Fold>(ir: &I, graph: &mut Graph, id: NodeId) -> PhaseResult {
    if let Some(value) = value_of(ir, graph, id) {
        let constant = ir.make_constant(graph, value)?;
        graph.replace_uses(id, constant)?;
        graph.remove_subtree(id)?;
    }
    Ok(())
}
