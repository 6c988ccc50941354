//! Dumping a user's own graphs.

use node_igv::{BlockSource, Dump, Format, HtmlReport, Snapshot};
use node_runtime::FieldKind;
use node_runtime::flow::Scheduler;
use node_runtime::prelude::*;

use crate::classes::{Flow, NASTY, Nasty, own_graph};
use crate::common::{C2, convert, first_graph, node, property, read, written};

#[test]
fn any_graph_is_written_with_its_text_kept_as_text() {
    let graph = own_graph(1);
    let schedule = Scheduler::new(Flow).run(&graph).unwrap();
    let snapshot = Snapshot::capture(NASTY, &graph, Some(&schedule));
    let in_xml = NASTY.replace('\u{1}', "\\u0001");
    for (format, name) in [(Format::Bgv, NASTY), (Format::Xml, &in_xml)] {
        let copy = first_graph(written(&snapshot, format));
        assert_eq!(copy.name(), name);
        assert_eq!(copy.block_count(), 1);
        assert_eq!(node(&copy, 3).name(), name);
        assert_eq!(property(&copy, 3, "data.name"), "\"<i>\"");

        let edges = || node(&copy, 3).edges();
        assert!(
            edges()
                .map(|edge| edge.label)
                .eq(["args[1]", "next", "body"])
        );
        let kinds = [FieldKind::Input, FieldKind::Successor, FieldKind::Child];
        assert!(edges().map(|edge| edge.kind).eq(kinds));
    }

    let mut report = HtmlReport::new(NASTY);
    report.add(snapshot, BlockSource::default());
    let mut page = Vec::new();
    report.write(&mut page).unwrap();
    let page = String::from_utf8(page).unwrap();
    assert_eq!(page.matches("</script>").count(), 3);
    assert!(!page.contains("<b>"));
}

#[test]
fn a_dump_has_what_other_viewers_caption_and_colour_by() {
    let snapshot = Snapshot::capture("g", &own_graph(1), None);
    let xml = first_graph(written(&snapshot, Format::Xml));
    assert_eq!(property(&xml, 2, "idx"), "2");
    assert_eq!(property(&xml, 2, "category"), "data");
    assert_eq!(property(&xml, 0, "category"), "control");

    let bytes = written(&snapshot, Format::Bgv);
    let bgv = first_graph(&bytes);
    assert_eq!(property(&bgv, 2, "label"), "Leaf 2");
    assert!(snapshot.diff(&bgv).is_empty());
    assert_eq!(convert(&bytes, Format::Bgv), bytes);

    let from_c2 = convert(C2, Format::Bgv);
    assert_eq!(property(&first_graph(&from_c2), 9, "label"), "AddI");
    // Graal's IGV renames the property `name` before it fills in a template.
    for bytes in [bytes, from_c2] {
        assert!(!String::from_utf8_lossy(&bytes).contains("{p#name}"));
    }
}

#[derive(Node)]
#[node(name = "{p#0}")]
struct LikeTemplate(u32);

#[test]
fn a_class_name_is_never_read_as_a_template() {
    let mut graph = Graph::new();
    graph.add(LikeTemplate(7)).unwrap();
    let snapshot = Snapshot::capture("g", &graph, None);
    assert_eq!(node(&snapshot, 0).name(), "{p#0}");
    for format in [Format::Xml, Format::Bgv] {
        assert_eq!(
            node(&first_graph(written(&snapshot, format)), 0).name(),
            "{p#0}"
        );
    }
}

#[test]
fn bgv_holds_more_edges_and_strings_than_its_16_bit_counts() {
    let snapshot = Snapshot::capture("wide", &own_graph(70_000), None);
    let copy = first_graph(written(&snapshot, Format::Bgv));
    assert_eq!(copy.edge_count(), 70_002);
    assert_eq!(property(&copy, 69_999, "0"), "69999");
    assert_eq!(snapshot.diff(&copy).changes.first(), None);
}

struct Cut {
    breaks_graph: bool,
}

#[phase]
impl Phase for Cut {
    fn run(&mut self, graph: &mut Graph, _: &mut Context) -> PhaseResult {
        if self.breaks_graph {
            let node = graph.nodes_of::<Nasty>().next().unwrap();
            graph.set(node, Nasty::NEXT, None)?;
        }
        Ok(())
    }
}

#[test]
fn the_observer_records_each_phase_and_a_failing_one() -> PhaseResult {
    let folder = tempfile::tempdir()?;
    let path = |name| folder.path().join(name);
    let mut cx = Context::new()
        .verify_each(true)
        .observe(Dump::create(path("all.xml"))?.with_blocks(Scheduler::new(Flow)))
        .observe(Dump::create(path("changes.bgv"))?.only_changes())
        .observe(Dump::create(path("page.html"))?);
    let mut graph = own_graph(1);
    cx.run(
        &mut Cut {
            breaks_graph: false,
        },
        &mut graph,
    )?;
    assert!(cx.run(&mut Cut { breaks_graph: true }, &mut graph).is_err());
    drop(cx);

    let all = read(std::fs::read(path("all.xml"))?);
    assert!(
        all.graphs
            .iter()
            .map(Snapshot::name)
            .eq(["Start", "After Cut", "After Cut"])
    );
    assert!(all.graphs.iter().map(Snapshot::block_count).eq([1, 1, 0]));
    assert!(all.warnings.is_empty());

    let changes = read(std::fs::read(path("changes.bgv"))?);
    assert_eq!(changes.graphs.len(), 2);
    assert!(changes.warnings.is_empty());

    let page = std::fs::read_to_string(path("page.html"))?;
    assert!(page.contains(r#""faults":[[3,"successor `next` is required but not set"]]"#));
    Ok(())
}
