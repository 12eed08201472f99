//! Decides what to take from the compiler's archive, given the table of its symbols.
//!
//! Most of the archive is `core` and other libraries, and reading it all takes seconds. `llvm-link` can instead
//! take from each member only what the members before it need. They are in the order of their dependencies, so
//! one pass finds nearly everything. The exceptions, such as the allocator that `alloc` calls, are requested
//! beforehand.

use std::collections::HashSet;

use super::{libm, text};

/// Functions that are exported only so that the builder or the compiler can find them.
const HELPERS: [&str; 2] = [libm::PREFIX, "__rust_"];

pub struct Archive<'a> {
    /// The kernel crate comes first.
    pub members: Vec<Member<'a>>,
}

#[derive(Default)]
pub struct Member<'a> {
    pub name: &'a str,
    public: Vec<&'a str>,
    private: Vec<&'a str>,
    needed: Vec<&'a str>,
}

impl<'a> Archive<'a> {
    /// `listing` is what `llvm-nm` prints: for each member its name and a colon, then a line for each symbol.
    pub fn parse(listing: &'a str) -> Self {
        let mut members: Vec<Member> = Vec::new();
        for line in listing.lines() {
            let symbol = line.strip_prefix(['-', ' ']).map(|rest| rest.trim_start_matches(['-', ' ']));
            match (symbol.and_then(|rest| rest.split_once(' ')), members.last_mut()) {
                (Some(("U" | "w" | "v", name)), Some(member)) => member.needed.push(name),
                (Some(("t" | "d" | "b" | "r", name)), Some(member)) => member.private.push(name),
                (Some((_, name)), Some(member)) => member.public.push(name),
                _ => members.extend(line.strip_suffix(':').map(|name| Member { name, ..Member::default() })),
            }
        }
        Self { members }
    }

    /// The names that a program can ask the driver for: kernels, and whatever else is `#[no_mangle]`.
    pub fn exported(&self) -> Vec<&'a str> {
        let is_exported = |name: &&str| {
            // rustc's two schemes of mangling, and its names for constants.
            let is_mangled = ["_ZN", "_RN", "_RI", "anon."].iter().any(|prefix| name.starts_with(prefix))
                && name.contains(|letter: char| letter.is_ascii_digit());
            !is_mangled
                && !name.starts_with("llvm.")
                && !HELPERS.iter().any(|prefix| name.starts_with(prefix))
        };
        let members = self.members.iter().filter(|member| !member.name.starts_with("compiler_builtins-"));
        members.flat_map(|member| &member.public).copied().filter(is_exported).collect()
    }

    pub fn defines(&self, name: &str) -> bool {
        self.members.iter().any(|member| member.public.contains(&name))
    }

    /// The symbols of the kernel crate, including its copies of generic and `#[inline]` functions.
    pub fn own_symbols(&self) -> HashSet<String> {
        let own = self.members.iter().take(1).flat_map(|member| member.public.iter().chain(&member.private));
        own.map(|name| text::symbol(name)).collect()
    }

    /// A module that makes the linker take `wanted`, and all that a member needs from an earlier one.
    pub fn requests(&self, wanted: &[&str]) -> String {
        let mut names = wanted.to_vec();
        let mut earlier: HashSet<&str> = HashSet::new();
        for member in &self.members {
            names.extend(member.needed.iter().filter(|name| earlier.contains(*name)));
            earlier.extend(&member.public);
        }
        let mut seen = HashSet::new();
        let symbols: Vec<_> = names.into_iter().filter(|name| seen.insert(*name)).map(text::symbol).collect();
        let declarations: String =
            symbols.iter().map(|symbol| format!("declare void {symbol}()\n")).collect();
        let items: Vec<_> = symbols.iter().map(|symbol| format!("ptr {symbol}")).collect();
        // The linker always takes a variable with appending linkage.
        format!(
            "{declarations}@warpline.requests = appending global [{} x ptr] [{}]\n",
            items.len(),
            items.join(", ")
        )
    }
}

#[cfg(test)]
mod tests {
    use super::Archive;

    const LISTING: &str = "\nk-1.o:\n---- T warpline_entry k::a\n---- t own\n---- T _ZN1k4help17hE\n---- D _RING\n\
        \nother-4.o:\n---- T scale\n---- T warpline_libm_sin\n---- T __rust_alloc\n     U memcpy\n\
        \nalloc-2.o:\n---- T _RNvCs_5alloc3fmt\n     U __rust_alloc\n\ncompiler_builtins-3.o:\n---- W memcpy\n";

    #[test]
    fn only_the_crates_own_plain_names_are_kept() {
        assert_eq!(Archive::parse(LISTING).exported(), ["warpline_entry k::a", "_RING", "scale"]);
    }

    #[test]
    fn what_a_later_member_needs_is_requested() {
        let requests = Archive::parse(LISTING).requests(&["scale"]);
        assert!(requests.ends_with("[2 x ptr] [ptr @scale, ptr @__rust_alloc]\n"), "{requests}");
    }
}
