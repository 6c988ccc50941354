//! The data that the report gives its page. `tests/browser` tests the page.

use node_igv::{BlockSource, Dump, HtmlReport, Snapshot};
use node_runtime::prelude::*;
use serde_json::{Value, json};

use crate::classes::Leaf;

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
    let mut report = HtmlReport::new("f");
    report.add(Snapshot::capture("g", &graph, None), BlockSource::default());
    let mut page = Vec::new();
    report.write(&mut page)?;

    let blocks = &data(str::from_utf8(&page)?, "graph-0")["blocks"];
    assert_eq!(column(blocks, "nodes"), json!([[3, 2], [5, 4]]));
    assert_eq!(column(blocks, "successors"), json!([[1], [1]]));
    assert_eq!(column(blocks, "isLoopHeader"), json!([false, true]));
    assert_eq!(column(blocks, "dominator"), json!([null, 0]));
    Ok(())
}
