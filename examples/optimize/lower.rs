//! Statements to a graph in SSA form. It optimises nothing, so that the passes have work to show.

use std::sync::Arc;

use node_runtime::prelude::*;
use node_runtime::{Location, Result};

use crate::ir::{Arg, Binary, Const, If, Jump, Merge, Phi, Return, Start, ValueId};
use crate::parser::{Expression, Statement, Term, Variable};

pub fn lower(program: &Statement, file: &str, graph: &mut Graph) -> Result<()> {
    let start = graph.add(Start { next: None })?;
    let path = Path {
        end: OpenEdge::Start(start),
        variables: vec![graph.add(Arg)?.upcast()],
    };
    let mut lowering = Lowering {
        graph,
        file: file.into(),
        breaks: Vec::new(),
        continues: Vec::new(),
    };
    if let Some(path) = lowering.statement(program, path)? {
        lowering.statement(&Statement::Return(vec![Term::Number(0)]), path)?;
    }
    Ok(())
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

struct Lowering<'a> {
    graph: &'a mut Graph,
    file: Arc<str>,
    /// The paths that leave and repeat the innermost loop.
    breaks: Vec<Path>,
    continues: Vec<Path>,
}

impl Lowering<'_> {
    /// Returns the path that goes on after the statement, if one does.
    fn statement(&mut self, statement: &Statement, mut path: Path) -> Result<Option<Path>> {
        match statement {
            Statement::Declare(value) => path.variables.push(self.expression(value, &path)?),
            Statement::Assign(variable, value) => {
                path.variables[*variable] = self.expression(value, &path)?
            }
            Statement::Block(statements) => {
                let outer = path.variables.len();
                for statement in statements {
                    let Some(next) = self.statement(statement, path)? else {
                        return Ok(None);
                    };
                    path = next;
                }
                path.variables.truncate(outer);
            }
            Statement::If(condition, arms) => {
                let (len, [then, otherwise]) =
                    (path.variables.len(), self.branch(condition, path)?);
                let ends = [
                    self.statement(&arms[0], then)?,
                    self.statement(&arms[1], otherwise)?,
                ];
                return self.join(ends.into_iter().flatten().collect(), len);
            }
            Statement::While(condition, body, assigned) => {
                return self.repetition(condition, body, assigned, path);
            }
            Statement::Break | Statement::Continue => {
                if matches!(statement, Statement::Break) {
                    &mut self.breaks
                } else {
                    &mut self.continues
                }
                .push(path);
                return Ok(None);
            }
            Statement::Return(value) => {
                let value = self.expression(value, &path)?;
                return self.append(path.end, Return { value }).map(|_| None);
            }
        }
        Ok(Some(path))
    }

    fn expression(&mut self, expression: &Expression, path: &Path) -> Result<ValueId> {
        let mut stack = Vec::new();
        for term in expression {
            let value = match *term {
                Term::Number(value) => self.graph.unique(Const { value })?.upcast(),
                Term::Read(variable) => path.variables[variable],
                Term::Apply(op, position) => {
                    let (y, x) = stack
                        .pop()
                        .zip(stack.pop())
                        .expect("an operator follows its operands");
                    let node = self.graph.add(Binary { op, x, y })?;
                    self.graph.set_location(
                        node,
                        Location::new(self.file.clone(), position.line, position.column),
                    )?;
                    node.upcast()
                }
            };
            stack.push(value);
        }
        Ok(stack[0])
    }

    fn append<T: Node>(&mut self, end: OpenEdge, node: T) -> Result<Id<T>> {
        let id = self.graph.add(node)?;
        match end {
            OpenEdge::Start(start) => self.graph.set(start, Start::NEXT, id),
            OpenEdge::Merge(merge) => self.graph.set(merge, Merge::NEXT, id),
            OpenEdge::Then(branch) => self.graph.set(branch, If::THEN, id),
            OpenEdge::Otherwise(branch) => self.graph.set(branch, If::OTHERWISE, id),
        }
        .map(|()| id)
    }

    fn branch(&mut self, condition: &Expression, path: Path) -> Result<[Path; 2]> {
        let condition = self.expression(condition, &path)?;
        let branch = self.append(
            path.end,
            If {
                condition,
                then: None,
                otherwise: None,
            },
        )?;
        Ok(
            [OpenEdge::Then(branch), OpenEdge::Otherwise(branch)].map(|end| Path {
                end,
                variables: path.variables.clone(),
            }),
        )
    }

    fn jump(&mut self, path: &Path, merge: Id<Merge>) -> Result<()> {
        let jump = self.append(
            path.end,
            Jump {
                target: Some(merge),
            },
        )?;
        self.graph.push(merge, Merge::JUMPS, jump)
    }

    /// Merges the paths, with a phi for each of the first `len` variables on which they differ.
    fn join(&mut self, mut paths: Vec<Path>, len: usize) -> Result<Option<Path>> {
        paths
            .iter_mut()
            .for_each(|path| path.variables.truncate(len));
        if paths.len() < 2 {
            return Ok(paths.pop());
        }
        let merge = self.graph.add(Merge {
            jumps: Vec::new(),
            next: None,
            is_loop: false,
        })?;
        paths.iter().try_for_each(|path| self.jump(path, merge))?;
        let mut variables = paths[0].variables.clone();
        for (variable, value) in variables.iter_mut().enumerate() {
            let values = paths.iter().map(|path| path.variables[variable]);
            if values.clone().any(|other| other != *value) {
                *value = self
                    .graph
                    .add(Phi {
                        merge,
                        values: values.collect(),
                    })?
                    .upcast();
            }
        }
        Ok(Some(Path {
            end: OpenEdge::Merge(merge),
            variables,
        }))
    }

    fn repetition(
        &mut self,
        condition: &Expression,
        body: &Statement,
        assigned: &[Variable],
        mut path: Path,
    ) -> Result<Option<Path>> {
        let (len, header) = (
            path.variables.len(),
            self.graph.add(Merge {
                jumps: Vec::new(),
                next: None,
                is_loop: true,
            })?,
        );
        self.jump(&path, header)?;
        let mut phis = Vec::new();
        for &variable in assigned {
            let phi = self.graph.add(Phi {
                merge: header,
                values: vec![path.variables[variable]],
            })?;
            path.variables[variable] = phi.upcast();
            phis.push((variable, phi));
        }
        let [inside, exit] = self.branch(
            condition,
            Path {
                end: OpenEdge::Merge(header),
                ..path
            },
        )?;
        let outer = (
            std::mem::replace(&mut self.breaks, vec![exit]),
            std::mem::take(&mut self.continues),
        );
        let end = self.statement(body, inside)?;
        for back in std::mem::replace(&mut self.continues, outer.1)
            .into_iter()
            .chain(end)
        {
            self.jump(&back, header)?;
            phis.iter().try_for_each(|&(variable, phi)| {
                self.graph.push(phi, Phi::VALUES, back.variables[variable])
            })?;
        }
        let exits = std::mem::replace(&mut self.breaks, outer.0);
        self.join(exits, len)
    }
}
