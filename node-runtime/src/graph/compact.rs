//! Renumbering the live nodes.

use super::{Change, Graph};
use crate::maps::IdMap;
use crate::schema::NodeId;

impl Graph {
    /// Renumbers the live nodes from 0, in their order, and frees the room of removed ones. It costs the whole graph.
    ///
    /// Ids held elsewhere, in `#[data]` fields too, must go through the returned map: see
    /// [`NodeMap::remap`](crate::NodeMap::remap) and [`NodeSet::remap`](crate::NodeSet::remap).
    pub fn compact(&mut self) -> IdMap {
        let live: Vec<_> = self.nodes().collect();
        let mut map = IdMap::for_keys(&live);
        for (index, &id) in live.iter().enumerate() {
            map.insert(id, NodeId::from_index(index));
        }
        if self.dead == 0 {
            return map;
        }
        let renumber =
            |id: &mut NodeId| *id = map.get(*id).expect("only live nodes are pointed at");
        self.headers = live.iter().map(|id| self.headers[id.index()]).collect();
        self.forgotten += std::mem::take(&mut self.dead) as u64;
        self.edits += 1;
        self.locations.remap(&map);
        (self.tables, self.numbering) = Default::default();
        for store in &mut self.stores {
            store.ids.iter_mut().for_each(renumber);
            (store.is_indexed, store.unhashed) = (false, Vec::new());
            store.column.shrink_to_fit();
            store.ids.shrink_to_fit();
            store.spans.shrink_to_fit();
        }
        let mut image = std::mem::take(&mut self.scratch);
        for index in 0..self.headers.len() {
            let header = self.headers[index];
            let column = &mut self.store_mut(header).column;
            column.read_edges(header.row as usize, &mut image);
            image.targets.iter_mut().flatten().for_each(renumber);
            column.write_edges(header.row as usize, &image);
            self.link_image(NodeId::from_index(index), header, &image);
        }
        self.report(Change::Compacted);
        map
    }
}
