//! Saving and loading what needs version 2: `#[edges]` fields, and locations that are no points.

mod common;
#[path = "common/nested.rs"]
mod nested;

use common::{Const, on_small_stack, parse, seeded};
use nested::{Block, Match, Operand, Switch, Tree};
use node_runtime::persist::{self, Loaded, from_bytes, from_text, to_bytes, to_text};
use node_runtime::prelude::*;
use node_runtime::{ClassMap, Edges, ErrorKind, Location, NodeClass, Result};
use proptest::prelude::*;

/// Never regenerate them: every release must open them.
const V2_TEXT: &str = include_str!("fixtures/v2.txt");
const V2_BYTES: &[u8] = include_bytes!("fixtures/v2.bin");
const V2_PAIR_TEXT: &str = include_str!("fixtures/v2-pair.txt");
const V2_PAIR_BYTES: &[u8] = include_bytes!("fixtures/v2-pair.bin");
const VERSION_OFFSET: usize = 8;

fn only(classes: &[&'static NodeClass]) -> ClassMap {
    classes.iter().copied().collect()
}

/// The graph after a trip through each form.
fn reloaded(graph: &Graph, classes: &ClassMap) -> Result<[Graph; 2]> {
    let binary = from_bytes(&to_bytes(graph, &[])?, classes)?;
    let text = from_text(to_text(graph, &[])?, classes)?;
    Ok([binary.graph, text.graph])
}

fn number(mut value: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    while value >= 0x80 {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8);
    bytes
}

/// What lies between a file's header and its checksum.
fn body(file: &[u8]) -> &[u8] {
    let from_length = &file[VERSION_OFFSET + 1..file.len() - 4];
    let last_of_length = from_length.iter().position(|&byte| byte < 0x80).unwrap();
    &from_length[last_of_length + 1..]
}

/// A version 2 file whose length and checksum are right.
fn seal(body: &[u8]) -> Vec<u8> {
    let mut file = [b"\x89NODES\r\n\x02", &number(body.len())[..], body].concat();
    file.extend(crc32fast::hash(&file).to_le_bytes());
    file
}

/// Loads the graph's file with the `tail` of its body replaced.
fn load_with_tail(graph: &Graph, tail: &[u8], replacement: &[u8]) -> Result<Loaded> {
    let file = to_bytes(graph, &[])?;
    let head = body(&file).strip_suffix(tail).unwrap();
    from_bytes(
        &seal(&[head, replacement].concat()),
        &ClassMap::from_registry(),
    )
}

/// The file holds the text's graph, and then that of `V2_TEXT`.
#[test]
fn a_version_2_file_of_two_graphs_opens_whole() -> PhaseResult {
    let mut graphs = persist::many_from_bytes(V2_PAIR_BYTES, &ClassMap::from_registry())?;
    graphs.push(parse(V2_PAIR_TEXT));
    let mut texts = Vec::new();
    for Loaded { graph, roots, .. } in &graphs {
        graph.verify()?;
        texts.push(to_text(graph, roots)?);
    }
    assert_eq!(texts, [V2_PAIR_TEXT, V2_TEXT, V2_PAIR_TEXT]);
    Ok(())
}

#[test]
fn version_2_files_open_whole() -> PhaseResult {
    let binary = from_bytes(V2_BYTES, &ClassMap::from_registry())?;
    for Loaded { graph, roots, .. } in [binary, parse(V2_TEXT)] {
        graph.verify()?;
        assert_eq!(to_text(&graph, &roots)?, V2_TEXT);
        let switch = graph.nodes_of::<Switch>().next().unwrap();
        let case = &graph[switch].cases[0];
        assert!(matches!(case.arguments[1], Operand::Immediate(-3)));
        assert_eq!(NodeId::from(case.block), roots[0]);
        assert_eq!(graph.use_count(graph[switch].on), 3);

        let point = Location::new("a.src", 1, 2);
        let inlined = point.clone().inlined_at(Location::new("a.src", 9, 9));
        let mut moved = point.fused_with(inlined);
        (moved.file, moved.line, moved.column) = ("moved.src".into(), 7, 7);
        assert_eq!(graph.location(switch), Some(&moved));
    }
    Ok(())
}

#[test]
fn even_an_empty_graph_is_saved_in_the_latest_version() -> Result<()> {
    assert_eq!(to_bytes(&Graph::new(), &[])?[VERSION_OFFSET], 2);
    assert_eq!(to_text(&Graph::new(), &[])?, "graph v2\nend\n");
    Ok(())
}

#[test]
fn a_sequence_and_a_vec_load_from_each_other() -> Result<()> {
    #[derive(Node)]
    #[node(persist, name = "Block")]
    struct VecBlock<T: 'static> {
        #[child]
        code: Vec<NodeId>,
        #[data(skip)]
        _unregistered: std::marker::PhantomData<T>,
    }
    let with_vec = only(&[VecBlock::<()>::class(), Const::class()]);
    let source = "%a = Const(value: 1) %b = Const(value: 2) %c = Block(code: [%b, %a])";
    let graph = parse(source).graph;
    for loaded in reloaded(&graph, &with_vec)? {
        let block = loaded.nodes_of::<VecBlock<()>>().next().unwrap();
        let value = |&id| loaded.get::<Const>(id).unwrap().value;
        assert!(loaded[block].code.iter().map(value).eq([2, 1]));
    }
    Ok(())
}

