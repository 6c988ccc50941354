//! The order of the groups in a long `Sequence`.
//!
//! ```text
//! head <-> [ group 0 ] <-> [ group 7 ] <-> [ group 2 ] <-> back to the head
//! label:        0             2^61            2^63
//! ```
//!
//! The groups form a ring, and their labels rise around it modulo 2^64. A new group takes the label
//! halfway to its successor. If they are too close, the nearest `j` groups whose labels span more
//! than `j²` are spaced evenly (Dietz and Sleator, 1987). That costs O(log n) amortised, but only
//! once in dozens of insertions into the sequence.
//!
//! Invariant: the distance of a label from the head's label gives the order.

/// The ring's fixed start, which stands for no group. Group `g` is at `g + 1`.
const HEAD: usize = 0;

#[derive(Clone, Copy)]
struct Member {
    label: u64,
    previous: u32,
    next: u32,
}

#[derive(Clone)]
pub struct Groups {
    ring: Vec<Member>,
    free: Vec<u32>,
}

/// Only group 0.
impl Default for Groups {
    fn default() -> Self {
        let member = |label, other| Member {
            label,
            previous: other,
            next: other,
        };
        Groups {
            ring: vec![member(0, 1), member(1, 0)],
            free: Vec::new(),
        }
    }
}

fn place_of(group: u32) -> usize {
    group as usize + 1
}

impl Groups {
    fn next(&self, place: usize) -> usize {
        self.ring[place].next as usize
    }

    /// The labels from one member on to another; all of them, if they are the same.
    fn distance(&self, from: usize, to: usize) -> u64 {
        if from == to {
            return u64::MAX;
        }
        self.ring[to].label.wrapping_sub(self.ring[from].label)
    }

    pub fn precedes(&self, group: u32, other: u32) -> bool {
        self.distance(HEAD, place_of(group)) < self.distance(HEAD, place_of(other))
    }

    /// Makes a group right after `group`, and returns it.
    pub fn insert_after(&mut self, group: u32) -> u32 {
        let previous = place_of(group);
        self.make_gap_after(previous);
        let next = self.next(previous);
        let gap = self.distance(previous, next);
        debug_assert!(gap >= 2);
        let member = Member {
            label: self.ring[previous].label.wrapping_add(gap / 2),
            previous: previous as u32,
            next: next as u32,
        };
        let place = self.free.pop().unwrap_or(self.ring.len() as u32);
        match self.ring.get_mut(place as usize) {
            Some(unused) => *unused = member,
            None => self.ring.push(member),
        }
        self.ring[previous].next = place;
        self.ring[next].previous = place;
        place - 1
    }

    fn make_gap_after(&mut self, start: usize) {
        let mut count = 1;
        let mut end = self.next(start);
        while self.distance(start, end) <= count * count {
            count += 1;
            end = self.next(end);
        }
        let gap = self.distance(start, end) / count;
        let mut place = start;
        for _ in 1..count {
            let label = self.ring[place].label.wrapping_add(gap);
            place = self.next(place);
            self.ring[place].label = label;
        }
    }

    pub fn remove(&mut self, group: u32) {
        let Member { previous, next, .. } = self.ring[place_of(group)];
        self.ring[previous as usize].next = next;
        self.ring[next as usize].previous = previous;
        self.free.push(place_of(group) as u32);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn order_survives_when_the_labels_run_out() {
        let places: [fn(usize) -> usize; 3] = [|_| 0, |len| len - 1, |len| len / 2];
        for place in places {
            let mut groups = Groups::default();
            let mut order = vec![0];
            for step in 0..3000 {
                let position = place(order.len());
                order.insert(position + 1, groups.insert_after(order[position]));
                if step % 5 == 0 {
                    groups.remove(order.remove(step % order.len()));
                }
            }
            assert!(order.is_sorted_by(|&a, &b| groups.precedes(a, b)));
        }
    }
}
