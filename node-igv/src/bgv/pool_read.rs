//! Reads BGV's numbers, strings and pool references.

use std::io::{BufRead, Read};

use super::entries::Entries;
use super::kind;
use crate::budget::{Budget, cost};
use crate::error::{Error, Result, Tally};
use crate::limits::{self, Limit};
use crate::model::{Entity, NodeClass, Port, Repr, SourceRange, Value};
use crate::source::{Source, Stream};

pub struct Input<'a> {
    pub source: Source<Stream<'a>>,
    pub major_version: u8,
    pub budget: Budget,
    pool: Entries,
    /// How many definitions are being read, one inside the other.
    depth: usize,
    /// By the offset of their first invalid byte.
    invalid_strings: Tally<u64>,
}

impl<'a> Input<'a> {
    pub fn new(stream: Stream<'a>) -> Self {
        Input {
            source: Source::new(stream),
            major_version: 0,
            budget: Budget::default(),
            pool: Entries::default(),
            depth: 0,
            invalid_strings: Tally::default(),
        }
    }

    /// Starts the count towards the limits again, from the pool and `group_bytes`.
    pub fn start_record(&mut self, group_bytes: usize) {
        self.source.start_graph();
        self.budget = Budget::holding(self.pool.held_bytes() + group_bytes);
    }

    /// A warning of the invalid strings since the last call, if there were any.
    pub fn take_warning(&mut self) -> Option<Error> {
        let invalid = std::mem::take(&mut self.invalid_strings);
        Some(Error::malformed(format!(
            "byte {}: bytes that are not valid UTF-8 were replaced by U+FFFD, \
             in {} string(s) from here on",
            invalid.first?, invalid.count
        )))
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
        let mut wanted = self.source.by_ref().take(len as u64);
        wanted.read_to_end(&mut bytes)?;
        if bytes.len() < len {
            return Err(Error::cut_short());
        }
        bytes.shrink_to_fit();
        Ok(bytes)
    }

    pub fn u8(&mut self) -> Result<u8> {
        self.array().map(u8::from_be_bytes)
    }

    pub fn bool(&mut self) -> Result<bool> {
        Ok(self.u8()? != 0)
    }

    pub fn u16(&mut self) -> Result<usize> {
        Ok(u16::from_be_bytes(self.array()?).into())
    }

    pub fn i32(&mut self) -> Result<i32> {
        self.array().map(i32::from_be_bytes)
    }

    pub fn count(&mut self, limit: Limit) -> Result<usize> {
        let count = self.i32()?;
        if count < 0 {
            return Err(Error::malformed(format!("a count is {count}")));
        }
        limit.check(count)?;
        Ok(count as usize)
    }

    fn optional_bytes(&mut self) -> Result<Option<Vec<u8>>> {
        match self.i32()? {
            -1 => Ok(None),
            len @ ..-1 => Err(Error::malformed(format!("a length is {len}"))),
            len => {
                limits::TOKEN_BYTES.check(len)?;
                self.budget.spend(cost::text(len as usize))?;
                self.source.start_token();
                Ok(Some(self.bytes(len as usize)?))
            }
        }
    }

    pub fn string(&mut self) -> Result<String> {
        let bytes = self.optional_bytes()?.unwrap_or_default();
        let start = self.source.offset() - bytes.len() as u64;
        String::from_utf8(bytes).or_else(|error| {
            let valid_len = error.utf8_error().valid_up_to();
            self.invalid_strings.add(start + valid_len as u64);
            let mut text = String::from_utf8_lossy(error.as_bytes()).into_owned();
            text.shrink_to_fit();
            self.budget.spend(text.len() - error.as_bytes().len())?;
            Ok(text)
        })
    }

    /// The count comes from the file, so memory grows only as items arrive.
    pub fn list<T>(
        &mut self,
        count: usize,
        mut read_item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::with_capacity(count.min(64));
        for _ in 0..count {
            let item = read_item(self)?;
            self.budget.push(&mut items, item, cost::ITEM)?;
        }
        Ok(items)
    }

    /// A list after its 32-bit count.
    pub fn counted_list<T>(
        &mut self,
        read_item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let count = self.count(limits::ITEMS)?;
        self.list(count, read_item)
    }

