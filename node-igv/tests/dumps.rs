//! The library, on small dumps of our own.

use std::io::Write;

use flate2::write::GzEncoder;
use node_igv::{BlockSource, Dump, ErrorKind, Format, HtmlReport, Reader, Snapshot, Writer};
use node_runtime::flow::{ControlFlow, Scheduler};
use node_runtime::prelude::*;

const C2: &str = include_str!("fixtures/c2.xml");
const NASTY: &str = "</script><b>\"'&amp;]]>%s\\N\n名\u{1}";

fn read(bytes: &[u8]) -> (Vec<Snapshot>, Vec<String>) {
    let mut reader = Reader::new(bytes).unwrap();
    let snapshots: Vec<_> = reader.by_ref().map(Result::unwrap).collect();
    snapshots
        .iter()
        .for_each(|snapshot| snapshot.graph().verify().unwrap());
    (
        snapshots,
        reader
            .take_warnings()
            .iter()
            .map(ToString::to_string)
            .collect(),
    )
}

fn failure(bytes: &[u8]) -> node_igv::Error {
    Reader::new(bytes)
        .and_then(|reader| reader.collect::<Result<Vec<_>, _>>())
        .unwrap_err()
}

fn convert(bytes: &[u8], format: Format) -> Vec<u8> {
    let mut writer = Writer::new(Vec::new(), format);
    writer.copy(&mut Reader::new(bytes).unwrap()).unwrap();
    writer.finish().unwrap()
}

fn written(snapshot: &Snapshot, format: Format) -> Vec<u8> {
    let mut writer = Writer::new(Vec::new(), format);
    writer.write(snapshot).unwrap();
    writer.finish().unwrap()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::best());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn property(snapshot: &Snapshot, node: i32, name: &str) -> String {
    snapshot.graph()[snapshot.node(node).unwrap()]
        .properties()
        .get(name)
        .unwrap()
        .to_string()
}

fn blocks(snapshot: &Snapshot, source: BlockSource) -> Vec<Vec<i32>> {
    let schedule = snapshot.schedule(source);
    let lists = schedule
        .blocks
        .iter()
        .map(|block| &block.nodes)
        .chain([&schedule.unplaced]);
    lists
        .map(|nodes| nodes.iter().map(|&id| snapshot.graph()[id].id()).collect())
        .collect()
}

#[test]
fn a_difference_group_builds_on_the_graph_before() {
    let (graphs, warnings) = read(C2.as_bytes());
    assert!(
        graphs
            .iter()
            .map(|it| (it.name(), it.graph().len(), it.edge_count()))
            .eq([("After Parsing", 12, 18), ("Final Code", 12, 18)])
    );
    assert_eq!(
        (
            property(&graphs[0], 9, "dump_spec").as_str(),
            warnings.len()
        ),
        ("x < y & z", 0)
    );
    let diff = graphs[0].diff(&graphs[1]);
    assert_eq!((diff.added, diff.removed), (vec![12], vec![11]));
    assert!(
        diff.changes
            .iter()
            .map(|it| &it.what)
            .eq(["name", "input 2", "dump_spec"])
    );
}

#[test]
fn c2_blocks_are_computed_or_kept() {
    let graphs = read(C2.as_bytes()).0;
    let computed: [&[i32]; 6] = [&[0], &[1, 3, 2, 4, 5, 6], &[9], &[], &[8, 7, 10], &[11]];
    assert_eq!(blocks(&graphs[0], BlockSource::FileOrComputed), computed);
    assert_eq!(
        blocks(&graphs[1], BlockSource::FileOrComputed),
        [vec![4], vec![10, 12], vec![0, 1, 2, 3, 5, 6, 7, 8, 9]]
    );
}

