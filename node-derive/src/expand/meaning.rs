//! What a class declares of its meaning, as calls on its descriptor.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use crate::options::{Effects, Options};

/// Nothing, if the class declares none.
pub fn effects(options: &Options) -> TokenStream {
    if options.pure.is_none() && options.effects.is_none() && options.terminator.is_none() {
        return quote!();
    }
    let mut names: Vec<_> = options.terminator.iter().collect();
    let mut hook = quote!(__rt::None);
    match &options.effects {
        Some((_, Effects::Listed(listed))) => names.extend(listed),
        Some((_, Effects::Computed(path))) => {
            hook = quote_spanned! {path.span()=>
                __rt::Some(|__graph, __node| __rt::run_effects::<Self>(#path, __graph, __node))
            };
        }
        None => {}
    }
    let constants = names.into_iter().map(|name| {
        let constant = name.to_string().to_uppercase();
        Ident::new(&constant, name.span())
    });
    quote!(.__with_effects(__rt::Effects::PURE #(.and(__rt::Effects::#constants))*, #hook))
}
