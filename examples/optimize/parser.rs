//! Tokens to statements, with every name resolved.

use std::collections::HashMap;

use crate::ir::Op;
use crate::lexer::{Position, SyntaxError, Token, tokens};

/// How deep statements and parentheses may nest. Parsing and lowering recurse, so this bounds the stack.
const MAX_NESTING: usize = 1000;

const KEYWORDS: [&str; 9] = [
    "break", "continue", "else", "false", "if", "int", "return", "true", "while",
];

/// From the loosest to the tightest.
const OPERATORS: [&[(&str, Op)]; 3] = [
    &[
        ("==", Op::Eq),
        ("!=", Op::Ne),
        ("<", Op::Lt),
        ("<=", Op::Le),
        (">", Op::Gt),
        (">=", Op::Ge),
    ],
    &[("+", Op::Add), ("-", Op::Sub)],
    &[("*", Op::Mul), ("/", Op::Div)],
];

/// A variable's place among those in scope. `arg` is 0.
pub type Variable = usize;

/// In postfix order, so that a long sum is no deep tree.
pub type Expression = Vec<Term>;

pub enum Term {
    Number(i64),
    Read(Variable),
    Apply(Op, Position),
}

pub enum Statement {
    Declare(Expression),
    Assign(Variable, Expression),
    Block(Vec<Statement>),
    If(Expression, Box<[Statement; 2]>),
    /// With the outer variables that the body assigns.
    While(Expression, Box<Statement>, Vec<Variable>),
    Break,
    Continue,
    Return(Expression),
}

pub fn parse(source: &str) -> Result<Statement, SyntaxError> {
    let tokens = tokens(source)?;
    let visible = HashMap::from([("arg", vec![0])]);
    Parser {
        tokens: &tokens,
        names: vec!["arg"],
        visible,
        assigned: Vec::new(),
        loops: 0,
        depth: 0,
    }
    .block("")
}

