//! A data value loads with all that its text has, or loading refuses it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fmt::Debug;

use node_runtime::prelude::*;
use node_runtime::{ClassMap, ErrorKind, Result, Type, persist};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

trait Data: Debug + Clone + PartialEq + Send + Sync + Serialize + DeserializeOwned + 'static {}
impl<T: Debug + Clone + PartialEq + Send + Sync + Serialize + DeserializeOwned + 'static> Data
    for T
{
}

#[derive(Node)]
#[node(persist)]
struct Holder<T: Data> {
    value: T,
}

fn load<T: Data>(value: &str) -> Result<T> {
    let class = Holder::<T>::class();
    let text = format!("%a = {:?}(value: {value})", class.type_name());
    let loaded = persist::from_text(text, &ClassMap::from_iter([class]))?;
    let holder: &Holder<T> = loaded.graph.get(loaded.names["a"]).unwrap();
    Ok(holder.value.clone())
}

#[track_caller]
fn assert_refused<T: Data>(value: &str, cause: &str) {
    let message = load::<T>(value).unwrap_err().to_string();
    assert!(message.contains("`value`"), "{message}");
    assert!(message.ends_with(cause), "{message}");
}

/// Derives all that a value needs here.
macro_rules! data {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        $item
    )*};
}

data! {
    #[derive(Default)]
    struct Access {
        #[serde(default, alias = "alignment")]
        align: u8,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        volatile: Option<bool>,
    }

    #[serde(tag = "kind")]
    enum Tagged { Load(Access), Store { #[serde(default)] align: u8 }, Fence }

    #[serde(tag = "kind", content = "content")]
    enum Adjacent { Load(Access) }

    #[serde(untagged)]
    enum Untagged<T> { Number(u8), Other(T) }

    struct Flat<T> { id: u8, #[serde(flatten)] rest: T }

    struct Live { #[serde(alias = "regs")] registers: BTreeSet<u8> }
}

const REPEAT: &str = "a repeated key or element";

#[test]
fn an_unknown_field_is_refused_in_every_kind_of_part() {
    let typo = "no field `volatil`";
    assert_refused::<Access>("(volatil: None)", typo);
    assert_refused::<Tagged>(r#"(kind: "Load", volatil: None)"#, typo);
    assert_refused::<Tagged>(r#"(kind: "Fence", volatil: None)"#, typo);
    assert_refused::<Untagged<Access>>("(volatil: Some(true))", typo);
    assert_refused::<Flat<Access>>(r#"{"id": 1, "volatil": Some(true)}"#, typo);
    assert_refused::<Adjacent>(
        "(content: (volatil: None), kind: Load)",
        "`content.volatil`",
    );
    assert_refused::<Untagged<Result<u8, Access>>>("Err((volatil: None))", "`Err.volatil`");
}

#[test]
fn an_unknown_field_is_named_in_a_key_and_under_one() {
    assert_refused::<BTreeMap<Access, u8>>("{(align: 1, old: 2): 3}", "no field `old`");
    assert_refused::<BTreeMap<(u8, u8), Vec<Result<u8, Access>>>>(
        "{(1, 2): [Err((align: 1)), Err((align: 1, old: 2))]}",
        "no field `Err.old`",
    );
}

#[test]
fn a_field_of_another_variant_is_refused_at_the_end_of_a_long_list() {
    let loads = r#"(kind: "Load", volatile: None), "#.repeat(300);
    let list = format!(r#"[{loads} (kind: "Store", volatile: None)]"#);
    assert_refused::<Vec<Tagged>>(&list, "no field `volatile`");
}

#[test]
fn a_flattened_option_may_not_swallow_a_wrong_value() {
    let text = r#"{"id": 1, "align": "four"}"#;
    assert_refused::<Flat<Option<Access>>>(text, "no field `align`");
}

#[test]
fn an_alias_a_default_and_another_spelling_lose_nothing() -> Result<()> {
    let rest = Access {
        align: 16,
        volatile: None,
    };
    let tagged = load::<Tagged>(r#"(volatile: None, alignment: 0x10, kind: "Load")"#)?;
    assert_eq!(tagged, Tagged::Load(rest.clone()));
    let flat = load::<Flat<Access>>(r#"{"alignment": 16, "volatile": None, "id": 1}"#)?;
    assert_eq!(flat, Flat { id: 1, rest });
    let bare = load::<Tagged>(r#"(kind: "Load")"#)?;
    assert_eq!(bare, Tagged::Load(Access::default()));
    assert_eq!(load::<Vec<u8>>("[1,1,0x1,]")?, [1, 1, 1]);
    assert_eq!(load::<Live>("(regs: [2, 1])")?.registers, [1, 2].into());
    let table = load::<HashMap<u8, HashSet<u8>>>("{2: [], 1: [4, 3], 3: [3]}")?;
    assert_eq!([1, 2, 3].map(|key| table[&key].len()), [2, 0, 1]);
    Ok(())
}

#[test]
fn a_repeated_key_is_refused() {
    assert_refused::<BTreeMap<u8, char>>("{1: 'a', 0x1: 'b'}", REPEAT);
    assert_refused::<HashMap<String, u8>>(r#"{"a": 1, "b": 2, "a": 1}"#, REPEAT);
    assert_refused::<BTreeMap<Access, u8>>("{(align: 1): 1, (alignment: 1): 2}", REPEAT);
    assert_refused::<Untagged<BTreeMap<u8, u8>>>("{1: 1, 1: 2}", REPEAT);

    type Extras = BTreeMap<String, u8>;
    let twice = "`a` is given twice, and the type would drop one";
    assert_refused::<Untagged<Extras>>(r#"{"a": 1, "a": 2}"#, twice);
    assert_refused::<Flat<Extras>>(r#"{"id": 1, "a": 1, "a": 2}"#, twice);
}

#[test]
fn a_repeated_element_of_a_set_is_refused() {
    assert_refused::<HashSet<u8>>("[1, 2, 1]", REPEAT);
    assert_refused::<Vec<BTreeSet<u8>>>("[[], [1], [2, 2]]", REPEAT);
    assert_refused::<Live>("(registers: [1, 1])", "element of `registers`");
    assert_refused::<Live>("(regs: [1, 1])", "element of `regs`");
    assert_refused::<Untagged<Live>>("(registers: [1, 1])", "element of `registers`");
}

#[test]
fn a_saved_list_loads_as_a_set_only_if_it_has_no_repeats() -> Result<()> {
    #[derive(Node)]
    #[node(persist, name = "Accesses")]
    struct List(Vec<Access>);
    #[derive(Node)]
    #[node(persist, name = "Accesses")]
    struct Set(BTreeSet<Access>);

    let as_set = |aligns: [u8; 2]| {
        let volatile = None;
        let accesses = aligns.map(|align| Access { align, volatile });
        let mut graph = Graph::new();
        let roots = [graph.add(List(accesses.into()))?.into()];
        let file = persist::to_bytes(&graph, &roots)?;
        persist::from_bytes(&file, &ClassMap::from_iter([Set::class()]))
    };
    let loaded = as_set([2, 1])?;
    assert_eq!(loaded.graph.get::<Set>(loaded.roots[0]).unwrap().0.len(), 2);
    assert_eq!(as_set([1, 1]).unwrap_err().kind(), ErrorKind::ClassChanged);
    Ok(())
}

#[test]
fn a_value_may_hold_any_comment() -> Result<()> {
    let list = "/* ) */ [1, /* it's %2, /* ] */ \" */ 2, // )\n 3] /* = */";
    assert_eq!(load::<Vec<u8>>(list)?, [1, 2, 3]);
    assert_eq!(load::<String>(r#""/* text""#)?, "/* text");
    let untagged = load::<Untagged<Access>>("( /* ), */ align /* : */ : 4)")?;
    assert!(matches!(untagged, Untagged::Other(Access { align: 4, .. })));

    let error = load::<Vec<u8>>("[1,\n /* /* */ 2]").unwrap_err();
    assert!(error.to_string().ends_with("this comment is not closed"));
    assert_eq!(error.line_and_column(), Some((2, 2)));
    Ok(())
}

#[test]
fn an_unknown_field_of_a_type_is_refused() -> Result<()> {
    #[derive(Type, Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
    struct Vector {
        lanes: u8,
    }
    #[derive(Type, Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
    struct Pointer(Type);

    let pointer = Pointer(Vector { lanes: 4 }.into());
    assert_eq!(load::<Type>(r#""Pointer(Vector(lanes: 4))""#)?, pointer);
    assert_refused::<Type>(r#""Vector(lanes: 4, width: 8)""#, "no field `width`");
    Ok(())
}
