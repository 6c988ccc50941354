//! Tokens to statements, by recursive descent.

mod scopes;

use self::scopes::Scopes;
use crate::ir::Op;
use crate::lexer::{END_OF_FILE, SyntaxError, Token, tokens};
use crate::syntax::{Branch, Expression, Loop, Statement, Term, Variable};

type Result<T> = std::result::Result<T, SyntaxError>;

/// How deep statements and parentheses may nest. It bounds the stack, since parsing and lowering
/// recurse.
const MAX_NESTING: usize = 1000;

const KEYWORDS: [&str; 9] = [
    "break", "continue", "else", "false", "if", "int", "return", "true", "while",
];

/// By level, from the loosest to the tightest.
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
const LOOSEST: usize = 0;

pub fn parse(source: &str) -> Result<Statement> {
    let tokens = tokens(source)?;
    let mut parser = Parser {
        tokens: &tokens,
        scopes: Scopes::default(),
        assigned: Vec::new(),
        enclosing_loops: 0,
        nesting: 0,
    };
    parser.scopes.declare("arg");
    parser.block(END_OF_FILE)
}

struct Parser<'a> {
    /// What is left to read. The end of the file always stays.
    tokens: &'a [Token<'a>],
    scopes: Scopes<'a>,
    /// The targets of the assignments so far, from which each loop picks its own.
    assigned: Vec<Variable>,
    enclosing_loops: usize,
    nesting: usize,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Token<'a> {
        self.tokens[0]
    }

    fn advance(&mut self) -> Token<'a> {
        let token = self.peek();
        if token.text != END_OF_FILE {
            self.tokens = &self.tokens[1..];
        }
        token
    }

    /// Takes the token, if it is next.
    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.peek().text == text;
        if is_next {
            self.advance();
        }
        is_next
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if !self.eat(text) {
            return Err(self.peek().unexpected(&format!("`{text}`")));
        }
        Ok(())
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.nesting == MAX_NESTING {
            let message = format!("this is nested more than {MAX_NESTING} deep");
            return Err(self.peek().error(message));
        }
        self.nesting += 1;
        let parsed = parse(self);
        self.nesting -= 1;
        parsed
    }

    fn resolve(&self, name: Token<'_>) -> Result<Variable> {
        let variable = self.scopes.find(name.text);
        variable.ok_or_else(|| name.error(format!("`{}` is not declared", name.text)))
    }

    /// Reads statements, and then `closer`.
    fn block(&mut self, closer: &str) -> Result<Statement> {
        let first_local = self.scopes.next_variable();
        let mut statements = Vec::new();
        while !self.eat(closer) {
            if self.peek().text == END_OF_FILE {
                return Err(self.peek().unexpected("`}`"));
            }
            let statement = if self.eat("int") {
                self.declaration(first_local)?
            } else {
                self.nested(Self::statement)?
            };
            statements.push(statement);
        }
        self.scopes.forget_from(first_local);
        Ok(Statement::Block(statements))
    }

    fn declaration(&mut self, first_local: Variable) -> Result<Statement> {
        let name = self.advance();
        if !is_name(name.text) {
            return Err(name.unexpected("a name"));
        }
        if let Some(namesake) = self.scopes.find(name.text)
            && namesake >= first_local
        {
            let message = format!("`{}` is already declared in this scope", name.text);
            return Err(name.error(message));
        }
        let value = if self.eat("=") {
            self.expression(";")?
        } else {
            self.expect(";")?;
            vec![Term::Number(0)]
        };
        // Only now, so that the value cannot use the variable.
        self.scopes.declare(name.text);
        Ok(Statement::Declare(value))
    }

    /// Reads any statement but a declaration.
    fn statement(&mut self) -> Result<Statement> {
        let token = self.advance();
        match token.text {
            ";" => Ok(Statement::EMPTY),
            "{" => self.block("}"),
            "if" => self.if_statement(),
            "while" => self.while_statement(),
            "return" => self.expression(";").map(Statement::Return),
            "break" => self.loop_jump(token, Statement::Break),
            "continue" => self.loop_jump(token, Statement::Continue),
            "int" => Err(token.error("an `int` declaration here needs braces around it")),
            text if is_name(text) => self.assignment(token),
            _ => Err(token.unexpected("a statement")),
        }
    }

    fn loop_jump(&mut self, keyword: Token<'_>, jump: Statement) -> Result<Statement> {
        if self.enclosing_loops == 0 {
            return Err(keyword.error(format!("`{}` is outside any loop", keyword.text)));
        }
        self.expect(";")?;
        Ok(jump)
    }

    fn assignment(&mut self, name: Token<'_>) -> Result<Statement> {
        let variable = self.resolve(name)?;
        self.assigned.push(variable);
        self.expect("=")?;
        let value = self.expression(";")?;
        Ok(Statement::Assign(variable, value))
    }

    fn if_statement(&mut self) -> Result<Statement> {
        self.expect("(")?;
        let condition = self.expression(")")?;
        let then = self.nested(Self::statement)?;
        let otherwise = if self.eat("else") {
            self.nested(Self::statement)?
        } else {
            Statement::EMPTY
        };
        Ok(Statement::If(Box::new(Branch {
            condition,
            then,
            otherwise,
        })))
    }

    fn while_statement(&mut self) -> Result<Statement> {
        self.expect("(")?;
        let condition = self.expression(")")?;
        let first_assignment = self.assigned.len();
        self.enclosing_loops += 1;
        let body = self.nested(Self::statement)?;
        self.enclosing_loops -= 1;
        let assigned = self.assigned_since(first_assignment);
        Ok(Statement::While(Box::new(Loop {
            condition,
            body,
            assigned,
        })))
    }

    /// The variables still in scope that were assigned from the `first` assignment on, each once.
    fn assigned_since(&mut self, first: usize) -> Vec<Variable> {
        let mut variables = self.assigned.split_off(first);
        variables.retain(|&variable| variable < self.scopes.next_variable());
        variables.sort_unstable();
        variables.dedup();
        // An enclosing loop assigns them too.
        self.assigned.extend(&variables);
        variables
    }

    /// Reads an expression, and then `closer`.
    fn expression(&mut self, closer: &str) -> Result<Expression> {
        let mut terms = Vec::new();
        self.binary(LOOSEST, &mut terms)?;
        self.expect(closer)?;
        Ok(terms)
    }

    /// Reads operands that are joined by the operators of this level.
    fn binary(&mut self, level: usize, terms: &mut Expression) -> Result<()> {
        if level == OPERATORS.len() {
            return self.unary(terms);
        }
        self.binary(level + 1, terms)?;
        while let Some(op) = operator(level, self.peek().text) {
            let position = self.advance().position;
            self.binary(level + 1, terms)?;
            terms.push(Term::Apply(op, position));
        }
        Ok(())
    }

    fn unary(&mut self, terms: &mut Expression) -> Result<()> {
        let token = self.advance();
        match token.text {
            "(" => {
                self.nested(|parser| parser.binary(LOOSEST, terms))?;
                self.expect(")")?;
            }
            // `-x` is `0 - x`, and `!x` is `0 == x`.
            "-" | "!" => {
                let op = if token.text == "-" { Op::Sub } else { Op::Eq };
                terms.push(Term::Number(0));
                self.nested(|parser| parser.unary(terms))?;
                terms.push(Term::Apply(op, token.position));
            }
            "true" => terms.push(Term::Number(1)),
            "false" => terms.push(Term::Number(0)),
            text if is_name(text) => terms.push(Term::Read(self.resolve(token)?)),
            _ => terms.push(Term::Number(number(token)?)),
        }
        Ok(())
    }
}

fn operator(level: usize, text: &str) -> Option<Op> {
    let (_, op) = OPERATORS[level]
        .iter()
        .find(|(symbol, _)| *symbol == text)?;
    Some(*op)
}

fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') && !KEYWORDS.contains(&text)
}

fn number(token: Token<'_>) -> Result<i64> {
    let text = token.text;
    if text == END_OF_FILE || !text.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(token.unexpected("an expression"));
    }
    if text.len() > 1 && text.starts_with('0') {
        return Err(token.error(format!("`{text}` has a leading zero")));
    }
    let too_large = |_| token.error(format!("`{text}` is larger than {}", i64::MAX));
    text.parse().map_err(too_large)
}
