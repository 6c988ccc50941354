//! The guest language's values and arithmetic, which know nothing of the tree.

use std::fmt;
use std::sync::Arc;

use node_runtime::PhaseResult;

#[derive(Clone, PartialEq)]
pub enum Value {
    Integer(i64),
    Real(f64),
    Text(Arc<str>),
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Integer(number) => number.fmt(f),
            Value::Real(number) => number.fmt(f),
            Value::Text(text) => text.fmt(f),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Op {
    Add,
    Sub,
    Mul,
    Less,
}

impl Op {
    /// `None` unless both values and the result are integers.
    pub fn on_integers(self, values: &[Value; 2]) -> Option<Value> {
        let [Value::Integer(x), Value::Integer(y)] = *values else {
            return None;
        };
        let result = match self {
            Op::Add => x.checked_add(y)?,
            Op::Sub => x.checked_sub(y)?,
            Op::Mul => x.checked_mul(y)?,
            Op::Less => (x < y).into(),
        };
        Some(Value::Integer(result))
    }

    pub fn on_anything(self, values: &[Value; 2]) -> PhaseResult<Value> {
        if let Some(result) = self.on_integers(values) {
            return Ok(result);
        }
        if let (Op::Add, [Value::Text(x), Value::Text(y)]) = (self, values) {
            return Ok(Value::Text(format!("{x}{y}").into()));
        }
        let x = self.real_operand(&values[0])?;
        let y = self.real_operand(&values[1])?;
        Ok(match self {
            Op::Add => Value::Real(x + y),
            Op::Sub => Value::Real(x - y),
            Op::Mul => Value::Real(x * y),
            Op::Less => Value::Integer((x < y).into()),
        })
    }

    fn real_operand(self, value: &Value) -> Result<f64, String> {
        match *value {
            Value::Integer(number) => Ok(number as f64),
            Value::Real(number) => Ok(number),
            Value::Text(_) => Err(format!("{self:?} does not take {value:?}")),
        }
    }
}