struct Parser<'a> {
    tokens: &'a [Token<'a>],
    /// The name of each variable in scope, and the variables of each name, the innermost last.
    names: Vec<&'a str>,
    visible: HashMap<&'a str, Vec<Variable>>,
    assigned: Vec<Variable>,
    loops: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn advance(&mut self) -> Token<'a> {
        let token = self.tokens[0];
        self.tokens = &self.tokens[usize::from(!token.text.is_empty())..];
        token
    }

    fn eat(&mut self, text: &str) -> bool {
        self.tokens[0].text == text && self.advance().text == text
    }

    fn expect(&mut self, text: &str) -> Result<(), SyntaxError> {
        if self.eat(text) {
            Ok(())
        } else {
            self.tokens[0].unexpected(&format!("`{text}`"))
        }
    }

    fn nested<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Result<T, SyntaxError>,
    ) -> Result<T, SyntaxError> {
        if self.depth == MAX_NESTING {
            return self.tokens[0].error(format!("this is nested more than {MAX_NESTING} deep"));
        }
        self.depth += 1;
        parse(self).inspect(|_| self.depth -= 1)
    }

    fn block(&mut self, closer: &str) -> Result<Statement, SyntaxError> {
        let (first, mut statements) = (self.names.len(), Vec::new());
        while !self.eat(closer) {
            if self.tokens[0].text.is_empty() {
                return self.tokens[0].unexpected("`}`");
            }
            statements.push(if self.eat("int") {
                self.declaration(first)?
            } else {
                self.nested(Self::arm)?
            });
        }
        for name in self.names.drain(first..) {
            self.visible.entry(name).or_default().pop();
        }
        Ok(Statement::Block(statements))
    }

    fn declaration(&mut self, first_in_scope: Variable) -> Result<Statement, SyntaxError> {
        let name = self.advance();
        if !is_name(name.text) {
            return name.unexpected("a name");
        }
        if self
            .resolve(name)
            .is_ok_and(|variable| variable >= first_in_scope)
        {
            return name.error(format!("`{}` is already declared in this scope", name.text));
        }
        let value = if self.eat("=") {
            self.expression(";")?
        } else {
            self.expect(";").map(|()| vec![Term::Number(0)])?
        };
        self.visible
            .entry(name.text)
            .or_default()
            .push(self.names.len());
        self.names.push(name.text);
        Ok(Statement::Declare(value))
    }

    fn resolve(&self, name: Token<'_>) -> Result<Variable, SyntaxError> {
        let variable = self
            .visible
            .get(name.text)
            .and_then(|variables| variables.last());
        variable.map_or_else(
            || name.error(format!("`{}` is not declared", name.text)),
            |&variable| Ok(variable),
        )
    }

    fn arm(&mut self) -> Result<Statement, SyntaxError> {
        let token = self.advance();
        match token.text {
            ";" => Ok(Statement::Block(Vec::new())),
            "{" => self.block("}"),
            "if" => self.branch(),
            "while" => self.repetition(),
            "return" => self.expression(";").map(Statement::Return),
            "break" | "continue" if self.loops == 0 => {
                token.error(format!("`{}` is outside any loop", token.text))
            }
            "break" => self.expect(";").map(|()| Statement::Break),
            "continue" => self.expect(";").map(|()| Statement::Continue),
            "int" => token.error("an `int` declaration here needs braces around it"),
            name if is_name(name) => {
                let variable = self.resolve(token)?;
                self.assigned.push(variable);
                self.expect("=")
                    .and_then(|()| self.expression(";"))
                    .map(|value| Statement::Assign(variable, value))
            }
            _ => token.unexpected("a statement"),
        }
    }

    fn branch(&mut self) -> Result<Statement, SyntaxError> {
        self.expect("(")?;
        let (condition, then) = (self.expression(")")?, self.nested(Self::arm)?);
        let otherwise = if self.eat("else") {
            self.nested(Self::arm)?
        } else {
            Statement::Block(Vec::new())
        };
        Ok(Statement::If(condition, Box::new([then, otherwise])))
    }

    fn repetition(&mut self) -> Result<Statement, SyntaxError> {
        self.expect("(")?;
        let (condition, first) = (self.expression(")")?, self.assigned.len());
        self.loops += 1;
        let body = self.nested(Self::arm)?;
        self.loops -= 1;
        let mut assigned: Vec<_> = self
            .assigned
            .drain(first..)
            .filter(|&variable| variable < self.names.len())
            .collect();
        assigned.sort_unstable();
        assigned.dedup();
        self.assigned.extend(&assigned);
        Ok(Statement::While(condition, Box::new(body), assigned))
    }

    fn expression(&mut self, closer: &str) -> Result<Expression, SyntaxError> {
        let mut terms = Vec::new();
        self.binary(0, &mut terms)?;
        self.expect(closer).map(|()| terms)
    }

    fn binary(&mut self, level: usize, terms: &mut Expression) -> Result<(), SyntaxError> {
        let Some(operators) = OPERATORS.get(level) else {
            return self.unary(terms);
        };
        self.binary(level + 1, terms)?;
        while let Some(&(_, op)) = operators
            .iter()
            .find(|(symbol, _)| *symbol == self.tokens[0].text)
        {
            let position = self.advance().position;
            self.binary(level + 1, terms)?;
            terms.push(Term::Apply(op, position));
        }
        Ok(())
    }

    fn unary(&mut self, terms: &mut Expression) -> Result<(), SyntaxError> {
        let token = self.advance();
        let term = match token.text {
            "(" => {
                return self
                    .nested(|parser| parser.binary(0, terms))
                    .and_then(|()| self.expect(")"));
            }
            // `-x` is `0 - x`, and `!x` is `0 == x`.
            "-" | "!" => {
                terms.push(Term::Number(0));
                self.nested(|parser| parser.unary(terms))?;
                Term::Apply(
                    if token.text == "-" { Op::Sub } else { Op::Eq },
                    token.position,
                )
            }
            "true" | "false" => Term::Number((token.text == "true").into()),
            name if is_name(name) => Term::Read(self.resolve(token)?),
            _ => Term::Number(number(token)?),
        };
        terms.push(term);
        Ok(())
    }
}

fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') && !KEYWORDS.contains(&text)
}

fn number(token: Token<'_>) -> Result<i64, SyntaxError> {
    if token.text.is_empty() || !token.text.bytes().all(|byte| byte.is_ascii_digit()) {
        return token.unexpected("an expression");
    }
    if token.text.len() > 1 && token.text.starts_with('0') {
        return token.error(format!("`{}` has a leading zero", token.text));
    }
    token
        .text
        .parse()
        .or_else(|_| token.error(format!("`{}` is larger than {}", token.text, i64::MAX)))
}
