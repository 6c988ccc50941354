//! Reading the braces after an instruction. Open regions are kept in a list, so any depth reads.

use super::function::{FunctionReader, What};
use crate::persist::contents::Entry;
use crate::schema::{Error, Field, Id, NodeClass, NodeId, Result, typed};
use crate::ssa::Block;
use crate::ssa::text::spelling::class_name;

/// A region whose `}` is yet to come.
pub struct OpenRegion {
    class: &'static NodeClass,
    /// The entry of its owner's first field.
    first: usize,
    /// Its place among the class's regions.
    number: usize,
    /// The block of its owner.
    home: Id<Block>,
    /// Those read so far.
    blocks: Vec<NodeId>,
}

impl OpenRegion {
    fn field(&self) -> &'static Field {
        &self.class.fields()[self.class.meaning.regions[self.number].field]
    }

    fn describe(&self) -> String {
        format!("`{}` of `{}`", self.field().name(), class_name(self.class))
    }
}

/// A `Result<Id<Block>>` is the block in which the text goes on.
impl FunctionReader<'_, '_> {
    /// Goes on after the fields of an instruction in `home`.
    pub fn open_regions_of(&mut self, instruction: NodeId, home: Id<Block>) -> Result<Id<Block>> {
        let What::Loaded { class, first } = self.nodes[instruction.index()].what else {
            unreachable!("an instruction is loaded");
        };
        self.open(OpenRegion {
            class,
            first,
            number: 0,
            home,
            blocks: Vec::new(),
        })
    }

    /// Goes on after the region's `}`.
    pub fn close_region(&mut self, region: OpenRegion) -> Result<Id<Block>> {
        let next = self.finish(region);
        self.open(next)
    }

    /// Opens this region, or the first after it that is not empty, or else ends the instruction.
    fn open(&mut self, mut region: OpenRegion) -> Result<Id<Block>> {
        while region.number < region.class.meaning.regions.len() {
            let brace = self.input.offset();
            if !self.input.eat('{') {
                let message = format!("expected `{{` and the region {}", region.describe());
                return Err(self.input.mismatch(self.input.end_of_last(), message));
            }
            let field = region.field();
            if (field.is_list() || field.is_optional()) && self.input.eat('}') {
                region = self.finish(region);
                continue;
            }
            self.open_regions.push(region);
            if self.input.is_at('^') {
                return self.label();
            }
            // At the place of its first instruction, it would take that one's name.
            return self.add_block(brace).map(typed);
        }
        if self.input.is_at('{') {
            return Err(self.too_many_regions(region.class));
        }
        if !self.is_at_end_of_instruction() {
            return Err(self.input.expected("the end of the line"));
        }
        Ok(region.home)
    }

    /// Gives the owner its blocks, and returns its next region.
    fn finish(&mut self, region: OpenRegion) -> OpenRegion {
        let field = region.field();
        let targets = &mut self.contents.targets;
        let start = targets.len();
        targets.extend(region.blocks.into_iter().map(Some));
        if targets.len() == start && !field.is_list() {
            targets.push(None);
        }
        let entry = Entry::Targets(start..targets.len());
        self.contents.set(region.first, field, entry);
        OpenRegion {
            number: region.number + 1,
            blocks: Vec::new(),
            ..region
        }
    }

    /// Adds a block to the innermost region, or to the function.
    pub fn add_block(&mut self, offset: usize) -> Result<NodeId> {
        let Some(mut region) = self.open_regions.pop() else {
            return Ok(self.add(What::Block, offset, None));
        };
        if !region.blocks.is_empty() && !region.field().is_list() {
            let message = format!(
                "{} is one block; is a `}}` missing before this one?",
                region.describe()
            );
            return Err(self.input.mismatch(offset, message));
        }
        let block = self.add(What::BlockOfRegion, offset, None);
        region.blocks.push(block);
        self.open_regions.push(region);
        Ok(block)
    }

    #[cold]
    fn too_many_regions(&self, class: &NodeClass) -> Error {
        let regions = match class.meaning.regions.len() {
            0 => "no region".to_owned(),
            1 => "only one region".to_owned(),
            count => format!("only {count} regions"),
        };
        let message = format!("`{}` has {regions}", class_name(class));
        self.input.mismatch(self.input.offset(), message)
    }
}
