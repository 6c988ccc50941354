//! Which variable a name means.
//!
//! ```text
//! int a; { int b; int a; }
//!
//! names     | arg | a | b | a |
//! by_name   { arg: [0], a: [1, 3], b: [2] }
//! ```

use std::collections::HashMap;

use crate::syntax::Variable;

#[derive(Default)]
pub struct Scopes<'a> {
    /// The name of each variable in scope.
    names: Vec<&'a str>,
    /// The variables of each name, the innermost last.
    by_name: HashMap<&'a str, Vec<Variable>>,
}

impl<'a> Scopes<'a> {
    /// The variable that the next declaration makes. All lower ones are in scope.
    pub fn next_variable(&self) -> Variable {
        self.names.len()
    }

    pub fn declare(&mut self, name: &'a str) {
        let variable = self.next_variable();
        self.by_name.entry(name).or_default().push(variable);
        self.names.push(name);
    }

    pub fn find(&self, name: &str) -> Option<Variable> {
        self.by_name.get(name)?.last().copied()
    }

    /// Ends the scope of `first` and all later variables.
    pub fn forget_from(&mut self, first: Variable) {
        for name in self.names.drain(first..) {
            let forgotten = self.by_name.get_mut(name).and_then(Vec::pop);
            debug_assert!(forgotten >= Some(first));
        }
    }
}
