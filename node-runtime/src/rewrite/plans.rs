//! Which rules suit each class, kept so that a visit need not ask.
//!
//! ```text
//! rules      0: on Add   1: on Load   2: on Add
//! suiting    [ 0 | 2 | 1 ]
//!             '-Add-' Load
//! ```

use std::ops::Range;

use super::rule::Rule;
use crate::schema::StructRef;

#[derive(Default)]
pub struct Plans {
    /// The part of `suiting` for each class that has been met.
    by_class_number: Vec<Option<Range<usize>>>,
    /// The indices of rules, rising within each class.
    suiting: Vec<usize>,
    /// How many rules they were made for.
    rule_count: usize,
}

impl Plans {
    /// Keeps those of earlier runs, unless rules have been added since.
    pub fn prepare(&mut self, rules: &[Rule<'_>]) {
        if self.rule_count != rules.len() {
            *self = Plans::default();
            self.rule_count = rules.len();
        }
    }

    /// The indices of the rules that accept the node, from the index `first` on.
    #[inline]
    pub fn of(&mut self, node: &StructRef<'_>, rules: &[Rule<'_>], first: usize) -> &[usize] {
        let part = match self.by_class_number.get(node.number.index()) {
            Some(Some(part)) => part.clone(),
            _ => self.make(node, rules),
        };
        let all = &self.suiting[part];
        if first == 0 {
            return all;
        }
        &all[all.partition_point(|&index| index < first)..]
    }

    #[cold]
    fn make(&mut self, node: &StructRef<'_>, rules: &[Rule<'_>]) -> Range<usize> {
        let start = self.suiting.len();
        for (index, rule) in rules.iter().enumerate() {
            if (rule.accepts)(node.class) {
                self.suiting.push(index);
            }
        }
        let part = start..self.suiting.len();
        let number = node.number.index();
        if self.by_class_number.len() <= number {
            self.by_class_number.resize(number + 1, None);
        }
        self.by_class_number[number] = Some(part.clone());
        part
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Graph, Id, Node, NodeId};

    #[derive(Node)]
    #[node(crate = crate)]
    struct Add;

    #[derive(Node)]
    #[node(crate = crate)]
    struct Load;

    fn rule_on<T: Node>() -> Rule<'static> {
        Rule::of_closure(String::new(), |_, _: Id<T>| Ok(()))
    }

    #[test]
    fn each_class_gets_its_own_rules_in_order() {
        let mut graph = Graph::new();
        let ids: [NodeId; 2] = [
            graph.add(Add).unwrap().into(),
            graph.add(Load).unwrap().into(),
        ];
        let rules = [rule_on::<Add>(), rule_on::<Load>(), rule_on::<Add>()];
        let mut plans = Plans::default();
        let [add, load] = ids.map(|id| graph.node(id).struct_ref());
        assert_eq!(plans.of(&add, &rules, 0), [0, 2]);
        assert_eq!(plans.of(&load, &rules, 0), [1]);
        assert_eq!(plans.of(&add, &rules, 1), [2]);
        assert!(plans.of(&load, &rules, 2).is_empty());
    }
}
