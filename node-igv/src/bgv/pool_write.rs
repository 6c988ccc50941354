//! Writes BGV's numbers, strings and pool references.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::kind;
use crate::error::{Error, ErrorKind, Result};
use crate::object::{Entity, NodeClass, Object, Port};
use crate::value::{Repr, Text, Value};

pub trait Put {
    fn i32(&mut self, value: i32);
    fn u16(&mut self, count: usize, what: &str) -> Result<()>;
    fn bytes(&mut self, bytes: impl AsRef<[u8]>);
}

impl Put for Vec<u8> {
    fn i32(&mut self, value: i32) {
        self.extend(value.to_be_bytes());
    }

    fn u16(&mut self, count: usize, what: &str) -> Result<()> {
        let count = u16::try_from(count).map_err(|_| {
            Error::new(
                ErrorKind::Unsupported,
                format!("BGV cannot hold {count} {what}"),
            )
        })?;
        self.extend(count.to_be_bytes());
        Ok(())
    }

    fn bytes(&mut self, bytes: impl AsRef<[u8]>) {
        self.i32(bytes.as_ref().len() as i32);
        self.extend_from_slice(bytes.as_ref());
    }
}

/// The pool starts over here, between references, so no unfinished entry loses its id.
const RESTART_AT: usize = 16_000;

#[derive(Default)]
pub struct Pool {
    strings: FxHashMap<Text, usize>,
    /// By address. Holding the object keeps the address from being used again.
    objects: FxHashMap<usize, (usize, Arc<Object>)>,
}

impl Pool {
    pub fn reference(&mut self, out: &mut Vec<u8>, value: &Value) -> Result<()> {
        if self.strings.len() + self.objects.len() >= RESTART_AT {
            *self = Pool::default();
        }
        self.part(out, value)
    }

    fn part(&mut self, out: &mut Vec<u8>, value: &Value) -> Result<()> {
        let next = self.strings.len() + self.objects.len();
        let (id, kind) = match &value.0 {
            Repr::Text(text) => (
                self.strings
                    .get(text)
                    .copied()
                    .unwrap_or_else(|| *self.strings.entry(text.clone()).or_insert(next)),
                kind::STRING,
            ),
            Repr::Object(object) => (
                self.objects
                    .entry(Arc::as_ptr(object).addr())
                    .or_insert_with(|| (next, object.clone()))
                    .0,
                kind_of(&object.entity),
            ),
            _ => {
                out.push(kind::NULL);
                return Ok(());
            }
        };
        out.push(if id == next { kind::DEFINITION } else { kind });
        out.u16(id, "pool entries in one value")?;
        if id == next {
            out.push(kind);
            match &value.0 {
                Repr::Object(object) => self.define(out, &object.entity)?,
                _ => out.bytes(value.part_name()),
            }
        }
        Ok(())
    }

    fn parts<'a>(
        &mut self,
        out: &mut Vec<u8>,
        values: impl IntoIterator<Item = &'a Value>,
    ) -> Result<()> {
        values
            .into_iter()
            .try_for_each(|value| self.part(out, value))
    }

    fn define(&mut self, out: &mut Vec<u8>, entity: &Entity) -> Result<()> {
        match entity {
            Entity::Class { name, constants } => {
                out.bytes(name);
                out.push(constants.is_some().into());
                constants
                    .iter()
                    .for_each(|constants| out.i32(constants.len() as i32));
                self.parts(out, constants.iter().flatten())
            }
            Entity::Constant { class, ordinal } => {
                self.part(out, class).map(|()| out.i32(*ordinal))
            }
            Entity::Method {
                class,
                name,
                signature,
                modifiers,
                code,
            } => self.parts(out, [class, name, signature]).map(|()| {
                out.i32(*modifiers);
                match code {
                    Some(code) => out.bytes(code),
                    None => out.i32(-1),
                }
            }),
            Entity::Field {
                class,
                name,
                type_name,
                modifiers,
            } => self
                .parts(out, [class, name, type_name])
                .map(|()| out.i32(*modifiers)),
            Entity::Signature { parameters, result } => {
                out.u16(parameters.len(), "parameters")?;
                self.parts(out, parameters.iter().chain([result]))
            }
            Entity::Position {
                method,
                bci,
                locations,
                caller,
            } => {
                self.part(out, method)?;
                out.i32(*bci);
                for range in locations {
                    self.part(out, &range.uri)?;
                    out.bytes(&range.language);
                    range.numbers.iter().for_each(|&number| out.i32(number));
                }
                out.push(kind::NULL);
                self.part(out, caller)
            }
            Entity::Node { id, class } => {
                out.i32(*id);
                self.part(out, class)
            }
            Entity::NodeClass(NodeClass {
                class,
                template,
                inputs,
                successors,
            }) => {
                self.part(out, class)?;
                out.bytes(template);
                self.ports(out, inputs, true)?;
                self.ports(out, successors, false)
            }
        }
    }

    fn ports(&mut self, out: &mut Vec<u8>, ports: &[Port], has_kind: bool) -> Result<()> {
        out.u16(ports.len(), "ports")?;
        ports.iter().try_for_each(|port| {
            out.push(port.is_list.into());
            self.parts(
                out,
                [&port.name]
                    .into_iter()
                    .chain(has_kind.then_some(&port.kind)),
            )
        })
    }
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
