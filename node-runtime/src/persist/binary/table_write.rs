//! Gathers the classes and `#[edges]` types that a file needs, and writes their table.

use std::any::TypeId;

use rustc_hash::FxHashMap;

use super::declaration::Declaration;
use super::layout::{SavedClass, SavedField, SavedVariant, Storage};
use super::wire::Output;
use crate::persist::codec::Codec;
use crate::persist::names::{codec_of, saved_fields, saved_name};
use crate::schema::{ClassNumber, EdgesType, Field, NodeClass, Result};

/// Classes are in the order of their first nodes, and types in the order in which fields name them.
#[derive(Default)]
pub struct Table {
    pub classes: Vec<SavedClass>,
    pub types: Vec<SavedType>,
    /// By class number.
    class_indices: Vec<Option<usize>>,
    type_indices: FxHashMap<TypeId, usize>,
}

pub struct SavedType {
    pub codec: Codec,
    /// In today's order.
    pub variants: Vec<SavedVariant>,
}

impl Table {
    #[inline]
    pub fn index_of(&mut self, number: ClassNumber, class: &'static NodeClass) -> Result<usize> {
        match self.class_indices.get(number.index()) {
            Some(&Some(index)) => Ok(index),
            _ => self.add_class(number, class),
        }
    }

    fn add_class(&mut self, number: ClassNumber, class: &'static NodeClass) -> Result<usize> {
        let codec = codec_of(class)?;
        let fields = self.lay_out(class.fields(), codec.fields, 0);
        let index = self.classes.len();
        self.classes.push(SavedClass {
            class,
            codec,
            fields,
        });
        if self.class_indices.len() <= number.index() {
            self.class_indices.resize(number.index() + 1, None);
        }
        self.class_indices[number.index()] = Some(index);
        Ok(index)
    }

    fn type_index(&mut self, ty: &'static EdgesType, codec: Codec) -> usize {
        if let Some(&index) = self.type_indices.get(&ty.type_id) {
            return index;
        }
        // It gets its place first, since it may contain itself.
        let index = self.types.len();
        self.type_indices.insert(ty.type_id, index);
        let variants = Vec::new();
        self.types.push(SavedType { codec, variants });
        for variant in ty.variants() {
            let fields = self.lay_out(variant.fields(), codec, variant.index());
            self.types[index]
                .variants
                .push(SavedVariant { variant, fields });
        }
        index
    }

    fn lay_out(
        &mut self,
        fields: &'static [Field],
        codec: Codec,
        variant: usize,
    ) -> Vec<SavedField> {
        let mut saved = Vec::new();
        for field in saved_fields(fields) {
            let storage = match field.nesting() {
                Some(nesting) => {
                    let inside = codec.inside(variant, field.index());
                    let ty = self.type_index(nesting.innermost(), inside);
                    Storage::Nested { nesting, ty }
                }
                None if field.is_edge() => Storage::Edges,
                None => {
                    let declaration = Declaration::of(field, codec, variant);
                    Storage::Data {
                        encoding: declaration.encoding,
                        is_trusted: declaration.is_trusted,
                    }
                }
            };
            saved.push(SavedField { field, storage });
        }
        saved
    }

    pub fn write(&self, out: &mut Output) {
        self.write_types(out);
        out.size(self.classes.len());
        for saved in &self.classes {
            out.string(saved_name(saved.class));
            out.string(saved.class.type_name());
            write_fields(&saved.fields, saved.codec.fields, 0, out);
        }
    }

    fn write_types(&self, out: &mut Output) {
        out.size(self.types.len());
        for ty in &self.types {
            out.size(ty.variants.len());
            for SavedVariant { variant, fields } in &ty.variants {
                out.string(variant.name());
                write_fields(fields, ty.codec, variant.index(), out);
            }
        }
    }
}

fn write_fields(fields: &[SavedField], codec: Codec, variant: usize, out: &mut Output) {
    out.size(fields.len());
    for &SavedField { field, storage } in fields {
        let declaration = Declaration::of(field, codec, variant);
        out.string(field.name());
        out.string(&declaration.text);
        match storage {
            Storage::Nested { ty, .. } => out.size(ty),
            _ => out.number(declaration.encoding as u64),
        }
    }
}
