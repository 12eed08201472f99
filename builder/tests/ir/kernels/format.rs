static WORDS: [&str; 2] = ["@llvm.used frem #0", "warpline_entry a::b"];

kernels! {
    fn print(n: u32) {
        let text = alloc::format!("{n:>4} {:?}\0", (WORDS[thread() % 2], alloc::vec![n; 2]));
        nvptx::vprintf(text.as_ptr(), core::ptr::null());
        nvptx::__assert_fail(text.as_ptr(), text.as_ptr(), 1, text.as_ptr());
    }
}
