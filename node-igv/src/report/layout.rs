//! Positions for a drawing.
//!
//! `rust-sugiyama` orders each row so that few edges cross. It does not return edge routes and knows nothing of control
//! flow, so this module picks the back edges and the rows, and passes the bends of long edges as vertices.

use node_runtime::flow::Cfg;
use rust_sugiyama::configure::{Config, RankingType};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use crate::schedule::DumpSchedule;

/// A larger graph is slow to lay out and too dense to read; the page shows a node's neighbourhood instead.
const MAX_NODES: usize = 500;
const MAX_VERTICES: usize = 2500;
/// An edge across more rows gets no route, and is drawn only when one of its ends is chosen.
const MAX_DATA_SPAN: usize = 9;
const MAX_CONTROL_SPAN: usize = 40;

/// In pixels, as in `drawing.js`.
const CHARACTER_WIDTH: f64 = 7.25;
const PADDING: f64 = 18.0;
const ROW_HEIGHT: f64 = 54.0;
const GAP: f64 = 14.0;
const SWEEPS: usize = 12;

pub struct Arrow {
    pub from: usize,
    pub to: usize,
    pub is_control: bool,
}

/// `points` has x, y and width for each node and then each bend. `routes` has each arrow's bends, or null.
/// `widths` are in characters.
pub fn lay_out(widths: &[usize], arrows: &[Arrow], schedule: &DumpSchedule) -> Option<Value> {
    if widths.len() > MAX_NODES || arrows.len() > 10 * MAX_NODES {
        return None;
    }
    let mut rows = rows(widths.len(), arrows, schedule);
    let mut sizes: Vec<_> = widths
        .iter()
        .map(|&width| width as f64 * CHARACTER_WIDTH + PADDING)
        .collect();
    // Edges that leave one node in one direction share their bends, as a trunk.
    let (mut bends, mut links, mut routes) = (FxHashMap::default(), Vec::new(), Vec::new());
    for &Arrow {
        from,
        to,
        is_control,
    } in arrows
    {
        let (start, end) = (rows[from], rows[to]);
        if start == end
            || start.abs_diff(end)
                > if is_control {
                    MAX_CONTROL_SPAN
                } else {
                    MAX_DATA_SPAN
                }
        {
            routes.push(None);
            continue;
        }
        let mut route = Vec::new();
        for step in 1..start.abs_diff(end) {
            let row = if start < end {
                start + step
            } else {
                start - step
            };
            route.push(*bends.entry((from, row, is_control)).or_insert_with(|| {
                rows.push(row);
                sizes.push(0.0);
                rows.len() - 1
            }));
        }
        let path = [&[from], route.as_slice(), &[to]].concat();
        links.extend(path.windows(2).map(|pair| {
            if start < end {
                (pair[0] as u32, pair[1] as u32)
            } else {
                (pair[1] as u32, pair[0] as u32)
            }
        }));
        routes.push(Some(route));
    }
    links.sort_unstable();
    links.dedup();
    let columns = columns(&sizes, &rows, &links)?;
    let points = (0..sizes.len()).flat_map(|vertex| {
        [
            columns[vertex],
            rows[vertex] as f64 * ROW_HEIGHT,
            sizes[vertex],
        ]
    });
    Some(
        json!({"points": points.map(|number| number.round() as i64).collect::<Value>(), "routes": routes}),
    )
}

