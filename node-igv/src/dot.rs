//! Graphviz's DOT.
//!
//! Graphviz's time goes with the number of rows that the edges and clusters cross, since it makes
//! a vertex of each crossing. A small graph is left to its defaults. A larger one limits its
//! effort, and where that is not enough, names edges or blocks in the nodes and does not draw them.

use std::fmt::{self, Write};

use node_runtime::flow::Cfg;
use node_runtime::{FieldKind, Id};

use crate::appearance::{Appearance, NOT_DATA, Stroke, block_title, clipped};
use crate::model::{DumpNode, Snapshot};
use crate::schedule::DumpSchedule;

const LONGEST_LABEL: usize = 200;
/// Up to this many edges, Graphviz's defaults are quick.
const MOST_EDGES_AT_FULL_EFFORT: usize = 60;
/// A graph with fewer nodes gets the budgets of one with this many.
const NODES_BUDGETED_AT_LEAST: usize = 250;
/// For each node: how many edges are drawn, how many rows they may cross together, and how many
/// rows the clusters may.
const EDGE_BUDGET: usize = 4;
const EDGE_ROW_BUDGET: usize = 28;
const CLUSTER_ROW_BUDGET: usize = 6;
/// More labels than this around one node would lie on top of each other, so they go inside it.
const MOST_LABELS_AT_A_NODE: usize = 3;
const NAMED_EDGES_ON_A_LINE: usize = 4;

impl Snapshot {
    /// The graph as DOT, in the order of its nodes and fields, with the blocks of `schedule` as
    /// clusters.
    ///
    /// Data edges are thin and blue, and run from a value to its user; memory is green, guards are
    /// purple and other kinds of input grey. Control edges are bold and red, and child edges
    /// dashed. Each is labelled with its field, inside a node that has many. In a dense graph,
    /// the longest edges are only named there, and so are blocks that would lie tangled in each
    /// other. That keeps Graphviz quick.
    ///
    /// # Panics
    /// If `schedule` is of another snapshot.
    pub fn to_dot(&self, schedule: Option<&DumpSchedule>) -> String {
        Dot::new(self, schedule).to_string()
    }
}

struct Dot<'a> {
    snapshot: &'a Snapshot,
    schedule: Option<&'a DumpSchedule>,
    appearance: Appearance<'a>,
    /// In the order of their holders.
    arrows: Vec<Arrow>,
    has_clusters: bool,
    /// By node index, as `estimate_rows` gives them.
    rows: Vec<usize>,
}

struct Arrow {
    holder: Id<DumpNode>,
    from: Id<DumpNode>,
    to: Id<DumpNode>,
    stroke: Stroke,
    label: String,
    is_drawn: bool,
}

impl Arrow {
    fn is_structure(&self) -> bool {
        matches!(self.stroke, Stroke::Control | Stroke::Child)
    }
}

impl<'a> Dot<'a> {
    fn new(snapshot: &'a Snapshot, schedule: Option<&'a DumpSchedule>) -> Self {
        let appearance = Appearance::new(snapshot);
        let mut arrows = Vec::new();
        for (holder, node) in snapshot.nodes() {
            for link in node.links() {
                let is_input = link.kind() == FieldKind::Input;
                let stroke = appearance.stroke(holder, &link);
                let mut label = link.label().into_owned();
                if stroke == Stroke::Other {
                    label = format!("{label} ({})", link.type_name);
                }
                arrows.push(Arrow {
                    holder,
                    from: if is_input { link.target } else { holder },
                    to: if is_input { holder } else { link.target },
                    stroke,
                    label: clipped(&label, LONGEST_LABEL),
                    is_drawn: true,
                });
            }
        }
        let rows = estimate_rows(&arrows, snapshot.graph().len(), schedule);
        keep_within_budget(&mut arrows, &rows);
        let has_clusters = schedule.is_some_and(|schedule| clusters_fit(schedule, &rows));
        Dot {
            snapshot,
            schedule,
            appearance,
            arrows,
            has_clusters,
            rows,
        }
    }

    fn is_small(&self) -> bool {
        self.arrows.len() <= MOST_EDGES_AT_FULL_EFFORT
    }

    fn write_settings(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let title = clipped(self.snapshot.name(), LONGEST_LABEL);
        writeln!(f, "  label={};", Quoted(&title))?;
        writeln!(f, "  labelloc=t;")?;
        // The default ranks each cluster alone, and fails when edges lead out of one and back in.
        let clusters = self.schedule.map_or(0, |schedule| schedule.blocks.len());
        if clusters > 1 || !self.is_small() {
            writeln!(f, "  newrank=true;")?;
        }
        if !self.is_small() {
            writeln!(f, "  nslimit=2;")?;
            writeln!(f, "  mclimit=0.5;")?;
        }
        writeln!(f, "  node [shape=box, fontname=Helvetica];")?;
        if self.is_small() {
            writeln!(f, "  edge [fontname=Helvetica, fontsize=9];")
        } else {
            writeln!(
                f,
                "  edge [fontname=Helvetica, fontsize=9, labeldistance=1.8];"
            )
        }
    }

