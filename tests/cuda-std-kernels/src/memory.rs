//! Shared and constant memory, the heap, and reports to the host.

use core::mem::MaybeUninit;
use core::ptr::addr_of_mut;

use cuda_std::prelude::*;
use cuda_std::{address_space, mem, shared, shared_array};

pub const TILE: usize = 8;

/// Multiplies two square matrices, whose side is a multiple of the tile's.
#[kernel]
pub unsafe fn product(a: &[f32], b: &[f32], side: usize, out: *mut f32) {
    #[address_space(shared)]
    static mut LEFT: [[MaybeUninit<f32>; TILE]; TILE] = [[MaybeUninit::uninit(); TILE]; TILE];
    #[address_space(shared)]
    static mut RIGHT: MaybeUninit<[f32; TILE * TILE]> = MaybeUninit::uninit();

    let (own, cell) = (thread::thread_idx().as_usizevec3(), thread::index_2d().as_usizevec2());
    let (right, mut sum) = (addr_of_mut!(RIGHT).cast::<f32>(), 0.0);
    for start in (0..side).step_by(TILE) {
        LEFT[own.y][own.x].write(a[cell.y * side + start + own.x]);
        *right.add(own.y * TILE + own.x) = b[(start + own.y) * side + cell.x];
        thread::sync_threads();
        sum += (0..TILE).map(|k| LEFT[own.y][k].assume_init() * *right.add(k * TILE + own.x)).sum::<f32>();
        thread::sync_threads();
    }
    *out.add(cell.y * side + cell.x) = sum;
}

#[address_space(shared)]
static mut RING: [MaybeUninit<u32>; 64] = [MaybeUninit::uninit(); 64];

#[address_space(constant)]
static STEPS: [usize; 3] = [1, 7, 33];

/// Passes a value round the block through `memory`.
unsafe fn rotated(memory: *mut u32, value: u32, step: usize) -> u32 {
    let own = thread::thread_idx_x() as usize;
    *memory.add(own) = value;
    thread::sync_threads();
    *memory.add((own + step) % 64)
}

/// Rotates each block's 64 values three times: through a module's static, the macro's array, and the end of the
/// dynamic shared memory.
#[kernel]
pub unsafe fn rotate(values: *mut u32) {
    let own = values.add(thread::index_1d() as usize);
    let dynamic = shared::dynamic_shared_mem::<u32>().add(mem::dynamic_smem_size() as usize / 4 - 64);
    for (memory, step) in [(&raw mut RING).cast(), shared_array![u32; 64], dynamic].into_iter().zip(&STEPS) {
        *own = rotated(memory, *own, *step);
    }
}

#[repr(align(256))]
struct Aligned(u32);

/// Each thread sorts and formats its first few squares on the heap, and writes the text.
#[kernel]
pub unsafe fn heap(out: *mut [u8; 48]) {
    let own = thread::index_1d();
    let mut squares: Vec<u32> = (0..own % 7).map(|number| number * number % 10).collect();
    squares.sort_unstable();
    let boxed = core::hint::black_box(Box::new(Aligned(own)));
    let text =
        format!("{squares:?} {:.2} {} {}", own as f32 / 3.0, boxed.0, (&raw const *boxed).addr() % 256);
    (&mut *out.add(own as usize))[..text.len()].copy_from_slice(text.as_bytes());
}

/// Thread 1 of block 2 prints, or fails in one of three ways.
#[kernel]
pub unsafe fn report(how: u32, values: &[u32]) {
    use cuda_std::{assert_eq, assert_ne, print, println};
    if (thread::block_idx_x(), thread::thread_idx_x()) == (2, 1) {
        assert_ne!(values.len(), 0);
        match how {
            0 => println!("100%d of {:?} from {}", values, thread::index_1d()),
            1 => assert_eq!(values[0] + 1, 7),
            2 => print!("{}", values[how as usize + 7]),
            _ => panic!("no way {how}"),
        }
    }
}

#[address_space(global)]
static mut VISITS: [u32; 2] = [0, 40];

/// Reports on each memory space. It runs only on a GPU, as the host has just one.
#[kernel]
pub unsafe fn spaces(out: *mut [u32; 7]) {
    use cuda_std::ptr::{self, AddressSpace};
    let (tile, visits) = (shared_array![u32; 100], (&raw mut VISITS).cast::<u32>());
    let inside = ptr::convert_generic_to_specific_address_space(tile, AddressSpace::Shared);
    ptr::convert_specific_address_space_to_generic(inside, AddressSpace::Shared).cast_mut().write_volatile(5);
    visits.add(1).write_volatile(visits.add(1).read_volatile() + 2);
    cuda_std::misc::profiler_counter(3);
    thread::device_fence();
    *out = [
        tile.read_volatile(),
        visits.add(1).read_volatile(),
        ptr::is_in_address_space(tile, AddressSpace::Shared).into(),
        ptr::is_in_address_space(tile, AddressSpace::Global).into(),
        ptr::is_in_address_space(STEPS.as_ptr(), AddressSpace::Constant).into(),
        ptr::is_in_address_space(visits, AddressSpace::Global).into(),
        (mem::total_smem_size() >= 400).into(),
    ];
}
