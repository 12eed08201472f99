//! The native half of the Python package. It gives the library's generic operations types that are chosen at run time.
//!
//! The Python half allocates each result in the caller's own library. So most functions here take a [`Stream`], their
//! inputs and then their outputs, all as DLPack capsules. `warpline/_native.pyi` lists them.
//!
//! [`Stream`]: stream::Stream

#[macro_use]
mod dtype;

mod arrow;
mod dense;
mod error;
mod files;
mod genetic;
mod layout;
mod map;
#[allow(unsafe_code)]
mod memory;
mod names;
mod order;
mod reduce;
mod stream;
mod summary;
#[allow(unsafe_code)]
mod tensor;
mod tree;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        arrow::{from_arrow, to_arrow},
        dense::{copy, copy_ranges, download, gather_rows, stencil, upload, xor_sum, xor_sum_levels},
        files::{list_files, read_files},
        genetic::{crossover, keep_fittest, mutate, recombine, select_winners},
        layout::Layout,
        map::{binary, broadcast, cast, filter, normalize, pad, softmax_gradient, take, unary, unpad},
        memory::Memory,
        order::{argsort, quantiles, sort, top_k},
        reduce::{reduce, scan},
        stream::{Mark, Stream, gpu_count},
        summary::{figure, merge_summaries, summarize},
        tree::{Forest, read_tree},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
