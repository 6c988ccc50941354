//! The floor: an enum arena with linked use lists, written by hand for these four classes.
//! It checks nothing.
//!
//! ```text
//! nodes   | Const           | Add                       |
//!           first_use: 1      first_input: 0, inputs: 2
//! uses    | user 1, target 0 | user 1, target 0 |      a node's inputs are side by side
//!                  ^--- next ---'                      a target's uses are linked, newest first
//! ```

use crate::recipes::{Description, Ir};

/// No node or use. It is past the end of both arrays, so `get` finds nothing there.
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
enum Kind {
    Dead,
    Const(i64),
    Add,
    Call,
    Step { next: u32, predecessor: u32 },
}

#[derive(Clone)]
struct Node {
    kind: Kind,
    first_input: u32,
    inputs: u32,
    first_use: u32,
    uses: u32,
}

#[derive(Clone, Copy)]
struct Use {
    user: u32,
    target: u32,
    previous: u32,
    next: u32,
}

#[derive(Clone, Default)]
pub struct Arena {
    nodes: Vec<Node>,
    uses: Vec<Use>,
}

impl Arena {
    #[inline(always)]
    fn push(&mut self, kind: Kind, inputs: &[u32]) -> u32 {
        let user = self.nodes.len() as u32;
        let first_input = self.uses.len() as u32;
        for (&target, slot) in inputs.iter().zip(first_input..) {
            let next = self.prepend(slot, target);
            self.uses.push(Use {
                user,
                target,
                previous: NONE,
                next,
            });
        }
        self.nodes.push(Node {
            kind,
            first_input,
            inputs: inputs.len() as u32,
            first_use: NONE,
            uses: 0,
        });
        user
    }

    /// Makes `slot` the first use of `target`, and returns the one that was first.
    #[inline(always)]
    fn prepend(&mut self, slot: u32, target: u32) -> u32 {
        let node = &mut self.nodes[target as usize];
        node.uses += 1;
        let next = std::mem::replace(&mut node.first_use, slot);
        if let Some(link) = self.uses.get_mut(next as usize) {
            link.previous = slot;
        }
        next
    }

    #[inline(always)]
    fn unlink(&mut self, slot: u32) {
        let Use {
            target,
            previous,
            next,
            ..
        } = self.uses[slot as usize];
        let node = &mut self.nodes[target as usize];
        node.uses -= 1;
        let forward_link = match self.uses.get_mut(previous as usize) {
            Some(link) => &mut link.next,
            None => &mut node.first_use,
        };
        *forward_link = next;
        if let Some(link) = self.uses.get_mut(next as usize) {
            link.previous = previous;
        }
    }

    #[inline(always)]
    fn retarget(&mut self, slot: u32, target: u32) {
        self.unlink(slot);
        let next = self.prepend(slot, target);
        self.uses[slot as usize] = Use {
            target,
            previous: NONE,
            next,
            ..self.uses[slot as usize]
        };
    }

    fn live(&self) -> impl Iterator<Item = (usize, &Node)> {
        self.nodes
            .iter()
            .enumerate()
            .filter(|(_, node)| !matches!(node.kind, Kind::Dead))
    }

    fn inputs(&self, node: &Node) -> impl Iterator<Item = usize> {
        let slots = &self.uses[node.first_input as usize..][..node.inputs as usize];
        slots.iter().map(|slot| slot.target as usize)
    }

    fn uses(&self, node: &Node) -> impl Iterator<Item = &Use> {
        let first = self.uses.get(node.first_use as usize);
        std::iter::successors(first, |link| self.uses.get(link.next as usize))
    }
}

impl Ir for Arena {
    type Node = u32;

    fn constant(&mut self, value: i64) -> u32 {
        self.push(Kind::Const(value), &[])
    }

    #[inline]
    fn add(&mut self, x: u32, y: u32) -> u32 {
        self.push(Kind::Add, &[x, y])
    }

    fn call(&mut self, args: Vec<u32>) -> u32 {
        self.push(Kind::Call, &args)
    }

    #[inline]
    fn step(&mut self, value: u32, previous: Option<u32>) -> u32 {
        let kind = Kind::Step {
            next: NONE,
            predecessor: previous.unwrap_or(NONE),
        };
        let step = self.push(kind, &[value]);
        if let Some(previous) = previous
            && let Kind::Step { next, .. } = &mut self.nodes[previous as usize].kind
        {
            *next = step;
        }
        step
    }

    #[inline]
    fn set_x(&mut self, add: u32, x: u32) {
        self.retarget(self.nodes[add as usize].first_input, x);
    }

    #[inline]
    fn remove(&mut self, id: u32) {
        let Node {
            kind,
            first_input,
            inputs,
            ..
        } = self.nodes[id as usize];
        debug_assert!(!matches!(kind, Kind::Step { predecessor, .. } if predecessor != NONE));
        for slot in first_input..first_input + inputs {
            self.unlink(slot);
        }
        self.nodes[id as usize].kind = Kind::Dead;
    }

    fn replace_uses(&mut self, old: u32, new: u32) {
        while self.nodes[old as usize].first_use != NONE {
            self.retarget(self.nodes[old as usize].first_use, new);
        }
    }

    fn duplicate(&self) -> Option<Self> {
        Some(self.clone())
    }

    fn sum_of_inputs(&self) -> u64 {
        self.live()
            .flat_map(|(_, node)| self.inputs(node))
            .map(|input| input as u64)
            .sum()
    }

    fn sum_of_input_use_counts(&self) -> u64 {
        self.live()
            .flat_map(|(_, node)| self.inputs(node))
            .map(|input| u64::from(self.nodes[input].uses))
            .sum()
    }

    fn sum_of_users(&self) -> u64 {
        self.live()
            .flat_map(|(_, node)| self.uses(node))
            .map(|link| u64::from(link.user))
            .sum()
    }

    fn sum_of_calls(&self) -> u64 {
        self.live()
            .filter(|(_, node)| matches!(node.kind, Kind::Call))
            .map(|(id, _)| id as u64)
            .sum()
    }

    fn describe(&self, mut report: impl FnMut(Description)) {
        for (id, node) in self.live() {
            let mut description = Description {
                id,
                uses: node.uses as usize,
                value: None,
                targets: self.inputs(node).collect(),
            };
            match node.kind {
                Kind::Const(value) => description.value = Some(value),
                Kind::Step { next, .. } if next != NONE => description.targets.push(next as usize),
                _ => {}
            }
            report(description);
        }
    }
}
