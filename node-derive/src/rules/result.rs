//! The right side of an arm, as a closure that builds it inside out.
//!
//! All that the user computes is computed first, while the graph is only read. So a `?` leaves
//! nothing half built.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Block, Expr, Stmt, Token};

/// An expression for the replacement.
pub fn expand(body: &Expr) -> TokenStream {
    let mut body = body.clone();
    at_each_end(&mut body);
    quote!(#body)
}

/// Each branch may give another class, so each gets a replacement of its own.
fn at_each_end(expression: &mut Expr) {
    match expression {
        Expr::Block(it) if ends_in_a_result(&it.block) => at_end_of_block(&mut it.block),
        Expr::Group(it) => at_each_end(&mut it.expr),
        Expr::Match(it) => it
            .arms
            .iter_mut()
            .for_each(|arm| at_each_end(&mut arm.body)),
        Expr::If(it) if it.else_branch.is_some() => {
            at_end_of_block(&mut it.then_branch);
            if let Some((_, otherwise)) = &mut it.else_branch {
                at_each_end(otherwise);
            }
        }
        Expr::Return(_) => {}
        _ => *expression = Expr::Verbatim(replacement(expression)),
    }
}

fn ends_in_a_result(block: &Block) -> bool {
    let last = block.stmts.last();
    matches!(
        last,
        Some(Stmt::Expr(Expr::Return(_), _) | Stmt::Expr(_, None))
    )
}

fn at_end_of_block(block: &mut Block) {
    if let Some(Stmt::Expr(last, None)) = block.stmts.last_mut() {
        at_each_end(last);
    }
}

fn replacement(result: &Expr) -> TokenStream {
    let mut computed = Computed::default();
    let results: Vec<_> = match result {
        Expr::Tuple(tuple) => tuple.elems.iter().collect(),
        // A forgotten value must not be taken for `()`, which deletes the node.
        Expr::Block(_) | Expr::If(_) => {
            let message =
                "this gives no value; to leave the node alone, write a guard or `return None`";
            return syn::Error::new_spanned(result, message).into_compile_error();
        }
        // Only the type tells whether this is an id, for which nothing need be built.
        one if !is_built(one) => {
            let value = computed.value(one);
            let alone = quote_spanned!(pointing_at(one)=> __rt::Outcome::alone(#value));
            let statements = computed.statements;
            return quote!({ #statements #alone });
        }
        one => vec![one],
    };
    let pushes = results.into_iter().map(|result| {
        let value = computed.value(result);
        quote_spanned!(pointing_at(result)=> __rt::Outcome::give(#value, __site)?;)
    });
    let pushes: TokenStream = pushes.collect();
    let Computed { statements, .. } = computed;
    quote!({
        #statements
        __rt::replacement(move |__site| { #pushes __rt::Ok(()) })
    })
}

fn pointing_at(expression: &Expr) -> Span {
    Span::call_site().located_at(expression.span())
}

/// The user's own expressions, each in a variable.
#[derive(Default)]
struct Computed {
    statements: TokenStream,
    count: usize,
}

impl Computed {
    /// The value as it is written, with each field of a constructor fitted to its type.
    fn value(&mut self, expression: &Expr) -> TokenStream {
        let mut expression = expression.clone();
        match &mut expression {
            Expr::Lit(_) | Expr::Path(_) => {}
            Expr::Struct(it) => {
                for field in &mut it.fields {
                    field.colon_token.get_or_insert_default();
                    self.fit(&mut field.expr);
                }
                if let Some(rest) = &mut it.rest {
                    **rest = Expr::Verbatim(self.variable_for(rest));
                }
            }
            Expr::Call(it) if is_constructor(&it.func) => {
                it.args.iter_mut().for_each(|it| self.fit(it))
            }
            _ => return self.variable_for(&expression),
        }
        quote!(#expression)
    }

    /// Makes an expression give what its field takes. A node there is added, and gives its id.
    fn fit(&mut self, expression: &mut Expr) {
        match expression {
            Expr::Group(it) => self.fit(&mut it.expr),
            Expr::Array(it) => it.elems.iter_mut().for_each(|it| self.fit(it)),
            Expr::Tuple(it) => it.elems.iter_mut().for_each(|it| self.fit(it)),
            Expr::Call(it) if is_named(&it.func, "Some") => {
                it.args.iter_mut().for_each(|it| self.fit(it))
            }
            _ if is_named(expression, "None") => {}
            _ => {
                if let Expr::Macro(it) = expression
                    && it.mac.path.is_ident("vec")
                    && let Ok(mut elements) = it
                        .mac
                        .parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)
                {
                    elements.iter_mut().for_each(|it| self.fit(it));
                    it.mac.tokens = quote!(#elements);
                    return;
                }
                let value = self.value(expression);
                let fitted =
                    quote_spanned!(pointing_at(expression)=> __rt::Fit::fit(#value, __site)?);
                *expression = Expr::Verbatim(fitted);
            }
        }
    }

    fn variable_for(&mut self, expression: &Expr) -> TokenStream {
        self.count += 1;
        let variable = format_ident!("__value{}", self.count, span = pointing_at(expression));
        self.statements.extend(quote!(let #variable = #expression;));
        quote!(#variable)
    }
}

fn is_built(expression: &Expr) -> bool {
    match expression {
        Expr::Struct(_) => true,
        Expr::Call(call) => is_constructor(&call.func),
        _ => false,
    }
}

fn is_constructor(function: &Expr) -> bool {
    let Expr::Path(path) = function else {
        return false;
    };
    let last = path.path.segments.last();
    last.is_some_and(|it| it.ident.to_string().starts_with(char::is_uppercase))
}

fn is_named(expression: &Expr, name: &str) -> bool {
    matches!(expression, Expr::Path(path) if path.path.is_ident(name))
}
