//! Edges inside the user's own types. tests/model has the random edits, and tests/shapes the
//! awkward declarations.

use std::panic::{AssertUnwindSafe, catch_unwind};

use node_runtime::prelude::*;
use node_runtime::{Arity, Edges, ErrorKind, FieldKind, Nesting, Result};

#[derive(Edges, Clone, Debug, PartialEq)]
struct Target {
    #[successor]
    block: Id<Block>,
    #[edges]
    arguments: Vec<Operand>,
    weight: u32,
}

/// A value, or a number.
#[derive(Edges, Clone, Debug, PartialEq)]
enum Operand {
    Value(#[input] NodeId),
    Immediate(i64),
}

#[derive(Node, Clone, Debug, PartialEq)]
struct Switch {
    #[input]
    on: NodeId,
    #[edges]
    cases: Vec<Target>,
    #[edges]
    otherwise: Option<Target>,
    note: u8,
}

#[derive(Node)]
struct Block;

#[derive(Node)]
struct Parameter;

struct Sample {
    graph: Graph,
    block: Id<Block>,
    x: NodeId,
    y: NodeId,
    switch: Id<Switch>,
}

/// A switch on `x` whose third case passes `y`.
fn sample() -> Result<Sample> {
    let mut graph = Graph::new();
    let block = graph.add(Block)?;
    let x = graph.add(Parameter)?.into();
    let y = graph.add(Parameter)?.into();
    let target = |arguments| Target {
        block,
        arguments,
        weight: 1,
    };
    let switch = graph.add(Switch {
        on: x,
        cases: vec![
            target(vec![]),
            target(vec![Operand::Immediate(3)]),
            target(vec![Operand::Value(y), Operand::Value(x)]),
        ],
        otherwise: None,
        note: 0,
    })?;
    Ok(Sample {
        graph,
        block,
        x,
        y,
        switch,
    })
}

#[test]
fn nested_edges_are_the_nodes_own_in_declaration_order() -> Result<()> {
    let Sample {
        graph,
        block,
        x,
        y,
        switch,
    } = sample()?;
    assert!(graph.inputs(switch).eq([x, y, x]) && graph[switch].inputs().eq([x, y, x]));
    assert!(graph.successors(switch).eq([block; 3]));
    let paths: Vec<_> = graph.edges(switch).map(|edge| edge.path(&graph)).collect();
    assert_eq!(
        paths.join(" "),
        "on cases[0].block cases[1].block cases[2].block \
         cases[2].arguments[0] cases[2].arguments[1]"
    );
    assert_eq!(graph.targets(switch, Target::BLOCK).len(), 3);
    let data = graph
        .data(switch)
        .map(|(field, value)| format!("{}={value:?}", field.name()));
    assert_eq!(
        Vec::from_iter(data),
        ["weight=1", "0=3", "weight=1", "weight=1", "note=0"]
    );
    Ok(())
}

#[test]
fn the_descriptor_describes_the_shape() {
    let cases = Switch::class().field("cases").unwrap();
    assert_eq!(
        (cases.kind(), cases.arity()),
        (FieldKind::Nested, Arity::List)
    );
    let Some(Nesting::List(Nesting::Type(target))) = cases.nesting() else {
        panic!("{:?}", cases.nesting())
    };
    assert!(target.name() == "Target" && !target.is_enum());

    let arguments = &target.variants()[0].fields()[1];
    let operand = arguments.nesting().unwrap().innermost();
    let variants = operand.variants().iter().map(|variant| variant.name());
    assert!(variants.eq(["Value", "Immediate"]));
    assert_eq!(operand.doc(), "A value, or a number.");

    let names: Vec<_> = Switch::class().all_fields().map(|it| it.name()).collect();
    assert_eq!(
        names.join(" "),
        "on cases otherwise note block arguments weight 0 0"
    );
}

#[test]
fn refusals_and_faults_say_where_the_edge_sits() -> Result<()> {
    #[derive(Edges)]
    struct Exit(#[successor(required)] Option<NodeId>, u8);
    #[derive(Node)]
    struct Fork(#[edges] [[Exit; 1]; 2]);

    let Sample {
        mut graph,
        block,
        x,
        y,
        switch,
    } = sample()?;
    let stale = graph.uses(y).next().unwrap();
    let in_use = graph.remove(y).unwrap_err();
    let wrong_class = graph.replace(block, x).unwrap_err();
    graph.update(switch, |switch| switch.cases.truncate(1))?;
    let stale = graph.set_edge(stale, x).unwrap_err();
    graph.add(Fork([[Exit(Some(x), 0)], [Exit(None, 0)]]))?;
    let missing = graph.verify().unwrap_err();
    insta::assert_snapshot!(format!("{in_use:?}\n{wrong_class:?}\n{stale:?}\n{missing}"));
    Ok(())
}

#[test]
fn a_refused_update_puts_back_the_whole_struct() -> Result<()> {
    let Sample {
        mut graph, switch, ..
    } = sample()?;
    let before = graph[switch].clone();
    let spoil = |switch: &mut Switch| {
        switch.note += 1;
        switch.cases[1].weight = 9;
        switch.otherwise = switch.cases.pop();
        switch.cases[0]
            .arguments
            .push(Operand::Value(NodeId::from_index(99)));
    };
    let error = graph.update(switch, spoil).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::DeadNode);
    assert!(
        error
            .to_string()
            .starts_with("`cases[0].arguments[0]` of %3 (Switch)")
    );

    let panics = |switch: &mut Switch| {
        switch.cases[1].weight = 9;
        panic!("on purpose");
    };
    assert!(catch_unwind(AssertUnwindSafe(|| graph.update(switch, panics))).is_err());
    assert_eq!(graph[switch], before);
    assert!(graph.verify().is_ok());
    Ok(())
}

#[derive(Edges)]
enum Operation {
    #[edges(commutative(0, 1))]
    Add(#[input] NodeId, #[input] NodeId),
    Subtract(#[input] NodeId, #[input] NodeId),
    Real {
        value: f64,
        #[data(no_compare)]
        spelling: &'static str,
    },
}

#[derive(Node)]
#[node(value_number)]
struct Instruction(#[edges] Operation);

#[test]
fn variants_and_data_count_in_value_numbering() -> Result<()> {
    use Operation::{Add, Real, Subtract};
    let Sample {
        mut graph, x, y, ..
    } = sample()?;
    let real = |value, spelling| Real { value, spelling };
    let operations = [
        Add(x, y),
        Add(y, x),
        Subtract(x, y),
        Subtract(y, x),
        real(f64::NAN, "nan"),
        real(f64::NAN, "NaN"),
        real(0.0, ""),
        real(-0.0, ""),
    ];
    let ids = operations.map(|it| graph.unique(Instruction(it)).unwrap().index());
    assert_eq!(ids, [4, 4, 5, 6, 7, 7, 8, 9]);
    Ok(())
}

#[test]
fn graphs_differ_by_a_variant_or_a_shape_alone() -> Result<()> {
    #[derive(Node)]
    struct Rows(#[edges] Vec<Vec<Option<Operation>>>);
    type Make = fn(NodeId) -> Vec<Vec<Option<Operation>>>;

    let makers: [Make; 4] = [
        |x| vec![vec![Some(Operation::Add(x, x))], vec![]],
        |x| vec![vec![], vec![Some(Operation::Add(x, x))]],
        |x| vec![vec![None], vec![Some(Operation::Add(x, x))]],
        |x| vec![vec![Some(Operation::Subtract(x, x))], vec![]],
    ];
    let graphs = makers.map(|make| {
        let mut graph = Graph::new();
        let x = graph.add(Parameter).unwrap().into();
        graph.add(Rows(make(x))).unwrap();
        graph
    });
    for (i, ours) in graphs.iter().enumerate() {
        for (j, theirs) in graphs.iter().enumerate() {
            assert_eq!(ours.structurally_eq(&theirs.clone()), i == j);
        }
    }
    Ok(())
}

#[test]
fn every_shape_prints() -> Result<()> {
    #[derive(Edges)]
    enum Part {
        Nothing,
        Owns(#[child] NodeId, char, #[data(skip)] ()),
        Inner {
            #[edges]
            part: Box<Part>,
        },
    }
    #[derive(Node)]
    struct Whole {
        #[edges]
        parts: [Part; 2],
        #[edges]
        maybe: Vec<Option<Option<Part>>>,
    }

    let Sample { mut graph, x, .. } = sample()?;
    let part = Box::new(Part::Owns(x, 'x', ()));
    let whole = graph.add(Whole {
        parts: [Part::Nothing, Part::Inner { part }],
        maybe: vec![None, Some(None), Some(Some(Part::Nothing))],
    })?;
    let field = graph.display_field(whole, &Whole::class().fields()[1]);
    insta::assert_snapshot!(format!("{graph}\n{field}\n\n{}", graph.display_tree(whole)));
    Ok(())
}

#[test]
fn the_control_version_follows_targets_but_not_their_arguments() -> Result<()> {
    let Sample {
        mut graph,
        y,
        switch,
        ..
    } = sample()?;
    let version = graph.control_version();
    graph.update(switch, |switch| {
        switch.cases[0].arguments.push(Operand::Value(y))
    })?;
    assert_eq!(graph.control_version(), version);
    graph.update(switch, |switch| switch.otherwise = switch.cases.pop())?;
    assert_ne!(graph.control_version(), version);
    Ok(())
}

#[test]
fn an_own_edge_stays_valid_when_an_earlier_field_is_reshaped() -> Result<()> {
    #[derive(Node)]
    struct Call(#[edges] Vec<Operand>, #[input] NodeId);

    let Sample {
        mut graph, x, y, ..
    } = sample()?;
    let call = graph.add(Call(Vec::new(), x))?;
    let edge = graph.input_edges(call).next().unwrap();
    graph.update(call, |call| call.0.push(Operand::Value(x)))?;
    assert_eq!(edge.path(&graph), "1");
    graph.set_edge(edge, y)?;
    assert!(graph.inputs(call).eq([x, y]));
    Ok(())
}
