//! How one parameter of a kernel gets from the host to the function.

use proc_macro2::{Span, TokenStream as Tokens};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Error, FnArg, Ident, Index, Lifetime, PointerMutability, Result, Type};

use crate::Dialect;

const PRIMITIVES: &str =
    "bool char str f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize const mut static";

pub struct Parameter {
    /// Its type in the handle.
    pub in_handle: Tokens,
    /// The function's argument on the host, taken from the tuple `params`.
    pub host_argument: Tokens,
    /// The parameters of the PTX entry.
    pub in_entry: Tokens,
    /// The function's argument on the GPU.
    pub gpu_argument: Tokens,
    /// Items that fail to compile if the type is not what it seems.
    pub check: Tokens,
}

impl Parameter {
    pub fn new(
        dialect: Dialect,
        is_safe: bool,
        params: &Ident,
        index: usize,
        argument: &FnArg,
    ) -> Result<Self> {
        let FnArg::Typed(argument) = argument else {
            return Err(Error::new_spanned(argument, "a kernel cannot be a method"));
        };
        let declared = ungrouped(&argument.ty);
        refuse_unsound(declared, is_safe)?;
        let (device, field) = (dialect.device_crate(), Index::from(index));
        let mut owned = declared.clone();
        StaticLifetimes.visit_type_mut(&mut owned);
        // The path of a user's type may hide a lifetime. warpline's own kernels take no such types.
        let spelled = match dialect {
            Dialect::CudaStd if !is_primitive(owned.to_token_stream()) => {
                quote!(#device::param::Static<fn(&'static ()) -> #owned>)
            }
            _ => quote!(#owned),
        };

        let name = format_ident!("param{index}", span = Span::mixed_site());
        let mut parameter = Self {
            in_handle: spelled.clone(),
            host_argument: quote!(#params.#field),
            in_entry: quote!(#name: #spelled),
            gpu_argument: quote!(#name),
            check: quote!(),
        };
        if matches!(declared, Type::Reference(_) | Type::Ptr(_)) {
            parameter.in_handle = quote!(#device::param::Pointer<#spelled>);
            parameter.host_argument = quote!(#params.#field.get());
            parameter.split_slice(&owned, &name);
        } else if dialect == Dialect::CudaStd || is_named(declared, "bool") {
            parameter.in_handle = quote!(#device::param::Value<#spelled>);
            parameter.host_argument = quote!(#params.#field.0);
            parameter.check = quote_spanned! {declared.span()=>
                const _: () = {
                    use #device::param::NoSlice as _;
                    ::core::assert!(
                        !<#device::param::Alias<#spelled>>::HIDES_SLICE,
                        "spell this parameter as `&[T]`, because a slice is passed as two"
                    );
                    // rustc would crash.
                    ::core::assert!(
                        ::core::mem::align_of::<#spelled>() <= 16,
                        "a parameter cannot be aligned to more than 16 bytes; pass a reference to it"
                    );
                };
            };
        }
        Ok(parameter)
    }

    /// Makes two parameters of a pointer with a length.
    ///
    /// A reference to an empty array tells LLVM that nothing writes the memory, which lets loads use the
    /// read-only cache. Unlike a reference to an element, it does not claim that there is one.
    fn split_slice(&mut self, pointer: &Type, first: &Ident) {
        let len = format_ident!("{first}_len", span = Span::mixed_site());
        let slice = quote!(::core::slice::from_raw_parts(#first.as_ptr(), #len));
        let (first_type, argument) = match pointer {
            Type::Reference(reference) => match ungrouped(&reference.elem) {
                Type::Slice(syn::TypeSlice { elem, .. }) => (quote!(&[#elem; 0]), slice),
                text if is_named(text, "str") => {
                    (quote!(&[::core::primitive::u8; 0]), quote!(::core::str::from_utf8_unchecked(#slice)))
                }
                _ => return,
            },
            Type::Ptr(syn::TypePtr { elem, mutability, .. }) => match (ungrouped(elem), mutability) {
                (Type::Slice(syn::TypeSlice { elem, .. }), PointerMutability::Mut(_)) => {
                    (quote!(*mut #elem), quote!(::core::ptr::slice_from_raw_parts_mut(#first, #len)))
                }
                (Type::Slice(syn::TypeSlice { elem, .. }), _) => {
                    (quote!(*const #elem), quote!(::core::ptr::slice_from_raw_parts(#first, #len)))
                }
                _ => return,
            },
            _ => return,
        };
        (self.in_entry, self.gpu_argument) =
            (quote!(#first: #first_type, #len: ::core::primitive::usize), argument);
    }
}

fn refuse_unsound(declared: &Type, is_safe: bool) -> Result<()> {
    let problem = match declared {
        Type::Reference(reference) if reference.mutability.is_some() => {
            "every thread gets the same parameters, so none can be `&mut`; take a `SliceMut<T>` or a `*mut T`"
        }
        Type::Reference(syn::TypeReference { lifetime: Some(lifetime), .. })
            if is_safe && lifetime.ident != "_" =>
        {
            "a parameter lives only as long as the launch; leave the lifetime out"
        }
        Type::ImplTrait(_) => "name this type, and list it in `#[kernel(instances(..))]`",
        _ => return Ok(()),
    };
    Err(Error::new_spanned(declared, problem))
}

/// The type inside any parentheses, also the invisible ones that `macro_rules!` adds.
fn ungrouped(declared: &Type) -> &Type {
    match declared {
        Type::Group(group) => ungrouped(&group.elem),
        Type::Paren(parentheses) => ungrouped(&parentheses.elem),
        other => other,
    }
}

fn is_named(declared: &Type, name: &str) -> bool {
    matches!(declared, Type::Path(path) if path.qself.is_none() && path.path.is_ident(name))
}

fn is_primitive(tokens: Tokens) -> bool {
    !crate::host_code::any_word(tokens, &mut |word| PRIMITIVES.split(' ').all(|primitive| word != primitive))
}

/// A handle outlives every launch, so its type has no other lifetime.
struct StaticLifetimes;

impl VisitMut for StaticLifetimes {
    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        *lifetime = Lifetime::new("'static", lifetime.span());
    }

    fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
        reference.lifetime = Some(Lifetime::new("'static", reference.and_token.span));
        self.visit_type_mut(&mut reference.elem);
    }
}
