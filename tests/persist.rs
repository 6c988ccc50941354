//! Saving and loading. tests/model has the random round trips.

mod common;

use std::collections::{BTreeSet, HashMap};

use common::*;
use node_runtime::persist::{self, from_bytes, from_text, to_bytes, to_text};
use node_runtime::prelude::*;
use node_runtime::{ClassMap, ErrorKind, FaultKind, NodeClass, Result, register_class, registry};
use proptest::prelude::*;

/// Written by the first release. Never regenerate them: every release must open them.
const V1_TEXT: &str = include_str!("fixtures/v1.txt");
const V1_BYTES: &[u8] = include_bytes!("fixtures/v1.bin");

fn only(classes: &[&'static NodeClass]) -> ClassMap {
    classes.iter().copied().collect()
}

#[test]
fn version_1_files_open_whole() -> Result<()> {
    for loaded in [
        from_bytes(V1_BYTES, &ClassMap::from_registry())?,
        parse(V1_TEXT),
    ] {
        let text = to_text(&loaded.graph, &loaded.roots)?;
        assert_eq!(text, V1_TEXT.replace("graph v1", "graph v2"));

        let data = &loaded.graph[loaded.graph.nodes_of::<Data>().next().unwrap()];
        assert!(
            data.reals[0].is_nan()
                && data.reals[1].is_sign_negative()
                && data.nested == Some(None)
                && data.letter == '\n'
        );
    }
    Ok(())
}

#[test]
fn a_two_input_node_takes_three_bytes_and_graphs_share_the_class_table() -> Result<()> {
    let mut graph = Graph::new();
    let first = graph.add(Const { value: 1 })?.into();
    (0..10_000).try_fold(first, |x, _| graph.add(Add { x, y: x }).map(NodeId::from))?;
    let one = to_bytes(&graph, &[first])?;
    assert!(one.len() < 30_200 && one == to_bytes(&graph.clone(), &[first])?);
    let two = persist::many_to_bytes([(&graph, &[first][..]), (&graph, &[])])?;
    assert!(two.len() < one.len() + 30_020);
    let loaded = persist::many_from_bytes(&two, &ClassMap::from_registry())?;
    assert!(
        loaded
            .iter()
            .map(|it| (it.graph.structurally_eq(&graph), it.roots.len()))
            .eq([(true, 1), (true, 0)])
    );
    Ok(())
}

#[test]
fn text_may_be_typed_and_saved_in_many_ways() {
    let expected = parse("%a = Const(value: 1)\n%b = Add(x: %a, y: %a)\nroots %b");
    let loose = "\u{feff}// größe\r\n\r\nroots %Σ,\r\n%Σ=Add( y:%a.1,\r\n\tx:%a.1, ) // sum\r%a.1 = \"Const\"(value: 0x1 // one\n,)";
    let utf16: Vec<u8> = loose.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [loose.as_bytes(), &utf16] {
        let loaded = from_text(bytes, &ClassMap::from_registry()).unwrap();
        assert_eq!(
            to_text(&loaded.graph, &loaded.roots),
            to_text(&expected.graph, &expected.roots)
        );
    }
}

#[test]
fn text_errors_give_the_place_and_a_suggestion() {
    let deep = format!("%a = Const(value: {}", "[".repeat(100_000));
    let texts: [&[u8]; 19] = [
        b"%a = Konst(value: 1)",
        b"%a = Const(valeu: 1)",
        b"%a = Const",
        b"%a = Const(value: 1, value: 2)",
        b"%a = Const(value: \"one\")",
        b"%a = Const(value: 1\n%b = Const(value: 2)",
        b"%a = Const(value: 1)\r\n  %a = Const(value: 2)",
        b"%a = Neg(x: %b)",
        b"%a = Neg(x: _)",
        b"%r = Return(0: _)\n%a = Neg(x: %r)",
        b"%a = Pair(halves: [%a])",
        b"%c = Const(value: 1) %d = Const(value: 1)\n%a = Pair(halves: [%c, %d])\n%b = Pair(halves: [%a, %c])",
        b"%c = Const(value: 1) %d = Const(value: 1)\n%a = Pair(halves: [%c, %b])\n%b = Pair(halves: [%a, %d])",
        b"graph v1\n%a = Const(value: 1)\n",
        b"graph v3\nend",
        b"a = Const(value: 1)",
        b"// caf\xe9",
        V1_BYTES,
        deep.as_bytes(),
    ];
    insta::assert_snapshot!(
        texts
            .map(|text| format!(
                "{:?}",
                from_text(text, &ClassMap::from_registry()).unwrap_err()
            ))
            .join("\n")
    );
}

macro_rules! versions {
    ($($name:ident { $($fields:tt)* })*) => {$(
        #[derive(Node)]
        #[node(name = "Evolving", persist)]
        struct $name { $($fields)* }
    )*};
}

versions! {
    Original { #[input] x: Option<NodeId>, size: u32, tags: Vec<(String, i8)> }
    Reordered { tags: Vec<(String, i8)>, size: u32, #[input] x: Option<NodeId> }
    Added { #[input] x: Option<NodeId>, size: u32, tags: Vec<(String, i8)>, more: bool }
    Dropped { #[input] x: Option<NodeId>, size: u32 }
    Renamed { #[input] x: Option<NodeId>, length: u32, tags: Vec<(String, i8)> }
    Retyped { #[input] x: Option<NodeId>, size: u32, tags: Vec<(String, u8)> }
    Rekinded { #[child] x: Option<NodeId>, size: u32, tags: Vec<(String, i8)> }
}

#[test]
fn a_changed_class_is_an_error_and_a_reordered_one_loads() -> Result<()> {
    let mut graph = Graph::new();
    graph.add(Original {
        x: None,
        size: 7,
        tags: vec![("a".into(), 1)],
    })?;
    let bytes = to_bytes(&graph, &[])?;
    assert_eq!(
        from_bytes(&bytes, &only(&[Reordered::class()]))?
            .graph
            .to_string(),
        "%0 = Evolving(tags: [(\"a\", 1)], size: 7, x: _)\n"
    );
    let changed = [
        Added::class(),
        Dropped::class(),
        Renamed::class(),
        Retyped::class(),
        Rekinded::class(),
        Const::class(),
    ];
    insta::assert_snapshot!(
        changed
            .map(|class| format!("{:?}", from_bytes(&bytes, &only(&[class])).unwrap_err()))
            .join("\n")
    );
    assert_eq!(
        from_bytes(&bytes, &only(&changed)).unwrap_err().kind(),
        ErrorKind::AmbiguousClass
    );
    assert!(
        from_bytes(&bytes, &ClassMap::from_registry())?
            .graph
            .structurally_eq(&graph)
    );
    Ok(())
}

#[derive(Node)]
#[node(persist)]
struct Literal<T>(T);

register_class!(Literal<i64> as "IntLiteral");

#[test]
fn generic_classes_and_namesakes_load_from_an_explicit_list() -> Result<()> {
    let mut graph = Graph::new();
    graph.add(Literal(1i64))?;
    graph.add(Literal(true))?;
    graph.add(Dropped { x: None, size: 1 })?;
    graph.add(Renamed {
        x: None,
        length: 1,
        tags: Vec::new(),
    })?;
    let classes = only(&[
        Literal::<bool>::class(),
        Literal::<i64>::class(),
        Renamed::class(),
        Dropped::class(),
    ]);
    let text = to_text(&graph, &[])?;
    assert!(
        text.contains("IntLiteral(0: 1)")
            && from_text(&text, &classes)?.graph.structurally_eq(&graph)
    );
    assert!(
        from_bytes(&to_bytes(&graph, &[])?, &classes)?
            .graph
            .structurally_eq(&graph)
    );
    assert_eq!(
        from_text(&text, &ClassMap::from_registry())
            .unwrap_err()
            .kind(),
        ErrorKind::UnknownClass
    );
    assert!(
        registry::class("Evolving")
            .unwrap_err()
            .to_string()
            .contains("`persist::Added` or `persist::Dropped`")
    );
    Ok(())
}

#[test]
fn a_class_that_did_not_opt_in_is_named() -> Result<()> {
    #[derive(Node)]
    struct Shy;
    let mut graph = Graph::new();
    graph.add(Shy)?;
    for error in [
        to_bytes(&graph, &[]).unwrap_err(),
        to_text(&graph, &[]).unwrap_err(),
    ] {
        assert!(error.kind() == ErrorKind::NotPersistent && error.to_string().contains("`Shy`"));
    }
    Ok(())
}

#[test]
fn every_cut_and_every_flipped_bit_is_noticed() {
    let classes = ClassMap::from_registry();
    for position in 0..V1_BYTES.len() {
        assert!(
            from_bytes(&V1_BYTES[..position], &classes)
                .unwrap_err()
                .to_string()
                .contains("cut short")
        );
        let mut damaged = V1_BYTES.to_vec();
        damaged[position] ^= 1 << (position % 8);
        assert!(from_bytes(&damaged, &classes).is_err());
    }
    assert!(
        (1..V1_TEXT.len() - 1)
            .all(|position| from_text(&V1_TEXT.as_bytes()[..position], &classes).is_err())
    );
    assert_eq!(
        from_bytes(&[&V1_BYTES[..8], &[3]].concat(), &classes)
            .unwrap_err()
            .kind(),
        ErrorKind::NewerVersion
    );
}

proptest! {
    #![proptest_config(seeded(4000))]

    #[test]
    fn mutated_files_give_errors_or_consistent_graphs(
        edits in prop::collection::vec((any::<u16>(), 0..130u8), 1..4),
    ) {
        let mut bytes = V1_BYTES[..V1_BYTES.len() - 4].to_vec();
        let mut text = V1_TEXT.as_bytes().to_vec();
        for (position, byte) in edits {
            // Mostly in the nodes, and with the checksum made right, or nothing would get far.
            let position = usize::from(position);
            let reach = if position % 4 == 0 { bytes.len() } else { 150 };
            let offset = bytes.len() - 1 - position % reach;
            bytes[offset] = byte % 12;
            text[position % V1_TEXT.len()] = byte;
        }
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        let classes = ClassMap::from_registry();
        let outcomes = [from_bytes(&bytes, &classes), from_text(&text, &classes)];
        for loaded in outcomes.into_iter().flatten() {
            for fault in loaded.graph.verify().err().iter().flatten() {
                prop_assert_eq!(fault.kind, FaultKind::MissingEdge);
            }
        }
    }
}

#[test]
fn a_value_that_would_not_load_the_same_is_refused_when_saving() -> Result<()> {
    #[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
    struct Real(f64);
    let save = |add: &dyn Fn(&mut Graph)| {
        let mut graph = Graph::new();
        add(&mut graph);
        to_bytes(&graph, &[])
            .map(drop)
            .map_err(|error| error.kind())
    };
    let (payload, deep) = (
        f64::from_bits(0x7ff8_0000_dead_beef),
        (0..80).fold(Type::Int, |ty, _| Type::Pointer(ty.into())),
    );
    assert_eq!(
        save(&|graph| _ = graph.add(Literal(Real(payload)))),
        Err(ErrorKind::NotPersistent)
    );
    assert_eq!(
        save(&|graph| _ = graph.add(Literal(deep.clone()))),
        Err(ErrorKind::NotPersistent)
    );
    assert_eq!(
        save(&|graph| _ = graph.add(Literal((
            Real(-f64::NAN),
            HashMap::from([(1, 2), (3, 4), (5, 6)])
        )))),
        Ok(())
    );
    assert_eq!(save(&|graph| _ = graph.add(Literal(payload))), Ok(()));
    Ok(())
}

versions! {
    Tagged { pair: (Type, i64), list: Vec<u8> }
    RetypedAfterEnum { pair: (Type, f32), list: Vec<u8> }
    RetypedToSet { pair: (Type, i64), list: BTreeSet<u8> }
}

#[test]
fn a_retype_that_would_lose_something_is_noticed() -> Result<()> {
    let mut graph = Graph::new();
    graph.add(Tagged {
        pair: (Type::Int, 16_777_217),
        list: vec![3, 1, 3],
    })?;
    let bytes = to_bytes(&graph, &[])?;
    let error = |class| from_bytes(&bytes, &only(&[class])).unwrap_err().to_string();
    assert!(
        error(RetypedAfterEnum::class())
            .ends_with("was `data (Type,i64)` and is now `data (Type,f32)`")
    );
    assert!(error(RetypedToSet::class()).starts_with("cannot read `list` of %0 (Evolving)"));
    Ok(())
}

#[test]
fn a_class_that_was_loaded_under_another_name_compares_equal() -> PhaseResult {
    #[derive(Node)]
    #[node(persist)]
    struct Zed<const N: u8>;
    node_runtime::register_class!(Zed<0> as "Aleph");

    let mut built = Graph::new();
    built.add(Zed::<0>)?;
    built.add(Const { value: 1 })?;
    let loaded = parse("%a = Const(value: 1) %b = Aleph");
    assert!(built.structurally_eq(&loaded.graph));
    Ok(())
}
