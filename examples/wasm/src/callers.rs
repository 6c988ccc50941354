//! Who uses each function. Functions are named by their position among those that are defined.

use node_runtime::PhaseResult;
use wasmparser::{ElementItems, ExternalKind, Operator, OperatorsReader, Payload, TableInit};

use crate::module::Module;
use crate::survey::Surveyed;

/// Adds the index of each function that a section other than the code names.
pub fn note_mentions(payload: &Payload<'_>, mentioned: &mut Vec<u32>) -> PhaseResult {
    let mut expressions = Vec::new();
    match payload {
        Payload::StartSection { func, .. } => mentioned.push(*func),
        Payload::ExportSection(exports) => {
            for export in exports.clone() {
                let export = export?;
                if matches!(export.kind, ExternalKind::Func | ExternalKind::FuncExact) {
                    mentioned.push(export.index);
                }
            }
        }
        Payload::GlobalSection(globals) => {
            for global in globals.clone() {
                expressions.push(global?.init_expr);
            }
        }
        Payload::TableSection(tables) => {
            for table in tables.clone() {
                if let TableInit::Expr(expression) = table?.init {
                    expressions.push(expression);
                }
            }
        }
        Payload::ElementSection(elements) => {
            for element in elements.clone() {
                match element?.items {
                    ElementItems::Functions(indices) => {
                        mentioned.extend(indices.into_iter().collect::<Result<Vec<_>, _>>()?);
                    }
                    ElementItems::Expressions(_, items) => {
                        expressions.extend(items.into_iter().collect::<Result<Vec<_>, _>>()?);
                    }
                }
            }
        }
        _ => {}
    }
    for expression in expressions {
        mentioned.extend(named_by(expression.get_operators_reader())?);
    }
    Ok(())
}

/// The index of the function in each operator that has one.
fn named_by(mut operators: OperatorsReader<'_>) -> PhaseResult<Vec<u32>> {
    let mut indices = Vec::new();
    while !operators.eof() {
        if let Operator::Call { function_index }
        | Operator::ReturnCall { function_index }
        | Operator::RefFunc { function_index } = operators.read()?
        {
            indices.push(function_index);
        }
    }
    Ok(indices)
}

/// The direct calls in a module as it was read.
pub struct Callers {
    /// By function: the callee of each call in it.
    calls: Vec<Vec<usize>>,
    /// Those that may be called in other ways.
    roots: Vec<usize>,
    /// By function: how many calls that can run lead there. A root counts as two.
    counts: Vec<usize>,
}

impl Callers {
    pub fn find(
        module: &Module<'_>,
        surveys: &[Surveyed],
        all_are_roots: bool,
    ) -> PhaseResult<Callers> {
        let mut calls = Vec::with_capacity(surveys.len());
        for (source, survey) in module.functions.iter().zip(surveys) {
            calls.push(match survey {
                Ok(survey) => positions(module, &survey.callees),
                Err(_) => positions(module, &named_by(source.body.get_operators_reader()?)?),
            });
        }
        let roots = match all_are_roots {
            true => (0..calls.len()).collect(),
            false => positions(module, &module.mentioned),
        };
        let mut counts = vec![0; calls.len()];
        for &root in &roots {
            counts[root] = 2;
        }
        let is_reached = reach(&roots, calls.len(), |caller| calls[caller].clone());
        for (callees, _) in calls.iter().zip(is_reached).filter(|it| it.1) {
            for &callee in callees {
                counts[callee] += 1;
            }
        }
        Ok(Callers {
            calls,
            roots,
            counts,
        })
    }

    pub fn is_reached(&self, function: usize) -> bool {
        self.counts[function] > 0
    }

    pub fn has_one_call(&self, function: usize) -> bool {
        self.counts[function] == 1
    }

    /// By function: whether anything still reaches it. `new_calls` gives the indices that a
    /// function calls now, if it has changed.
    pub fn still_reached<'a>(
        &self,
        module: &Module<'_>,
        new_calls: impl Fn(usize) -> Option<&'a [u32]>,
    ) -> Vec<bool> {
        reach(&self.roots, self.calls.len(), |caller| {
            match new_calls(caller) {
                Some(indices) => positions(module, indices),
                None => self.calls[caller].clone(),
            }
        })
    }
}

/// Imports are left out.
fn positions(module: &Module<'_>, indices: &[u32]) -> Vec<usize> {
    let position_of = |&index: &u32| module.position_of(index as usize);
    indices.iter().filter_map(position_of).collect()
}

fn reach(roots: &[usize], count: usize, callees_of: impl Fn(usize) -> Vec<usize>) -> Vec<bool> {
    let mut is_reached = vec![false; count];
    let mut pending = roots.to_vec();
    while let Some(function) = pending.pop() {
        if !std::mem::replace(&mut is_reached[function], true) {
            pending.extend(callees_of(function));
        }
    }
    is_reached
}