    fn write_nodes(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(schedule) = self.schedule else {
            for (id, _) in self.snapshot.nodes() {
                self.write_node(f, "  ", id, None)?;
            }
            return Ok(());
        };
        for (position, block) in schedule.blocks.iter().enumerate() {
            let title = block_title(&clipped(&block.name, LONGEST_LABEL));
            if !self.has_clusters {
                for &id in &block.nodes {
                    self.write_node(f, "  ", id, Some(&title))?;
                }
                continue;
            }
            writeln!(f, "  subgraph cluster_{position} {{")?;
            writeln!(f, "    label={};", Quoted(&title))?;
            for &id in &block.nodes {
                self.write_node(f, "    ", id, None)?;
            }
            writeln!(f, "  }}")?;
        }
        for &id in &schedule.unplaced {
            self.write_node(f, "  ", id, None)?;
        }
        Ok(())
    }

    fn write_node(
        &self,
        f: &mut fmt::Formatter<'_>,
        indent: &str,
        id: Id<DumpNode>,
        block_title: Option<&str>,
    ) -> fmt::Result {
        let node = self.snapshot.at(id);
        let mut label = format!("{} {}", node.id, self.snapshot.caption(node, LONGEST_LABEL));
        if let Some(title) = block_title {
            write!(label, " in {title}")?;
        }
        if self.snapshot.is_captured {
            // The arrows show neither the data nor the variants inside an `#[edges]` field.
            let properties = node.properties.iter();
            let data = properties.filter(|(key, _)| !NOT_DATA.contains(key));
            for (key, value) in data.filter(|(key, _)| node.has_edges_in(key)) {
                let text = clipped(value.as_str().unwrap_or_default(), LONGEST_LABEL);
                write!(label, "\n{key}: {text}")?;
            }
        }
        let named = self
            .arrows_of(id)
            .iter()
            .filter(|it| self.is_named_in_node(it));
        for (index, arrow) in named.enumerate() {
            let separator = if index % NAMED_EDGES_ON_A_LINE == 0 {
                "\n"
            } else {
                ", "
            };
            let target = if arrow.to == id { arrow.from } else { arrow.to };
            let target_id = self.snapshot.at(target).id;
            write!(label, "{separator}{}: {target_id}", arrow.label)?;
        }
        let style = if self.appearance.is_control(id) {
            r##"filled, fillcolor="#fbe3d6""##
        } else {
            "rounded"
        };
        let label = Quoted(&label);
        writeln!(
            f,
            r#"{indent}"{}" [label={label}, style={style}];"#,
            node.id
        )
    }

    fn arrows_of(&self, holder: Id<DumpNode>) -> &[Arrow] {
        let start = self.arrows.partition_point(|arrow| arrow.holder < holder);
        let end = self.arrows.partition_point(|arrow| arrow.holder <= holder);
        &self.arrows[start..end]
    }

    fn is_named_in_node(&self, arrow: &Arrow) -> bool {
        let inputs = self.snapshot.graph().inputs(arrow.holder);
        let has_many_inputs =
            inputs.take(MOST_LABELS_AT_A_NODE + 1).count() > MOST_LABELS_AT_A_NODE;
        let is_crowded = arrow.to == arrow.holder && has_many_inputs && !self.is_small();
        is_crowded || !arrow.is_drawn
    }

    fn write_arrow(&self, f: &mut fmt::Formatter<'_>, arrow: &Arrow) -> fmt::Result {
        let from = self.snapshot.at(arrow.from).id;
        let to = self.snapshot.at(arrow.to).id;
        // A label in the middle takes a row of its own, which doubles the rows.
        let place = if self.is_small() {
            "label"
        } else if self.is_named_in_node(arrow) {
            "tooltip"
        } else {
            "headlabel"
        };
        let label = Quoted(&arrow.label);
        let style = match arrow.stroke {
            Stroke::Data => r##"color="#0072b2""##,
            Stroke::Control => r##"color="#d55e00", style=bold"##,
            Stroke::Child => "style=dashed",
            Stroke::Memory => r##"color="#009e73", arrowhead=box"##,
            Stroke::Guard => r##"color="#cc79a7", arrowhead=odiamond"##,
            Stroke::Other => r##"color="#777777", style=dotted"##,
        };
        write!(f, r#"  "{from}" -> "{to}" [{place}={label}, {style}"#)?;
        let runs_down = self.rows[arrow.from.index()] < self.rows[arrow.to.index()];
        // The budgets hold only if Graphviz cuts the cycles where the estimate did.
        if !self.is_small() && from != to && !runs_down {
            write!(f, ", constraint=false")?;
        }
        writeln!(f, "];")
    }
}

impl fmt::Display for Dot<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "digraph {{")?;
        self.write_settings(f)?;
        self.write_nodes(f)?;
        for arrow in self.arrows.iter().filter(|arrow| arrow.is_drawn) {
            self.write_arrow(f, arrow)?;
        }
        writeln!(f, "}}")
    }
}

