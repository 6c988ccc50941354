//! Writing blocks and branches as structured control.
//!
//! It works from a stack of tasks rather than by recursion, since code may nest very deeply.

use node_runtime::flow::{BlockId, CfgEdge};
use node_runtime::prelude::*;
use node_runtime::ssa::{Block, Body, Return};

use super::code::{Code, Construct, Label};
use super::instructions::{Instructions, Transfer};
use super::nesting::Nesting;
use crate::ir::{Exit, Table};
use crate::op::Op;

/// Where control goes if it runs off the end of some code.
#[derive(Clone, Copy, PartialEq)]
enum Next {
    Block(BlockId),
    /// Out of a function that has no results.
    Return,
    /// It must not.
    Nowhere,
}

/// An edge, with the copies that it needs.
struct Way {
    edge: CfgEdge,
    transfers: Vec<Transfer>,
}

/// What it takes to go a way.
enum Effort {
    Nothing,
    Branch(Label),
    Code,
}

/// An open `if`. Its `end` is where its `next` starts, so meanwhile it serves as that one's label.
#[derive(Clone, Copy)]
struct If {
    label: Label,
    next: Next,
    /// The label that it stands in for.
    hidden: Label,
}

enum Task {
    /// A block with all that it dominates, but for those that follow an outer loop.
    Tree(BlockId, Next),
    Go(Way, Next),
    End(Label),
    EndLoop(Label),
    /// The second arm of an `if` whose first has been written.
    Else(If, Way),
    EndIf(If),
}

struct Writer<'a> {
    graph: &'a Graph,
    body: &'a Body<Block>,
    nesting: &'a Nesting,
    instructions: Instructions<'a>,
    code: Code,
    tasks: Vec<Task>,
    /// By labelled block: what a branch forwards to it names.
    forward_labels: Vec<Label>,
    /// By loop header: its `loop`.
    backward_labels: Vec<Label>,
    /// How many `loop`s the end of the code so far is in.
    open_loops: usize,
    /// Whether control can run off the end of the code so far.
    runs_off: bool,
}

pub fn structure(
    graph: &Graph,
    body: &Body<Block>,
    instructions: Instructions<'_>,
    has_results: bool,
) -> Code {
    let count = body.cfg().blocks().len();
    let last = if has_results {
        Next::Nowhere
    } else {
        Next::Return
    };
    let mut writer = Writer {
        graph,
        body,
        nesting: &Nesting::new(graph, body),
        instructions,
        code: Code::with_capacity(2 * graph.len()),
        tasks: vec![Task::Tree(body.cfg().entry(), last)],
        forward_labels: vec![Label::default(); count],
        backward_labels: vec![Label::default(); count],
        open_loops: 0,
        runs_off: false,
    };
    while let Some(task) = writer.tasks.pop() {
        match task {
            Task::Tree(block, next) => writer.write_tree(block, next),
            Task::Go(way, next) => writer.go(&way, next),
            Task::End(label) => writer.code.end(label),
            Task::EndLoop(label) => writer.end_loop(label),
            Task::Else(scope, way) => writer.write_else(scope, way),
            Task::EndIf(scope) => writer.end_if(scope),
        }
    }
    if has_results {
        writer.code.finish_with_results();
    }
    writer.code
}