#[test]
fn graal_phi_values_go_to_their_predecessors() {
    let categories = [
        "begin",
        "end",
        "merge",
        "controlSplit",
        "begin",
        "end",
        "begin",
        "controlSink",
        "phi",
        "floating",
        "floating",
    ];
    let nodes = categories.iter().enumerate().map(|(id, it)| {
        format!("<node id='{id}'><properties><p name='category'>{it}</p></properties></node>")
    });
    let control = [(0, 1), (2, 3), (3, 4), (3, 6), (4, 5), (6, 7)].map(|(from, to)| {
        format!("<edge from='{from}' to='{to}' fromIndex='{to}' type='Successor'/>")
    });
    let inputs = [
        (1, 2, "ends[0]"),
        (2, 5, "loopBegin"),
        (2, 8, "merge"),
        (9, 8, "values[0]"),
        (10, 8, "values[1]"),
        (8, 10, "x"),
    ];
    let inputs =
        inputs.map(|(from, to, label)| format!("<edge from='{from}' to='{to}' label='{label}'/>"));
    let xml = format!(
        "<graph><nodes>{}</nodes><edges>{}{}</edges></graph>",
        nodes.collect::<String>(),
        control.concat(),
        inputs.concat()
    );
    let expected: [&[i32]; 5] = [&[0, 9, 1], &[8, 2, 3], &[4, 10, 5], &[6, 7], &[]];
    assert_eq!(
        blocks(&read(xml.as_bytes()).0[0], BlockSource::Computed),
        expected
    );
}

#[test]
fn any_legal_spelling_of_the_xml_reads_alike() {
    let source = C2.replace("AddI", "Größe");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}<?xml version='1.0' encoding='UTF-16'?>{source}")
            .encode_utf16()
            .flat_map(bytes)
            .collect()
    };
    let latin1 = format!("<?xml version='1.0' encoding='ISO-8859-1'?>\n{source}")
        .chars()
        .map(|c| c as u8)
        .collect();
    let entities = format!(
        "<!DOCTYPE graphDocument [<!ENTITY o '&#246;'><!ENTITY n \"name\">]>{}",
        source.replace('ö', "&o;").replace("'name'", "'&n;'")
    );
    let spaced = source.replace("name=", "\n name = ").replace(
        "<nodes>",
        "<!-- c --><?pi?><nodes>stray<x><node id='77'/></x>",
    );
    let variants: [Vec<u8>; 7] = [
        format!(
            "\u{feff}{}",
            source.replace('\n', "\r\n").replace('\'', "\"")
        )
        .into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        latin1,
        entities.into(),
        spaced.replace("Größe", "Gr<![CDATA[öß]]>e").into(),
        [
            gzip(&source.as_bytes()[..500]),
            gzip(&source.as_bytes()[500..]),
        ]
        .concat(),
    ];
    for variant in variants {
        assert_eq!(
            String::from_utf8(convert(&variant, Format::Xml)),
            String::from_utf8(convert(source.as_bytes(), Format::Xml))
        );
    }
}

#[test]
fn converting_keeps_groups_methods_properties_and_blocks() {
    let xml = String::from_utf8(convert(C2.as_bytes(), Format::Xml)).unwrap();
    assert!(
        xml.contains("no graphs")
            && xml.contains("<bytecodes>0 iload_0 &lt;a &amp; b&gt;</bytecodes>")
    );
    for format in [Format::Xml, Format::Bgv] {
        let bytes = convert(C2.as_bytes(), format);
        assert_eq!(convert(&bytes, format), bytes);
        for (copy, original) in read(&bytes).0.iter().zip(read(C2.as_bytes()).0) {
            assert!(
                copy.groups().eq(["static jint Toy.pick(jint)"])
                    && property(copy, 9, "name") == property(&original, 9, "name")
            );
            assert_eq!(
                blocks(copy, BlockSource::FileOrComputed),
                blocks(&original, BlockSource::FileOrComputed)
            );
        }
    }
}

