place! { "shared":
    static mut TILE: [f32; 8192] = [0.0; 8192];
    static mut OTHER: [f32; 8192] = [0.0; 8192];
    static mut IDLE: [f32; 8192] = [0.0; 8192];
}
place! { "constant":
    static mut SCALE: f32 = 2.0;
    #[unsafe(no_mangle)]
    static WEIGHTS: [f32; 4] = [3.0; 4];
}
place! { "global": static mut TOTAL: f32 = 0.0; }
static PRIMES: [u32; 4] = [2, 3, 5, 7];

unsafe extern "C" {
    static mut warpline_dynamic_shared: [f32; 0];
}

kernels! {
    fn tile(input: &[f32; 0], len: usize, out: *mut f32) {
        TILE[thread()] = core::slice::from_raw_parts(input.as_ptr(), len)[thread()];
        nvptx::_syncthreads();
        *out = TILE[thread() ^ 1];
    }
    fn dynamic(x: f32) {
        *(&raw mut warpline_dynamic_shared).cast::<f32>().add(thread()) = x;
    }
    fn constants() {
        TOTAL += SCALE * WEIGHTS[1];
    }
    fn table(out: *mut u32) {
        *out = PRIMES[thread() % 4];
    }
    fn branches(out: *mut u32, flag: u32) {
        if flag == 1 {
            out.write_volatile(1);
        }
        wait();
        if flag == 1 {
            out.write_volatile(2);
        }
    }
}

#[inline(never)]
unsafe fn wait() {
    nvptx::_syncthreads();
}

mod second {
    use super::*;

    kernels! {
        fn table(out: *mut f32) {
            OTHER[thread()] = *out;
            nvptx::_syncthreads();
            *out = OTHER[0];
        }
    }
}
