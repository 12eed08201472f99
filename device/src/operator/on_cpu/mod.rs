//! The CPU device's inner loops: folding a batch of rows, or the columns of a block of rows.
//!
//! The device cuts its work into [`Job`]s, and hands each to the operator. Any operator can do one value by value.
//! The built-in operators use whole vectors instead where the processor has AVX2.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod figures;
mod jobs;
mod plain;

pub(super) use figures::run;
pub use jobs::{BLOCK_ROWS, Block, FoldColumns, FoldRows, Job, LEAF, Piece};

/// The `__on_cpu` of a built-in operator, which names the operator whose loops it uses, or of an `Ignoring`.
macro_rules! hook {
    (ignoring) => {
        #[inline]
        fn __on_cpu<const IGNORES: bool>(self, job: impl super::on_cpu::Job<T, Self::State>, _: u64) {
            if const { T::IS_FLOAT } {
                if self.limit != Ignore::Nothing.limit() {
                    return self.operator.__on_cpu::<true>(job, self.limit);
                }
            }
            self.operator.__on_cpu::<false>(job, 0);
        }
    };
    ($operator:ident) => {
        #[inline]
        fn __on_cpu<const IGNORES: bool>(self, job: impl super::on_cpu::Job<T, Self::State>, limit: u64) {
            if const { IGNORES } {
                super::on_cpu::run(job, super::Ignoring { limit, operator: $operator });
            } else {
                super::on_cpu::run(job, $operator);
            }
        }
    };
}
pub(super) use hook;
