//! Gives each block its own copy of a shared static on the host, so that blocks can run at the same time.
//!
//! `#[address_space(shared)] static mut TILE: T` becomes `fn TILE() -> *mut T`, and each use becomes `(*TILE())`.
//! That needs every use in sight, so it is done only for a static that is declared inside its kernel. Any other
//! stays one static for the whole process, at which blocks take turns.

use proc_macro2::{Ident, TokenStream as Tokens};
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Expr, Item, ItemFn, ItemStatic, Safety, StaticMutability, Stmt, parse_quote};

use crate::host_code::{any_word, visit_arguments};

pub fn rewrite(device_crate: &Tokens, function: &mut ItemFn) {
    // Taking a static's address is safe, but taking that of `*TILE()` is not.
    if matches!(function.sig.safety, Safety::Unsafe(_)) {
        let mut statics = Statics { device_crate, any_rewritten: false };
        statics.visit_block_mut(&mut function.block);
        if statics.any_rewritten {
            function.attrs.push(parse_quote! {
                #[allow(unsafe_op_in_unsafe_fn, dangerous_implicit_autorefs, clippy::needless_range_loop)]
            });
        }
    }
}

struct Statics<'a> {
    device_crate: &'a Tokens,
    any_rewritten: bool,
}

impl VisitMut for Statics<'_> {
    fn visit_block_mut(&mut self, block: &mut Block) {
        visit_mut::visit_block_mut(self, block);
        for index in 0..block.stmts.len() {
            let Stmt::Item(Item::Static(item)) = &block.stmts[index] else { continue };
            if !matches!(item.mutability, StaticMutability::Mut(_)) || !item.attrs.iter().any(is_shared) {
                continue;
            }
            let (mut rewritten, mut uses) = (block.clone(), Uses { name: &item.ident, count: 0 });
            uses.visit_block_mut(&mut rewritten);
            // The name also occurs in the declaration. Anywhere else, it may be a use that was not understood.
            if uses.count + 1 == occurrences(block, &item.ident) {
                rewritten.stmts[index] = Stmt::Item(Item::Verbatim(self.accessor(item)));
                (*block, self.any_rewritten) = (rewritten, true);
            }
        }
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}

impl Statics<'_> {
    fn accessor(&self, ItemStatic { attrs, ident, ty, expr, .. }: &ItemStatic) -> Tokens {
        let (device, attributes) =
            (self.device_crate, attrs.iter().filter(|attribute| !is_shared(attribute)));
        // The attribute's import and the initial value stay in use, and the value is still type-checked.
        let attribute = attrs.iter().find(|attribute| is_shared(attribute)).map(Attribute::path);
        quote! {
            #(#attributes)*
            #[allow(non_snake_case, dead_code)]
            fn #ident() -> *mut #ty {
                #[#attribute(global)]
                static mut __SITE: fn() -> #ty = || #expr;
                enum __Site {}
                #device::internal::shared_static::<__Site, #ty>()
            }
        }
    }
}

fn is_shared(attribute: &Attribute) -> bool {
    attribute.path().segments.last().is_some_and(|name| name.ident == "address_space")
        && attribute.parse_args::<Ident>().is_ok_and(|space| space == "shared")
}

fn occurrences(block: &Block, name: &Ident) -> usize {
    let mut count = 0;
    any_word(block.to_token_stream(), &mut |word| {
        count += usize::from(word == name);
        false
    });
    count
}

struct Uses<'a> {
    name: &'a Ident,
    count: usize,
}

impl VisitMut for Uses<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Path(path) if path.qself.is_none() && path.path.is_ident(self.name) => {
                (*expr, self.count) = (parse_quote!((*#path())), self.count + 1);
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        visit_arguments(self, call);
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}
