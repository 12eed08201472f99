//! The attributes of `warpline-device` and `warpline-cuda-std`, which re-export and document them.
//!
//! A procedural macro does not know which target its crate is built for. So each attribute writes the code for
//! both, and `warpline_device::__for_target!` picks.

#![allow(missing_docs, reason = "the crates that re-export an attribute document it")]

mod address_space;
mod block_statics;
mod conditions;
mod grouping;
mod host_code;
mod instances;
mod kernel;
mod maths;
mod parameter;

use proc_macro::TokenStream;
use proc_macro2::TokenStream as Tokens;
use quote::quote;

/// The two ways to write a kernel.
#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    Warpline,
    CudaStd,
}

impl Dialect {
    /// The path by which a user's crate reaches `warpline-device`.
    fn device_crate(self) -> Tokens {
        match self {
            Self::Warpline => quote!(::warpline_device),
            Self::CudaStd => quote!(::cuda_std::__private::device),
        }
    }
}

/// After an error the item stays as it was, so that an editor can still look into it.
fn expand(item: TokenStream, expansion: impl FnOnce(Tokens) -> syn::Result<Tokens>) -> TokenStream {
    let item = grouping::make_visible(item.into());
    expansion(item.clone())
        .unwrap_or_else(|error| error.into_compile_error().into_iter().chain(item).collect())
        .into()
}

fn no_arguments(arguments: TokenStream) -> syn::Result<()> {
    syn::parse::<syn::parse::Nothing>(arguments).map(drop)
}

#[proc_macro_attribute]
pub fn kernel(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand(item, |item| kernel::expand(Dialect::Warpline, arguments.into(), item))
}

#[proc_macro_attribute]
pub fn cuda_std_kernel(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand(item, |item| kernel::expand(Dialect::CudaStd, arguments.into(), item))
}

#[proc_macro_attribute]
pub fn device(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand(item, |item| {
        no_arguments(arguments).map(|()| quote!(::warpline_device::__for_target! { item { #item } }))
    })
}

#[proc_macro_attribute]
pub fn host_code(device_crate: TokenStream, item: TokenStream) -> TokenStream {
    if !host_code::may_change(item.clone().into()) {
        return item;
    }
    expand(item, |item| host_code::expand(&device_crate.into(), item))
}

#[proc_macro_attribute]
pub fn address_space(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand(item, |item| address_space::expand(arguments.into(), item))
}

#[proc_macro_attribute]
pub fn gpu_only(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand(item, |item| {
        no_arguments(arguments)?;
        let syn::ItemFn { attrs, vis, sig, .. } = syn::parse2(item.clone())?;
        let (message, sig) =
            (format!("`{}` runs only on a GPU", sig.ident), syn::Signature { abi: None, ..sig });
        Ok(quote! {
            #[cfg(target_os = "cuda")]
            #item

            #[cfg(not(target_os = "cuda"))]
            #[allow(unused_variables, unused_mut)]
            #(#attrs)* #vis #sig { ::core::panic!(#message) }
        })
    })
}

/// The builder keeps every `#[no_mangle]` function, so this only checks that the function is one.
#[proc_macro_attribute]
pub fn externally_visible(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand(item, |item| {
        no_arguments(arguments)?;
        let function: syn::ItemFn = syn::parse2(item.clone())?;
        if function.attrs.iter().any(kernel::is_no_mangle) {
            return Ok(item);
        }
        Err(syn::Error::new_spanned(
            function.sig.ident,
            "an externally visible function needs `#[unsafe(no_mangle)]`",
        ))
    })
}
