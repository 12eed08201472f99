//! The host's side of unusual declarations, in a module that imports everything as a user's tests do.

#![allow(missing_docs, clippy::missing_safety_doc, unsafe_op_in_unsafe_fn)]

#[path = "../../tests/cuda-std-kernels/src/spellings.rs"]
pub mod spellings;

use cuda_std::__private::device::Kernel;
use cuda_std::prelude::*;

#[test]
fn an_export_name_names_the_entry() {
    // SAFETY: nothing is launched.
    assert_eq!(unsafe { spellings::declared() }.name(), "exported");
}

#[test]
fn a_parameter_whose_condition_fails_is_left_out() {
    // SAFETY: nothing is launched.
    let _: Kernel<(_, _)> = unsafe { spellings::conditional() };
}

#[test]
fn globs_leave_the_standard_macros_usable() {
    assert_ne!(format!("{}", 1), "2");
    {
        use cuda_std::*;
        println!("{}", bf16::ONE);
    }
}
