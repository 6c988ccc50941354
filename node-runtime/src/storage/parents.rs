//! The reverse of child edges.
//!
//! ```text
//! by child:   [ none | parent %4, leaf 1, index 0 | parent %4, leaf 1, index 1 | .. ]
//! ```
//!
//! Invariant: between edits a node has a link exactly if the slot that it names holds the node.
//! During one, a child may be adopted before its former parent lets go of it.

use crate::schema::NodeId;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ParentLink {
    pub parent: Option<NodeId>,
    /// The number of the parent's leaf.
    pub leaf: u32,
    pub index: u32,
}

#[derive(Clone, Default)]
pub struct Parents {
    pub(super) links: Vec<ParentLink>,
}

impl Parents {
    #[inline]
    pub fn get(&self, child: NodeId) -> ParentLink {
        self.links.get(child.index()).copied().unwrap_or_default()
    }

    #[inline]
    pub fn set(&mut self, child: NodeId, link: ParentLink) {
        if self.links.len() <= child.index() {
            self.cover(child);
        }
        self.links[child.index()] = link;
    }

    #[inline(never)]
    fn cover(&mut self, child: NodeId) {
        let len = (child.index() + 1).next_multiple_of(32);
        self.links.resize(len, ParentLink::default());
    }

    /// The child has moved within its list.
    #[inline]
    pub fn set_index(&mut self, child: NodeId, index: usize) {
        let link = &mut self.links[child.index()];
        debug_assert!(link.parent.is_some());
        link.index = index as u32;
    }

    /// Clears the link, unless another node has adopted the child already.
    #[inline]
    pub fn orphan(&mut self, child: NodeId, parent: NodeId) {
        let link = &mut self.links[child.index()];
        if link.parent == Some(parent) {
            *link = ParentLink::default();
        }
    }

    /// Whether each parent is younger than its children.
    pub fn are_all_younger(&self) -> bool {
        let mut links = self.links.iter().enumerate();
        links.all(|(child, link)| link.parent.is_none_or(|parent| parent.index() > child))
    }

    /// One node of each cycle of links.
    pub fn cycles(&self) -> Vec<NodeId> {
        let mut first_reached_from = vec![None; self.links.len()];
        let mut cycles = Vec::new();
        for start in (0..self.links.len()).map(NodeId::from_index) {
            let mut above = Some(start);
            while let Some(id) = above
                && let Some(entry) = first_reached_from.get_mut(id.index())
            {
                if *entry == Some(start) {
                    cycles.push(id);
                }
                if entry.is_some() {
                    break;
                }
                *entry = Some(start);
                above = self.get(id).parent;
            }
        }
        cycles
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn id(index: usize) -> NodeId {
        NodeId::from_index(index)
    }

    fn adopt(parents: &mut Parents, child: usize, parent: usize) {
        let link = ParentLink {
            parent: Some(id(parent)),
            ..ParentLink::default()
        };
        parents.set(id(child), link);
    }

    #[test]
    fn a_former_parent_cannot_orphan_a_child_that_has_moved_on() {
        let mut parents = Parents::default();
        adopt(&mut parents, 0, 1);
        adopt(&mut parents, 0, 2);
        parents.orphan(id(0), id(1));
        assert_eq!(parents.get(id(0)).parent, Some(id(2)));
        parents.orphan(id(0), id(2));
        assert_eq!(parents.get(id(0)).parent, None);
    }

    #[test]
    fn each_cycle_is_found_once() {
        let mut parents = Parents::default();
        for (child, parent) in [(0, 1), (1, 2), (2, 1), (3, 3), (4, 0), (5, 99)] {
            adopt(&mut parents, child, parent);
        }
        assert_eq!(parents.cycles(), [id(1), id(3)]);
    }
}
