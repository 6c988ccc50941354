//! What the passes and the checker make of the keys.

use arith_dialect::{Bool, Int, Scalar};
use insta::assert_snapshot;
use node_runtime::ssa::{self, Standard, Type};
use node_runtime::{AnyConstant, ErrorKind, FaultKind, prelude::*};

use crate::{faults, parse};

#[test]
fn the_checker_names_the_class_the_field_both_types_and_the_place() {
    let text = "function @f(%c: Bool, %p: Pointer(Cell::Float)) -> Int {
  %a = add %c, float(1.0)
  %b = sum int(1), %c
  %nothing = print %a
  %d = mul %nothing, int(2)
  %e = mem.load %p : Scalar::Float
  %pair = call @pair() : Int, Int
  print %pair
  branch %a, ^next(%c), ^next()
^next(%x: Int):
  return %c
}
function @pair() -> Int, Int";
    assert_snapshot!(faults(text));
    let found = ssa::Module::parse(text).unwrap().verify().unwrap_err();
    let field = found[0].field.unwrap();
    assert_eq!((found[0].kind, field.name()), (FaultKind::Type, "x"));
}

trait Number: Clone + Eq + std::hash::Hash + std::fmt::Debug + Send + Sync + 'static {
    const TYPE: Scalar;
    fn doubled(&self) -> Self;
}

impl Number for u8 {
    const TYPE: Scalar = Scalar::Int;

    fn doubled(&self) -> u8 {
        self.wrapping_mul(2)
    }
}

#[derive(Node)]
#[node(constant, result = T::TYPE)]
struct Literal<T: Number>(T);

#[derive(Node)]
#[node(pure, types(0 = T::TYPE), result = T::TYPE)]
#[node(fold = |_, x: &Literal<T>| Some(Literal(x.0.doubled())))]
struct Double<T: Number>(#[input] NodeId, std::marker::PhantomData<T>);

#[test]
fn the_keys_work_on_generic_classes() -> PhaseResult {
    let mut graph = Graph::new();
    let function = ssa::Function::new("f", [], [Scalar::Int.into()]);
    let (mut builder, _) = ssa::Builder::function(&mut graph, function)?;
    let x = builder.emit(&mut graph, Literal(21u8))?;
    let doubled = builder.emit(&mut graph, Double::<u8>(x, Default::default()))?;
    let end = builder.emit(
        &mut graph,
        ssa::Return {
            values: vec![doubled],
        },
    )?;
    assert!(
        builder
            .emit(&mut graph, ssa::Return { values: vec![] })
            .is_err()
    );
    builder.finish(&mut graph)?;

    crate::checking().run(&mut ssa::simplify(Standard), &mut graph)?;
    let result = graph.inputs(end).next().unwrap();
    assert!(matches!(graph.get(result), Some(Literal(42u8))));
    assert_eq!(graph.type_of(result), Some(Type::from(Scalar::Int)));
    Ok(())
}

#[test]
fn a_constant_never_enters_a_block() -> PhaseResult {
    let mut module = parse("function @f(%x: Int) -> Int {\n %y = add %x, %x\n return %y }");
    let graph = module.function_mut("f").unwrap();
    let sum = graph.nodes_of::<arith_dialect::Add>().next().unwrap();
    let fresh = graph.unique(Int(9))?;
    assert_eq!(
        graph.replace(sum, fresh).unwrap_err().kind(),
        ErrorKind::InUse
    );
    graph.supersede(sum, fresh)?;
    assert_eq!(graph.parent(fresh), None);

    let end = graph.users(fresh).next().unwrap();
    graph.insert_before(end, fresh)?;
    let faults = module.verify().unwrap_err().to_string();
    assert!(
        faults.contains("is a constant, which is never in a block"),
        "{faults}"
    );
    Ok(())
}

#[test]
fn constants_are_equal_as_value_numbering_has_it() {
    let float = |value| AnyConstant::from(arith_dialect::Float(value));
    assert!(float(f64::NAN) == float(f64::NAN) && float(0.0) != float(-0.0));
    assert_ne!(AnyConstant::from(Int(1)), Bool(true).into());
}

#[test]
fn a_long_chain_of_borrowed_types_is_checked_without_recursion() {
    let mut text = "function @f(%v0: Int) -> Int {\n".to_owned();
    for number in 0..50_000 {
        text += &format!("%v{} = mul %v{number}, %v{number}\n", number + 1);
    }
    text += "return %v50000 }";
    assert_eq!(parse(&text).function("f").unwrap().len(), 50_004);
}

#[test]
fn many_types_of_one_kind_stay_distinct_on_any_thread() {
    #[derive(Type, Clone, Debug, PartialEq, Eq, Hash)]
    struct Width(u32);

    let all = || Vec::from_iter((0..500).map(|bits| Type::from(Width(bits))));
    let [first, second] = std::thread::scope(|scope| {
        [scope.spawn(all), scope.spawn(all)].map(|it| it.join().unwrap())
    });
    assert_eq!(first, second);
    assert!(first.iter().zip(0..).all(|(&ty, bits)| ty == Width(bits)));
}
