//! `#[cfg(..)]` on a kernel's parameter.
//!
//! An attribute macro cannot tell whether the condition holds, and the handle's tuple of types cannot carry it.
//! So such a kernel is written out for both answers.

use proc_macro2::TokenStream as Tokens;
use quote::quote;
use syn::{Attribute, FnArg, ItemFn};

/// The function where its parameters' first condition holds, and where it does not, each with its condition.
pub fn split(function: &ItemFn) -> Option<[(Tokens, ItemFn); 2]> {
    let first = function.sig.inputs.iter().flat_map(attributes).find_map(condition)?;
    let is_first =
        |attribute: &Attribute| condition(attribute).is_some_and(|own| own.to_string() == first.to_string());
    let (mut with, mut without) = (function.clone(), function.clone());
    for parameter in &mut with.sig.inputs {
        if let FnArg::Typed(parameter) = parameter {
            parameter.attrs.retain(|attribute| !is_first(attribute));
        }
    }
    let others = function.sig.inputs.iter().filter(|parameter| !attributes(parameter).iter().any(is_first));
    without.sig.inputs = others.cloned().collect();
    Some([(quote!(#first), with), (quote!(not(#first)), without)])
}

fn attributes(parameter: &FnArg) -> &[Attribute] {
    match parameter {
        FnArg::Typed(parameter) => &parameter.attrs,
        FnArg::Receiver(_) => &[],
    }
}

fn condition(attribute: &Attribute) -> Option<&Tokens> {
    attribute.meta.require_list().ok().filter(|list| list.path.is_ident("cfg")).map(|list| &list.tokens)
}
