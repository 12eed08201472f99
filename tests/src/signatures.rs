//! The hash that ties a kernel's handle to its PTX entry. A GPU launches only kernels for which both agree.

use warpline::{Max, Mean, Reduction, Stats, Sum, Xor};
use warpline_device::internal::{Entry, Ptx};
use warpline_device::kernels::{batch, copy, genetic, reduce, stencil, tree, xor_sum};
use warpline_test_kernels::{self as own, HAS_PTX};

use crate::harness::{Outcome, Trial};

pub fn tests() -> Vec<Trial> {
    let mut trials = tests![once: built_in_kernels_match_their_ptx, layouts_and_unsafety_count, so_does_an_operators_state];
    let own = tests![once: own_kernels_match_their_ptx];
    trials.extend(own.into_iter().map(|trial| trial.with_ignored_flag(!HAS_PTX)));
    trials
}

#[track_caller]
fn assert_marked(entries: &[Entry]) {
    for Entry { name, signature, ptx } in entries {
        let (Ptx::Crate(ptx) | Ptx::Family(ptx)) = ptx else { panic!("{name} has no PTX") };
        let (_, rest) =
            ptx.split_once(&format!(".entry {name}(")).unwrap_or_else(|| panic!("no entry {name}"));
        let mark = rest.split_once("// warpline_signature ").and_then(|(_, mark)| mark.split(';').next());
        assert_eq!(mark, Some(&*signature.to_string()), "the host and the PTX disagree on {name}");
    }
}

/// The entries for rows, columns and scans.
fn entries<T>(operator: impl Reduction<T>) -> [Entry; 3] {
    // SAFETY: nothing is launched.
    unsafe {
        [
            operator.rows_kernel().handle().entry(),
            operator.columns_kernel().handle().entry(),
            operator.scan_kernel().handle().entry(),
        ]
    }
}

/// Covers each family, and each kind of parameter that they have.
fn built_in_kernels_match_their_ptx() -> Outcome {
    // SAFETY: nothing is launched.
    assert_marked(&unsafe {
        [
            stencil::stencil_f32().entry(),
            stencil::diagonal_f64().entry(),
            copy::copy_bytes().entry(),
            xor_sum::xor_sum_root().entry(),
            xor_sum::xor_sum_levels().entry(),
            batch::copy_light().entry(),
            batch::copy_rows().entry(),
            genetic::packed::cross_packed().entry(),
            genetic::mutation::mutate_u8().entry(),
            genetic::tournament::select_f64().entry(),
            tree::queries::is_ancestor().entry(),
            tree::names::names_search().entry(),
            tree::folds::sum_f64_subtrees().entry(),
            tree::folds::least_u8_paths().entry(),
            tree::heights::heights().entry(),
            reduce::scan::mark_row_starts().entry(),
        ]
    });
    assert_marked(&entries::<u8>(Sum));
    assert_marked(&entries::<i64>(Xor));
    assert_marked(&entries::<f32>(Max));
    assert_marked(&entries::<i32>(Mean));
    assert_marked(&entries::<f64>(Stats));
    Ok(())
}

fn own_kernels_match_their_ptx() -> Outcome {
    assert_marked(&[
        own::basics::echo().entry(),
        own::basics::transpose().entry(),
        own::copy::spans_of_11_bytes().entry(),
        own::genetic::draws().entry(),
        own::hygiene::seven().entry(),
        own::reduce::look_up().entry(),
        own::reduce::lengths().entry(),
        own::reduce::label().entry(),
        own::tree::describe().entry(),
    ]);
    // SAFETY: nothing is launched.
    assert_marked(&unsafe { [own::tree::horner_subtrees().entry(), own::tree::trace_20_paths().entry()] });
    assert_marked(&entries(own::reduce::Horner(10)));
    assert_marked(&entries(own::reduce::Points));
    Ok(())
}

fn layouts_and_unsafety_count() -> Outcome {
    use warpline_device::{JaggedRef, MatrixMut, MatrixRef, Slice, SliceMut, TreeRef, kernel};
    /// The signature of a declaration that is always spelled the same.
    macro_rules! of {
        ($type:ty $(, $unsafety:tt)?) => {{
            type Spelled = $type;
            kernel! { $($unsafety)? fn same(_param: Spelled) {} }
            $($unsafety)? { same().entry().signature }
        }};
    }
    assert_eq!(of!(SliceMut<[f32; 2]>), of!(SliceMut<[f32; 2]>));
    let signatures = [
        of!(SliceMut<[f32; 2]>),
        of!(SliceMut<[f32; 2]>, unsafe),
        of!(SliceMut<[f32; 3]>),
        of!(SliceMut<f64>),
        of!(Slice<f64>),
        of!([u64; 2]),
        of!([u32; 4]),
        of!(MatrixRef<u8>),
        of!(MatrixRef<u16>),
        of!(MatrixMut<u16>),
        of!(JaggedRef<u8>),
        of!(JaggedRef<u16>),
        of!(TreeRef<u8>),
        of!(TreeRef<u16>),
    ];
    for (index, signature) in signatures.iter().enumerate() {
        assert!(!signatures[..index].contains(signature), "declaration {index} hashes as an earlier one");
    }
    Ok(())
}

fn so_does_an_operators_state() -> Outcome {
    macro_rules! of {
        ($state:ty) => {{
            #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
            #[repr(C)]
            pub struct Same;
            impl warpline::Operator<u8> for Same {
                type State = $state;
                type Output = u8;
                fn identity(self) -> $state {
                    0
                }
                fn lift(self, value: u8, _: u64) -> $state {
                    value.into()
                }
                fn combine(self, left: $state, right: $state) -> $state {
                    left | right
                }
                fn finish(self, state: $state, _: u64) -> u8 {
                    state as u8
                }
            }
            warpline_device::operator_kernels!(Same, u8 => rows, columns, scan);
            entries(Same).map(|entry| entry.signature)
        }};
    }
    let (narrow, wide) = (of!(u32), of!(u64));
    assert!(narrow.iter().all(|signature| !wide.contains(signature)));
    Ok(())
}
