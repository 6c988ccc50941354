//! The data that the report gives its page. `tests/browser` tests the page.

use node_igv::{BlockSource, Dump, HtmlReport, Reader, Snapshot};
use node_runtime::prelude::*;
use serde_json::{Value, json};

use crate::classes::Leaf;
use crate::common::{C2, first_graph, graph_xml};

/// The JSON in the page's element of this id.
fn data(page: &str, id: &str) -> Value {
    let (_, rest) = page.split_once(&format!(r#" id="{id}">"#)).unwrap();
    let (text, _) = rest.split_once("</script>").unwrap();
    serde_json::from_str(text).unwrap()
}

/// The member `key` of each item.
fn column(items: &Value, key: &str) -> Value {
    let items = items.as_array().unwrap().iter();
    items.map(|item| item[key].clone()).collect()
}

fn page_of(report: &HtmlReport) -> String {
    let mut page = Vec::new();
    report.write(&mut page).unwrap();
    String::from_utf8(page).unwrap()
}

fn shown_blocks(snapshot: Snapshot) -> Value {
    let mut report = HtmlReport::new("f");
    report.add(snapshot, BlockSource::default());
    data(&page_of(&report), "graph-0")["blocks"].take()
}

struct Grow;

#[phase]
impl Phase for Grow {
    fn run(&mut self, graph: &mut Graph, _: &mut Context) -> PhaseResult {
        graph.add(Leaf(1))?;
        Ok(())
    }
}

struct GrowTwice;

#[phase]
impl Phase for GrowTwice {
    fn run(&mut self, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
        graph.add(Leaf(0))?;
        cx.run(&mut Grow, graph)?;
        Ok(())
    }
}

fn index_after(run: impl FnOnce(&mut Context) -> PhaseResult) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("page.html");
    let mut cx = Context::new().observe(Dump::create(&path).unwrap());
    run(&mut cx).unwrap();
    cx.finish().unwrap();
    data(&std::fs::read_to_string(path).unwrap(), "index")
}

#[test]
fn an_inner_phase_is_nested_and_not_blamed_for_the_outer_one() {
    let index = index_after(|cx| {
        let mut graph = Graph::new();
        cx.run(&mut GrowTwice, &mut graph)?;
        cx.run(&mut Grow, &mut graph)?;
        Ok(())
    });
    let steps = &index["steps"];
    assert_eq!(
        column(steps, "name"),
        json!(["Start", "before Grow", "Grow", "end of GrowTwice", "Grow"])
    );
    assert_eq!(column(steps, "scope"), json!([null, 0, 0, 0, null]));
    assert_eq!(column(&index["scopes"], "name"), json!(["GrowTwice"]));
    assert_eq!(
        column(&column(steps, "diff"), "added"),
        json!([null, [0], [1], null, [2]])
    );
}

#[derive(Node)]
struct Block {
    #[child]
    code: Vec<NodeId>,
}

#[derive(Node)]
struct Jump(#[successor] Id<Block>);

#[test]
fn the_next_function_is_not_compared_with_the_last() {
    let index = index_after(|cx| {
        cx.run(&mut Grow, &mut Graph::new())?;
        let mut other = Graph::new();
        other.add(Block { code: Vec::new() })?;
        cx.run(&mut Grow, &mut other)?;
        Ok(())
    });
    assert_eq!(column(&index["steps"], "series"), json!([0, 0, 2, 2]));
}

#[test]
fn an_ir_of_blocks_has_its_blocks_and_loops_without_a_schedule() -> PhaseResult {
    let mut graph = Graph::new();
    let entry = graph.add(Block { code: Vec::new() })?;
    let body = graph.add(Block { code: Vec::new() })?;
    for block in [entry, body] {
        let jump = graph.add(Jump(body))?;
        let value = graph.add(Leaf(0))?;
        graph.push(block, Block::CODE, value)?;
        graph.push(block, Block::CODE, jump)?;
    }
    let blocks = &shown_blocks(Snapshot::capture("g", &graph, None));
    assert_eq!(column(blocks, "nodes"), json!([[3, 2], [5, 4]]));
    assert_eq!(column(blocks, "successors"), json!([[1], [1]]));
    assert_eq!(column(blocks, "isLoopHeader"), json!([false, true]));
    assert_eq!(column(blocks, "dominator"), json!([null, 0]));
    Ok(())
}

#[test]
fn each_function_has_an_entry_even_one_that_heads_a_loop() -> PhaseResult {
    let mut graph = Graph::new();
    for _ in 0..2 {
        let entry = graph.add(Block { code: Vec::new() })?;
        let body = graph.add(Block { code: Vec::new() })?;
        let dead = graph.add(Block { code: Vec::new() })?;
        for (block, target) in [(entry, body), (body, entry), (dead, body)] {
            let jump = graph.add(Jump(target))?;
            graph.push(block, Block::CODE, jump)?;
        }
    }
    let blocks = &shown_blocks(Snapshot::capture("g", &graph, None));
    let dominators = json!([null, 0, null, null, 3, null]);
    assert_eq!(column(blocks, "dominator"), dominators);
    assert_eq!(column(blocks, "loopDepth"), json!([1, 1, 0, 1, 1, 0]));
    Ok(())
}

#[test]
fn a_dead_block_changes_no_dominator() {
    let mut blocks = String::new();
    for (name, next) in [(0, Some(1)), (1, Some(2)), (2, None), (3, Some(2))] {
        let successor = next.map(|next| format!("<successor name='{next}'/>"));
        let successors = format!("<successors>{}</successors>", successor.unwrap_or_default());
        let nodes = format!("<nodes><node id='{name}'/></nodes>");
        blocks += &format!("<block name='{name}'>{successors}{nodes}</block>");
    }
    let end = format!("<controlFlow>{blocks}</controlFlow></graph>");
    let xml = graph_xml("0 A\n1 B\n2 C\n3 Dead").replace("</graph>", &end);
    let shown = shown_blocks(first_graph(xml));
    assert_eq!(column(&shown, "dominator"), json!([null, 0, 1, null]));
}

#[test]
fn outdated_blocks_are_warned_of_once_with_or_without_the_readers_warnings() {
    let xml = C2.replace("<node id='10'/>", "<node id='10'/><node id='99'/>");
    let mut reader = Reader::new(xml.as_bytes()).unwrap();
    let snapshot = reader.nth(1).unwrap().unwrap();
    let source = BlockSource::FileOrComputed;
    let mut report = HtmlReport::new("f");
    report.add(snapshot.clone(), source);
    report.add_with_warnings(snapshot, source, &reader.take_warnings());

    let index = data(&page_of(&report), "index");
    for step in 0..2 {
        let warnings = index["steps"][step]["warnings"].to_string();
        assert_eq!(warnings.matches("node 99 in block 2").count(), 1);
    }
}
