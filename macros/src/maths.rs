//! Sends `x.cos()` and `f32::cos` to warpline's maths. `same_bits.rs` in `warpline-device` explains the code.

use proc_macro2::{Ident, Span, TokenStream as Tokens};
use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprMethodCall, UnOp};

use crate::host_code::visit_arguments;

/// The number of arguments of a method whose bits depend on the host's standard library.
pub fn arguments_of(method: &Ident) -> Option<usize> {
    match &*method.to_string() {
        "cbrt" | "exp" | "exp2" | "exp_m1" | "ln" | "log2" | "log10" | "ln_1p" | "sin" | "cos" | "tan"
        | "sin_cos" | "asin" | "acos" | "atan" | "sinh" | "cosh" | "tanh" | "asinh" | "acosh" | "atanh" => {
            Some(0)
        }
        "powi" | "powf" | "log" | "hypot" | "atan2" => Some(1),
        _ => None,
    }
}

pub struct Redirect<'a> {
    pub device_crate: &'a Tokens,
}

impl VisitMut for Redirect<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if matches!(expr, Expr::Const(_)) {
            return;
        }
        visit_mut::visit_expr_mut(self, expr);
        let device = self.device_crate;
        *expr = Expr::Verbatim(match expr {
            Expr::MethodCall(call)
                if call.turbofish.is_none() && arguments_of(&call.method) == Some(call.args.len()) =>
            {
                self.redirected(call)
            }
            Expr::Path(path) if path.qself.is_none() => match &*Vec::from_iter(&path.path.segments) {
                [float, method]
                    if (float.ident == "f32" || float.ident == "f64")
                        && arguments_of(&method.ident).is_some() =>
                {
                    quote!(<#float as #device::Float>::#method)
                }
                _ => return,
            },
            _ => return,
        });
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        visit_arguments(self, call);
    }

    // The new code cannot run at compile time. Nor can these methods of floats, so nothing is lost.
    fn visit_item_const_mut(&mut self, _: &mut syn::ItemConst) {}
    fn visit_impl_item_const_mut(&mut self, _: &mut syn::ImplItemConst) {}
    fn visit_item_static_mut(&mut self, _: &mut syn::ItemStatic) {}
    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
    fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}

    fn visit_expr_repeat_mut(&mut self, repeat: &mut syn::ExprRepeat) {
        self.visit_expr_mut(&mut repeat.expr);
    }

    fn visit_item_fn_mut(&mut self, function: &mut syn::ItemFn) {
        if function.sig.constness.is_none() {
            self.visit_block_mut(&mut function.block);
        }
    }

    fn visit_impl_item_fn_mut(&mut self, function: &mut syn::ImplItemFn) {
        if function.sig.constness.is_none() {
            self.visit_block_mut(&mut function.block);
        }
    }
}

impl Redirect<'_> {
    /// The receiver and the argument are evaluated once each, and a receiver that is a place is not moved.
    fn redirected(&self, call: &ExprMethodCall) -> Tokens {
        let (device, ExprMethodCall { receiver, method, args, .. }) = (self.device_crate, call);
        let [bound, argument, float] =
            ["receiver", "argument", "float"].map(|name| Ident::new(name, Span::mixed_site()));
        let (value, pattern, receiver) = match kind(receiver) {
            Kind::SimplePlace => (quote!(()), quote!(()), quote!(#receiver)),
            Kind::ComputedPlace => (quote!(&#receiver), quote!(#bound), quote!((*#bound))),
            Kind::Value => (quote!(#receiver), quote!(mut #bound), quote!(#bound)),
        };
        let (args, argument) = (args.iter(), (!args.is_empty()).then_some(argument));
        quote! {
            (match (#value, #(#args)*) {
                (#pattern, #argument) => match {
                    #[allow(unused_imports)]
                    use #device::internal::NoFloat as _;
                    #device::internal::Receiver(&#receiver).float()
                } {
                    ::core::option::Option::Some(#float) => #float.#method(#argument),
                    ::core::option::Option::None => #receiver.#method(#argument),
                },
            })
        }
    }
}

#[derive(PartialEq)]
enum Kind {
    /// A place that may be named twice, as naming it does nothing: `a.b[i]`.
    SimplePlace,
    /// A place that takes a call or a block to find: `a[next()]`.
    ComputedPlace,
    Value,
}

fn kind(expr: &Expr) -> Kind {
    let within = |parts: &[&Expr]| {
        if parts.iter().all(|part| is_simple(part)) { Kind::SimplePlace } else { Kind::ComputedPlace }
    };
    match expr {
        Expr::Path(_) => Kind::SimplePlace,
        Expr::Paren(inner) => kind(&inner.expr),
        Expr::Group(inner) => kind(&inner.expr),
        Expr::Field(field) => within(&[&field.base]),
        Expr::Index(index) => within(&[&index.expr, &index.index]),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => within(&[&unary.expr]),
        _ => Kind::Value,
    }
}

fn is_simple(expr: &Expr) -> bool {
    matches!(expr, Expr::Lit(_)) || kind(expr) == Kind::SimplePlace
}
