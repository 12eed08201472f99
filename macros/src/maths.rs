//! Sends `x.cos()` and `f32::cos` to warpline's maths. `same_bits.rs` in `warpline-device` explains the code.

use proc_macro2::{Ident, Span, TokenStream as Tokens};
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprMethodCall, ExprPath, Lit, UnOp};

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
                if call.turbofish.is_none()
                    && arguments_of(&call.method) == Some(call.args.len())
                    && call.args.iter().all(may_be_a_number) =>
            {
                self.redirected(call)
            }
            Expr::Path(path) => match method_of_a_float(path) {
                Some((float, method)) => quote!(<#float as #device::Float>::#method),
                None => return,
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
    /// The receiver and the argument are evaluated once each. Neither is moved if it is the user's variable.
    fn redirected(&self, call: &ExprMethodCall) -> Tokens {
        let (device, ExprMethodCall { receiver, method, args, .. }) = (self.device_crate, call);
        let [own, other, float] = ["own", "other", "float"].map(|name| Ident::new(name, Span::mixed_site()));
        let (value, pattern, receiver) = match is_place(receiver) {
            true => (quote!(()), quote!(()), quote!(#receiver)),
            false => (quote!(#receiver), quote!(mut #own), quote!(#own)),
        };
        let (computed, other, argument) = match args.first() {
            Some(argument) if !is_variable(argument) => (Some(argument), Some(&other), Some(quote!(#other))),
            argument => (None, None, argument.map(ToTokens::to_token_stream)),
        };
        let borrowed = argument.as_ref().map(|argument| quote!(&#argument));
        let found = quote! {{
            #[allow(unused_imports)]
            use #device::internal::{NoFloat as _, Receiver as __Receiver};
            match (if false { __Receiver::of(&#receiver) } else { __Receiver::ANY }).float() {
                ::core::option::Option::Some(#float) => ::core::option::Option::Some(#float.read(&#receiver)),
                ::core::option::Option::None => ::core::option::Option::None,
            }
        }};
        quote! {
            (match (#value,) {
                (#pattern,) => match (#found, #computed) {
                    (::core::option::Option::None, #other) => #receiver.#method(#argument),
                    (::core::option::Option::Some(#float), #other) => #float.#method(#borrowed),
                },
            })
        }
    }
}

/// The parts of `f32::cos` or `<f32>::cos`.
fn method_of_a_float(ExprPath { qself, path, .. }: &ExprPath) -> Option<(Tokens, &Ident)> {
    let (float, method) = match (qself, &*Vec::from_iter(&path.segments)) {
        (None, &[float, method]) => (float.to_token_stream(), method),
        (Some(float), &[method]) => (float.ty.to_token_stream(), method),
        _ => return None,
    };
    let is_float = matches!(&*float.to_string(), "f32" | "f64");
    (is_float && arguments_of(&method.ident).is_some()).then_some((float, &method.ident))
}

fn ungrouped(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(inner) => ungrouped(&inner.expr),
        Expr::Group(inner) => ungrouped(&inner.expr),
        other => other,
    }
}

fn is_place(expr: &Expr) -> bool {
    match ungrouped(expr) {
        Expr::Path(_) | Expr::Field(_) | Expr::Index(_) => true,
        Expr::Unary(unary) => matches!(unary.op, UnOp::Deref(_)),
        _ => false,
    }
}

/// A name such as `None` is no variable, and may not have a type by itself.
fn is_variable(expr: &Expr) -> bool {
    let Expr::Path(path) = ungrouped(expr) else { return false };
    path.path.get_ident().is_some_and(|name| !name.to_string().starts_with(char::is_uppercase))
}

/// Closures and references take their type from the method, so they must stay in its call.
fn may_be_a_number(expr: &Expr) -> bool {
    match ungrouped(expr) {
        Expr::Lit(literal) => matches!(literal.lit, Lit::Int(_) | Lit::Float(_)),
        other => !matches!(other, Expr::Closure(_) | Expr::Reference(_) | Expr::Array(_) | Expr::Tuple(_)),
    }
}
