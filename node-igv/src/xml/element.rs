//! The elements and attributes that mean something in a dump.

use super::tag::Tag;
use crate::error::Result;
use crate::model::Markup;

/// Elements that we do not interpret, but keep for writing XML again.
const CARRIED: [&str; 4] = ["method", "liveRanges", "liveOut", "graphStates"];

/// The start of an element, other than the small and frequent ones, which are read in place.
pub enum Element {
    Document,
    Group { is_difference: bool },
    Graph { name: Option<String> },
    Properties,
    Nodes,
    Edges,
    ControlFlow,
    Block { name: String },
    Successors,
    Carried { opening: Markup },
    Unknown,
}

impl Element {
    pub fn of(tag: Tag<'_>) -> Result<Element> {
        Ok(match tag.name() {
            "graphDocument" => Element::Document,
            "group" => {
                let difference = tag.optional("difference")?;
                let is_difference = matches!(difference.as_deref(), Some("true" | "1"));
                Element::Group { is_difference }
            }
            "graph" => Element::Graph {
                name: tag.optional("name")?.map(String::from),
            },
            "properties" => Element::Properties,
            "nodes" => Element::Nodes,
            "edges" => Element::Edges,
            "controlFlow" => Element::ControlFlow,
            "block" => Element::Block {
                name: tag.required("name")?.into(),
            },
            "successors" => Element::Successors,
            name if CARRIED.contains(&name) => Element::Carried {
                opening: tag.opening()?,
            },
            _ => Element::Unknown,
        })
    }
}

/// The first attribute of the tag that reading passes over.
pub fn first_unknown_attribute<'a>(tag: &Tag<'a>) -> Option<&'a str> {
    let known: &[&str] = match tag.name() {
        "p" | "graph" | "block" | "successor" => &["name"],
        "node" | "removeNode" => &["id"],
        "edge" | "removeEdge" => &[
            "from",
            "to",
            "toIndex",
            "index",
            "fromIndex",
            "label",
            "type",
        ],
        "group" => &["difference"],
        name if CARRIED.contains(&name) => return None,
        _ => &[],
    };
    tag.first_attribute_besides(known)
}
