//! The changes to device code that make it behave on the host as it does on a GPU.

use proc_macro2::{Ident, TokenStream as Tokens, TokenTree};
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::visit_mut::VisitMut;
use syn::{Expr, Item, Macro, Result, Token};

use crate::{block_statics, maths};

/// Most code needs no change, and is then not even parsed.
pub fn may_change(item: Tokens) -> bool {
    any_word(item, &mut |word| word == "address_space" || maths::arguments_of(word).is_some())
}

pub fn expand(device_crate: &Tokens, item: Tokens) -> Result<Tokens> {
    let mut item: Item = syn::parse2(item)?;
    if let Item::Fn(function) = &mut item {
        block_statics::rewrite(device_crate, function);
    }
    maths::Redirect { device_crate }.visit_item_mut(&mut item);
    Ok(item.into_token_stream())
}

/// Whether an identifier at any depth passes `test`.
pub fn any_word(tokens: Tokens, test: &mut dyn FnMut(&Ident) -> bool) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(word) => test(&word),
        TokenTree::Group(group) => any_word(group.stream(), test),
        _ => false,
    })
}

/// Visits the arguments of a macro that takes expressions, as `assert!` and `addr_of_mut!` do.
pub fn visit_arguments(visitor: &mut impl VisitMut, call: &mut Macro) {
    let is_text = call.path.segments.last().is_some_and(|name| name.ident == "stringify");
    if let (false, Ok(mut arguments)) =
        (is_text, call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated))
    {
        arguments.iter_mut().for_each(|argument| visitor.visit_expr_mut(argument));
        call.tokens = arguments.into_token_stream();
    }
}
