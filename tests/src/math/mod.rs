//! The maths library: its accuracy on the host, and that a device gives the host's bits.

mod accuracy;
mod arguments;
mod on_device;

use accuracy::{
    directed_rounding_brackets_the_result, exact_functions_give_the_bits_of_std, f32_is_within_its_bounds,
    f64_is_within_its_bounds, representable_results_are_exact, special_functions_at_their_edges,
    special_values_are_those_of_std,
};
use on_device::{
    a_sample_of_all_f32, approximations_are_near, directed_rounding_is_the_hosts, every_f32,
    the_bits_are_the_hosts,
};

use crate::harness::Trial;

pub fn tests() -> Vec<Trial> {
    tests![
        once: exact_functions_give_the_bits_of_std, f32_is_within_its_bounds, f64_is_within_its_bounds,
            special_values_are_those_of_std, representable_results_are_exact, special_functions_at_their_edges,
            directed_rounding_brackets_the_result;
        own_kernels: the_bits_are_the_hosts, approximations_are_near, a_sample_of_all_f32,
            directed_rounding_is_the_hosts;
        large: every_f32;
    ]
}
