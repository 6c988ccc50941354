//! What saving and loading need of the storage.

use super::Graph;
use crate::persist::codec::{ClassCodec, LoadResult, Record, ValueWriter};
use crate::schema::{Error, ErrorKind, Field, NodeClass, NodeId, Result};
use crate::storage::EdgeImage;

impl Graph {
    pub(crate) fn save_value(
        &self,
        id: NodeId,
        field: &Field,
        codec: ClassCodec,
        out: ValueWriter<'_>,
    ) -> Result<()> {
        let header = self.header(id);
        (codec.save)(
            &*self.store(header).column,
            header.row as usize,
            field.index(),
            out,
        )
        .map_err(|cause| {
            let message = format!(
                "cannot save `{}` of {}: {cause}",
                field.name(),
                self.label(id)
            );
            Error::new(ErrorKind::NotPersistent, message).about([id])
        })
    }

    /// The classes that have live nodes.
    pub(crate) fn classes(&self) -> impl Iterator<Item = &'static NodeClass> {
        self.stores
            .iter()
            .filter(|store| !store.ids.is_empty())
            .map(|store| store.class)
    }

    /// Adds a node whose edges may point forwards. The graph is not usable until `link_loaded` has passed.
    pub(crate) fn push_loaded(
        &mut self,
        class: &'static NodeClass,
        codec: ClassCodec,
        record: &Record<'_>,
    ) -> LoadResult<()> {
        let (id, store) = (self.next_id(), self.store_for(class, class.type_id));
        (codec.load)(&mut *self.stores[store as usize].column, record)?;
        let header = self.claim_row(store, id);
        self.headers.push(header);
        Ok(())
    }

    /// Checks every edge as an edit would, and builds the reverse edges. An error's first node holds the bad edge.
    pub(crate) fn link_loaded(&mut self) -> Result<()> {
        let mut image = EdgeImage::default();
        for index in 0..self.headers.len() {
            let (id, header) = (NodeId::from_index(index), self.headers[index]);
            let store = self.store(header);
            store.column.read_edges(header.row as usize, &mut image);
            self.check_image(id, store.class, &image)?;
            self.link_image(id, header, &image);
        }
        Ok(())
    }
}
