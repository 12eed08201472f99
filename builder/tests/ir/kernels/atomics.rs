use core::sync::atomic::Ordering::*;
use core::sync::atomic::*;

place! { "shared": static COUNT: AtomicU32 = AtomicU32::new(0); }

unsafe extern "C" {
    #[link_name = "llvm.nvvm.isspacep.global"]
    fn is_global(address: *const u32) -> bool;
    #[link_name = "llvm.nvvm.isspacep.shared"]
    fn is_shared(address: *const u32) -> bool;
}

#[inline(always)]
unsafe fn dispatch(address: *mut u32) {
    if is_global(address) {
        core::arch::asm!("red.add.u32 [{}], 1;", in(reg64) address);
    } else if is_shared(address) {
        core::arch::asm!("red.add.u32 [{}], 2;", in(reg64) address);
    } else {
        *address += 3;
    }
}

#[inline(never)]
fn anywhere(atomic: &AtomicU32) {
    atomic.fetch_add(1, Relaxed);
}

kernels! {
    fn ordered(a: &AtomicU32) {
        a.fetch_add(1, Relaxed);
        a.fetch_or(2, Acquire);
        a.fetch_xor(4, Release);
        compiler_fence(SeqCst);
        COUNT.fetch_max(a.load(Acquire), SeqCst);
        a.store(0, Release);
        a.compare_exchange(1, 2, AcqRel, Acquire);
    }
    fn narrow(a: &AtomicU8, b: &AtomicI16, c: &AtomicU64) {
        a.fetch_add(1, AcqRel);
        b.fetch_min(1, Relaxed);
        c.fetch_nand(1, SeqCst);
    }
    fn on_stack(out: *mut u16) {
        let own = [const { AtomicU16::new(0) }; 8];
        own[thread() % 8].fetch_nand(1, SeqCst);
        own[thread() / 8 % 8].compare_exchange(0, 5, SeqCst, SeqCst);
        own[thread() / 64 % 8].store(3, Release);
        *out = own[3].load(Acquire);
    }
    fn either(a: &AtomicU32, out: *mut u32) {
        let own = AtomicU32::new(0);
        anywhere(if thread() == 0 { a } else { &own });
        *out = own.into_inner();
    }
    fn dispatched(address: *mut u32) {
        dispatch(address.add(thread()));
        dispatch(COUNT.as_ptr());
    }
}
