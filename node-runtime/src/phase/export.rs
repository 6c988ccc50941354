//! A report as a table, JSON and CSV. Written by hand to keep serde out of the default build.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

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

fn figures(stats: &PhaseStats) -> [Option<u64>; 7] {
    let (time, self_time) = (
        stats.time.as_nanos() as u64,
        stats.self_time.as_nanos() as u64,
    );
    let [a, b, c, d, e, f] = [
        stats.runs,
        time,
        self_time,
        stats.nodes_in,
        stats.nodes_added,
        stats.nodes_removed,
    ]
    .map(Some);
    [a, b, c, d, e, f, stats.bytes_allocated]
}

impl Report {
    /// An object with `phases`, `counters` and `rule_hits`. A phase has `name`, `runs`, `time_ns`, `self_time_ns`,
    /// `nodes_in`, `nodes_added`, `nodes_removed`, `bytes_allocated` (`null` if not measured) and `nested`.
    pub fn to_json(&self) -> String {
        let object = |counts: &BTreeMap<String, u64>| {
            counts
                .iter()
                .map(|(name, count)| format!("{}:{count}", json_string(name)))
                .collect::<Vec<_>>()
                .join(",")
        };
        let (phases, counters, hits) = (
            json_rows(&self.phases),
            object(&self.counters),
            object(&self.rule_hits),
        );
        format!(r#"{{"phases":{phases},"counters":{{{counters}}},"rule_hits":{{{hits}}}}}"#)
    }

    /// A header, then a line for each phase in pre-order, each counter and each rule.
    ///
    /// The columns are `kind` (`phase`, `counter` or `rule`), `name`, `depth`, a phase's figures as in
    /// [`to_json`](Self::to_json), and `count`. A name that a spreadsheet would run as a formula gets a leading `'`.
    pub fn to_csv(&self) -> String {
        let mut csv = format!("kind,name,depth,{},count\n", COLUMNS.join(","));
        self.each_row(|path, row| {
            let cells = figures(&row.stats)
                .map(|figure| figure.map(|it| it.to_string()).unwrap_or_default());
            _ = writeln!(
                csv,
                "phase,{},{},{},",
                csv_cell(&row.name),
                path.len(),
                cells.join(",")
            );
        });
        for (kind, counts) in [("counter", &self.counters), ("rule", &self.rule_hits)] {
            counts.iter().for_each(|(name, count)| {
                _ = writeln!(csv, "{kind},{},,,,,,,,,{count}", csv_cell(name))
            });
        }
        csv
    }
}

fn json_rows(rows: &[ReportRow]) -> String {
    let object = |row: &ReportRow| {
        let mut text = format!(r#"{{"name":{}"#, json_string(&row.name));
        for (column, figure) in COLUMNS.iter().zip(figures(&row.stats)) {
            _ = write!(
                text,
                r#","{column}":{}"#,
                figure.map_or("null".to_owned(), |it| it.to_string())
            );
        }
        text + r#","nested":"# + &json_rows(&row.nested) + "}"
    };
    format!(
        "[{}]",
        rows.iter().map(object).collect::<Vec<_>>().join(",")
    )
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
        self.each_row(|path, ReportRow { name, stats, .. }| {
            let [time, self_time] =
                [stats.time, stats.self_time].map(|it| format!("{:.3}", it.as_secs_f64() * 1e3));
            let counts = [
                stats.runs,
                stats.nodes_in,
                stats.nodes_added,
                stats.nodes_removed,
            ];
            let [runs, nodes_in, added, removed] = counts.map(|count| count.to_string());
            let bytes = stats
                .bytes_allocated
                .map_or("not measured".to_owned(), |bytes| bytes.to_string());
            lines.push([
                "  ".repeat(path.len()) + &one_line(name),
                runs,
                time,
                self_time,
                nodes_in,
                added,
                removed,
                bytes,
            ]);
        });
        write_table(f, &lines)?;
        for (heading, counts) in [
            (["rule", "hits"], &self.rule_hits),
            (["counter", "count"], &self.counters),
        ] {
            if !counts.is_empty() {
                let lines = counts
                    .iter()
                    .map(|(name, count)| [one_line(name), count.to_string()]);
                writeln!(f)?;
                write_table(
                    f,
                    &std::iter::once(heading.map(String::from))
                        .chain(lines)
                        .collect::<Vec<_>>(),
                )?;
            }
        }
        Ok(())
    }
}

fn one_line(name: &str) -> String {
    name.chars()
        .map(|c| {
            if c.is_control() {
                c.escape_debug().to_string()
            } else {
                c.to_string()
            }
        })
        .collect()
}

fn write_table<const N: usize>(f: &mut fmt::Formatter<'_>, lines: &[[String; N]]) -> fmt::Result {
    let width = |column: usize| {
        lines
            .iter()
            .map(|line| line[column].chars().count())
            .max()
            .unwrap_or(0)
            .min(200)
    };
    let widths: [usize; N] = std::array::from_fn(width);
    for line in lines {
        write!(f, "{:1$}", line[0], widths[0])?;
        line.iter()
            .zip(widths)
            .skip(1)
            .try_for_each(|(cell, width)| write!(f, "  {cell:>width$}"))?;
        writeln!(f)?;
    }
    Ok(())
}
