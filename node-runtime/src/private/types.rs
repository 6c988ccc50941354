//! Whether a kind of type can be saved.

use super::Probe;
use crate::schema::TypeCodec;

#[cfg(feature = "persist")]
impl<T> Probe<T>
where
    T: crate::schema::TypeKind + serde::Serialize + serde::de::DeserializeOwned,
{
    pub fn type_codec(self) -> Option<TypeCodec> {
        Some(crate::persist::types::codec::<T>())
    }
}

pub trait __NoTypeCodec {
    fn type_codec(&self) -> Option<TypeCodec> {
        None
    }
}

impl<T> __NoTypeCodec for Probe<T> {}
