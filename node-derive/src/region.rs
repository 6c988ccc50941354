//! The key `region` of a child.

use proc_macro2::Ident;
use syn::parse::{Parse, ParseStream};
use syn::{Member, Token};

/// How a region is run.
pub enum Region {
    Opaque,
    Choice,
    Repeats {
        carried: Option<Member>,
        condition: Option<Member>,
    },
}

impl Region {
    pub const FORMS: &str = "region`, `region(choice)`, or `region(repeats)` with any of \
                             `carried = field` and `condition = field";
}

/// Reads what follows the key.
impl Parse for Region {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        if input.is_empty() {
            return Ok(Region::Opaque);
        }
        let list;
        syn::parenthesized!(list in input);
        let kind: Ident = list.parse()?;
        let mut carried = None;
        let mut condition = None;
        while list.parse::<Option<Token![,]>>()?.is_some() && !list.is_empty() {
            let key: Ident = list.parse()?;
            let value = match key.to_string().as_str() {
                "carried" if carried.is_none() => &mut carried,
                "condition" if condition.is_none() => &mut condition,
                _ => return Err(list.error("an unknown key")),
            };
            list.parse::<Token![=]>()?;
            *value = Some(list.parse()?);
        }
        match kind.to_string().as_str() {
            "repeats" => Ok(Region::Repeats { carried, condition }),
            "choice" if carried.is_none() && condition.is_none() => Ok(Region::Choice),
            _ => Err(list.error("an unknown kind")),
        }
    }
}
