//! Writes BGV's numbers, strings and pool references.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::kind;
use crate::error::{Error, Result};
use crate::model::{Entity, NodeClass, Object, Repr, SourceRange, Text, Value};

/// Appends BGV's primitives to a buffer.
pub trait Put {
    fn put_i32(&mut self, value: i32);
    /// `what` is counted, and named in the error if there are too many.
    fn put_u16(&mut self, count: usize, what: &str) -> Result<()>;
    /// The limits on a snapshot keep every count within 31 bits.
    fn put_count(&mut self, count: usize);
    fn put_bytes(&mut self, bytes: impl AsRef<[u8]>);
}

impl Put for Vec<u8> {
    fn put_i32(&mut self, value: i32) {
        self.extend(value.to_be_bytes());
    }

    fn put_u16(&mut self, count: usize, what: &str) -> Result<()> {
        let Ok(short) = u16::try_from(count) else {
            return Err(Error::unsupported(format!(
                "BGV cannot hold {count} {what}"
            )));
        };
        self.extend(short.to_be_bytes());
        Ok(())
    }

    fn put_count(&mut self, count: usize) {
        self.put_i32(count as i32);
    }

    fn put_bytes(&mut self, bytes: impl AsRef<[u8]>) {
        self.put_count(bytes.as_ref().len());
        self.extend_from_slice(bytes.as_ref());
    }
}

/// The pool starts over here, between references, so no unfinished entry loses its id.
const RESTART_AT: usize = 16_000;

/// The entries that the reader has been told of. Strings and objects share the ids `0..len`.
#[derive(Default)]
pub struct Pool {
    strings: FxHashMap<Text, usize>,
    /// By address.
    objects: FxHashMap<usize, usize>,
    /// Keeps the addresses from being used again.
    held: Vec<Arc<Object>>,
}

impl Pool {
    pub fn reference(&mut self, out: &mut Vec<u8>, value: &Value) -> Result<()> {
        if self.len() >= RESTART_AT {
            *self = Pool::default();
        }
        self.part(out, value)
    }

    fn len(&self) -> usize {
        self.strings.len() + self.objects.len()
    }

    fn part(&mut self, out: &mut Vec<u8>, value: &Value) -> Result<()> {
        match &value.0 {
            Repr::Text(text) => self.string(out, text),
            Repr::Object(object) => self.object(out, object),
            _ => {
                out.push(kind::NULL);
                Ok(())
            }
        }
    }

    fn parts<'a>(
        &mut self,
        out: &mut Vec<u8>,
        values: impl IntoIterator<Item = &'a Value>,
    ) -> Result<()> {
        for value in values {
            self.part(out, value)?;
        }
        Ok(())
    }

    fn string(&mut self, out: &mut Vec<u8>, text: &Text) -> Result<()> {
        if let Some(&id) = self.strings.get(text) {
            return put_id(out, kind::STRING, id);
        }
        let id = self.len();
        self.strings.insert(text.clone(), id);
        put_id(out, kind::DEFINITION, id)?;
        out.push(kind::STRING);
        out.put_bytes(text.as_bytes());
        Ok(())
    }

    fn object(&mut self, out: &mut Vec<u8>, object: &Arc<Object>) -> Result<()> {
        let address = Arc::as_ptr(object).addr();
        let kind = kind_of(&object.entity);
        if let Some(&id) = self.objects.get(&address) {
            return put_id(out, kind, id);
        }
        let id = self.len();
        self.objects.insert(address, id);
        self.held.push(object.clone());
        put_id(out, kind::DEFINITION, id)?;
        out.push(kind);
        self.define(out, &object.entity)
    }

    fn define(&mut self, out: &mut Vec<u8>, entity: &Entity) -> Result<()> {
        match entity {
            Entity::Class { name, constants } => {
                out.put_bytes(name);
                out.push(constants.is_some().into());
                if let Some(constants) = constants {
                    out.put_count(constants.len());
                    self.parts(out, constants)?;
                }
            }
            Entity::Constant { class, ordinal } => {
                self.part(out, class)?;
                out.put_i32(*ordinal);
            }
            Entity::Method {
                class,
                name,
                signature,
                modifiers,
                code,
            } => {
                self.parts(out, [class, name, signature])?;
                out.put_i32(*modifiers);
                match code {
                    Some(code) => out.put_bytes(code),
                    None => out.put_i32(-1),
                }
            }
            Entity::Field {
                class,
                name,
                type_name,
                modifiers,
            } => {
                self.parts(out, [class, name, type_name])?;
                out.put_i32(*modifiers);
            }
            Entity::Signature { parameters, result } => {
                out.put_u16(parameters.len(), "parameters")?;
                self.parts(out, parameters)?;
                self.part(out, result)?;
            }
            Entity::Position {
                method,
                bci,
                locations,
                caller,
            } => {
                self.part(out, method)?;
                out.put_i32(*bci);
                self.locations(out, locations)?;
                self.part(out, caller)?;
            }
            Entity::Node { id, class } => {
                out.put_i32(*id);
                self.part(out, class)?;
            }
            Entity::NodeClass(node_class) => self.node_class(out, node_class)?,
        }
        Ok(())
    }

    fn locations(&mut self, out: &mut Vec<u8>, locations: &[SourceRange]) -> Result<()> {
        for range in locations {
            self.part(out, &range.uri)?;
            out.put_bytes(&range.language);
            out.put_i32(range.line);
            out.put_i32(range.start);
            out.put_i32(range.end);
        }
        out.push(kind::NULL);
        Ok(())
    }

    fn node_class(&mut self, out: &mut Vec<u8>, node_class: &NodeClass) -> Result<()> {
        self.part(out, &node_class.class)?;
        out.put_bytes(&node_class.template);
        out.put_u16(node_class.inputs.len(), "ports")?;
        for port in &node_class.inputs {
            out.push(port.is_list.into());
            self.parts(out, [&port.name, &port.kind])?;
        }
        out.put_u16(node_class.successors.len(), "ports")?;
        for port in &node_class.successors {
            out.push(port.is_list.into());
            self.part(out, &port.name)?;
        }
        Ok(())
    }
}

fn put_id(out: &mut Vec<u8>, kind: u8, id: usize) -> Result<()> {
    out.push(kind);
    out.put_u16(id, "pool entries in one value")
}

fn kind_of(entity: &Entity) -> u8 {
    match entity {
        Entity::Class { .. } => kind::CLASS,
        Entity::Constant { .. } => kind::CONSTANT,
        Entity::Method { .. } => kind::METHOD,
        Entity::Field { .. } => kind::FIELD,
        Entity::Signature { .. } => kind::SIGNATURE,
        Entity::Position { .. } => kind::POSITION,
        Entity::Node { .. } => kind::NODE,
        Entity::NodeClass(_) => kind::NODE_CLASS,
    }
}