/// Control runs downwards, and a value sits just above its first use.
fn rows(len: usize, arrows: &[Arrow], schedule: &DumpSchedule) -> Vec<usize> {
    let mut block_of = vec![None; len];
    for (position, block) in schedule.blocks.iter().enumerate() {
        block
            .nodes
            .iter()
            .for_each(|id| block_of[id.index()] = Some(position));
    }
    let (mut below, mut has_control) = (vec![Vec::new(); len], vec![[false; 2]; len]);
    for arrow in arrows.iter().filter(|it| {
        block_of[it.from]
            .zip(block_of[it.to])
            .is_none_or(|(from, to)| from <= to)
    }) {
        // The search takes the last edge first, and it should follow control, so that cycles are cut elsewhere.
        let position = if arrow.is_control {
            below[arrow.from].len()
        } else {
            0
        };
        below[arrow.from].insert(position, arrow.to);
        has_control[arrow.from][0] |= arrow.is_control;
        has_control[arrow.to][1] |= arrow.is_control;
    }
    let mut starts: Vec<_> = (0..len).rev().collect();
    starts.sort_by_key(|&node| has_control[node] == [true, false]);
    let cfg = Cfg::new(len, |&node| below.get(node).unwrap_or(&starts).clone());
    let order: Vec<_> = cfg
        .blocks()
        .skip(1)
        .map(|block| *cfg.label(block))
        .collect();
    below
        .iter_mut()
        .enumerate()
        .for_each(|(node, below)| below.retain(|next| cfg.block(next) > cfg.block(&node)));

    let mut rows = vec![0; len];
    for &node in &order {
        below[node]
            .iter()
            .for_each(|&next| rows[next] = rows[next].max(rows[node] + 1));
    }
    for &node in order
        .iter()
        .rev()
        .filter(|&&node| has_control[node] == [false; 2])
    {
        rows[node] = below[node]
            .iter()
            .map(|&next| rows[next] - 1)
            .min()
            .unwrap_or(rows[node]);
    }
    rows
}

/// The x of each vertex. Every link spans one row, so the crate finds the same rows.
fn columns(sizes: &[f64], rows: &[usize], links: &[(u32, u32)]) -> Option<Vec<f64>> {
    if sizes.len() > MAX_VERTICES {
        return None;
    }
    let vertices: Vec<_> = (0..).zip(sizes.iter().map(|&width| (width, 1.0))).collect();
    let config = Config {
        vertex_spacing: GAP,
        ranking_type: RankingType::Original,
        transpose: false,
        ..Config::default()
    };
    // The crate recurses, and may panic. A thread of its own gives it room and contains that.
    let mut parts = std::thread::scope(|scope| {
        let run = || rust_sugiyama::from_vertices_and_edges(&vertices, links, &config);
        std::thread::Builder::new()
            .stack_size(64 << 20)
            .spawn_scoped(scope, run)
            .ok()?
            .join()
            .ok()
    })?;
    parts.sort_by_key(|(part, ..)| {
        (
            std::cmp::Reverse(part.len()),
            part.iter().map(|&(vertex, _)| vertex).min(),
        )
    });

    let mut lines = vec![Vec::new(); rows.iter().max().map_or(0, |last| last + 1)];
    for (mut part, ..) in parts {
        part.sort_by(|a, b| a.1.0.total_cmp(&b.1.0).then(a.0.cmp(&b.0)));
        part.iter()
            .for_each(|&(vertex, _)| lines[rows[vertex]].push(vertex));
    }
    Some(pack(&lines, sizes, links))
}

/// Keeps each row's order, and pulls its vertices towards their neighbours. The crate's own coordinates spread a
/// graph over many screens, and let boxes of unequal widths overlap.
fn pack(lines: &[Vec<usize>], sizes: &[f64], links: &[(u32, u32)]) -> Vec<f64> {
    let mut neighbours = vec![Vec::new(); sizes.len()];
    for &(a, b) in links {
        neighbours[a as usize].push(b as usize);
        neighbours[b as usize].push(a as usize);
    }
    let mut columns = vec![0.0; sizes.len()];
    for line in (0..SWEEPS).flat_map(|_| lines.iter().chain(lines.iter().rev())) {
        // Runs of vertices that touch: how many, and the sum of the shifts that they want.
        let (mut runs, mut offsets, mut width) = (Vec::<(usize, f64)>::new(), Vec::new(), 0.0);
        for &vertex in line {
            let near = &neighbours[vertex];
            let wanted =
                near.iter().map(|&other| columns[other]).sum::<f64>() / near.len().max(1) as f64;
            offsets.push(width + (sizes[vertex] + GAP) / 2.0);
            width += sizes[vertex] + GAP;
            let mut run = (1, wanted - offsets[offsets.len() - 1]);
            while let Some(left) = runs.pop_if(|left| left.1 / left.0 as f64 > run.1 / run.0 as f64)
            {
                run = (run.0 + left.0, run.1 + left.1);
            }
            runs.push(run);
        }
        let shifts = runs
            .iter()
            .flat_map(|&(count, sum)| std::iter::repeat_n(sum / count as f64, count));
        line.iter()
            .zip(offsets)
            .zip(shifts)
            .for_each(|((&vertex, offset), shift)| columns[vertex] = offset + shift);
    }
    columns
}
