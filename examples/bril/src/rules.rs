//! Algebra. Folding needs no rule, since each class declares its own.

use node_runtime::prelude::*;

use crate::ir::{Add, And, Bool, Branch, Div, Eq, Int, Mul, Not, Or, PtrAdd, Sub};

#[node_runtime::rules]
pub fn algebra(node: NodeId) {
    match node {
        Add { x, y: Int(0) } | Sub { x, y: Int(0) } => x,
        Mul { x, y: Int(1) } | Div { x, y: Int(1) } => x,
        Mul { y: Int(0), .. } => Int(0),
        Sub { x, y: x } => Int(0),
        Eq { x, y: x } => Bool(true),
        And { x, y: x } | Or { x, y: x } | Not(Not(x)) => x,
        Eq {
            x: Sub { x, y },
            y: Int(0),
        } => Eq { x, y },
        PtrAdd(pointer, Int(0), _) => pointer,
        Branch {
            on: Not(on),
            then,
            otherwise,
        } => Branch {
            on,
            then: otherwise,
            otherwise: then,
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rules_on_a_pointer_and_a_branch_keep_their_meaning() -> PhaseResult {
        let mut module = node_runtime::ssa::Module::parse(
            "function @f(%p: ptr(int), %c: bool) -> ptr(int) {
              %same = ptradd %p, int(0) : ptr(int)
              %next = ptradd %same, int(1) : ptr(int)
              %not = not %c
              br %not, ^end(%same), ^end(%next)
            ^end(%q: ptr(int)):
              return %q }",
        )?;
        Context::new().run(&mut algebra(), module.function_mut("f").unwrap())?;
        assert!(module.to_string().contains("br %c, ^end(%next), ^end(%p)"));
        Ok(())
    }

    #[test]
    fn each_rule_agrees_with_folding() -> PhaseResult {
        let tester = node_runtime::RuleTester::new(algebra())
            .constants([0, 1, -1, 7, i64::MIN].map(Int))
            .constants([false, true].map(Bool))
            .operation(|[x, y]| Add { x, y })
            .operation(|[x, y]| Sub { x, y })
            .operation(|[x, y]| Mul { x, y })
            .operation(|[x, y]| Div { x, y })
            .operation(|[x, y]| Eq { x, y })
            .operation(|[x, y]| And { x, y })
            .operation(|[x, y]| Or { x, y })
            .operation(|[x]| Not(x));
        let compared = tester.cases(2_000).run()?;
        // A pointer and a branch have no constant to compare.
        let untested = compared.values().filter(|&&count| count == 0);
        assert_eq!(untested.count(), 2, "{compared:?}");
        Ok(())
    }
}
