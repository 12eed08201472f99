//! Keeps the grouping of an expression that `macro_rules!` has put into a kernel.
//!
//! With `$e` standing for `1 + 2`, the tokens of `$e * 2` hold invisible brackets. rustc ignores those once a
//! procedural macro has handled them, and would compute `1 + 2 * 2`. So they become parentheses.

use proc_macro2::{Delimiter, Group, Span, TokenStream as Tokens, TokenTree};
use syn::Expr;

pub fn make_visible(tokens: Tokens) -> Tokens {
    let trees = Vec::from_iter(tokens);
    let visible = |(index, tree): (usize, &TokenTree)| {
        let TokenTree::Group(old) = tree else { return tree.clone() };
        let mut new = Group::new(old.delimiter(), make_visible(old.stream()));
        new.set_span(old.span());
        if old.delimiter() == Delimiter::None && trees.len() > 1 && may_fall_apart(old, trees.get(index + 1))
        {
            new = Group::new(Delimiter::Parenthesis, new.stream());
            // The lint against needless parentheses spares those of a macro.
            new.set_span(Span::mixed_site().located_at(old.span()));
        }
        new.into()
    };
    trees.iter().enumerate().map(visible).collect()
}

/// The group may also be a type, a pattern or a constant argument, some of which take no parentheses.
fn may_fall_apart(group: &Group, next: Option<&TokenTree>) -> bool {
    let continues = match next {
        Some(TokenTree::Punct(mark)) => ".?*-+&|".contains(mark.as_char()),
        Some(TokenTree::Group(next)) => {
            matches!(next.delimiter(), Delimiter::Parenthesis | Delimiter::Bracket)
        }
        _ => false,
    };
    match syn::parse2(group.stream()) {
        Ok(Expr::Binary(_) | Expr::Cast(_) | Expr::Range(_) | Expr::Closure(_) | Expr::Struct(_)) => true,
        Ok(Expr::Unary(_) | Expr::Reference(_) | Expr::RawAddr(_) | Expr::Field(_)) => continues,
        Ok(Expr::If(_) | Expr::Match(_) | Expr::Unsafe(_)) => continues,
        _ => false,
    }
}
