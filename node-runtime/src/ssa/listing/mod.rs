//! The way out of SSA form, in one call.

mod constants;
mod copies;
mod lister;
mod order;

use std::fmt;

use rustc_hash::FxHashMap;

use self::constants::homes_of_constants;
use self::lister::Lister;
use super::check::types::TypeChecker;
use super::form::unsupported;
use super::{Body, Ir, Pick, Registers};
use crate::graph::Graph;
use crate::maps::NodeMap;
use crate::phase::{Context, PhaseResult};
use crate::schema::{Node, NodeId, Type};

/// A function out of SSA form, for a back end to write from top to bottom. It has registers in
/// place of values, of which there may be any number, and copies in place of arguments.
///
/// - The entry comes first, and its parameters have the first registers, in order.
/// - A block that ends in a jump comes right before its target where it can, the deepest loops first.
/// - A constant is put into its register outside loops.
/// - The copies for an edge are safe to run one after another. Where its source has other edges,
///   they get a block of their own.
///
/// It takes near-linear time, besides that of [`Registers`]. The graph is not changed.
pub struct Listing {
    blocks: Vec<ListedBlock>,
    registers: NodeMap<usize>,
    /// By instruction and number of its result.
    picked: FxHashMap<(NodeId, u32), usize>,
    types: Vec<Type>,
}

/// Steps that run in order, in a [`Listing`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ListedBlock {
    /// What it does.
    pub steps: Vec<ListedStep>,
    /// How it ends.
    pub end: ListedEnd,
}

/// One thing that a [`ListedBlock`] does. Registers are numbers from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ListedStep {
    /// Runs an instruction, on the [registers](Listing::register) of its operands and its result.
    Instruction(NodeId),
    /// Puts a constant into a register.
    Constant {
        /// The floating node.
        value: NodeId,
        /// The register.
        to: usize,
    },
    /// Copies one register to another.
    Copy {
        /// The register that is read.
        from: usize,
        /// The register that is written.
        to: usize,
    },
}

/// How a [`ListedBlock`] ends. A block is known by its position in the listing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ListedEnd {
    /// It goes on in the next block.
    FallThrough,
    /// It goes on in this block.
    Jump(usize),
    /// It runs a terminator other than a jump. Its arguments have been seen to. Several blocks may
    /// end in the same one.
    Terminator {
        /// The instruction.
        node: NodeId,
        /// The block for each of its successors.
        targets: Vec<usize>,
    },
}

impl Listing {
    /// Lists the reachable blocks of a function that [`check`](super::check) passes.
    ///
    /// # Errors
    /// As [`Body::read`]; or if an operand's class declares no `result`, or the function has regions.
    pub fn new<I: Ir>(ir: &I, graph: &Graph, cx: &mut Context) -> PhaseResult<Listing> {
        let body = Body::read(ir, graph, cx)?;
        body.refuse_regions(graph, "a `Listing`")?;
        graph.explained(unsupported(ir, graph, body.node(body.cfg().entry())))?;
        let mut listing = Listing::with_registers(graph, &body)?;
        let constants = homes_of_constants(graph, &body);
        for &constant in constants.items() {
            if !listing.registers.contains_key(constant) {
                let register = listing.add_register(type_of(graph, constant)?);
                listing.registers.insert(constant, register);
            }
        }

        let mut lister = Lister::new(graph, &body, listing);
        for block in body.cfg().blocks() {
            let is_jump = body.ends_in_jump(ir, graph, block);
            lister.add_block(block, constants.of(block.index()), is_jump);
        }
        Ok(lister.finish())
    }

    /// A pick may be far from its instruction, so it shares its register with no other value.
    fn with_registers<B: Node>(graph: &Graph, body: &Body<B>) -> PhaseResult<Listing> {
        let types = types_of_values(graph, body)?;
        let is_picked = |value| graph.get::<Pick>(value).is_some();
        let kind_of = |value| types.get(value).copied().filter(|_| !is_picked(value));
        let shared = Registers::assign(graph, body, kind_of);
        let mut listing = Listing {
            blocks: Vec::new(),
            registers: NodeMap::with_capacity(graph.id_bound()),
            picked: FxHashMap::default(),
            types: shared.kinds().to_vec(),
        };
        for (value, &ty) in types.iter() {
            let register = match graph.get(value) {
                Some(&Pick { of, index }) => listing.register_for_result(of, index, ty),
                None => shared.get(value).expect("it has a kind"),
            };
            listing.registers.insert(value, register);
        }
        Ok(listing)
    }

    fn register_for_result(&mut self, instruction: NodeId, index: u32, ty: Type) -> usize {
        if let Some(&register) = self.picked.get(&(instruction, index)) {
            return register;
        }
        let register = self.add_register(ty);
        self.picked.insert((instruction, index), register);
        register
    }

    fn add_register(&mut self, ty: Type) -> usize {
        self.types.push(ty);
        self.types.len() - 1
    }

    /// The blocks, in the order in which to write them.
    pub fn blocks(&self) -> &[ListedBlock] {
        &self.blocks
    }

    /// The register of an operand, or of an instruction that gives one value.
    pub fn register(&self, value: impl Into<NodeId>) -> Option<usize> {
        self.registers.get(value).copied()
    }

    /// The register for one of an instruction's several results, if that is picked. The listing has
    /// no step for such a [`Pick`].
    pub fn register_of_result(&self, instruction: NodeId, index: u32) -> Option<usize> {
        self.picked.get(&(instruction, index)).copied()
    }

    /// The type of each register.
    pub fn register_types(&self) -> &[Type] {
        &self.types
    }
}

impl fmt::Debug for Listing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(&self.blocks).finish()
    }
}

fn type_of(graph: &Graph, value: NodeId) -> PhaseResult<Type> {
    let missing = || {
        format!(
            "{} is used, but its class declares no `result`",
            graph.label(value)
        )
    };
    Ok(graph.type_of(value).ok_or_else(missing)?)
}

/// For each parameter, and each instruction that gives one value.
fn types_of_values<B: Node>(graph: &Graph, body: &Body<B>) -> PhaseResult<NodeMap<Type>> {
    let mut checker = TypeChecker::new(graph);
    let mut types = NodeMap::with_capacity(graph.id_bound());
    for block in body.cfg().blocks() {
        for &parameter in body.parameters(block) {
            types.insert(parameter, type_of(graph, parameter)?);
        }
        for &instruction in body.code(block) {
            let is_used_whole =
                graph.results(instruction).count() < 2 && graph.use_count(instruction) > 0;
            match checker.type_of(instruction) {
                Some(ty) => _ = types.insert(instruction, ty),
                None if is_used_whole => _ = type_of(graph, instruction)?,
                None => {}
            }
        }
    }
    Ok(types)
}

fn is_floating<B: Node>(graph: &Graph, value: NodeId) -> bool {
    let parent = graph.parent(value);
    parent.is_none_or(|parent| graph.downcast::<B>(parent).is_none())
}
