//! Statements to a graph in SSA form. It optimises nothing, so that the passes have work to show.

use std::sync::Arc;

use node_runtime::prelude::*;
use node_runtime::{Location, Result};

use crate::ir::{Arg, Binary, Const, If, Jump, Merge, Phi, Return, Start, ValueId};
use crate::lexer::Position;
use crate::syntax::{Branch, Expression, Loop, Statement, Term};

pub struct Lower<'a> {
    pub program: &'a Statement,
    /// The source's name, for the nodes' locations.
    pub file: &'a str,
}

#[phase(required)]
impl Phase for Lower<'_> {
    fn run(&mut self, graph: &mut Graph, _: &mut Context) -> PhaseResult {
        let start = graph.add(Start { next: None })?;
        let argument = graph.add(Arg)?;
        let path = Path {
            end: OpenEdge::Start(start),
            variables: vec![argument.upcast()],
        };
        let mut builder = Builder {
            graph,
            file: self.file.into(),
            loop_jumps: LoopJumps::default(),
        };
        // A program that ends without `return` gives 0.
        if let Some(path) = builder.statement(self.program, path)? {
            builder.return_statement(&vec![Term::Number(0)], path)?;
        }
        Ok(())
    }
}

/// A successor edge that is still to be set.
#[derive(Clone, Copy)]
enum OpenEdge {
    Start(Id<Start>),
    Merge(Id<Merge>),
    Then(Id<If>),
    Otherwise(Id<If>),
}

/// Where control has got to, and each variable's value there.
struct Path {
    end: OpenEdge,
    variables: Vec<ValueId>,
}

/// The paths that leave and repeat a loop.
#[derive(Default)]
struct LoopJumps {
    breaks: Vec<Path>,
    continues: Vec<Path>,
}

struct Builder<'a> {
    graph: &'a mut Graph,
    file: Arc<str>,
    /// Those of the innermost loop.
    loop_jumps: LoopJumps,
}

