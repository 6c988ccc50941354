//! A report as a table, JSON and CSV. Written by hand to keep serde out of the default build.

use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::time::Duration;

use super::{PhaseStats, Report, ReportRow};

const COLUMNS: [&str; 7] = [
    "runs",
    "time_ns",
    "self_time_ns",
    "nodes_in",
    "nodes_added",
    "nodes_removed",
    "bytes_allocated",
];

/// In the order of `COLUMNS`. `None` is a figure that was not measured.
fn figures(stats: &PhaseStats) -> [Option<u64>; 7] {
    [
        Some(stats.runs),
        Some(stats.time.as_nanos() as u64),
        Some(stats.self_time.as_nanos() as u64),
        Some(stats.nodes_in),
        Some(stats.nodes_added),
        Some(stats.nodes_removed),
        stats.bytes_allocated,
    ]
}

fn figure_or(figure: Option<u64>, missing: &str) -> String {
    figure.map_or_else(|| missing.to_owned(), |figure| figure.to_string())
}

impl Report {
    /// An object with `phases`, `counters` and `rule_hits`. A phase has `name`, `runs`, `time_ns`,
    /// `self_time_ns`, `nodes_in`, `nodes_added`, `nodes_removed`, `bytes_allocated` (`null` if not
    /// measured) and `nested`.
    pub fn to_json(&self) -> String {
        let phases = json_rows(&self.phases);
        let counters = json_counts(&self.counters);
        let rule_hits = json_counts(&self.rule_hits);
        format!(r#"{{"phases":{phases},"counters":{counters},"rule_hits":{rule_hits}}}"#)
    }

    /// A header, then a line for each phase in pre-order, each counter and each rule.
    ///
    /// The columns are `kind` (`phase`, `counter` or `rule`), `name`, `depth`, a phase's figures as
    /// in [`to_json`](Self::to_json), and `count`. A name that a spreadsheet would run as a formula
    /// gets a leading `'`.
    pub fn to_csv(&self) -> String {
        let mut csv = format!("kind,name,depth,{},count\n", COLUMNS.join(","));
        self.each_row(|around, row| {
            let name = csv_cell(&row.name);
            let depth = around.len();
            let cells = figures(&row.stats).map(|figure| figure_or(figure, ""));
            _ = writeln!(csv, "phase,{name},{depth},{},", cells.join(","));
        });
        for (kind, counts) in [("counter", &self.counters), ("rule", &self.rule_hits)] {
            for (name, count) in counts {
                _ = writeln!(csv, "{kind},{},,,,,,,,,{count}", csv_cell(name));
            }
        }
        csv
    }
}

fn json_rows(rows: &[ReportRow]) -> String {
    let objects: Vec<_> = rows.iter().map(json_row).collect();
    format!("[{}]", objects.join(","))
}

fn json_row(row: &ReportRow) -> String {
    let mut members = vec![json_member("name", &json_string(&row.name))];
    for (column, figure) in COLUMNS.iter().zip(figures(&row.stats)) {
        members.push(json_member(column, &figure_or(figure, "null")));
    }
    members.push(json_member("nested", &json_rows(&row.nested)));
    json_object(&members)
}

fn json_counts(counts: &BTreeMap<String, u64>) -> String {
    let members: Vec<_> = counts
        .iter()
        .map(|(name, count)| json_member(name, &count.to_string()))
        .collect();
    json_object(&members)
}

fn json_object(members: &[String]) -> String {
    format!("{{{}}}", members.join(","))
}

fn json_member(name: &str, value: &str) -> String {
    format!("{}:{value}", json_string(name))
}

fn json_string(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            '\0'..' ' => _ = write!(quoted, "\\u{:04x}", c as u32),
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}

fn csv_cell(text: &str) -> String {
    let guard = if text.starts_with(['=', '+', '-', '@', '\t', '\r']) {
        "'"
    } else {
        ""
    };
    if text.contains([',', ';', '"', '\n', '\r']) {
        format!("\"{guard}{}\"", text.replace('"', "\"\""))
    } else {
        format!("{guard}{text}")
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let heading = [
            "phase", "runs", "total ms", "self ms", "nodes in", "added", "removed", "bytes",
        ];
        let mut lines = vec![heading.map(String::from)];
        self.each_row(|around, row| lines.push(table_line(row, around.len())));
        write_table(f, &lines)?;
        write_counts(f, ["rule", "hits"], &self.rule_hits)?;
        write_counts(f, ["counter", "count"], &self.counters)
    }
}

fn table_line(row: &ReportRow, depth: usize) -> [String; 8] {
    let milliseconds = |time: Duration| format!("{:.3}", time.as_secs_f64() * 1e3);
    let stats = &row.stats;
    [
        "  ".repeat(depth) + &one_line(&row.name),
        stats.runs.to_string(),
        milliseconds(stats.time),
        milliseconds(stats.self_time),
        stats.nodes_in.to_string(),
        stats.nodes_added.to_string(),
        stats.nodes_removed.to_string(),
        figure_or(stats.bytes_allocated, "not measured"),
    ]
}

/// A table after an empty line, or nothing if there are no counts.
fn write_counts(
    f: &mut fmt::Formatter<'_>,
    heading: [&str; 2],
    counts: &BTreeMap<String, u64>,
) -> fmt::Result {
    if counts.is_empty() {
        return Ok(());
    }
    let mut lines = vec![heading.map(String::from)];
    for (name, count) in counts {
        lines.push([one_line(name), count.to_string()]);
    }
    writeln!(f)?;
    write_table(f, &lines)
}

fn one_line(name: &str) -> String {
    let mut line = String::new();
    for c in name.chars() {
        if c.is_control() {
            line.extend(c.escape_debug());
        } else {
            line.push(c);
        }
    }
    line
}

/// Aligns the first column to the left, and the others to the right.
fn write_table<const N: usize>(f: &mut fmt::Formatter<'_>, lines: &[[String; N]]) -> fmt::Result {
    /// One very long name must not pad every line.
    const MAX_WIDTH: usize = 200;

    let mut widths = [0; N];
    for line in lines {
        for (width, cell) in widths.iter_mut().zip(line) {
            *width = cell.chars().count().clamp(*width, MAX_WIDTH);
        }
    }
    for line in lines {
        write!(f, "{:width$}", line[0], width = widths[0])?;
        for (cell, width) in line.iter().zip(widths).skip(1) {
            write!(f, "  {cell:>width$}")?;
        }
        writeln!(f)?;
    }
    Ok(())
}
