//! Bril's JSON, as far as the core, float, memory and char parts have it.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::ir::Ty;

#[derive(Serialize, Deserialize)]
pub struct Program {
    pub functions: Vec<Function>,
    /// Whatever else the program has, which is passed on.
    #[serde(flatten)]
    pub others: Map<String, Value>,
}

#[derive(Serialize, Deserialize)]
pub struct Function {
    pub name: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<Argument>,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub ty: Option<Ty>,
    /// Each is read as an [`Item`] later, when an error can name it.
    #[serde(default)]
    pub instrs: Vec<Value>,
}

#[derive(Serialize, Deserialize)]
pub struct Argument {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: Ty,
}

/// A label or an instruction.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Item {
    pub label: Option<String>,
    pub op: String,
    pub dest: Option<String>,
    #[serde(rename = "type")]
    pub ty: Option<Ty>,
    pub args: Vec<String>,
    pub funcs: Vec<String>,
    pub labels: Vec<String>,
    pub value: Value,
}