#[test]
fn a_file_cut_anywhere_gives_its_complete_graphs_and_a_warning() {
    let xml = C2.trim_end().as_bytes();
    for len in 1..xml.len() {
        let (graphs, warnings) = read(&xml[..len]);
        assert!(
            graphs.len() == C2[..len].matches("</graph>").count()
                && warnings[0].contains("cut short")
        );
    }
    for bytes in [convert(xml, Format::Bgv), gzip(xml)] {
        let counts: Vec<_> = (2..bytes.len())
            .map(|len| read(&bytes[..len]))
            .map(|(graphs, warnings)| (graphs.len(), warnings.len()))
            .collect();
        // Only a cut after BGV's header or between its groups leaves a whole file.
        assert!(
            counts.is_sorted_by_key(|it| it.0)
                && counts.iter().filter(|it| it.1 == 0).count() <= 2
                && counts.last().unwrap().0 == 2
        );
    }
}

#[test]
fn a_dangling_edge_is_left_out_with_a_warning() {
    let (graphs, warnings) = read(
        C2.replace("<edge from='12' to='9'", "<edge from='77' to='9'")
            .as_bytes(),
    );
    assert_eq!(graphs[1].edge_count(), 17);
    assert_eq!(
        warnings,
        ["graph 1: left out 1 dangling edge(s), the first between nodes 9 and 77"]
    );
}

#[test]
fn unreadable_input_gives_the_place_and_the_cause() {
    let mut damaged = gzip(C2.as_bytes());
    *damaged.last_mut().unwrap() ^= 1;
    let errors = [
        failure(b""),
        failure(b"digraph {}"),
        failure(b"<html></html>"),
        failure(C2.replace("</edges>", "</nodes>").as_bytes()),
        failure(C2.replace("<node id='5'>", "<node>").as_bytes()),
        failure(C2.replace("index='5'", "index='five'").as_bytes()),
        failure(C2.replace("&lt;", "&less;").as_bytes()),
        failure(
            C2.replace("<removeNode id='11'/>", "<removeNode id=\"11/>")
                .as_bytes(),
        ),
        failure(b"BIGV\x09\x00"),
        failure(b"BIGV\x07\x00\x09"),
        failure(b"BIGV\x07\x00\x00\x01\x00\x07"),
    ];
    insta::assert_snapshot!(errors.map(|error| format!("{error:?}")).join("\n"));
    assert_eq!(failure(&damaged).kind(), ErrorKind::Malformed);
}

#[test]
fn input_past_a_limit_is_refused() {
    let laughs: String = (1..30)
        .map(|n| format!("<!ENTITY e{n} '&e{0};&e{0};&e{0};'>", n - 1))
        .collect();
    let inputs: [Vec<u8>; 6] = [
        format!("<graphDocument>{}", "<group>".repeat(100_000)).into(),
        format!("<!DOCTYPE g [<!ENTITY e0 'ha'>{laughs}]><graphDocument/>").into(),
        [
            gzip(b"<graphDocument>"),
            gzip(&[b' '; 1 << 20]).repeat(100_000),
        ]
        .concat(),
        [
            &b"BIGV\x07\x00\x00"[..],
            &b"\x00\x00\x01\x09\x05\0\0\0\0\x05".repeat(100_000),
        ]
        .concat(),
        b"BIGV\x02\x00\x01\x05\x00\x00\x7f\xff\xff\xff".into(),
        b"BIGV\x07\x00\x00\x00\x00\x01\x01\x7f\xff\xff\xff".into(),
    ];
    inputs
        .iter()
        .for_each(|input| assert_eq!(failure(input).kind(), ErrorKind::TooLarge));
}

#[derive(Node)]
#[node(name = "</script><b>\"'&amp;]]>%s\\N\n名\u{1}")]
struct Nasty {
    #[input]
    args: Vec<Option<NodeId>>,
    #[successor(required)]
    next: Option<NodeId>,
    #[child]
    body: Option<NodeId>,
    name: &'static str,
}

#[derive(Node)]
struct Leaf(u32);

struct Flow;

impl ControlFlow for Flow {
    fn entry(&self, graph: &Graph) -> Option<NodeId> {
        graph.nodes_of::<Nasty>().next().map(Into::into)
    }
}

fn own_graph(arguments: u32) -> Graph {
    let mut graph = Graph::new();
    let [end, body] = [0, 1].map(|value| Some(graph.add(Leaf(value)).unwrap().into()));
    let args = [None]
        .into_iter()
        .chain((2..2 + arguments).map(|value| Some(graph.add(Leaf(value)).unwrap().into())))
        .collect();
    graph
        .add(Nasty {
            args,
            next: end,
            body,
            name: "<i>",
        })
        .unwrap();
    graph
}