    /// Ids are reused, so a reference is resolved at once. Real files use an entry under the wrong
    /// kind, so that is not checked.
    pub fn reference(&mut self) -> Result<Value> {
        match self.u8()? {
            kind::NULL => Ok(Value::default()),
            kind::DEFINITION => self.definition(),
            kind::STRING..=kind::NODE => {
                let id = self.u16()?;
                let entry = self.pool.get(id);
                entry.ok_or_else(|| Error::malformed(format!("pool entry {id} is not defined")))
            }
            other => Err(unknown("kind of pool reference", other)),
        }
    }

    fn definition(&mut self) -> Result<Value> {
        let id = self.u16()?;
        self.depth += 1;
        limits::NESTING.check(self.depth)?;
        let value = match self.u8()? {
            kind::STRING => Value::text(self.string()?),
            // Apart from the rest: chains of callers are what nests deeply, and its frame is small.
            kind::POSITION => self.position()?,
            other => self.entity(other)?.into_value(),
        };
        self.depth -= 1;
        if let Repr::Object(object) = &value.0 {
            limits::NESTING.check(object.height)?;
            self.budget.spend(cost::POOL_ENTRY)?;
        }
        self.pool.define(id, value.clone());
        Ok(value)
    }

    // Here and below, the fields of a struct are read in the order in which they are written.
    fn entity(&mut self, kind: u8) -> Result<Entity> {
        match kind {
            kind::CONSTANT => self.constant(),
            kind::CLASS => self.class(),
            kind::METHOD => self.method(),
            kind::FIELD => self.field(),
            kind::NODE_CLASS => self.node_class(),
            kind::SIGNATURE => self.signature(),
            kind::NODE => self.node(),
            other => Err(unknown("kind of pool entry", other)),
        }
    }

    fn constant(&mut self) -> Result<Entity> {
        Ok(Entity::Constant {
            class: self.reference()?,
            ordinal: self.i32()?,
        })
    }

    fn node(&mut self) -> Result<Entity> {
        Ok(Entity::Node {
            id: self.i32()?,
            class: self.reference()?,
        })
    }

    fn class(&mut self) -> Result<Entity> {
        let name = self.string()?;
        let is_enum = self.bool()?;
        let constants = if is_enum {
            Some(self.counted_list(Self::reference)?)
        } else {
            None
        };
        Ok(Entity::Class { name, constants })
    }

    fn method(&mut self) -> Result<Entity> {
        Ok(Entity::Method {
            class: self.reference()?,
            name: self.reference()?,
            signature: self.reference()?,
            modifiers: self.i32()?,
            code: self.optional_bytes()?,
        })
    }

    fn field(&mut self) -> Result<Entity> {
        Ok(Entity::Field {
            class: self.reference()?,
            name: self.reference()?,
            type_name: self.reference()?,
            modifiers: self.i32()?,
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
        let class = if self.major_version >= 3 {
            self.reference()?
        } else {
            Entity::class(self.string()?)
        };
        let template = self.string()?;
        let input_count = self.u16()?;
        let inputs = self.list(input_count, Self::input_port)?;
        let successor_count = self.u16()?;
        let successors = self.list(successor_count, Self::untyped_port)?;
        Ok(Entity::NodeClass(NodeClass {
            class,
            template,
            inputs,
            successors,
        }))
    }

    fn untyped_port(&mut self) -> Result<Port> {
        Ok(Port {
            is_list: self.bool()?,
            name: self.reference()?,
            kind: Value::default(),
        })
    }

    fn input_port(&mut self) -> Result<Port> {
        let mut port = self.untyped_port()?;
        port.kind = self.reference()?;
        Ok(port)
    }

    fn position(&mut self) -> Result<Value> {
        let position = Entity::Position {
            method: self.reference()?,
            bci: self.i32()?,
            locations: self.locations()?,
            caller: self.reference()?,
        };
        Ok(position.into_value())
    }

    fn locations(&mut self) -> Result<Vec<SourceRange>> {
        let mut locations = Vec::new();
        loop {
            let uri = self.reference()?;
            if uri.is_null() {
                locations.shrink_to_fit();
                return Ok(locations);
            }
            if self.major_version < 6 {
                let only = SourceRange {
                    uri,
                    language: "Java".into(),
                    line: self.i32()?,
                    start: -1,
                    end: -1,
                };
                return Ok(vec![only]);
            }
            let range = SourceRange {
                uri,
                language: self.string()?,
                line: self.i32()?,
                start: self.i32()?,
                end: self.i32()?,
            };
            self.budget.push(&mut locations, range, 2 * cost::ITEM)?;
        }
    }
}

pub fn unknown(what: &str, byte: u8) -> Error {
    Error::malformed(format!("unknown {what} {byte}"))
}
