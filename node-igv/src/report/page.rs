//! Joins the files in `page/` and the data into one HTML file.

use std::io::{self, Write};

use serde_json::json;

use super::HtmlReport;

const HTML: &str = include_str!("page/page.html");
const STYLE: &str = include_str!("page/page.css");

/// Each comes after those that it imports. They become one module, so no two may have a top-level
/// name in common, and an import must be on one line.
const SCRIPTS: [&str; 22] = [
    include_str!("page/dom.js"),
    include_str!("page/model.js"),
    include_str!("page/changes.js"),
    include_str!("page/ghosts.js"),
    include_str!("page/exits.js"),
    include_str!("page/theme.js"),
    include_str!("page/address.js"),
    include_str!("page/search.js"),
    include_str!("page/listing.js"),
    include_str!("page/layout.js"),
    include_str!("page/excerpt.js"),
    include_str!("page/shapes.js"),
    include_str!("page/draw_nodes.js"),
    include_str!("page/draw_blocks.js"),
    include_str!("page/pictures.js"),
    include_str!("page/camera.js"),
    include_str!("page/pinned_names.js"),
    include_str!("page/drawing.js"),
    include_str!("page/code.js"),
    include_str!("page/phases.js"),
    include_str!("page/details.js"),
    include_str!("page/page.js"),
];

pub fn write(report: &HtmlReport, mut out: impl Write) -> io::Result<()> {
    let lines = SCRIPTS.iter().flat_map(|script| script.lines());
    let script: Vec<_> = lines.filter(|line| !line.starts_with("import ")).collect();
    let page = HTML
        .replace("/* style */", STYLE)
        .replace("/* script */", &script.join("\n"));
    let (before, after) = page
        .split_once("<!-- data -->")
        .expect("the page has a place for the data");

    out.write_all(before.as_bytes())?;
    write_data(&mut out, "index", &index(report))?;
    for (number, graph) in report.graphs.iter().enumerate() {
        write_data(&mut out, &format!("graph-{number}"), graph)?;
    }
    out.write_all(after.as_bytes())?;
    out.flush()
}

fn index(report: &HtmlReport) -> String {
    let members = [
        format!(r#""title":{}"#, json!(report.title)),
        format!(r#""warnings":{}"#, json!(report.warnings)),
        format!(r#""scopes":{}"#, json!(report.scopes)),
        format!(r#""steps":{}"#, json!(report.steps)),
        format!(r#""strings":{}"#, json!(report.nodes.strings.in_order())),
        format!(r#""nodes":[{}]"#, report.nodes.packed.in_order().join(",")),
    ];
    format!("{{{}}}", members.join(","))
}

fn write_data(out: &mut impl Write, id: &str, json: &str) -> io::Result<()> {
    // In JSON a `<` can only be inside a string, and without one no text can end the element.
    let safe = json.replace('<', "\\u003c");
    writeln!(
        out,
        r#"<script type="application/json" id="{id}">{safe}</script>"#
    )
}
