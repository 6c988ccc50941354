//! The type of a value.
//!
//! Each distinct type is kept once for the whole process, so a `Type` is a pointer.

use std::any::Any;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{OnceLock, PoisonError, RwLock};

use rustc_hash::{FxBuildHasher, FxHashMap};

/// The type of a value. It holds any value of a struct or enum that derives `Type`, so the classes
/// of one crate can give the types of another.
///
/// It is `Copy`, and compares in O(1). Each distinct type stays in memory until the process ends.
///
/// ```
/// use node_runtime::Type;
///
/// #[derive(Type, Clone, Debug, PartialEq, Eq, Hash)]
/// enum Scalar { Int, Bool }
/// #[derive(Type, Clone, Debug, PartialEq, Eq, Hash)]
/// struct Pointer(Type);
///
/// let pointer = Type::from(Pointer(Scalar::Int.into()));
/// assert_eq!(pointer.get::<Scalar>(), None);
/// assert_eq!(pointer.get::<Pointer>().unwrap().0, Scalar::Int);
/// assert_eq!(pointer.to_string(), "Pointer(Int)");
/// ```
#[derive(Clone, Copy)]
pub struct Type(&'static Entry);

struct Entry {
    /// Of the value, not of an address, so it is the same in every run.
    hash: u64,
    kind: &'static Kind,
    value: Box<dyn Value>,
}

trait Value: Any + fmt::Debug + Send + Sync {}

impl<T: TypeKind> Value for T {}

/// A struct or enum whose values are [`Type`]s. Implement it with `#[derive(Type)]`.
#[diagnostic::on_unimplemented(
    message = "a `{Self}` is no type of a value",
    note = "add `#[derive(Type)]` to the struct or enum"
)]
pub trait TypeKind: Clone + fmt::Debug + Eq + Hash + Send + Sync + 'static {
    #[doc(hidden)]
    fn __kind() -> &'static Kind;
}

impl Type {
    /// The value that this type holds, if that is a `T`.
    #[inline]
    pub fn get<T: TypeKind>(self) -> Option<&'static T> {
        self.value().downcast_ref()
    }

    #[inline]
    pub(crate) fn value(self) -> &'static dyn Any {
        &*self.0.value
    }

    /// `Bool, but must be Int`. Two kinds may print alike, and are then named too.
    pub(crate) fn in_place_of(self, wanted: Type, spell: fn(Type) -> String) -> String {
        let mut names = [self, wanted].map(spell);
        if names[0] == names[1] {
            names = [self, wanted].map(|ty| {
                let kind = ty.0.kind;
                format!("{ty} of `{}::{}`", kind.module_path, kind.name)
            });
        }
        let [found, wanted] = names;
        format!("{found}, but must be {wanted}")
    }

    #[cfg(feature = "persist")]
    pub(crate) fn kind(self) -> &'static Kind {
        self.0.kind
    }

    #[inline]
    pub(crate) fn of<T: TypeKind>(value: &T) -> Type {
        let kind = T::__kind();
        let hash = FxBuildHasher.hash_one(value);
        match kind.quick[hash as usize % QUICK_SLOTS].get() {
            Some(&ty) if ty == *value => ty,
            _ => kind.find_or_add(hash, &|ty| ty == *value, &|| Box::new(value.clone())),
        }
    }
}

impl<T: TypeKind> From<T> for Type {
    #[inline]
    fn from(value: T) -> Type {
        Type::of(&value)
    }
}

impl PartialEq for Type {
    #[inline]
    fn eq(&self, other: &Type) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Type {}

impl<T: TypeKind> PartialEq<T> for Type {
    #[inline]
    fn eq(&self, other: &T) -> bool {
        self.get() == Some(other)
    }
}

impl Hash for Type {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.value.fmt(f)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self:?}")
    }
}

const QUICK_SLOTS: usize = 64;

/// Describes a [`TypeKind`], and keeps its types.
#[cfg_attr(not(feature = "persist"), expect(dead_code))]
pub struct Kind {
    pub(crate) name: &'static str,
    pub(crate) module_path: &'static str,
    pub(crate) is_enum: bool,
    /// `None` unless the kind has serde's traits.
    pub(crate) codec: fn() -> Option<TypeCodec>,
    /// The first types, each at or after the slot of its hash. They are found without a lock.
    quick: [OnceLock<Type>; QUICK_SLOTS],
    /// All types, by hash.
    all: RwLock<FxHashMap<u64, Vec<Type>>>,
}

/// The error of `write` is the cause.
#[derive(Clone, Copy)]
pub struct TypeCodec {
    pub write: fn(Type) -> Result<String, String>,
    pub read: fn(&str) -> Result<Type, Unread>,
}

/// Why a text is no type of one kind.
#[doc(hidden)]
pub enum Unread {
    /// It starts with none of these names.
    OtherName(Vec<&'static str>),
    Cause(String),
}

#[doc(hidden)]
pub struct RegisteredKind(pub &'static Kind);

inventory::collect!(RegisteredKind);

impl Kind {
    #[doc(hidden)]
    pub const fn new(
        name: &'static str,
        module_path: &'static str,
        is_enum: bool,
        codec: fn() -> Option<TypeCodec>,
    ) -> Kind {
        Kind {
            name,
            module_path,
            is_enum,
            codec,
            quick: [const { OnceLock::new() }; QUICK_SLOTS],
            all: RwLock::new(FxHashMap::with_hasher(FxBuildHasher)),
        }
    }

    fn find_or_add(
        &'static self,
        hash: u64,
        is_sought: &dyn Fn(Type) -> bool,
        make: &dyn Fn() -> Box<dyn Value>,
    ) -> Type {
        let slots =
            (0..4).map(|step| &self.quick[(hash as usize % QUICK_SLOTS + step) % QUICK_SLOTS]);
        let mut quick = slots.clone().filter_map(|slot| slot.get().copied());
        if let Some(ty) = quick.find(|&ty| is_sought(ty)) {
            return ty;
        }
        let find = |all: &FxHashMap<u64, Vec<Type>>| {
            all.get(&hash)?.iter().copied().find(|&ty| is_sought(ty))
        };
        if let Some(ty) = find(&self.all.read().unwrap_or_else(PoisonError::into_inner)) {
            return ty;
        }

        let mut all = self.all.write().unwrap_or_else(PoisonError::into_inner);
        if let Some(ty) = find(&all) {
            return ty;
        }
        let ty = Type(Box::leak(Box::new(Entry {
            hash,
            kind: self,
            value: make(),
        })));
        all.entry(hash).or_default().push(ty);
        if let Some(free) = slots.into_iter().find(|slot| slot.get().is_none()) {
            free.get_or_init(|| ty);
        }
        ty
    }
}
