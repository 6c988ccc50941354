//! IGV's XML.
//!
//! Reading goes from bytes to text (`decode`), to tags (`tokens`, `tag`, `entities`), to graphs
//! (`read_graph`, `contents`, `ids`) and to the records around them (`read`).

mod contents;
mod decode;
mod element;
mod entities;
mod escape;
mod ids;
mod read;
mod read_graph;
mod tag;
mod tokens;
mod write;

pub use self::read::Parser;
pub use self::write::Encoder;
