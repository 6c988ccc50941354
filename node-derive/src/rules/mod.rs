//! `#[rules]`: each arm of a `match` becomes a function that reads the graph, and on a match gives
//! a closure that builds the right side.
//!
//! The macro never sees the structs. What is a class and what is data is left to traits.

mod hiding;
mod pattern;
mod result;

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Attribute, Expr, ExprMatch, FnArg, ItemFn, Pat, ReturnType, Stmt};

use self::pattern::{Bindings, Matcher};
use crate::attr;
use crate::errors::Errors;
use crate::options::{Options, Site};

const SHAPE: &str =
    "`#[rules]` belongs on `fn name(node: NodeId, graph: &Graph) { match node { .. } }`";

/// One arm, taken apart.
struct Arm<'a> {
    attributes: &'a [Attribute],
    pattern: &'a Pat,
    guard: Option<&'a Expr>,
    body: &'a Expr,
}

impl<'a> Arm<'a> {
    fn new(arm: &'a syn::Arm) -> Self {
        let (pattern, guard) = match &arm.pat {
            Pat::Guard(guarded) => (&*guarded.pat, Some(&*guarded.guard)),
            pattern => (pattern, None),
        };
        Arm {
            attributes: &arm.attrs,
            pattern,
            guard,
            body: &arm.body,
        }
    }

    /// Whether the guard or the right side has this name.
    fn mentions(&self, name: &Ident) -> bool {
        let Arm { guard, body, .. } = self;
        mentions(quote!(#guard #body), name)
    }
}

/// What the arms of one function share.
struct RuleSet<'a> {
    function: &'a ItemFn,
    /// The names of its parameters.
    node: &'a Ident,
    graph: Option<&'a Ident>,
    /// The statements before the `match`, which are items such as `use`.
    items: &'a [Stmt],
    arms: Vec<Arm<'a>>,
}

pub fn expand(keys: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let mut options = Options::default();
    options.read(Site::Rules, keys, &mut errors);
    let function: ItemFn = match syn::parse2(item) {
        Ok(function) => function,
        Err(error) => return error.into_compile_error(),
    };
    let mut body = TokenStream::new();
    if let Some(set) = RuleSet::read(&function, &mut errors) {
        hiding::check(&set.arms, &mut errors);
        body = set.expand(&mut errors);
    }
    let runtime = options.runtime();
    let ItemFn {
        attrs, vis, sig, ..
    } = &function;
    let ident = &sig.ident;
    let name = ident.to_string();
    errors.prepend_to(quote! {
        #(#attrs)*
        #vis fn #ident() -> #runtime::Rewriter<'static> {
            use #runtime::__private::{self as __rt, fallbacks::*};
            let mut __rules = #runtime::Rewriter::new(#name);
            #body
            __rules
        }
    })
}

impl<'a> RuleSet<'a> {
    fn read(function: &'a ItemFn, errors: &mut Errors) -> Option<Self> {
        let signature = &function.sig;
        let names: Option<Vec<_>> = signature.inputs.iter().map(name_of).collect();
        let is_plain =
            signature.generics.params.is_empty() && matches!(signature.output, ReturnType::Default);
        let (node, graph) = match names.as_deref() {
            Some(&[node]) if is_plain => (node, None),
            Some(&[node, graph]) if is_plain => (node, Some(graph)),
            _ => {
                errors.at(signature, SHAPE);
                return None;
            }
        };
        let Some((Stmt::Expr(Expr::Match(ExprMatch { expr, arms, .. }), _), items)) =
            function.block.stmts.split_last()
        else {
            errors.at(&signature.ident, SHAPE);
            return None;
        };
        if !matches!(&**expr, Expr::Path(path) if path.path.is_ident(node)) {
            errors.at(
                expr,
                format!("the rules match on the first parameter; write `match {node}`"),
            );
        }
        if let Some(other) = items.iter().find(|it| !matches!(it, Stmt::Item(_))) {
            errors.at(
                other,
                "only items such as `use` may stand before the `match`; compute in a guard",
            );
            return None;
        }
        let arms = arms.iter().map(Arm::new).collect();
        Some(RuleSet {
            function,
            node,
            graph,
            items,
            arms,
        })
    }

