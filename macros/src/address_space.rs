//! `#[address_space(..)]` on a static.
//!
//! On the GPU the static goes into a section, by which `warpline-builder` knows where to move it. On the host it
//! stays a plain static. A shared one is then registered, so that blocks take turns at it.

use proc_macro2::TokenStream as Tokens;
use quote::quote;
use syn::{Error, Ident, ItemStatic, Result};

pub fn expand(arguments: Tokens, item: Tokens) -> Result<Tokens> {
    let (space, ItemStatic { mutability, ident, .. }): (Ident, _) =
        (syn::parse2(arguments)?, syn::parse2(item.clone())?);
    let registration = match &*space.to_string() {
        "shared" => quote!(::cuda_std::__shared_static!(#mutability #ident);),
        "global" | "constant" => quote!(),
        "local" => {
            return Err(Error::new(space.span(), "PTX has no static in local memory; use a `let` variable"));
        }
        _ => {
            return Err(Error::new(space.span(), "the address spaces are `shared`, `constant` and `global`"));
        }
    };
    let section = format!(".warpline.{space}");
    // `used` keeps the compiler from optimising the static as the plain one that it takes it for.
    Ok(quote! {
        #[cfg_attr(target_os = "cuda", used, unsafe(link_section = #section))]
        #item
        #registration
    })
}
