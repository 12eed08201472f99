// The marks of `warpline-device`, which the builder finds in the PTX.

fn warpline_site() {}

kernels! {
    fn marked(len: u32) {
        core::arch::asm!("// warpline_bounds 256 2", options(nomem));
        let array: u32;
        core::arch::asm!("mov.u32 {}, warpline_shared_{}_64;", out(reg32) array, sym warpline_site);
        for mut index in 0..len {
            core::arch::asm!(".pragma \"nounroll\"; // {}", inout(reg32) index, options(nomem));
            core::arch::asm!("st.shared.u32 [{}], {};", in(reg32) array, in(reg32) index);
        }
    }
}
