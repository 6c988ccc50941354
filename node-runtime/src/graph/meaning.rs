//! Asking a node's class for its type, its callee and its constant value.

use std::any::Any;
use std::rc::Rc;

use super::Graph;
use crate::schema::{
    Access, AnyConstant, Constant, Constraint, Constraints, ErasedConstant, Node, NodeClass,
    NodeId, Parts, Result, Results, Term, Type, typed,
};

/// # Types
impl Graph {
    /// The type of the node's value, as its class declares. `None` if it gives no value, or several.
    /// Where the result is that of an input, it costs the chain of such nodes.
    #[inline]
    #[track_caller]
    pub fn type_of(&self, id: impl Into<NodeId>) -> Option<Type> {
        // Only a cycle is longer than the graph.
        self.type_within(id.into(), self.len())
    }

    /// As `type_of`, but gives up on a long chain, where asking at each node would cost its square.
    pub(crate) fn nearby_type_of(&self, id: NodeId) -> Option<Type> {
        self.type_within(id, 64)
    }

    /// As `type_of`, but ends at a type that is `known`, and adds those of the chain.
    #[cfg(feature = "ssa")]
    pub(crate) fn remembered_type_of(
        &self,
        id: NodeId,
        known: &mut crate::maps::NodeMap<Option<Type>>,
    ) -> Option<Type> {
        let step = |node| self.simplify_term(self.results(node).only()?);
        let mut length = 0;
        let mut next = Some(Err(id));
        while let Some(Err(node)) = next {
            if let Some(&ty) = known.get(node) {
                next = ty.map(Ok);
                break;
            }
            // So a cycle ends, with no type.
            known.insert(node, None);
            length += 1;
            next = step(node);
        }
        let ty = next.and_then(Result::ok);
        let mut node = id;
        for rest in (0..length).rev() {
            known.insert(node, ty);
            if rest > 0 {
                node = step(node)
                    .and_then(Result::err)
                    .expect("the walk came this way");
            }
        }
        ty
    }

    /// As `type_of`, but gives up after so many nodes.
    #[track_caller]
    pub(crate) fn type_within(&self, mut id: NodeId, steps: usize) -> Option<Type> {
        for _ in 0..=steps {
            match self.simplify_term(self.results(id).only()?)? {
                Ok(ty) => return Some(ty),
                Err(other) => id = other,
            }
        }
        None
    }

    /// The type, or else the node whose one value has it.
    #[inline]
    pub(crate) fn simplify_term(&self, term: Term) -> Option<Result<Type, NodeId>> {
        match term {
            Term::Type(ty) => Some(Ok(ty)),
            Term::Of(node) => Some(Err(node)),
            Term::Nth(node, index) => match self.results(node) {
                Results::List(types) => types.get(index).copied().map(Ok),
                Results::One(_) => (index == 0).then_some(Err(node)),
            },
        }
    }

    #[inline]
    #[track_caller]
    pub(crate) fn results(&self, id: NodeId) -> Results<'_> {
        let node = self.node(id);
        let hook = node.class().meaning.results;
        hook.map_or(Results::NONE, |hook| hook(node.struct_ref()))
    }

    /// Each `field = wanted` of the node's `types(..)`.
    pub(crate) fn constraints<'a>(
        &self,
        id: NodeId,
        room: &'a mut Constraints,
    ) -> &'a mut [Constraint] {
        let node = self.node(id);
        match node.class().meaning.types {
            Some(hook) => room.refill(|room| hook(node.struct_ref(), room)),
            None => &mut [],
        }
    }

    pub(crate) fn has_wanted_types(&self, id: NodeId) -> bool {
        let resolve = |term: Term| match self.simplify_term(term)? {
            Ok(known) => Some(known),
            Err(node) => self.type_of(node),
        };
        let holds = |constraint: &Constraint| {
            let found = constraint.found.iter().copied().map(resolve);
            found.eq(constraint.wanted_for_each().map(resolve))
        };
        self.constraints(id, &mut Constraints::default())
            .iter()
            .all(holds)
    }

    /// Where the node reads or writes, if its class tells.
    #[cfg(feature = "ssa")]
    #[inline]
    pub(crate) fn access(&self, id: NodeId) -> Option<Access> {
        self.class_of(id).meaning.access?(self, id)
    }

    /// The function that the node calls, if its class declares that and the call is direct.
    #[cfg(feature = "ssa")]
    #[inline]
    pub(crate) fn callee(&self, id: NodeId) -> Option<crate::schema::Callee<'_>> {
        let node = self.node(id);
        node.class().meaning.callee?(node.struct_ref())
    }
}

impl AnyConstant {
    /// The node's value by its class's `fold`, given those operands that are `known`. A constant
    /// gives itself.
    #[inline]
    pub fn fold(
        graph: &Graph,
        id: NodeId,
        known: impl Fn(NodeId) -> Option<AnyConstant>,
    ) -> Option<AnyConstant> {
        let node = graph.node(id);
        node.class().meaning.fold?(node.struct_ref(), &known)
    }

    /// The number of the successor that the branch takes, by its class's `taken`.
    #[inline]
    pub fn taken_successor(
        graph: &Graph,
        branch: NodeId,
        known: impl Fn(NodeId) -> Option<AnyConstant>,
    ) -> Option<usize> {
        let node = graph.node(branch);
        node.class().meaning.taken?(node.struct_ref(), &known)
    }

    /// What the branch's operand is if it takes this successor, by its class's `implies`.
    #[inline]
    pub fn implied(graph: &Graph, branch: NodeId, successor: usize) -> Option<AnyConstant> {
        let node = graph.node(branch);
        node.class().meaning.implies?(node.struct_ref(), successor)
    }

    /// The floating node for this constant, as [`Graph::unique`] gives it.
    ///
    /// # Errors
    /// As `unique`.
    pub fn add_to(&self, graph: &mut Graph) -> Result<NodeId> {
        self.0.add_to(graph)
    }
}

impl<C: Constant> From<C> for AnyConstant {
    fn from(constant: C) -> Self {
        AnyConstant(Rc::new(constant))
    }
}

impl<C: Constant> ErasedConstant for C {
    fn class(&self) -> &'static NodeClass {
        C::__CLASS
    }

    fn add_to(&self, graph: &mut dyn Any) -> Result<NodeId> {
        let graph: &mut Graph = graph.downcast_mut().expect("it is added to a graph");
        Ok(graph.unique(self.__copy())?.into())
    }
}

/// Updates a node whose class the caller does not know, for the derive.
pub fn run_update<T: Node>(
    graph: &mut dyn Any,
    id: NodeId,
    change: &mut dyn FnMut(&mut dyn Parts),
) -> Result<()> {
    let graph: &mut Graph = graph.downcast_mut().expect("hooks are run on graphs");
    graph.update(typed::<T>(id), |node| change(node))
}

/// Calls a class's `access` hook, for the derive.
#[inline]
pub fn run_access<T: Node, A: Into<Option<Access>>>(
    hook: impl Fn(&T, &Graph) -> A,
    graph: &dyn Any,
    id: NodeId,
) -> Option<Access> {
    let graph: &Graph = graph.downcast_ref().expect("hooks are run on graphs");
    hook(&graph[typed::<T>(id)], graph).into()
}
