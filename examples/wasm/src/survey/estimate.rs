//! An upper bound of what a function's SSA form costs, found before any of it is built.
//!
//! A local *crosses* if some straight stretch of code reads it without having written it. Only such
//! a one can be live along an edge, and it becomes a parameter only of a label whose construct
//! writes it.

use wasmparser::{BlockType, BrTable, Operator};

use crate::budget::Cost;
use crate::module::Source;

/// For a block and its terminator.
const STEPS_PER_EDGE: u64 = 2;

pub struct Estimate<'a> {
    source: &'a Source<'a>,
    cost: Cost,
    /// By local, up to the last that has been named.
    locals: Vec<Local>,
    open: Vec<Label>,
    joins: Vec<Join>,
    /// The number of the present stretch of code, from 1.
    stretch: u32,
    edges: u64,
    writes: u64,
}

#[derive(Clone, Copy, Default)]
struct Local {
    /// The stretch that wrote it last.
    written_in: u32,
    crosses: bool,
}

/// That of a construct which has not ended yet.
struct Label {
    /// How many values a branch to it carries, at most.
    arity: u64,
    edges: u64,
    writes_before: u64,
    /// The stretch that branched to it last. The cases of a table share one edge.
    named_in: u32,
}

/// A label that several edges lead to.
struct Join {
    edges: u64,
    writes_inside: u64,
}

impl<'a> Estimate<'a> {
    pub fn new(source: &'a Source<'a>, local_count: u32) -> Self {
        let signature = source.signature();
        let mut estimate = Estimate {
            source,
            cost: Cost {
                steps: signature.params().len() as u64,
                visits: local_count.into(),
            },
            locals: Vec::new(),
            open: Vec::new(),
            joins: Vec::new(),
            stretch: 1,
            edges: 0,
            writes: 0,
        };
        estimate.open_label(signature.results().len());
        estimate
    }

    /// For an operator that is valid and supported, with the height of the stack after it.
    pub fn note(&mut self, operator: &Operator<'_>, height: u32) -> wasmparser::Result<()> {
        self.cost.steps += u64::from(!is_variable_access(operator));
        let edges_before = self.edges;
        match *operator {
            Operator::Block { blockty } => self.open_label(self.arity_of(blockty)),
            Operator::Loop { blockty } => {
                self.open_label(self.arity_of(blockty));
                self.edges += 1;
            }
            Operator::If { blockty } => {
                self.open_label(self.arity_of(blockty));
                self.branch(0);
                self.edges += 1;
            }
            Operator::Else => self.edges += 1,
            Operator::End => self.close_label(),
            Operator::Br { relative_depth } => self.branch(relative_depth),
            Operator::BrIf { relative_depth } => {
                self.branch(relative_depth);
                self.edges += 1;
            }
            Operator::BrTable { ref targets } => self.branch_by_table(targets)?,
            Operator::LocalGet { local_index } => self.read(local_index),
            Operator::LocalSet { local_index } | Operator::LocalTee { local_index } => {
                self.write(local_index);
            }
            Operator::Call { function_index } => {
                let results = self.source.signature_of(function_index).results();
                self.cost.steps += results.len() as u64;
            }
            Operator::CallIndirect { type_index, .. } => {
                let results = self.source.type_at(type_index).results();
                self.cost.steps += results.len() as u64;
            }
            _ => {}
        }
        let new_edges = self.edges - edges_before;
        if new_edges > 0 {
            self.stretch += 1;
            self.cost.steps += new_edges * STEPS_PER_EDGE;
            self.cost.visits += new_edges * u64::from(height);
        }
        Ok(())
    }

    pub fn finish(mut self) -> Cost {
        let crossing = self.locals.iter().filter(|it| it.crosses).count() as u64;
        self.cost.visits += crossing * self.edges;
        for join in &self.joins {
            let parameters = join.writes_inside.min(crossing);
            self.cost.steps += parameters * join.edges;
        }
        self.cost
    }

    fn arity_of(&self, ty: BlockType) -> usize {
        match ty {
            BlockType::Empty => 0,
            BlockType::Type(_) => 1,
            BlockType::FuncType(index) => {
                let signature = self.source.type_at(index);
                signature.params().len().max(signature.results().len())
            }
        }
    }

    /// Control that runs straight through is its first edge.
    fn open_label(&mut self, arity: usize) {
        self.open.push(Label {
            arity: arity as u64,
            edges: 1,
            writes_before: self.writes,
            named_in: 0,
        });
    }

    fn close_label(&mut self) {
        let label = self.open.pop().expect("the function is valid");
        self.cost.steps += label.arity * label.edges;
        if label.edges > 1 {
            self.edges += 1;
            self.joins.push(Join {
                edges: label.edges,
                writes_inside: self.writes - label.writes_before,
            });
        }
    }

    fn branch(&mut self, depth: u32) {
        let position = self.open.len() - 1 - depth as usize;
        let label = &mut self.open[position];
        if label.named_in != self.stretch {
            label.named_in = self.stretch;
            label.edges += 1;
            self.edges += 1;
        }
    }

    fn branch_by_table(&mut self, table: &BrTable<'_>) -> wasmparser::Result<()> {
        for depth in table.targets() {
            self.branch(depth?);
        }
        self.branch(table.default());
        Ok(())
    }

    fn read(&mut self, index: u32) {
        let stretch = self.stretch;
        let local = self.local(index);
        local.crosses |= local.written_in != stretch;
    }

    fn write(&mut self, index: u32) {
        self.writes += 1;
        self.local(index).written_in = self.stretch;
    }

    fn local(&mut self, index: u32) -> &mut Local {
        let index = index as usize;
        if index >= self.locals.len() {
            self.locals.resize(index + 1, Local::default());
        }
        &mut self.locals[index]
    }
}

/// These make no node.
fn is_variable_access(operator: &Operator<'_>) -> bool {
    use Operator::{LocalGet, LocalSet, LocalTee};
    matches!(
        operator,
        LocalGet { .. } | LocalSet { .. } | LocalTee { .. }
    )
}
