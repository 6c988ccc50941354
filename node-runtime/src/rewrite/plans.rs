//! Which rules suit each class, kept so that a visit need not ask.
//!
//! ```text
//! rules      0: on Add   1: on Load   2: on Add
//! suiting    [ 0 | 2 | 1 ]
//!             '-Add-' Load
//! ```

use super::instructions::Instructions;
use super::rule::Rule;
use crate::graph::Graph;
use crate::schema::NodeId;

/// What is left to do with a node of one class.
#[derive(Clone, Copy)]
pub struct Plan {
    pub is_instruction: bool,
    /// The part of `suiting` that has yet to be tried.
    next: u32,
    end: u32,
}

#[derive(Default)]
pub struct Plans {
    by_class_number: Vec<Option<Plan>>,
    /// The indices of rules, rising within each class.
    suiting: Vec<usize>,
}

impl Plans {
    /// That for a live node.
    #[inline]
    pub fn of(
        &mut self,
        graph: &Graph,
        id: NodeId,
        rules: &[Rule<'_>],
        instructions: &Instructions,
    ) -> Plan {
        match self.by_class_number.get(graph.class_number(id).index()) {
            Some(&Some(plan)) => plan,
            _ => self.make(graph, id, rules, instructions),
        }
    }

    #[cold]
    fn make(
        &mut self,
        graph: &Graph,
        id: NodeId,
        rules: &[Rule<'_>],
        instructions: &Instructions,
    ) -> Plan {
        let class = graph.class_of(id);
        let start = self.suiting.len();
        for (index, rule) in rules.iter().enumerate() {
            if (rule.accepts)(class) {
                self.suiting.push(index);
            }
        }
        let plan = Plan {
            is_instruction: instructions.include(class),
            next: start as u32,
            end: self.suiting.len() as u32,
        };
        let number = graph.class_number(id).index();
        if self.by_class_number.len() <= number {
            self.by_class_number.resize(number + 1, None);
        }
        self.by_class_number[number] = Some(plan);
        plan
    }

    /// Takes the index of the plan's next rule that is not before `first`.
    #[inline]
    pub fn next_rule(&self, plan: &mut Plan, first: usize) -> Option<usize> {
        while plan.next < plan.end {
            let index = self.suiting[plan.next as usize];
            plan.next += 1;
            if index >= first {
                return Some(index);
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Id, Node};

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
        let found = ids.map(|id| {
            let plan = plans.of(&graph, id, &rules, &Instructions::default());
            [0, 1, 2, 3].map(|first| plans.next_rule(&mut plan.clone(), first))
        });
        assert_eq!(
            found,
            [
                [Some(0), Some(2), Some(2), None],
                [Some(1), Some(1), None, None]
            ]
        );
    }
}
