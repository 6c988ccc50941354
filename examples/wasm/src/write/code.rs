//! Structured code whose branches name labels, so that a `block` which none names can be left out.

use wasm_encoder::{BlockType, Function};

use crate::integer;
use crate::op::Op;

#[derive(Clone, Copy, Default)]
pub struct Label(usize);

#[derive(Clone, Copy, PartialEq)]
pub enum Construct {
    Block,
    Loop,
    If,
}

enum Step {
    Op(Op),
    Open(Label),
    End(Label),
    Br(Label),
    BrIf(Label),
    /// The default is last.
    BrTable(Box<[Label]>),
}

struct Scope {
    construct: Construct,
    is_named: bool,
}

pub struct Code {
    steps: Vec<Step>,
    /// By label.
    scopes: Vec<Scope>,
}

impl Code {
    pub fn with_capacity(steps: usize) -> Self {
        Code {
            steps: Vec::with_capacity(steps),
            scopes: Vec::new(),
        }
    }

    pub fn op(&mut self, op: Op) {
        self.steps.push(Step::Op(op));
    }

    pub fn last_op(&self) -> Option<Op> {
        match self.steps.last()? {
            &Step::Op(op) => Some(op),
            _ => None,
        }
    }

    /// Turns around the condition on the stack, if possible by changing the step that made it.
    pub fn negate(&mut self) {
        let last = self.last_op();
        if last == Some(Op::I32Eqz) {
            self.steps.pop();
        } else if let Some(opposite) = last.and_then(integer::negation) {
            self.steps.pop();
            self.op(opposite);
        } else {
            self.op(Op::I32Eqz);
        }
    }

    pub fn open(&mut self, construct: Construct) -> Label {
        let label = Label(self.scopes.len());
        self.scopes.push(Scope {
            construct,
            is_named: false,
        });
        self.steps.push(Step::Open(label));
        label
    }

    pub fn end(&mut self, label: Label) {
        self.steps.push(Step::End(label));
    }

    pub fn br(&mut self, label: Label) {
        self.scopes[label.0].is_named = true;
        self.steps.push(Step::Br(label));
    }

    pub fn br_if(&mut self, label: Label) {
        self.scopes[label.0].is_named = true;
        self.steps.push(Step::BrIf(label));
    }

    pub fn br_table(&mut self, labels: Box<[Label]>) {
        for label in &labels {
            self.scopes[label.0].is_named = true;
        }
        self.steps.push(Step::BrTable(labels));
    }

    /// Whether a branch names the label so far.
    pub fn is_named(&self, label: Label) -> bool {
        self.scopes[label.0].is_named
    }

    /// Ends the code of a function that has results. All its paths end in a branch or a `return`.
    pub fn finish_with_results(&mut self) {
        match self.steps.last() {
            Some(Step::Op(Op::Return)) => _ = self.steps.pop(),
            // Validation takes any `end` to be reached.
            Some(Step::End(_)) => self.op(Op::Unreachable),
            _ => {}
        }
    }

    pub fn encode(&self, function: &mut Function) {
        // By label: how many constructs are open inside the function, with its own.
        let mut levels = vec![0; self.scopes.len()];
        let mut level = 0;
        for step in &self.steps {
            let depth = |label: &Label| level - levels[label.0];
            match step {
                &Step::Op(op) => encode_op(op, function),
                Step::Open(label) | Step::End(label) if self.is_left_out(*label) => {}
                Step::Open(label) => {
                    level += 1;
                    levels[label.0] = level;
                    let mut sink = function.instructions();
                    match self.scopes[label.0].construct {
                        Construct::Block => sink.block(BlockType::Empty),
                        Construct::Loop => sink.loop_(BlockType::Empty),
                        Construct::If => sink.if_(BlockType::Empty),
                    };
                }
                Step::End(_) => {
                    level -= 1;
                    function.instructions().end();
                }
                Step::Br(label) => _ = function.instructions().br(depth(label)),
                Step::BrIf(label) => _ = function.instructions().br_if(depth(label)),
                Step::BrTable(labels) => {
                    let (default, cases) = labels.split_last().expect("a table has a default");
                    let mut sink = function.instructions();
                    sink.br_table(cases.iter().map(depth), depth(default));
                }
            }
        }
        function.instructions().end();
    }

    fn is_left_out(&self, label: Label) -> bool {
        let scope = &self.scopes[label.0];
        scope.construct == Construct::Block && !scope.is_named
    }
}

/// Over half of all operators are among the first four, which are spared a general `Instruction`.
fn encode_op(op: Op, function: &mut Function) {
    match op {
        Op::LocalGet { local_index } => _ = function.instructions().local_get(local_index),
        Op::LocalSet { local_index } => _ = function.instructions().local_set(local_index),
        Op::LocalTee { local_index } => _ = function.instructions().local_tee(local_index),
        Op::I32Const { value } => _ = function.instructions().i32_const(value),
        _ => _ = function.instruction(&op.instruction()),
    }
}
