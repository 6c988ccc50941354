//! Ordering copies that are to take effect at once.

use rustc_hash::FxHashMap;

use super::ListedStep;

/// `moves` are pairs of a register to read and one to write, and none is written twice. `spare_for`
/// gives a free register of the same type as another, to break a cycle. It takes linear time.
pub fn in_sequence(
    moves: &[(usize, usize)],
    mut spare_for: impl FnMut(usize) -> usize,
) -> Vec<ListedStep> {
    let moves = moves.iter().copied().filter(|(from, to)| from != to);
    // By register that is yet to be written: the one that it reads.
    let mut sources: FxHashMap<usize, usize> = FxHashMap::default();
    let mut reader_counts: FxHashMap<usize, usize> = FxHashMap::default();
    for (from, to) in moves.clone() {
        sources.insert(to, from);
        *reader_counts.entry(from).or_default() += 1;
    }

    // A register may be written once nothing is left to read it.
    let mut steps = Vec::new();
    for (_, mut to) in moves.clone() {
        while reader_counts.get(&to).is_none_or(|&count| count == 0)
            && let Some(from) = sources.remove(&to)
        {
            steps.push(ListedStep::Copy { from, to });
            *reader_counts.entry(from).or_default() -= 1;
            to = from;
        }
    }

    // Only cycles are left.
    for (_, first) in moves {
        if !sources.contains_key(&first) {
            continue;
        }
        let spare = spare_for(first);
        steps.push(ListedStep::Copy {
            from: first,
            to: spare,
        });
        let mut to = first;
        while let Some(source) = sources.remove(&to) {
            let from = if source == first { spare } else { source };
            steps.push(ListedStep::Copy { from, to });
            to = source;
        }
    }
    steps
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_fill_four_registers_from_each_other_comes_out_right() {
        for choice in 0..4usize.pow(4) {
            let wanted = [0, 1, 2, 3].map(|to| choice / 4usize.pow(to) % 4);
            let moves: Vec<_> = wanted.into_iter().zip(0..).collect();
            let mut registers = [0, 1, 2, 3, 9];
            for step in in_sequence(&moves, |_| 4) {
                let ListedStep::Copy { from, to } = step else {
                    panic!("{step:?} is no copy");
                };
                registers[to] = registers[from];
            }
            assert_eq!(registers[..4], wanted);
        }
    }
}