/// Declares the types of one version of a program.
macro_rules! version {
    ($module:ident, $list:ty, { $($fields:tt)* }, { $($variants:tt)* }) => {
        mod $module {
            use super::*;

            #[derive(Node)]
            #[node(persist, name = "Branch")]
            pub struct Branch { #[edges] pub cases: $list }

            #[derive(Edges)]
            #[edges(persist)]
            pub struct Case { $($fields)* }

            #[derive(Edges)]
            #[edges(persist)]
            pub enum Argument { $($variants)* }
        }
    };
}

macro_rules! with_fields {
    ($($module:ident $fields:tt)*) => {$(
        version!($module, Vec<Case>, $fields, { Value(#[input] NodeId), Small(u8) });
    )*};
}

macro_rules! with_variants {
    ($($module:ident $variants:tt)*) => {$(
        version!($module, Vec<Case>, { #[edges] arguments: Vec<Argument>, weight: u8 }, $variants);
    )*};
}

with_fields! {
    original { #[edges] arguments: Vec<Argument>, weight: u8 }
    reordered_fields { weight: u8, #[edges] arguments: Vec<Argument> }
    added_field { #[edges] arguments: Vec<Argument>, weight: u8, is_cold: bool }
    dropped_field { #[edges] arguments: Vec<Argument> }
    renamed_field { #[edges] arguments: Vec<Argument>, height: u8 }
    retyped_field { #[edges] arguments: [Argument; 3], weight: u8 }
}

with_variants! {
    reordered_variants { Small(u8), Value(#[input] NodeId) }
    added_variant { Value(#[input] NodeId), Small(u8), Nothing }
    dropped_variant { Value(#[input] NodeId) }
    renamed_variant { Values(#[input] NodeId), Small(u8) }
    retyped_variant { Value(#[input] NodeId), Small(bool) }
    widened_variant { Value(#[input] NodeId, u8), Small(u8) }
}

#[test]
fn a_changed_type_is_an_error_and_a_reordered_one_loads() -> Result<()> {
    let text = "%0 = Branch(cases: [Case(arguments: [Value(%0), Small(7)], weight: 1)])";
    let graph = from_text(text, &only(&[original::Branch::class()]))?.graph;
    let bytes = to_bytes(&graph, &[])?;
    let versions = [
        ("reordered fields", reordered_fields::Branch::class()),
        ("added field", added_field::Branch::class()),
        ("dropped field", dropped_field::Branch::class()),
        ("renamed field", renamed_field::Branch::class()),
        ("retyped field", retyped_field::Branch::class()),
        ("reordered variants", reordered_variants::Branch::class()),
        ("added variant", added_variant::Branch::class()),
        ("dropped variant", dropped_variant::Branch::class()),
        ("renamed variant", renamed_variant::Branch::class()),
        ("retyped variant", retyped_variant::Branch::class()),
        ("widened variant", widened_variant::Branch::class()),
    ];
    let mut report = String::new();
    for (change, class) in versions {
        report += &format!("{change}\n");
        let classes = only(&[class]);
        for outcome in [from_bytes(&bytes, &classes), from_text(text, &classes)] {
            report += &match outcome {
                Ok(loaded) => format!("  {}", loaded.graph),
                Err(error) => format!("  {error:?}\n"),
            };
        }
    }
    insta::assert_snapshot!(report);
    Ok(())
}

#[test]
fn text_errors_name_the_place() {
    let targets = [
        "Target(block: %b, arguments: [Value(_)], weight: 1)",
        "Target(block: %b, arguments: [Value(%c)], weight: 1)",
        "Target(block: %b, arguments: [Value(%b, %b)], weight: 1)",
        "Target(block: %b, arguments: [%b], weight: 1)",
        "Target(block: %s, arguments: [], weight: 1)",
        "Target(block: %b, block: %b)",
        "Target(block: %b, arguments: [], weight: -1)",
        "Goal(block: %b)",
        "_",
    ];
    let locations = [
        r#""f":1:2-3"#,
        r#"callsite("f":1:2, "f":3:4)"#,
        r#"fused("f":1:2)"#,
        r#"fused("f":1:2, "f":1:2)"#,
        r#"fused("f":1:2, fused("f":2:2, "f":3:2))"#,
    ];
    let switch = |target| {
        format!("%b = Block(code: [])\n%s = Switch(cases: [{target}], on: %b, otherwise: _)")
    };
    let located = |location| format!("%a = Const(value: 1) @ {location}");
    let mut report = String::new();
    for text in targets
        .map(switch)
        .into_iter()
        .chain(locations.map(located))
    {
        let error = from_text(text, &ClassMap::from_registry()).unwrap_err();
        report += &format!("{error:?}\n");
    }
    insta::assert_snapshot!(report);
}

#[test]
fn a_value_that_cannot_be_saved_is_named_by_its_path() -> Result<()> {
    #[derive(Edges)]
    #[edges(persist)]
    struct Weighted {
        weight: Option<std::num::Wrapping<Result<f64, ()>>>,
    }
    #[derive(Node)]
    #[node(persist)]
    struct Weights {
        #[edges]
        all: Vec<Weighted>,
    }
    let weighted = |weight| Weighted {
        weight: Some(std::num::Wrapping(Ok(weight))),
    };
    let with_payload = f64::from_bits(0x7ff8_0000_dead_beef);
    let mut graph = Graph::new();
    graph.add(Weights {
        all: vec![weighted(1.0), weighted(with_payload)],
    })?;
    for error in [
        to_bytes(&graph, &[]).unwrap_err(),
        to_text(&graph, &[]).unwrap_err(),
    ] {
        assert_eq!(error.kind(), ErrorKind::NotPersistent);
        assert!(
            error
                .to_string()
                .starts_with("cannot save `all[1].weight` of %0"),
            "{error}"
        );
    }
    Ok(())
}

/// A node with `depth` enums within each other.
fn negations(depth: usize) -> Graph {
    let tree = (1..depth).fold(Tree::Empty, |tree, _| Tree::Not(Box::new(tree)));
    let mut graph = Graph::new();
    graph
        .add(Match {
            tree,
            options: Vec::new(),
            nothing: Vec::new(),
        })
        .unwrap();
    graph
}

#[test]
fn saving_and_loading_stop_at_the_same_depth() -> Result<()> {
    let classes = ClassMap::from_registry();
    let deepest = negations(128);
    for loaded in reloaded(&deepest, &classes)? {
        assert!(loaded.structurally_eq(&deepest));
    }
    let mut errors = vec![
        to_bytes(&negations(129), &[]).unwrap_err(),
        to_text(&negations(129), &[]).unwrap_err(),
    ];
    for depth in [129, 1_000_000] {
        let text = format!("%m = Match(tree: {}Empty", "Not(".repeat(depth - 1));
        errors.push(from_text(text, &classes).unwrap_err());
        // `Empty`, two empty lists, no roots and no locations. `Not` is variant 2.
        let tail = [0; 5];
        let deeper = [&vec![2; depth - 1][..], &tail].concat();
        errors.push(load_with_tail(&negations(1), &tail, &deeper).unwrap_err());
    }
    for error in errors {
        assert!(
            error.to_string().ends_with("nest at most 128 deep"),
            "{error}"
        );
    }
    Ok(())
}

#[test]
fn a_bad_edge_in_binary_is_named_by_its_path() {
    let text = "%m = Match(tree: Not(Leaf(Value(%m), None)), options: [], nothing: [])";
    let graph = parse(text).graph;
    // The edge, one byte of data, two empty lists, no roots and no locations.
    let tail = |edge| [edge, 1, 0, 0, 0, 0, 0];
    for (edge, fault) in [(0, "is empty"), (2, "dangles")] {
        let error = load_with_tail(&graph, &tail(1), &tail(edge)).unwrap_err();
        let expected = format!("`tree.1` of %0 (Match) {fault}");
        assert!(error.to_string().contains(&expected), "{error}");
    }
}

#[test]
fn a_short_file_cannot_claim_a_long_list_of_empty_values() {
    // The length of `nothing`, no roots and no locations.
    let claim = [&number(4_000_000_000)[..], &[0, 0]].concat();
    let error = load_with_tail(&negations(1), &[0; 3], &claim).unwrap_err();
    assert!(error.to_string().contains("elements cannot fit"), "{error}");
}

#[test]
fn the_largest_locations_load_and_larger_ones_are_refused() -> Result<()> {
    let classes = ClassMap::from_registry();
    let point = |line: usize| Location::new("f", line as u32, 1);
    let points = || (1..Location::MAX_SIZE).map(point);
    let mut graph = Graph::new();
    let id = graph.add(Block {
        code: Default::default(),
    })?;
    let inlined = points().fold(point(0), Location::inlined_at);
    let fused = points().fold(point(0), Location::fused_with);
    for location in [inlined, fused] {
        graph.set_location(id, location.clone())?;
        for loaded in reloaded(&graph, &classes)? {
            let block = loaded.nodes().next().unwrap();
            assert_eq!(loaded.location(block), Some(&location));
        }
    }

    let one_more = to_text(&graph, &[])?.replace("fused(", "fused(\"g\":1:1, ");
    let endless = format!("%a = Block(code: []) @ {}", "callsite(".repeat(100_000));
    // A range in a new file. A call site is kind 2.
    graph.set_location(id, Location::range("f", (1, 1), (1, 1)))?;
    let range = [1, 0, 1, b'f', 1, 1, 1, 1];
    for outcome in [
        from_text(one_more, &classes),
        from_text(endless, &classes),
        load_with_tail(&graph, &range, &[2; 100_000]),
    ] {
        let error = outcome.unwrap_err();
        assert!(
            error.to_string().ends_with("at most 256 points and ranges"),
            "{error}"
        );
    }
    Ok(())
}

#[test]
fn a_node_has_one_location_and_a_bad_choice_names_its_place() -> Result<()> {
    let mut graph = Graph::new();
    let id = graph.add(Match {
        tree: Tree::Empty,
        options: vec![None],
        nothing: vec![],
    })?;
    // The tree's variant, one option, which is `None`, an empty list, no roots and no locations.
    let tail = [0, 1, 0, 0, 0, 0];
    let fault = |replacement: &[u8]| {
        load_with_tail(&graph, &tail, replacement)
            .unwrap_err()
            .to_string()
    };
    assert!(fault(&[9]).ends_with("`tree` of %0 (Match) is of a variant that its type lacks"));
    assert!(fault(&[0, 1, 2]).ends_with("`options[0]` of %0 (Match) is neither `None` nor `Some`"));

    graph.set_location(id, Location::new("f", 1, 1))?;
    let one = [1, 0, 0, 0, 1, b'f', 1, 1];
    let two = [2, 0, 0, 0, 1, b'f', 1, 1, 0, 0, 0, 2, 2];
    let error = load_with_tail(&graph, &one, &two).unwrap_err();
    assert!(error.to_string().ends_with("%0 has two locations"));
    Ok(())
}

#[test]
fn line_endings_do_not_change_a_value() -> Result<()> {
    let typed =
        "%m = Match(tree: Leaf(Immediate(1), Some( // why\n\"a\nb\")), options: [], nothing: [])";
    for ending in ["\n", "\r\n", "\r"] {
        let graph = parse(&typed.replace('\n', ending)).graph;
        assert!(
            to_text(&graph, &[])?.contains(r#"Some("a\nb")"#),
            "{ending:?}"
        );
    }
    Ok(())
}

#[test]
fn nodes_that_differ_only_in_a_locations_own_point_keep_one_order() -> Result<()> {
    let [first, second] = ["x", "y"].map(|name| {
        format!("%{name} = Const(value: 1) @ fused(\"f\":1:1, \"f\":2:2) @ \"{name}\":1:1\n")
    });
    let forwards = to_text(&parse(&format!("{first}{second}")).graph, &[])?;
    let backwards = to_text(&parse(&format!("{second}{first}")).graph, &[])?;
    assert_eq!(forwards, backwards);
    Ok(())
}

#[test]
fn every_cut_is_noticed_even_under_a_right_checksum() {
    on_small_stack(|| {
        let classes = ClassMap::from_registry();
        let whole = body(V2_BYTES);
        assert_eq!(seal(whole), V2_BYTES);
        for len in 0..whole.len() {
            assert!(from_bytes(&seal(&whole[..len]), &classes).is_err(), "{len}");
        }
        for len in 1..V2_TEXT.len() - 1 {
            assert!(
                from_text(&V2_TEXT.as_bytes()[..len], &classes).is_err(),
                "{len}"
            );
        }
    });
}

proptest! {
    #![proptest_config(seeded(4000))]

    #[test]
    fn a_mutated_file_gives_an_error_or_a_graph_that_saves_again(
        edits in prop::collection::vec((any::<usize>(), any::<usize>()), 1..3),
    ) {
        let mut bytes = body(V2_BYTES).to_vec();
        let mut text = V2_TEXT.as_bytes().to_vec();
        for (position, choice) in edits {
            // Mostly small numbers, and mostly past the table, or nothing would get far.
            let reach = if choice % 4 == 0 { bytes.len() } else { 160 };
            let offset = bytes.len() - 1 - position % reach;
            bytes[offset] = (choice / 4 % 6) as u8;
            text[position % V2_TEXT.len()] = text[choice % V2_TEXT.len()];
        }
        let classes = ClassMap::from_registry();
        let outcomes = [from_bytes(&seal(&bytes), &classes), from_text(&text, &classes)];
        for Loaded { graph, .. } in outcomes.into_iter().flatten() {
            prop_assert!(graph.verify().is_ok());
            for again in reloaded(&graph, &classes)? {
                prop_assert_eq!(to_text(&again, &[])?, to_text(&graph, &[])?);
            }
        }
    }
}
