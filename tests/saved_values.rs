//! A data value loads as it was saved, or saving refuses it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fmt::Debug;

use node_runtime::prelude::*;
use node_runtime::{ClassMap, ErrorKind, Result, persist};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};

trait Data: Debug + Clone + Send + Sync + Serialize + DeserializeOwned + 'static {}
impl<T: Debug + Clone + Send + Sync + Serialize + DeserializeOwned + 'static> Data for T {}

#[derive(Node)]
#[node(persist)]
struct Holder<T: Data + PartialEq> {
    value: T,
}

/// Nothing tells its code whether the value has `==`.
#[derive(Node)]
#[node(persist)]
struct Unbounded<T: Data>(T);

/// The node as it comes back from the binary form and from text. An error is a refusal to save.
fn reloaded_node<N: Node, T>(node: N, read: impl Fn(&N) -> T) -> [Result<T>; 2] {
    let mut graph = Graph::new();
    let roots = [graph.add(node).unwrap().into()];
    let classes = ClassMap::from_iter([N::class()]);
    let binary = persist::to_bytes(&graph, &roots).map(|file| persist::from_bytes(&file, &classes));
    let text = persist::to_text(&graph, &roots).map(|file| persist::from_text(file, &classes));
    [binary, text].map(|saved| {
        let loaded = saved?.unwrap();
        Ok(read(loaded.graph.get(loaded.roots[0]).unwrap()))
    })
}

fn reloaded<T: Data + PartialEq>(value: T) -> [Result<T>; 2] {
    reloaded_node(Holder { value }, |holder| holder.value.clone())
}

#[track_caller]
fn assert_kept<T: Data + PartialEq>(value: T) {
    for copy in reloaded(value.clone()) {
        assert_eq!(copy.unwrap(), value);
    }
}

#[track_caller]
fn assert_refused<T: Data + PartialEq>(value: T, cause: &str) {
    for copy in reloaded(value) {
        let error = copy.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::NotPersistent);
        let message = error.to_string();
        assert!(message.contains("`value` of %0"), "{message}");
        assert!(message.contains(cause), "{message}");
    }
}

/// Derives all that a value needs here.
macro_rules! data {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        $item
    )*};
}

data! {
    #[serde(untagged)]
    enum Loose {
        Small(u32),
        Twin(u32),
        Large(u64),
        Point { x: i8 },
        Vector { x: i8 },
        None,
        Missing,
    }

    #[derive(Eq, PartialOrd, Ord, Hash)]
    struct Key { block: u8, name: String }

    struct Real { real: f64 }

    struct Flat<T> { id: u8, #[serde(flatten)] rest: T }
}

const NOT_EQUAL: &str = "its copy is not `==` to it";
const NAN_WITH_PAYLOAD: f64 = f64::from_bits(0x7ff8_0000_dead_beef);

#[test]
fn an_untagged_enum_is_kept_unless_an_earlier_variant_fits() {
    assert_kept(Loose::Small(5));
    assert_kept(Loose::Large(1 << 40));
    assert_kept(Loose::Point { x: 1 });
    assert_kept(Loose::None);
    assert_refused(Loose::Large(5), "`untagged`");
    assert_refused(Loose::Twin(5), NOT_EQUAL);
    assert_refused(Loose::Vector { x: 1 }, NOT_EQUAL);
    assert_refused(Loose::Missing, NOT_EQUAL);

    let deep = HashMap::from([(1, vec![Loose::Small(1)]), (2, vec![Loose::Twin(1)])]);
    assert_refused(Some(deep), NOT_EQUAL);
}

#[test]
fn a_flattened_struct_keeps_its_floats_or_is_refused() {
    let flat = |real| Flat {
        id: 1,
        rest: Real { real },
    };
    assert_refused(flat(NAN_WITH_PAYLOAD), "NaN");
    assert_refused(flat(f64::NAN), "does not equal itself");
    for real in [0.1, -0.0, f64::INFINITY, f64::MIN_POSITIVE] {
        for copy in reloaded(flat(real)) {
            assert_eq!(copy.unwrap().rest.real.to_bits(), real.to_bits());
        }
    }
}

#[test]
fn an_untagged_variant_is_told_however_it_prints() {
    data! {
        #[allow(non_camel_case_types)]
        #[serde(untagged)]
        enum Lower { local(u8), global(u8) }
    }
    assert_kept(vec![Lower::local(1)]);
    assert_refused(vec![Lower::global(1)], NOT_EQUAL);

    #[derive(Clone, PartialEq, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Bare {
        Local(u8),
        Global(u8),
    }
    impl Debug for Bare {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            let (Bare::Local(index) | Bare::Global(index)) = self;
            write!(f, "{index}")
        }
    }
    assert_kept(Bare::Local(1));
    assert_refused(Bare::Global(1), NOT_EQUAL);
    assert_refused(vec![Bare::Global(1)], NOT_EQUAL);
    assert_kept(std::borrow::Cow::Borrowed(&[Bare::Local(1)][..]));
}