    fn expand(&self, errors: &mut Errors) -> TokenStream {
        let items = self.items;
        // So that their imports are in use, and a wrong type is reported once.
        let types = self
            .function
            .sig
            .inputs
            .iter()
            .filter_map(|input| match input {
                FnArg::Typed(typed) => Some(&typed.ty),
                FnArg::Receiver(_) => None,
            });
        let checks = types.zip([quote!(__rt::NodeId), quote!(&__rt::Graph)]);
        let checks = checks
            .map(|(ty, wanted)| quote_spanned!(ty.span()=> let _: fn(#ty) = |_: #wanted| {};));
        let roots = self
            .arms
            .iter()
            .flat_map(|arm| pattern::alternatives(arm.pattern));
        let count = roots.count();
        let mut tokens = quote!(#(#items)* #(#checks)* __rules.__expect_arms(#count););
        for arm in &self.arms {
            tokens.extend(self.expand_arm(arm, errors));
        }
        tokens
    }

    fn expand_arm(&self, arm: &Arm<'_>, errors: &mut Errors) -> TokenStream {
        if matches!(arm.pattern, Pat::Wild(_)) && arm.guard.is_none() {
            errors.at(
                arm.pattern,
                "a node that no arm fits is left alone; remove this arm",
            );
            return quote!();
        }
        let is_ours = |it: &&Attribute| it.path().is_ident("doc") || it.path().is_ident("effects");
        let others: Vec<_> = arm.attributes.iter().filter(|it| !is_ours(it)).collect();
        let has_effects = arm
            .attributes
            .iter()
            .any(|it| it.path().is_ident("effects"));
        let name = self.name_of(arm);
        let hit = result::expand(arm.body);
        let reads_graph = self.graph.is_some_and(|graph| arm.mentions(graph));

        let mut tokens = TokenStream::new();
        for root in pattern::alternatives(arm.pattern) {
            let accepts = match pattern::class_of(root) {
                Some(class) => quote_spanned!(class.span()=> __rt::is_class::<#class>),
                None => quote!(|_| true),
            };
            let depth = pattern::depth(root);
            let mut matcher = Matcher::new(errors);
            let code = matcher.root(root, &|bindings| on_match(arm, bindings, &hit));
            let parameters = self.parameters_for(arm);
            tokens.extend(quote! {
                #(#others)*
                __rules.__add_arm(#name, #accepts, __rt::arm(#depth, #reads_graph, #has_effects, |__graph, __node, __struct| {
                    #parameters
                    #code
                    __rt::None
                }));
            });
        }
        tokens
    }

    /// Binds the user's names for the parameters, if the arm has a use for them.
    fn parameters_for(&self, arm: &Arm<'_>) -> TokenStream {
        let parameters = [
            (Some(self.node), quote!(__node)),
            (self.graph, quote!(__graph)),
        ];
        let bindings = parameters.into_iter().filter_map(|(name, value)| {
            let name = name.filter(|name| arm.mentions(name))?;
            Some(quote!(let #name = #value; let _ = #name;))
        });
        bindings.collect()
    }

    /// The doc comment, or else the function's name and the arm's line.
    fn name_of(&self, arm: &Arm<'_>) -> TokenStream {
        if arm.attributes.iter().any(|it| it.path().is_ident("doc")) {
            return attr::doc(arm.attributes);
        }
        let function = self.function.sig.ident.to_string();
        let first_token = arm.pattern.to_token_stream().into_iter().next();
        let span = first_token.map_or(Span::call_site(), |token| token.span());
        let line = quote_spanned!(span=> ::core::line!());
        quote!(::core::concat!(#function, ":", #line))
    }
}

fn name_of(parameter: &FnArg) -> Option<&Ident> {
    match parameter {
        FnArg::Typed(typed) => match &*typed.pat {
            Pat::Ident(binding) => Some(&binding.ident),
            _ => None,
        },
        FnArg::Receiver(_) => None,
    }
}

/// The code for when the pattern fits. A value is copied out only once something may use it.
fn on_match(arm: &Arm<'_>, bindings: &Bindings, hit: &TokenStream) -> TokenStream {
    let guard = arm.guard.to_token_stream();
    let early = bindings.by_value(|name| mentions(guard.clone(), name));
    let late = bindings.by_value(|name| !mentions(guard.clone(), name));
    let hit = quote!(#late return __rt::Some(#hit););
    match arm.guard {
        Some(guard) => quote!(#early if #guard { #hit }),
        None => hit,
    }
}

fn mentions(tokens: TokenStream, name: &Ident) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => ident == *name,
        TokenTree::Group(group) => mentions(group.stream(), name),
        _ => false,
    })
}
