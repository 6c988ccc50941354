//! Each rule agrees with folding.

use node_runtime::RuleTester;

use super::*;
use crate::integer::Arithmetic;

#[rustfmt::skip]
const ARITHMETIC: [Arithmetic; 25] = [
    Add, Sub, Mul, DivS, DivU, RemS, RemU, And, Or, Xor, Shl, ShrS, ShrU, Rotl, Rotr,
    Eq, Ne, LtS, LtU, GtS, GtU, LeS, LeU, GeS, GeU,
];

fn tester(types: &[Ty]) -> RuleTester<'static> {
    let values = [0, 1, -1, 33, i32::MIN.into(), i64::MIN];
    let of_type = |&ty: &Ty| values.map(|value| Int::new(value, ty));
    let constants = types.iter().flat_map(of_type);
    RuleTester::new(identities()).constants(constants)
}

/// Gives the rules that never fitted.
fn untested(tester: RuleTester<'_>) -> Vec<String> {
    let compared = tester.cases(5_000).run().unwrap().into_iter();
    compared.filter(|it| it.1 == 0).map(|it| it.0).collect()
}

#[test]
fn each_rule_agrees_with_folding() {
    let mut testers = Vec::new();
    for ty in [Ty::I32, Ty::I64] {
        let mut tester = tester(&[ty]).operation(move |[x, y, on]| Select { x, y, on, ty });
        for arithmetic in ARITHMETIC {
            let op = arithmetic.on(ty);
            tester = match arithmetic.is_commutative() {
                true => tester.operation(move |[x, y]| Commutative(op, x, y)),
                false => tester.operation(move |[x, y]| Binary(op, x, y)),
            };
        }
        testers.push(tester);
    }
    for widening in [I64ExtendI32S, I64ExtendI32U] {
        let mut tester = tester(&[Ty::I32, Ty::I64]).operation(|[x, y]| Commutative(I64Add, x, y));
        for op in [widening, I32WrapI64, I64Eqz] {
            tester = tester.operation(move |[x]| Unary(op, x));
        }
        testers.push(tester);
    }

    let mut tester = tester(&[Ty::I32]).operation(|[x]| Unary(I32Eqz, x));
    tester = tester.operation(|[x, y]| Binary(I32Sub, x, y));
    tester = tester.operation(|[x, y, on]| Select {
        x,
        y,
        on,
        ty: Ty::I32,
    });
    for op in [I32Add, I32And, I32Xor, I32Eq] {
        tester = tester.operation(move |[x, y]| Commutative(op, x, y));
    }
    testers.push(tester);

    let lists: Vec<_> = testers.into_iter().map(untested).collect();
    // A branch has no value to compare, so the random programs test those rules.
    for rule in lists[0].iter().filter(|it| !it.starts_with("a branch")) {
        let is_tested = lists.iter().any(|list| !list.contains(rule));
        assert!(is_tested, "no expression fitted `{rule}`");
    }
}