#[test]
fn a_flattened_none_may_not_become_an_empty_some() {
    let flat = |rest: Option<BTreeMap<String, u8>>| Flat { id: 1, rest };
    assert_kept(flat(Some(BTreeMap::new())));
    assert_refused(flat(None), NOT_EQUAL);

    let rest = None::<Real>;
    assert_kept(Flat { id: 1, rest });
}

#[test]
fn a_flattened_map_may_not_shadow_a_field() {
    let flat = |key: &str| Flat {
        id: 1,
        rest: HashMap::from([(key.to_owned(), 2), ("other".to_owned(), 3)]),
    };
    assert_kept(flat("free"));
    assert_refused(flat("id"), "could not be loaded again");
}

#[test]
fn tagged_enums_are_kept_or_refused() {
    data! {
        #[serde(tag = "kind")]
        enum Internal { Empty, Float(Real), Any { loose: Loose } }

        #[serde(tag = "kind", content = "content")]
        enum Adjacent { Pair(u8, u8), Any(Loose) }

        enum Renamed { #[serde(rename(serialize = "New"))] Old, New }
    }
    assert_kept(Internal::Empty);
    assert_kept(Internal::Float(Real { real: 0.1 }));
    assert_kept(Adjacent::Pair(1, 2));
    let real = NAN_WITH_PAYLOAD;
    assert_refused(Internal::Float(Real { real }), "NaN");
    let loose = Loose::Twin(1);
    assert_refused(Adjacent::Any(loose.clone()), NOT_EQUAL);
    assert_refused(Internal::Any { loose }, NOT_EQUAL);
    assert_refused(Renamed::Old, "another value");
}

#[test]
fn a_field_that_is_left_out_must_come_back() {
    fn is_zero(real: &f64) -> bool {
        *real == 0.0
    }
    fn seven() -> Option<u8> {
        Some(7)
    }
    data! {
        struct Sparse { #[serde(default, skip_serializing_if = "is_zero")] real: f64 }

        struct Defaulted {
            #[serde(default = "seven", skip_serializing_if = "Option::is_none")]
            size: Option<u8>,
        }

        struct WriteOnly { #[serde(skip_deserializing)] size: u8 }
    }
    assert_kept(vec![Sparse { real: 0.0 }, Sparse { real: 1.0 }]);
    assert_refused(Sparse { real: -0.0 }, "-0.0 that is left out");
    assert_kept(Defaulted { size: Some(1) });
    assert_refused(Defaulted { size: None }, "default");
    assert_refused(WriteOnly { size: 1 }, "no field `size`");
}

#[test]
fn a_field_that_is_left_out_of_a_flattened_struct_or_a_tuple_must_come_back() {
    fn is_small(size: &u8) -> bool {
        *size < 8
    }
    data! {
        struct Aligned { #[serde(default, skip_serializing_if = "is_small")] size: u8 }

        struct Pair(u8, #[serde(default, skip_serializing_if = "is_small")] u8);
    }
    let flat = |size| Flat {
        id: 1,
        rest: Aligned { size },
    };
    assert_kept(flat(0));
    assert_kept(flat(8));
    assert_refused(flat(4), NOT_EQUAL);
    assert_kept(Pair(1, 0));
    assert_refused(Pair(1, 4), NOT_EQUAL);
}

#[test]
fn a_field_that_serde_always_skips_is_reset_unless_equality_is_needed() {
    data! {
        struct Cached<T> { value: T, #[serde(skip)] cache: Option<Key> }
    }
    let with_cache = |cache| Cached {
        value: HashSet::<u8>::from_iter(0..50),
        cache,
    };
    for copy in reloaded(with_cache(Some(key(1)))) {
        assert_eq!(copy.unwrap(), with_cache(None));
    }
    let value = Loose::Small(1);
    let cache = Some(key(1));
    assert_refused(Cached { value, cache }, NOT_EQUAL);
}

#[test]
fn a_type_without_equality_is_refused_only_where_serde_is_blind() {
    #[derive(Clone, Debug, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Operand {
        Register(u32),
    }
    #[derive(Node)]
    #[node(persist)]
    struct Move(Operand);

    let plain = reloaded_node(Move(Operand::Register(1)), |_| ());
    let generic = reloaded_node(Unbounded(Loose::Small(1)), |_| ());
    for refusal in plain.into_iter().chain(generic) {
        let message = refusal.unwrap_err().to_string();
        assert!(message.contains("`untagged`"), "{message}");
        assert!(message.contains("derive `PartialEq`"), "{message}");
    }

    let sets = (0..40).map(|block| (key(block), (0..block).collect()));
    let hashed: HashMap<Key, HashSet<u8>> = sets.collect();
    for copy in reloaded_node(Unbounded(hashed.clone()), |node| node.0.clone()) {
        assert_eq!(copy.unwrap(), hashed);
    }
}

#[test]
fn a_nan_is_kept_beside_an_untagged_part_if_equality_compares_bits() {
    #[derive(Clone, Debug, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Literal {
        Float(f64),
    }
    impl PartialEq for Literal {
        fn eq(&self, Literal::Float(other): &Self) -> bool {
            let Literal::Float(own) = self;
            own.to_bits() == other.to_bits()
        }
    }
    assert_kept(Literal::Float(f64::NAN));
}

fn key(block: u8) -> Key {
    let name = format!("{{[{block}, \"");
    Key { block, name }
}

#[test]
fn maps_and_sets_are_kept_with_any_keys_and_in_any_order() {
    assert_kept(BTreeMap::from([((0, 9), 1), ((9, 0), 2)]));
    assert_kept(BTreeMap::from([(vec![1, 2], 'a'), (vec![], 'b')]));
    assert_kept(BTreeMap::from([(None, 1), (Some(()), 2)]));
    assert_kept(BTreeMap::from([(Ok(key(1)), 1), (Err((2, 3)), 2)]));
    assert_kept(BTreeMap::from([(BTreeSet::from([1]), 1)]));

    let sets = (0..40).map(|block| (key(block), (0..block).map(key).collect()));
    assert_kept(sets.collect::<HashMap<Key, HashSet<Key>>>());
}

#[test]
fn a_type_that_changes_its_value_on_loading_is_refused() {
    fn sorted<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<u8>, D::Error> {
        let mut list = Vec::deserialize(input)?;
        list.sort_unstable();
        Ok(list)
    }
    fn swapped<'de, D: Deserializer<'de>>(input: D) -> Result<u16, D::Error> {
        u16::deserialize(input).map(u16::swap_bytes)
    }
    // Both go as postcard in the binary form.
    data! {
        #[serde(transparent)]
        struct Sorted(#[serde(deserialize_with = "sorted")] Vec<u8>);

        #[serde(transparent)]
        struct Swapped(#[serde(deserialize_with = "swapped")] u16);
    }
    assert_kept(Sorted(vec![1, 2]));
    assert_refused(Sorted(vec![2, 1]), NOT_EQUAL);
    assert_kept(Swapped(0x0101));
    assert_refused(Swapped(0x0102), "another value");
}
