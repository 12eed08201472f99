//! `instances(<f32, 2>, <f64, 4>)`: the types and constants that a generic kernel is compiled for.

use proc_macro2::TokenStream as Tokens;
use quote::{ToTokens, format_ident, quote};
use syn::parse::{ParseStream, Parser};
use syn::{AngleBracketedGenericArguments, Error, GenericParam, Ident, Result, Token};

/// One PTX entry.
pub struct Instance {
    pub name: Ident,
    /// Items that give each generic parameter's name its value.
    pub aliases: Tokens,
}

/// The entries of the kernel `name`. Without generic parameters, that is one.
pub fn parse(arguments: Tokens, name: &Ident, generics: &[&GenericParam]) -> Result<Vec<Instance>> {
    let lists = lists.parse2(arguments)?;
    match (generics, &*lists) {
        ([], []) => Ok(vec![Instance { name: name.clone(), aliases: quote!() }]),
        ([first, ..], []) => Err(Error::new_spanned(
            first,
            "a generic kernel lists what it is compiled for, as in `#[kernel(instances(<f32>, <f64>))]`",
        )),
        _ => lists.iter().map(|list| instance(name, generics, list)).collect(),
    }
}

fn lists(input: ParseStream) -> Result<Vec<AngleBracketedGenericArguments>> {
    if input.is_empty() {
        return Ok(Vec::new());
    }
    let option: Ident = input.parse()?;
    if option != "instances" {
        return Err(Error::new(option.span(), "the only option is `instances(..)`"));
    }
    let inside;
    syn::parenthesized!(inside in input);
    Ok(inside.parse_terminated(syn::parse::Parse::parse, Token![,])?.into_iter().collect())
}

fn instance(
    kernel: &Ident,
    generics: &[&GenericParam],
    list: &AngleBracketedGenericArguments,
) -> Result<Instance> {
    if list.args.len() != generics.len() {
        return Err(Error::new_spanned(
            list,
            format!("the kernel has {} generic parameters", generics.len()),
        ));
    }
    let aliases = generics.iter().zip(&list.args).map(|(parameter, value)| match parameter {
        GenericParam::Const(syn::ConstParam { ident, ty, .. }) => quote!(const #ident: #ty = #value;),
        GenericParam::Type(syn::TypeParam { ident, .. }) => quote!(type #ident = #value;),
        GenericParam::Lifetime(_) => quote!(),
    });
    let spelled = list.args.to_token_stream().to_string().replace('-', "minus ");
    let words = spelled.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    let name = format_ident!("{kernel}_{}", words.collect::<Vec<_>>().join("_"));
    Ok(Instance { name, aliases: aliases.collect() })
}