impl Writer<'_> {
    /// ```text
    /// block block  loop  block  CODE  end INNER  end  end OUTER_0  end OUTER_1
    /// ```
    fn write_tree(&mut self, block: BlockId, next: Next) {
        let followers = self.nesting.followers(block);
        let next = self.open_labels(&followers.outer, next);
        if self.body.cfg().loops().is_header(block) {
            let label = self.code.open(Construct::Loop);
            self.backward_labels[block.index()] = label;
            self.open_loops += 1;
            self.tasks.push(Task::EndLoop(label));
        }
        let next = self.open_labels(&followers.inner, next);

        let graph = self.graph;
        let terminator = self.body.terminator(block);
        if let Some(Table { cases, .. }) = graph.get(terminator) {
            self.write_table(block, cases, next);
        } else if let Some(&Exit { op, .. }) = graph.get(terminator) {
            self.write_final(block, op);
        } else if graph.get::<Return>(terminator).is_none() {
            self.write_branching(block, next);
        } else if next == Next::Return {
            self.write_straight_code(block);
            self.runs_off = true;
        } else {
            self.write_final(block, Op::Return);
        }
    }

    fn write_straight_code(&mut self, block: BlockId) {
        let is_inside_loop = self.open_loops > 0;
        self.instructions
            .write_block(block, is_inside_loop, &mut self.code);
    }

    fn end_loop(&mut self, label: Label) {
        self.code.end(label);
        self.open_loops -= 1;
    }

    /// Opens a `block` for each follower, and returns what comes after the code inside them all.
    fn open_labels(&mut self, followers: &[BlockId], mut next: Next) -> Next {
        for &follower in followers.iter().rev() {
            let label = self.code.open(Construct::Block);
            self.forward_labels[follower.index()] = label;
            self.tasks.push(Task::Tree(follower, next));
            self.tasks.push(Task::End(label));
            next = Next::Block(follower);
        }
        next
    }

    fn write_final(&mut self, block: BlockId, terminator: Op) {
        self.write_straight_code(block);
        self.code.op(terminator);
        self.runs_off = false;
    }

    fn write_branching(&mut self, block: BlockId, next: Next) {
        self.write_straight_code(block);
        let mut edges = self.body.edges(block);
        let first = self.way(edges.next().expect("a branch has a target"));
        match edges.next() {
            Some(second) => self.write_if(first, self.way(second), next),
            None => self.go(&first, next),
        }
    }

    /// An edge that needs code gets a `block` of its own for the table to name.
    fn write_table(&mut self, block: BlockId, cases: &[u32], mut next: Next) {
        let edges: Vec<_> = self.body.edges(block).collect();
        let open = |_| self.code.open(Construct::Block);
        let mut labels: Vec<_> = edges.iter().map(open).collect();
        self.write_straight_code(block);
        for edge in edges {
            let way = self.way(edge);
            let own = labels[edge.index];
            if let Effort::Branch(label) = self.effort(&way, Next::Nowhere) {
                labels[edge.index] = label;
            } else {
                self.tasks.push(Task::Go(way, next));
                next = Next::Nowhere;
            }
            self.tasks.push(Task::End(own));
        }
        let by_case = cases.iter().map(|&case| labels[case as usize]);
        self.code.br_table(by_case.collect());
        self.runs_off = false;
    }

    /// The condition is on the stack.
    fn write_if(&mut self, then: Way, otherwise: Way, next: Next) {
        let ends_in_negation = self.code.last_op() == Some(Op::I32Eqz);
        let should_swap = match (self.effort(&then, next), self.effort(&otherwise, next)) {
            (Effort::Branch(_), Effort::Branch(_)) | (Effort::Code, Effort::Code) => {
                ends_in_negation
            }
            (Effort::Branch(_), _) | (_, Effort::Nothing) => false,
            (_, Effort::Branch(_)) | (Effort::Nothing, Effort::Code) => true,
        };
        let [first, second] = if should_swap {
            self.code.negate();
            [otherwise, then]
        } else {
            [then, otherwise]
        };

        if let Effort::Branch(label) = self.effort(&first, next) {
            self.code.br_if(label);
            return self.go(&second, next);
        }
        let has_one_arm = matches!(self.effort(&second, next), Effort::Nothing);
        let scope = self.open_if(next);
        self.tasks.push(if has_one_arm {
            Task::EndIf(scope)
        } else {
            Task::Else(scope, second)
        });
        self.go(&first, next);
    }

    fn open_if(&mut self, next: Next) -> If {
        let label = self.code.open(Construct::If);
        let mut hidden = label;
        if let Next::Block(block) = next {
            std::mem::swap(&mut hidden, &mut self.forward_labels[block.index()]);
        }
        If {
            label,
            next,
            hidden,
        }
    }

    /// If the first arm never reaches the `end`, the second can follow that.
    fn write_else(&mut self, scope: If, way: Way) {
        if self.runs_off || self.code.is_named(scope.label) {
            self.code.op(Op::Else);
            self.tasks.push(Task::EndIf(scope));
        } else {
            self.end_if(scope);
        }
        self.go(&way, scope.next);
    }

    fn end_if(&mut self, scope: If) {
        self.code.end(scope.label);
        self.runs_off = true;
        if let Next::Block(block) = scope.next {
            self.forward_labels[block.index()] = scope.hidden;
        }
    }

    fn way(&self, edge: CfgEdge) -> Way {
        let transfers = self.instructions.transfers(edge, self.open_loops > 0);
        Way { edge, transfers }
    }

    fn effort(&self, way: &Way, next: Next) -> Effort {
        match self.label_of(way.edge) {
            Some(_) if !way.transfers.is_empty() => Effort::Code,
            Some(_) if next == Next::Block(way.edge.to) => Effort::Nothing,
            Some(label) => Effort::Branch(label),
            None => Effort::Code,
        }
    }

    /// `None` if the target is to be written right at the branch.
    fn label_of(&self, edge: CfgEdge) -> Option<Label> {
        if edge.to <= edge.from {
            return Some(self.backward_labels[edge.to.index()]);
        }
        let is_labelled = self.nesting.is_labelled(edge.to);
        is_labelled.then(|| self.forward_labels[edge.to.index()])
    }

    fn go(&mut self, way: &Way, next: Next) {
        self.instructions
            .write_transfers(&way.transfers, &mut self.code);
        let Some(label) = self.label_of(way.edge) else {
            return self.tasks.push(Task::Tree(way.edge.to, next));
        };
        self.runs_off = next == Next::Block(way.edge.to);
        if !self.runs_off {
            self.code.br(label);
        }
    }
}
