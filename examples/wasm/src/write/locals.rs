//! Giving locals to the values that do not stay on the stack.

use node_runtime::prelude::*;
use node_runtime::ssa::{Parameter, Registers};
use wasm_encoder::ValType;

use super::Layout;
use crate::immediate::Encoded;
use crate::ir;
use crate::op::Ty;

pub struct Locals {
    registers: Registers<Ty>,
    /// By register.
    indices: Vec<u32>,
    /// Those after the function's parameters.
    declared: Vec<Ty>,
}

impl Locals {
    pub fn new(graph: &Graph, layout: &Layout) -> Self {
        let Layout { body, stacking } = layout;
        let parameters = body.parameters(body.cfg().entry());
        let registers = Registers::assign(graph, body, |value| {
            let is_stored = graph.use_count(value) > 0 && !stacking.only_on_stack.contains(value);
            let needs_local = is_stored || graph.get::<Parameter>(value).is_some();
            needs_local.then(|| ir::type_of(graph, value))?
        });

        // A run of locals of one type takes two bytes to declare.
        let types = registers.kinds();
        let mut order: Vec<_> = (0..types.len()).collect();
        order[parameters.len()..].sort_by_key(|&register| types[register]);
        let mut indices = vec![0; types.len()];
        for (index, &register) in (0..).zip(&order) {
            indices[register] = index;
        }
        let declared = order[parameters.len()..]
            .iter()
            .map(|&it| types[it])
            .collect();
        Locals {
            registers,
            indices,
            declared,
        }
    }

    /// The index of the value's local, if it has one.
    pub fn get(&self, value: NodeId) -> Option<u32> {
        Some(self.indices[self.registers.get(value)?])
    }

    /// With the parameters.
    pub fn count(&self) -> usize {
        self.indices.len()
    }

    pub fn declared(&self) -> impl ExactSizeIterator<Item = ValType> {
        self.declared.iter().map(|&ty| ty.encoded())
    }
}
