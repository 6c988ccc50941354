//! A first look at a function's bytes: whether it is valid and fits the IR, and what it will cost.

mod estimate;

use wasmparser::{BlockType, FuncValidator, Operator, OperatorsReader, ValType};
use wasmparser::{ValidatorResources, WasmModuleResources};

use self::estimate::Estimate;
use crate::budget::Cost;
use crate::keep::Kept;
use crate::module::Source;
use crate::op::{Op, Ty};

type Validator<'a> = FuncValidator<&'a ValidatorResources>;

/// What is known of a function that can be read into a graph.
#[derive(Default)]
pub struct Survey {
    /// By operator: the type on top of the stack after it.
    pub top_types: Vec<Option<Ty>>,
    /// The index of the callee of each direct call, sorted.
    pub callees: Vec<u32>,
    pub has_loop: bool,
    pub cost: Cost,
}

/// A function's survey, or why it gets no graph.
pub type Surveyed = Result<Survey, Kept>;

/// Fails if the function is not valid.
pub fn survey(source: &Source<'_>) -> wasmparser::Result<Surveyed> {
    let outcome = survey_while_supported(source)?;
    if outcome.is_err() {
        source.validator().validate(&source.body)?;
    }
    Ok(outcome)
}

fn survey_while_supported(source: &Source<'_>) -> wasmparser::Result<Surveyed> {
    let signature = source.signature();
    let mut validator = source.validator();
    let mut has_known_types = are_known(signature.params()) && are_known(signature.results());
    let mut groups = source.body.get_locals_reader()?;
    for _ in 0..groups.get_count() {
        let offset = groups.original_position();
        let (count, ty) = groups.read()?;
        validator.define_locals(offset, count, ty)?;
        has_known_types &= are_known(&[ty]);
    }
    if !has_known_types {
        return Ok(Err(Kept::Unsupported));
    }

    let mut survey = Survey::default();
    // An operator takes about two bytes.
    survey.top_types.reserve(source.bytes().len() / 2);
    let mut estimate = Estimate::new(source, validator.len_locals());
    let mut operators = OperatorsReader::new(groups.get_binary_reader());
    while !operators.eof() {
        let (operator, offset) = operators.read_with_offset()?;
        validator.op(offset, &operator)?;
        if !is_supported(source, &validator, &operator) {
            return Ok(Err(Kept::Unsupported));
        }
        estimate.note(&operator, validator.operand_stack_height())?;
        survey.note(&operator, &validator);
    }
    operators.finish()?;

    survey.cost = estimate.finish();
    survey.callees.sort_unstable();
    Ok(Ok(survey))
}

impl Survey {
    fn note(&mut self, operator: &Operator<'_>, validator: &Validator<'_>) {
        let on_top = validator.get_operand_type(0).flatten();
        self.top_types.push(on_top.and_then(Ty::of));
        match *operator {
            Operator::Call { function_index } => self.callees.push(function_index),
            Operator::Loop { .. } => self.has_loop = true,
            Operator::ReturnCall { function_index } => self.callees.push(function_index),
            _ => {}
        }
    }
}

/// Whether the IR has the operator, and the type of each value that it gives.
///
/// `ref.func` gives a subtype of `funcref`. That is no loss, as it is written again at each use.
fn is_supported(source: &Source<'_>, validator: &Validator<'_>, operator: &Operator<'_>) -> bool {
    let resources = validator.resources();
    match *operator {
        Operator::Block { blockty } | Operator::Loop { blockty } | Operator::If { blockty } => {
            is_known_block_type(source, blockty)
        }
        Operator::BrTable { .. } => true,
        Operator::Call { function_index } => {
            are_known(source.signature_of(function_index).results())
        }
        Operator::CallIndirect { type_index, .. } => {
            are_known(source.type_at(type_index).results())
        }
        Operator::GlobalGet { global_index } => {
            let global = resources.global_at(global_index);
            global.is_some_and(|it| are_known(&[it.content_type]))
        }
        Operator::TableGet { table } => {
            let table = resources.table_at(table);
            table.is_some_and(|it| are_known(&[it.element_type.into()]))
        }
        _ => Op::parse(operator).is_some_and(Op::is_supported),
    }
}

fn is_known_block_type(source: &Source<'_>, ty: BlockType) -> bool {
    match ty {
        BlockType::Empty => true,
        BlockType::Type(ty) => are_known(&[ty]),
        BlockType::FuncType(index) => {
            let signature = source.type_at(index);
            are_known(signature.params()) && are_known(signature.results())
        }
    }
}

fn are_known(types: &[ValType]) -> bool {
    types.iter().all(|&ty| Ty::of(ty).is_some())
}