#[test]
fn any_graph_is_written_with_its_text_kept_as_text() {
    let graph = own_graph(1);
    let snapshot = Snapshot::capture(
        NASTY,
        &graph,
        Some(&Scheduler::new(Flow).run(&graph).unwrap()),
    );
    for (format, name) in [
        (Format::Bgv, NASTY.to_owned()),
        (Format::Xml, NASTY.replace('\u{1}', "\\u0001")),
    ] {
        let copy = &read(&written(&snapshot, format)).0[0];
        let node = &copy.graph()[copy.node(3).unwrap()];
        assert_eq!(
            (
                copy.name(),
                &*node.name(),
                &*property(copy, 3, "data.name"),
                copy.block_count()
            ),
            (&*name, &*name, "\"<i>\"", 1)
        );
        assert!(
            node.edges()
                .map(|edge| edge.label)
                .eq(["args[1]", "next", "body"])
        );
    }
    insta::assert_snapshot!(snapshot.to_dot(Some(&snapshot.schedule(BlockSource::default()))));

    let (mut report, mut page) = (HtmlReport::new(NASTY), Vec::new());
    report.add(snapshot, BlockSource::default());
    report.write(&mut page).unwrap();
    let page = String::from_utf8(page).unwrap();
    assert!(page.matches("</script>").count() == 3 && !page.contains("<b>"));
}

#[test]
fn bgv_holds_more_edges_and_strings_than_its_16_bit_counts() {
    let copy = &read(&written(
        &Snapshot::capture("wide", &own_graph(70_000), None),
        Format::Bgv,
    ))
    .0[0];
    assert_eq!(
        (copy.edge_count(), &*property(copy, 69_999, "0")),
        (70_002, "69999")
    );
}

struct Cut(bool);

#[phase]
impl Phase for Cut {
    fn run(&mut self, graph: &mut Graph, _: &mut Context) -> PhaseResult {
        match graph.nodes_of::<Nasty>().next() {
            Some(node) if self.0 => Ok(graph.set(node, Nasty::NEXT, None)?),
            _ => Ok(()),
        }
    }
}

#[test]
fn the_observer_records_each_phase_and_a_failing_one() -> PhaseResult {
    let folder = tempfile::tempdir()?;
    let [all, changes, page] =
        ["all.xml", "changes.bgv", "page.html"].map(|name| folder.path().join(name));
    let cx = Context::new()
        .verify_each(true)
        .observe(Dump::create(&all)?.with_blocks(Scheduler::new(Flow)));
    let (mut cx, mut graph) = (
        cx.observe(Dump::create(&changes)?.only_changes())
            .observe(Dump::create(&page)?),
        own_graph(1),
    );
    cx.run(&mut Cut(false), &mut graph)?;
    assert!(cx.run(&mut Cut(true), &mut graph).is_err());
    drop(cx);
    let (all, changes) = (read(&std::fs::read(all)?), read(&std::fs::read(changes)?));
    assert!(all.0.iter().map(|it| (it.name(), it.block_count())).eq([
        ("Start", 1),
        ("After Cut", 1),
        ("After Cut", 0)
    ]));
    assert!(changes.0.len() == 2 && all.1.is_empty() && changes.1.is_empty());
    assert!(
        std::fs::read_to_string(page)?
            .contains(r#""faults":[[3,"successor `next` is required but not set"]]"#)
    );
    Ok(())
}

#[test]
fn an_id_that_is_no_integer_is_numbered_and_kept() {
    let xml =
        b"<graph><nodes><node id='entry'/><node id='0'/></nodes><edges><edge from='entry' to='0'/></edges></graph>";
    let copy = &read(&convert(xml, Format::Xml)).0[0];
    assert_eq!(
        (copy.edge_count(), &*property(copy, i32::MAX, "xmlId")),
        (1, "entry")
    );
}
