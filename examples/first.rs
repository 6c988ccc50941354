use node_runtime::{prelude::*, rules, ssa};

#[derive(ssa::Type, Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
struct I64;

#[derive(Node)]
#[node(name = "int", persist, constant, result = I64)]
struct Int(i64);

#[derive(Node)]
#[node(name = "add", persist, pure, commutative(0, 1), types(0 = I64, 1 = I64), result = I64)]
#[node(fold = |_, x: &Int, y: &Int| Some(Int(x.0.wrapping_add(y.0))))]
struct Add(#[input] NodeId, #[input] NodeId);

#[rules]
fn algebra(node: NodeId) {
    match node {
        Add(x, Int(0)) => x,
    }
}

const BEFORE: &str = "\
function @f(%x: I64) -> I64 {
  %zero = add int(5), int(-5)
  %same = add %zero, %x
  %twice = add %same, %x
  return %twice
}
";

const AFTER: &str = "\
function @f(%x: I64) -> I64 {
  %twice = add %x, %x
  return %twice
}
";

fn main() -> PhaseResult {
    let mut module = ssa::Module::parse(BEFORE)?;
    module.verify()?;
    let simplify = || ssa::simplify(ssa::Standard).join(algebra());
    module.optimize(&ssa::catalog(ssa::Standard).with("simplify", simplify))?;
    assert_eq!(module.to_string(), AFTER);
    Ok(())
}
