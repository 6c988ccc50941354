//! Ordering blocks so that many jumps fall through, after Pettis and Hansen, "Profile Guided Code
//! Positioning" (1990). The depth of loops stands in for a profile.
//!
//! Each block starts as a chain of its own. The best links come first, and each joins two chains if
//! it leads from the end of one to the start of another. So a loop's last block may come right
//! before its test, and a round then takes no jump.

use std::cmp::Reverse;

/// An edge between two blocks.
pub struct Link {
    pub from: usize,
    pub to: usize,
    /// A branch has to be written wherever its targets are, so jumps count for more.
    pub is_jump: bool,
    /// How many loops hold both blocks.
    pub depth: usize,
}

/// The blocks in their new order. Block 0 stays first.
pub fn arrange(count: usize, mut links: Vec<Link>) -> Vec<usize> {
    let mut has_exit = vec![false; count];
    for link in &links {
        has_exit[link.from] = true;
    }
    links.sort_by_key(|link| Reverse((link.is_jump, link.depth)));
    let mut next = vec![None; count];
    let mut is_first = vec![true; count];
    // By block at an end of a chain: the one at its other end.
    let mut other_end: Vec<_> = (0..count).collect();
    for Link { from, to, .. } in links {
        if next[from].is_none() && is_first[to] && other_end[from] != to {
            next[from] = Some(to);
            is_first[to] = false;
            let [first, last] = [other_end[from], other_end[to]];
            other_end[first] = last;
            other_end[last] = first;
        }
    }

    let mut firsts: Vec<_> = (0..count).filter(|&block| is_first[block]).collect();
    // Some targets need no return at the very end.
    firsts[1..].sort_by_key(|&first| !has_exit[other_end[first]]);
    let chain = |first| std::iter::successors(Some(first), |&block: &usize| next[block]);
    firsts.into_iter().flat_map(chain).collect()
}
