//! `#[kernel]`, in both dialects.
//!
//! On the GPU the function stays as it is, and gets a PTX entry that calls it. On the host a function of the same
//! name returns the handle, with the user's function nested inside.

use proc_macro2::{Span, TokenStream as Tokens};
use quote::{ToTokens, format_ident, quote};
use syn::{
    Attribute, Error, GenericParam, Ident, ItemFn, LitStr, Result, ReturnType, Safety, WherePredicate,
};

use crate::instances::{self, Instance};
use crate::parameter::Parameter;
use crate::{Dialect, conditions};

struct Kernel<'a> {
    dialect: Dialect,
    device: Tokens,
    function: &'a ItemFn,
    /// The generic parameters but the lifetimes.
    generics: Vec<&'a GenericParam>,
    /// Their names, as a list of arguments.
    generic_names: Tokens,
    parameters: Vec<Parameter>,
    /// The host's tuple of the parameters.
    params: Ident,
}

pub fn expand(dialect: Dialect, arguments: Tokens, item: Tokens) -> Result<Tokens> {
    let function: ItemFn = syn::parse2(item)?;
    if let Some(cases) = conditions::split(&function) {
        let device = dialect.device_crate();
        let case = |(condition, function): (Tokens, ItemFn)| {
            let code = expand(dialect, arguments.clone(), function.into_token_stream())?;
            Ok(quote!(#[cfg(#condition)] #device::__for_target! { gpu { #code } host { #code } }))
        };
        return cases.into_iter().map(case).collect();
    }
    let kernel = Kernel::new(dialect, &function)?;
    let name =
        function.attrs.iter().find_map(export_name).unwrap_or_else(|| Ok(function.sig.ident.clone()))?;
    let instances = instances::parse(arguments, &name, &kernel.generics)?;
    let entries = instances.iter().map(|instance| kernel.entry(instance));
    let (device, vis, (handle, marker)) = (&kernel.device, &function.vis, kernel.handle(&instances[0]));

    let attributes = function.attrs.iter().filter(|attribute| {
        !is_no_mangle(attribute)
            && export_name(attribute).is_none()
            && !attribute.path().is_ident("inline")
            && matches!(attribute.style, syn::AttrStyle::Outer)
    });
    let inner = function.attrs.iter().filter(|attribute| !matches!(attribute.style, syn::AttrStyle::Outer));
    let (sig, statements) = (syn::Signature { abi: None, ..function.sig.clone() }, &function.block.stmts);
    let mut body = Tokens::new();
    function.block.brace_token.surround(&mut body, |body| body.extend(quote!(#(#inner)* #(#statements)*)));
    Ok(quote! {
        #device::__for_target! {
            attributes { #(#attributes)* #[allow(clippy::too_many_arguments)] }
            function { #[inline(always)] #vis #sig #body }
            handle #handle
        }
        #marker
        #(#entries)*
    })
}

pub fn is_no_mangle(attribute: &Attribute) -> bool {
    matches!(
        &*attribute.meta.to_token_stream().to_string().replace(' ', ""),
        "no_mangle" | "unsafe(no_mangle)"
    )
}

/// The name that `#[export_name = ".."]` asks for. It goes to the entry, not to the function.
fn export_name(attribute: &Attribute) -> Option<Result<Ident>> {
    let is_wrapped = attribute.path().is_ident("unsafe");
    let meta = if is_wrapped { attribute.parse_args().ok()? } else { attribute.meta.clone() };
    let value = &meta.require_name_value().ok().filter(|pair| pair.path.is_ident("export_name"))?.value;
    let name = syn::parse2::<LitStr>(value.to_token_stream()).and_then(|text| text.parse());
    Some(name.map_err(|_| Error::new_spanned(value, "a kernel's name must be an identifier in quotes")))
}

impl<'a> Kernel<'a> {
    fn new(dialect: Dialect, function: &'a ItemFn) -> Result<Self> {
        let sig = &function.sig;
        let is_safe = !matches!(sig.safety, Safety::Unsafe(_));
        if is_safe && dialect == Dialect::CudaStd {
            return Err(Error::new_spanned(sig.fn_token, "a cuda_std kernel must be an `unsafe fn`"));
        }
        if let ReturnType::Type(_, result) = &sig.output
            && !matches!(&**result, syn::Type::Tuple(unit) if unit.elems.is_empty())
        {
            return Err(Error::new_spanned(
                result,
                "a kernel returns nothing; write the result to a parameter",
            ));
        }
        if sig.asyncness.is_some() {
            return Err(Error::new_spanned(sig.asyncness, "a kernel cannot be `async`"));
        }
        let params = Ident::new("params", Span::mixed_site());
        let parameter = |(index, argument)| Parameter::new(dialect, is_safe, &params, index, argument);
        let parameters = sig.inputs.iter().enumerate().map(parameter).collect::<Result<_>>()?;
        let (generics, names): (_, Vec<_>) = (sig.generics.params.iter())
            .filter_map(|parameter| match parameter {
                GenericParam::Type(syn::TypeParam { ident, .. })
                | GenericParam::Const(syn::ConstParam { ident, .. }) => Some((parameter, ident)),
                GenericParam::Lifetime(_) => None,
            })
            .unzip();
        let (device, generic_names) = (dialect.device_crate(), quote!(#(#names),*));
        Ok(Self { dialect, device, function, generics, generic_names, parameters, params })
    }

    fn each(&self, part: fn(&Parameter) -> &Tokens) -> Vec<&Tokens> {
        self.parameters.iter().map(part).collect()
    }

    /// A type with the kernel's generic parameters, which implements `Instance` for each listed instance.
    fn marker(&self) -> Ident {
        format_ident!("__instance_of_{}", self.function.sig.ident)
    }

    /// An expression for the hash that both targets must agree on.
    fn signature(&self, instance: &Instance) -> Tokens {
        let (device, safety, name) = (&self.device, &self.function.sig.safety, &instance.name);
        let types = self.each(|parameter| &parameter.in_handle);
        quote!(#device::__signature!([#safety] #name [#(#types),*] []))
    }

    /// An expression for the host's description of an entry.
    fn description(&self, instance: &Instance) -> Tokens {
        let (device, name, signature) = (&self.device, &instance.name, self.signature(instance));
        quote! {
            #device::internal::Entry {
                name: ::core::stringify!(#name), signature: #signature, ptx: #device::__embedded_ptx!()
            }
        }
    }

    /// The head and the last statements of the host's function, and the marker of a generic kernel.
    fn handle(&self, first: &Instance) -> (Tokens, Tokens) {
        let Self { device, generics, generic_names, params, .. } = self;
        let ItemFn { vis, sig: syn::Signature { safety, ident, .. }, .. } = self.function;
        let (types, arguments) = (self.each(|p| &p.in_handle), self.each(|p| &p.host_argument));
        let predicates = self.function.sig.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        // The handle has no lifetimes.
        let predicates = predicates.filter(|predicate| !matches!(predicate, WherePredicate::Lifetime(_)));
        let (mut bounds, mut marker) = (quote!(#(#predicates,)*), quote!());

        let entry = if generics.is_empty() {
            let description = self.description(first);
            quote!({ const ENTRY: #device::internal::Entry = #description; ENTRY })
        } else {
            let name = self.marker();
            let types: Vec<_> =
                self.function.sig.generics.type_params().map(|parameter| &parameter.ident).collect();
            let unbounded = generics.iter().map(|parameter| match parameter {
                GenericParam::Type(parameter) => parameter.ident.to_token_stream(),
                other => other.to_token_stream(),
            });
            bounds.extend(quote!(#(#types: 'static,)* #name<#generic_names>: #device::internal::Instance));
            marker = quote! {
                #[doc(hidden)]
                #[allow(non_camel_case_types, dead_code)]
                #vis struct #name<#(#unbounded),*>(::core::marker::PhantomData<(#(#types,)*)>);
            };
            quote!(<#name<#generic_names> as #device::internal::Instance>::ENTRY)
        };
        // rust-cuda's libraries may hold shared statics too.
        let statics = match self.dialect {
            Dialect::Warpline => quote!(#device::__own_statics!()),
            Dialect::CudaStd => {
                quote!(|visit| #device::internal::SharedStatic::visit(::core::option::Option::None, visit))
            }
        };
        let handle = quote! {
            {
                #[allow(unexpected_cfgs, unstable_name_collisions, unreachable_pub)]
                #[allow(clippy::type_complexity, clippy::multiple_bound_locations)]
                #vis #safety fn #ident<#(#generics),*>() -> #device::Kernel<(#(#types,)*)> where #bounds
            }
            {
                // SAFETY: the entry and the function come from this one declaration.
                unsafe {
                    #device::Kernel::new(#entry, |#params: (#(#types,)*)| {
                        #device::__each_thread!(#ident::<#generic_names>(#(#arguments),*))
                    }, #statics)
                }
            }
        };
        (handle, marker)
    }

    /// The PTX entry, or on the host the description of a generic kernel's instance.
    fn entry(&self, instance: &Instance) -> Tokens {
        let (Self { device, generic_names, .. }, Instance { name, aliases }) = (self, instance);
        let (function, signature) = (&self.function.sig.ident, self.signature(instance));
        let (declared, arguments) = (self.each(|p| &p.in_entry), self.each(|p| &p.gpu_argument));
        let checks = self.each(|parameter| &parameter.check);
        let on_the_host = (!self.generics.is_empty()).then(|| {
            let (marker, description) = (self.marker(), self.description(instance));
            quote! {
                impl #device::internal::Instance for #marker<#generic_names> {
                    const ENTRY: #device::internal::Entry = #description;
                }
            }
        });
        quote! {
            #[allow(unexpected_cfgs, unused_imports, deprecated, improper_ctypes_definitions, clippy::too_many_arguments)]
            const _: () = {
                #aliases
                #(#checks)*
                #device::__for_target! {
                    gpu {
                        #[unsafe(export_name = #device::__entry_symbol!(#name))]
                        unsafe extern "ptx-kernel" fn __entry(#(#declared),*) {
                            #device::internal::mark_signature::<{ #signature }>();
                            // SAFETY: whoever launches the entry vouches for its parameters.
                            unsafe { #function::<#generic_names>(#(#arguments),*) }
                        }
                    }
                    host { #on_the_host }
                }
            };
        }
    }
}