/// Draws control and children before data, and short arrows before long ones, while the budgets
/// last.
fn keep_within_budget(arrows: &mut [Arrow], rows: &[usize]) {
    let span = |arrow: &Arrow| rows[arrow.from.index()].abs_diff(rows[arrow.to.index()]);
    let mut by_priority: Vec<&mut Arrow> = arrows.iter_mut().collect();
    by_priority.sort_by_key(|arrow| (!arrow.is_structure(), span(arrow)));

    let budgeted_nodes = rows.len().max(NODES_BUDGETED_AT_LEAST);
    let row_budget = EDGE_ROW_BUDGET * budgeted_nodes;
    let edge_budget = EDGE_BUDGET * budgeted_nodes;
    let mut rows_crossed = 0;
    let mut drawn = 0;
    for arrow in by_priority {
        arrow.is_drawn = drawn < edge_budget && rows_crossed + span(arrow) <= row_budget;
        if arrow.is_drawn {
            rows_crossed += span(arrow);
            drawn += 1;
        }
    }
}

fn clusters_fit(schedule: &DumpSchedule, rows: &[usize]) -> bool {
    let mut rows_crossed = 0;
    for block in &schedule.blocks {
        let own_rows = || block.nodes.iter().map(|id| rows[id.index()]);
        rows_crossed += own_rows().max().unwrap_or(0) - own_rows().min().unwrap_or(0);
    }
    rows_crossed <= CLUSTER_ROW_BUDGET * rows.len().max(NODES_BUDGETED_AT_LEAST)
}

/// By node index, about the row that Graphviz will choose: below all that leads to the node, and
/// for a node that nothing leads to, just above its first use.
fn estimate_rows(
    arrows: &[Arrow],
    node_count: usize,
    schedule: Option<&DumpSchedule>,
) -> Vec<usize> {
    let mut block_of = vec![None; node_count];
    for (position, block) in schedule.iter().flat_map(|it| &it.blocks).enumerate() {
        for id in &block.nodes {
            block_of[id.index()] = Some(position);
        }
    }
    let leads_to_earlier_block = |arrow: &Arrow| {
        let blocks = block_of[arrow.from.index()].zip(block_of[arrow.to.index()]);
        blocks.is_some_and(|(from, to)| to < from)
    };
    // Cycles should be cut at data. The search follows a node's last arrow first.
    let data = arrows
        .iter()
        .filter(|arrow| !arrow.is_structure() && !leads_to_earlier_block(arrow));
    let structure = arrows.iter().filter(|arrow| arrow.is_structure());
    let mut below = vec![Vec::new(); node_count];
    for arrow in data.chain(structure) {
        below[arrow.from.index()].push(arrow.to.index());
    }
    // Below one extra node that leads to all, reverse postorder has only back edges going up.
    let extra = node_count;
    below.push((0..node_count).rev().collect());
    let cfg = Cfg::new(extra, |&node| below[node].clone());

    let mut rows = vec![0usize; node_count];
    for block in cfg.blocks().skip(1) {
        let row = rows[*cfg.label(block)];
        for &next in cfg.successors(block).iter().filter(|&&next| next > block) {
            let next = *cfg.label(next);
            rows[next] = rows[next].max(row + 1);
        }
    }
    let is_source: Vec<bool> = rows.iter().map(|&row| row == 0).collect();
    for node in (0..node_count).filter(|&node| is_source[node]) {
        let first_use = below[node].iter().map(|&next| rows[next]).min();
        rows[node] = first_use.unwrap_or(0).saturating_sub(1);
    }
    rows
}

/// Prints as a DOT string. Graphviz gives meaning to backslashes and HTML entities in a label.
struct Quoted<'a>(&'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Graphviz cannot scan a string of over 16 KiB, but joins strings with a plus sign.
        const CHARACTERS_IN_A_PIECE: usize = 2000;
        f.write_char('"')?;
        for (index, c) in self.0.chars().enumerate() {
            if index > 0 && index % CHARACTERS_IN_A_PIECE == 0 {
                f.write_str(r#"" + ""#)?;
            }
            match c {
                '"' | '\\' => write!(f, "\\{c}")?,
                '&' => f.write_str("&amp;")?,
                '\n' => f.write_str("\\n")?,
                _ if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => {
                    write!(f, "\\\\u{:04x}", u32::from(c))?;
                }
                _ => f.write_char(c)?,
            }
        }
        f.write_char('"')
    }
}