impl Builder<'_> {
    /// Returns the path that goes on after the statement, if one does.
    fn statement(&mut self, statement: &Statement, mut path: Path) -> Result<Option<Path>> {
        match statement {
            Statement::Declare(value) => {
                let value = self.expression(value, &path)?;
                path.variables.push(value);
                Ok(Some(path))
            }
            Statement::Assign(variable, value) => {
                path.variables[*variable] = self.expression(value, &path)?;
                Ok(Some(path))
            }
            Statement::Block(statements) => self.block(statements, path),
            Statement::If(branch) => self.if_statement(branch, path),
            Statement::While(repeated) => self.while_statement(repeated, path),
            Statement::Break => {
                self.loop_jumps.breaks.push(path);
                Ok(None)
            }
            Statement::Continue => {
                self.loop_jumps.continues.push(path);
                Ok(None)
            }
            Statement::Return(value) => {
                self.return_statement(value, path)?;
                Ok(None)
            }
        }
    }

    fn block(&mut self, statements: &[Statement], mut path: Path) -> Result<Option<Path>> {
        let outer_variables = path.variables.len();
        for statement in statements {
            let Some(next) = self.statement(statement, path)? else {
                return Ok(None);
            };
            path = next;
        }
        path.variables.truncate(outer_variables);
        Ok(Some(path))
    }

    fn if_statement(&mut self, branch: &Branch, path: Path) -> Result<Option<Path>> {
        let outer_variables = path.variables.len();
        let [then, otherwise] = self.fork(&branch.condition, path)?;
        let mut ends = Vec::new();
        ends.extend(self.statement(&branch.then, then)?);
        ends.extend(self.statement(&branch.otherwise, otherwise)?);
        self.join(ends, outer_variables)
    }

    fn while_statement(&mut self, repeated: &Loop, mut path: Path) -> Result<Option<Path>> {
        let outer_variables = path.variables.len();

        // Enter the header, where a phi takes over each variable that the body assigns.
        let header = self.graph.add(Merge::loop_header())?;
        self.jump(&path, header)?;
        path.end = OpenEdge::Merge(header);
        let mut phis = Vec::new();
        for &variable in &repeated.assigned {
            let phi = self.phi(header, vec![path.variables[variable]])?;
            path.variables[variable] = phi.upcast();
            phis.push((variable, phi));
        }

        // A false condition is the first way out, and the body's end is the last way back.
        let [inside, exit] = self.fork(&repeated.condition, path)?;
        let outer_jumps = std::mem::take(&mut self.loop_jumps);
        self.loop_jumps.breaks.push(exit);
        if let Some(end) = self.statement(&repeated.body, inside)? {
            self.loop_jumps.continues.push(end);
        }
        let jumps = std::mem::replace(&mut self.loop_jumps, outer_jumps);

        for back in &jumps.continues {
            self.jump(back, header)?;
            for &(variable, phi) in &phis {
                let value = back.variables[variable];
                self.graph.push(phi, Phi::VALUES, value)?;
            }
        }
        self.join(jumps.breaks, outer_variables)
    }

    fn return_statement(&mut self, value: &Expression, path: Path) -> Result<()> {
        let value = self.expression(value, &path)?;
        self.append(path.end, Return { value })?;
        Ok(())
    }

    fn expression(&mut self, expression: &Expression, path: &Path) -> Result<ValueId> {
        let mut stack = Vec::new();
        for term in expression {
            let value = match *term {
                Term::Number(value) => self.graph.unique(Const { value })?.upcast(),
                Term::Read(variable) => path.variables[variable],
                Term::Apply(op, position) => {
                    let y = stack.pop().expect("an operator follows its operands");
                    let x = stack.pop().expect("an operator follows its operands");
                    self.binary(Binary { op, x, y }, position)?
                }
            };
            stack.push(value);
        }
        Ok(stack[0])
    }

    fn binary(&mut self, node: Binary, position: Position) -> Result<ValueId> {
        let id = self.graph.add(node)?;
        let location = Location::new(self.file.clone(), position.line, position.column);
        self.graph.set_location(id, location)?;
        Ok(id.upcast())
    }

    fn phi(&mut self, merge: Id<Merge>, values: Vec<ValueId>) -> Result<Id<Phi>> {
        self.graph.add(Phi { merge, values })
    }

    /// Adds a control node, and points the open edge at it.
    fn append<T: Node>(&mut self, end: OpenEdge, node: T) -> Result<Id<T>> {
        let id = self.graph.add(node)?;
        match end {
            OpenEdge::Start(start) => self.graph.set(start, Start::NEXT, id)?,
            OpenEdge::Merge(merge) => self.graph.set(merge, Merge::NEXT, id)?,
            OpenEdge::Then(branch) => self.graph.set(branch, If::THEN, id)?,
            OpenEdge::Otherwise(branch) => self.graph.set(branch, If::OTHERWISE, id)?,
        }
        Ok(id)
    }

    /// Returns the path on which the condition holds, and the one on which it does not.
    fn fork(&mut self, condition: &Expression, path: Path) -> Result<[Path; 2]> {
        let node = If {
            condition: self.expression(condition, &path)?,
            then: None,
            otherwise: None,
        };
        let branch = self.append(path.end, node)?;
        let then = Path {
            end: OpenEdge::Then(branch),
            variables: path.variables.clone(),
        };
        let otherwise = Path {
            end: OpenEdge::Otherwise(branch),
            variables: path.variables,
        };
        Ok([then, otherwise])
    }

    fn jump(&mut self, path: &Path, merge: Id<Merge>) -> Result<()> {
        let target = Some(merge);
        let jump = self.append(path.end, Jump { target })?;
        self.graph.push(merge, Merge::JUMPS, jump)
    }

    /// Merges the paths, with a phi for each outer variable on which they differ.
    fn join(&mut self, mut paths: Vec<Path>, outer_variables: usize) -> Result<Option<Path>> {
        for path in &mut paths {
            path.variables.truncate(outer_variables);
        }
        if paths.len() < 2 {
            return Ok(paths.pop());
        }
        let merge = self.graph.add(Merge::forward())?;
        for path in &paths {
            self.jump(path, merge)?;
        }
        let mut variables = paths[0].variables.clone();
        for (variable, value) in variables.iter_mut().enumerate() {
            let arriving = paths.iter().map(|path| path.variables[variable]);
            if arriving.clone().any(|other| other != *value) {
                *value = self.phi(merge, arriving.collect())?.upcast();
            }
        }
        let end = OpenEdge::Merge(merge);
        Ok(Some(Path { end, variables }))
    }
}
