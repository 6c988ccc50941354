//! Reads BGV's numbers, strings and pool references.

use std::io::{BufRead, Read};

use super::kind;
use crate::error::{Error, Result};
use crate::limits::{self, Limit};
use crate::object::{Entity, NodeClass, Port, SourceRange};
use crate::source::Source;
use crate::value::{Repr, Value};

pub struct Input<'a> {
    pub source: Source<'a>,
    pub major: u8,
    pool: Vec<Option<Value>>,
    depth: usize,
}

impl<'a> Input<'a> {
    pub fn new(source: Source<'a>) -> Self {
        Input {
            source,
            major: 0,
            pool: Vec::new(),
            depth: 0,
        }
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        self.source.start_token();
        if let Some(&bytes) = self.source.fill_buf()?.first_chunk() {
            self.source.consume(N);
            return Ok(bytes);
        }
        self.bytes(N)?.try_into().map_err(|_| Error::cut_short())
    }

    /// The length comes from the file, so memory grows only as bytes arrive.
    fn bytes(&mut self, len: usize) -> Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(len.min(1 << 12));
        self.source
            .by_ref()
            .take(len as u64)
            .read_to_end(&mut bytes)?;
        if bytes.len() == len {
            Ok(bytes)
        } else {
            Err(Error::cut_short())
        }
    }

    pub fn u8(&mut self) -> Result<u8> {
        self.array().map(u8::from_be_bytes)
    }

    pub fn u16(&mut self) -> Result<usize> {
        self.array().map(|bytes| u16::from_be_bytes(bytes).into())
    }

    pub fn i32(&mut self) -> Result<i32> {
        self.array().map(i32::from_be_bytes)
    }

    pub fn count(&mut self, limit: Limit) -> Result<usize> {
        let count = self.i32()?;
        let count =
            usize::try_from(count).map_err(|_| Error::malformed(format!("a count is {count}")))?;
        limit.check(count).map(|()| count)
    }

    fn optional_bytes(&mut self) -> Result<Option<Vec<u8>>> {
        match self.i32()? {
            -1 => Ok(None),
            len @ ..-1 => Err(Error::malformed(format!("a length is {len}"))),
            len => limits::TOKEN_BYTES
                .check(len)
                .and_then(|()| self.bytes(len as usize))
                .map(Some),
        }
    }

    pub fn string(&mut self) -> Result<String> {
        let bytes = self.optional_bytes()?.unwrap_or_default();
        Ok(String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
    }

    pub fn list<T>(
        &mut self,
        count: usize,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        (0..count).map(|_| item(self)).collect()
    }

    /// Ids are reused, so a reference is resolved at once. Real files use an entry under the wrong kind.
    pub fn reference(&mut self) -> Result<Value> {
        let id = match self.u8()? {
            kind::NULL => return Ok(Value::default()),
            kind::DEFINITION => return self.definition(),
            used if used <= kind::NODE => self.u16()?,
            other => {
                return Err(Error::malformed(format!(
                    "unknown kind of pool reference {other}"
                )));
            }
        };
        self.pool
            .get(id)
            .cloned()
            .flatten()
            .ok_or_else(|| Error::malformed(format!("pool entry {id} is not defined")))
    }

    fn definition(&mut self) -> Result<Value> {
        let id = self.u16()?;
        self.depth += 1;
        limits::NESTING.check(self.depth)?;
        let value = match self.u8()? {
            kind::STRING => Value::text(self.string()?),
            // Apart from the rest, as chains of callers are what nests deeply and its frame is small.
            kind::POSITION => self.position()?,
            other => self.entity(other)?.into_value(),
        };
        self.depth -= 1;
        if let Repr::Object(object) = &value.0 {
            limits::NESTING.check(object.height)?;
        }
        self.pool.resize(self.pool.len().max(id + 1), None);
        self.pool[id] = Some(value.clone());
        Ok(value)
    }

    fn entity(&mut self, kind: u8) -> Result<Entity> {
        match kind {
            kind::CONSTANT => self.numbered(|class, ordinal| Entity::Constant { class, ordinal }),
            kind::CLASS => self.class(),
            kind::METHOD | kind::FIELD => self.member(kind == kind::METHOD),
            kind::NODE_CLASS => self.node_class(),
            kind::SIGNATURE => self.signature(),
            kind::NODE => self.i32().and_then(|id| {
                Ok(Entity::Node {
                    id,
                    class: self.reference()?,
                })
            }),
            _ => Err(Error::malformed(format!(
                "unknown kind of pool entry {kind}"
            ))),
        }
    }

    fn numbered(&mut self, make: fn(Value, i32) -> Entity) -> Result<Entity> {
        Ok(make(self.reference()?, self.i32()?))
    }

    fn class(&mut self) -> Result<Entity> {
        let name = self.string()?;
        let count = if self.u8()? == 0 {
            None
        } else {
            Some(self.count(limits::ITEMS)?)
        };
        Ok(Entity::Class {
            name,
            constants: count
                .map(|count| self.list(count, Self::reference))
                .transpose()?,
        })
    }

    fn member(&mut self, is_method: bool) -> Result<Entity> {
        let (class, name, third, modifiers) = (
            self.reference()?,
            self.reference()?,
            self.reference()?,
            self.i32()?,
        );
        Ok(if is_method {
            Entity::Method {
                class,
                name,
                signature: third,
                modifiers,
                code: self.optional_bytes()?,
            }
        } else {
            Entity::Field {
                class,
                name,
                type_name: third,
                modifiers,
            }
        })
    }

    fn signature(&mut self) -> Result<Entity> {
        let count = self.u16()?;
        Ok(Entity::Signature {
            parameters: self.list(count, Self::reference)?,
            result: self.reference()?,
        })
    }

    fn node_class(&mut self) -> Result<Entity> {
        let class = if self.major >= 3 {
            self.reference()?
        } else {
            Entity::class(self.string()?)
        };
        Ok(Entity::NodeClass(NodeClass {
            class,
            template: self.string()?,
            inputs: self.ports(true)?,
            successors: self.ports(false)?,
        }))
    }

    fn ports(&mut self, has_kind: bool) -> Result<Vec<Port>> {
        let count = self.u16()?;
        self.list(count, |input| {
            let (is_list, name) = (input.u8()? != 0, input.reference()?);
            Ok(Port {
                is_list,
                name,
                kind: if has_kind {
                    input.reference()?
                } else {
                    Value::default()
                },
            })
        })
    }

    fn position(&mut self) -> Result<Value> {
        let (method, bci, locations) = (self.reference()?, self.i32()?, self.locations()?);
        Ok(Entity::Position {
            method,
            bci,
            locations,
            caller: self.reference()?,
        }
        .into_value())
    }

    fn locations(&mut self) -> Result<Vec<SourceRange>> {
        let mut locations = Vec::new();
        loop {
            let uri = self.reference()?;
            if matches!(uri.0, Repr::Null) {
                return Ok(locations);
            }
            if self.major < 6 {
                return Ok(vec![SourceRange {
                    uri,
                    language: "Java".into(),
                    numbers: [self.i32()?, -1, -1],
                }]);
            }
            locations.push(SourceRange {
                uri,
                language: self.string()?,
                numbers: [self.i32()?, self.i32()?, self.i32()?],
            });
            limits::ITEMS.check(locations.len())?;
        }
    }
}
