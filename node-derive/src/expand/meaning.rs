//! What a class declares of its meaning, as calls on its descriptor.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, FieldValue, Member, Pat, PatType, parse_quote};

use super::pointing_at;
use crate::attr::Kind;
use crate::model::{Item, named_member, without_groups};
use crate::options::{Effects, Options};
use crate::region::Region;

/// The functions that the descriptor points at. As closures in it they would be slower to check,
/// and each would need a second function to become a pointer.
#[derive(Default)]
pub struct Hooks(pub TokenStream);

impl Hooks {
    /// Defines one, and gives its entry in the descriptor.
    fn define(&mut self, name: &str, signature: TokenStream, body: TokenStream) -> TokenStream {
        let name = format_ident!("__{name}_hook");
        self.0.extend(quote!(fn #name #signature { #body }));
        quote!(__rt::Some(Self::#name))
    }

    /// Likewise for one that takes the node and `more`, and in whose `body` the struct is [`node`].
    fn on_node(
        &mut self,
        name: &str,
        more: TokenStream,
        gives: TokenStream,
        body: TokenStream,
    ) -> TokenStream {
        let node = node();
        let signature = quote!((#node: __rt::StructRef<'_>, #more) #gives);
        let body = quote!(let #node = __rt::own_struct::<Self>(#node); #body);
        self.define(name, signature, body)
    }
}

/// Nothing, if the class declares none.
pub fn effects(options: &Options, hooks: &mut Hooks) -> TokenStream {
    let says_all = options.pure.is_some() || options.effects.is_some();
    // To say that a call ends its block is to say nothing of what its callee does.
    if !says_all && options.terminator.is_some() && options.calls.is_some() {
        let effects = quote!(__rt::Effects::UNKNOWN.and(__rt::Effects::TERMINATOR));
        return quote!(.__with_effects(#effects, __rt::None));
    }
    if !says_all && options.terminator.is_none() {
        return quote!();
    }
    let mut names: Vec<_> = options.terminator.iter().collect();
    let mut hook = quote!(__rt::None);
    match &options.effects {
        Some((_, Effects::Listed(listed))) => names.extend(listed),
        Some((_, Effects::Computed(path))) => {
            let signature = quote_spanned! {path.span()=>
                (__graph: &dyn __rt::Any, __node: __rt::Asked<'_>) -> __rt::Effects
            };
            let run =
                quote_spanned!(path.span()=> __rt::run_effects::<Self>(#path, __graph, __node));
            hook = hooks.define("effects", signature, run);
        }
        None => {}
    }
    let constants = names.into_iter().map(|name| {
        let constant = name.to_string().to_uppercase();
        Ident::new(&constant, name.span())
    });
    quote!(.__with_effects(__rt::Effects::PURE #(.and(__rt::Effects::#constants))*, #hook))
}

/// Nothing, if the class declares none.
pub fn meaning(item: &Item, hooks: &mut Hooks) -> TokenStream {
    let mut entries = Vec::new();
    entries.extend(constant(item, hooks));
    entries.extend(results(item, hooks));
    entries.extend(types(item, hooks));
    entries.extend(folding(item, hooks));
    entries.extend(control(item, hooks));
    entries.extend(regions(item));
    entries.extend(access(item));
    if entries.is_empty() {
        return quote!();
    }
    quote!(.__with_meaning(&const { __rt::Meaning { #(#entries,)* ..__rt::Meaning::NONE } }))
}

/// The name of the struct inside a hook.
fn node() -> Ident {
    Ident::new("__node", Span::call_site())
}

/// The parameter of `fold` and `taken` that tells the constant inputs.
fn known() -> TokenStream {
    quote!(__known: __rt::KnownConstants<'_>)
}

fn gives_constant() -> TokenStream {
    quote!(-> __rt::Option<__rt::AnyConstant>)
}

fn constant(item: &Item, hooks: &mut Hooks) -> Option<TokenStream> {
    item.options.constant.as_ref()?;
    let node = node();
    let copy = quote!(__rt::Node::__copy(#node));
    let body = quote!(__rt::Folded::into_constant(__rt::Some(#copy)));
    let fold = hooks.on_node("constant", known(), gives_constant(), body);
    Some(quote!(is_constant: true, fold: #fold))
}

fn results(item: &Item, hooks: &mut Hooks) -> Option<TokenStream> {
    let (body, member) = if let Some((_, member)) = &item.options.results {
        let body = quote_spanned!(pointing_at(member)=> __rt::ResultList::results(&__node.#member));
        (body, Some(member.clone()))
    } else {
        let (_, ty) = item.options.result.as_ref()?;
        let value = over_fields(item, ty);
        let body =
            quote_spanned!(pointing_at(ty)=> { let __type = &#value; __rt::one_result(__type) });
        (body, named_member(ty))
    };
    let results = hooks.on_node("results", quote!(), quote!(-> __rt::Results<'_>), body);
    let field = member.and_then(|member| item.field(&member));
    let index = field
        .filter(|it| it.is_shown_data())
        .map(|it| it.index_literal());
    let named = index.map(|index| quote!(, result_field: __rt::Some(#index)));
    let is_list = item.options.results.is_some();
    Some(quote!(results: #results, has_result_list: #is_list #named))
}

fn types(item: &Item, hooks: &mut Hooks) -> Option<TokenStream> {
    let constraints = &item.options.types;
    if constraints.is_empty() {
        return None;
    }
    let node = node();
    let pushes = constraints.iter().map(|constraint| {
        let member = &constraint.field;
        let index = item.field(member).map(|field| field.index_literal());
        let found = quote_spanned!(pointing_at(member)=> &#node.#member);
        let wanted = over_fields(item, &constraint.wanted);
        let wanted = quote_spanned!(pointing_at(&constraint.wanted)=> &#wanted);
        quote!(__out.add(#index, #found, #wanted);)
    });
    let out = quote!(__out: &mut __rt::Constraints);
    let types = hooks.on_node("types", out, quote!(), quote!(#(#pushes)*));
    Some(quote!(types: #types))
}

fn folding(item: &Item, hooks: &mut Hooks) -> Vec<TokenStream> {
    let mut entries = Vec::new();
    if let Some((_, function)) = &item.options.fold {
        let body = on_constants(item, function, quote!(Folded::into_constant));
        let fold = hooks.on_node("fold", known(), gives_constant(), body);
        entries.push(quote!(fold: #fold));
    }
    if let Some((_, function)) = &item.options.taken {
        let body = on_constants(item, function, quote!(Taken::into_index));
        let gives = quote!(-> __rt::Option<__rt::usize>);
        let taken = hooks.on_node("taken", known(), gives, body);
        entries.push(quote!(taken: #taken));
    }
    if let Some((_, function)) = &item.options.implies {
        let call =
            quote_spanned!(pointing_at(function)=> __rt::run_implies(#function, __node, __index));
        let index = quote!(__index: __rt::usize);
        let implies = hooks.on_node("implies", index, gives_constant(), call);
        entries.push(quote!(implies: #implies));
    }
    entries
}

/// Calls `function` with each input as the type of its parameter asks.
fn on_constants(item: &Item, function: &Expr, convert: TokenStream) -> TokenStream {
    let node = node();
    let mut function = without_groups(function).clone();
    let mut spans = vec![pointing_at(&function); item.inputs().count()];
    if let Expr::Closure(closure) = &mut function {
        spans = closure.inputs.iter().skip(1).map(pointing_at).collect();
        // Its body is checked before its call.
        if !matches!(closure.inputs[0], Pat::Type(_)) {
            let pattern = &closure.inputs[0];
            let typed: PatType = parse_quote!(#pattern: &Self);
            closure.inputs[0] = Pat::Type(typed);
        }
    }
    // All that is about one parameter has its span, so that a wrong type is one error.
    let mut rooms = Vec::new();
    let mut arguments = Vec::new();
    for (field, span) in item.inputs().zip(spans) {
        let mut member = field.member.clone();
        match &mut member {
            Member::Named(name) => name.set_span(name.span().located_at(span)),
            Member::Unnamed(index) => index.span = span,
        }
        let mut room = field.binding("room");
        room.set_span(span);
        rooms.push(quote_spanned!(span=> let mut #room = __rt::Default::default();));
        // A `?` would cost two more trait calls to check and to compile.
        arguments.push(quote_spanned! {span=>
            match __rt::FoldOperand::take(&__node.#member, __known, &mut #room) {
                __rt::Some(__operand) => __operand,
                __rt::None => return __rt::None,
            }
        });
    }
    let convert = convert.into_iter().map(|mut token| {
        token.set_span(pointing_at(&function));
        token
    });
    let call = quote_spanned!(pointing_at(&function)=> __rt::#(#convert)*(__function(#node, #(#arguments),*)));
    quote! {
        let __function = #function;
        #(#rooms)*
        #call
    }
}

fn control(item: &Item, hooks: &mut Hooks) -> Vec<TokenStream> {
    let options = &item.options;
    let mut entries = Vec::new();
    if let Some((_, member)) = &options.calls {
        let body = quote_spanned!(pointing_at(member)=> __rt::NamesCallee::callee(&__node.#member));
        let gives = quote!(-> __rt::Option<__rt::Callee<'_>>);
        let callee = hooks.on_node("callee", quote!(), gives, body);
        let index = item.field(member).map(|field| field.index_literal());
        entries.push(quote!(callee: #callee, callee_field: __rt::Some(#index)));
    }
    if options.returns.is_some() {
        entries.push(quote!(returns: true));
    }
    if options.traps.is_some() {
        entries.push(quote!(traps: true));
    }
    if options.terminator.is_some() && item.fields().any(|field| field.kind == Kind::Nested) {
        entries.push(quote!(update: __rt::Some(__rt::run_update::<Self>)));
    }
    entries
}

fn access(item: &Item) -> Option<TokenStream> {
    let (_, function) = item.options.access.as_ref()?;
    Some(quote_spanned! {pointing_at(function)=>
        access: __rt::Some(|__graph, __id| __rt::run_access::<Self, _>(#function, __graph, __id))
    })
}

fn regions(item: &Item) -> Vec<TokenStream> {
    let index_of = |member: &Option<Member>| match member.as_ref().and_then(|it| item.field(it)) {
        Some(field) => {
            let index = field.index_literal();
            quote!(__rt::Some(#index))
        }
        None => quote!(__rt::None),
    };
    let mut regions = Vec::new();
    for (field, region) in item.regions() {
        let kind = match region {
            Region::Opaque => quote!(Opaque),
            Region::Choice => quote!(Choice),
            Region::Repeats { carried, condition } => {
                let [carried, condition] = [carried, condition].map(index_of);
                quote!(Repeats { carried: #carried, condition: #condition })
            }
        };
        let index = field.index_literal();
        regions.push(quote!(__rt::Region { field: #index, kind: __rt::RegionKind::#kind }));
    }
    if regions.is_empty() {
        return regions;
    }
    let mut entries = vec![quote!(regions: &[#(#regions),*])];
    if let Some((_, member)) = &item.options.results {
        let field = quote!(&mut __rt::own_struct_mut::<Self>(__node).#member);
        entries.push(quote!(result_list: __rt::Some(|__node| #field)));
        entries.push(quote!(update: __rt::Some(__rt::run_update::<Self>)));
    }
    entries
}

/// The expression, with each field that it names, and `self`, taken from [`node`].
fn over_fields(item: &Item, expression: &Expr) -> TokenStream {
    if let Some(member @ Member::Unnamed(_)) = named_member(expression) {
        let node = node();
        return quote!(#node.#member);
    }
    if let Expr::Tuple(tuple) = without_groups(expression) {
        let elements = tuple.elems.iter().map(|it| over_fields(item, it));
        return quote!((#(&#elements,)*));
    }
    let mut expression = expression.clone();
    FieldsFromNode(item).visit_expr_mut(&mut expression);
    match expression {
        Expr::Field(_) | Expr::Path(_) | Expr::Call(_) | Expr::MethodCall(_) => quote!(#expression),
        _ => quote!((#expression)),
    }
}

struct FieldsFromNode<'a>(&'a Item<'a>);

impl VisitMut for FieldsFromNode<'_> {
    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        let node = Ident::new("__node", pointing_at(expression));
        match named_member(expression) {
            Some(Member::Named(name)) if name == "self" => *expression = parse_quote!(#node),
            Some(member @ Member::Named(_)) if self.0.field(&member).is_some() => {
                *expression = parse_quote!(#node.#member);
            }
            _ => visit_mut::visit_expr_mut(self, expression),
        }
    }

    fn visit_field_value_mut(&mut self, field: &mut FieldValue) {
        visit_mut::visit_field_value_mut(self, field);
        if named_member(&field.expr).as_ref() != Some(&field.member) {
            field.colon_token.get_or_insert_default();
        }
    }
}
