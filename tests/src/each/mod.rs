//! The operations with a result for each value: map, filter, take, pad, softmax and standardizing.

mod arguments;
mod binding;
mod broadcast;
mod filter;
mod functions;
mod gather;
mod large;
mod normalize;
mod own_functions;
mod shapes;

pub fn tests() -> Vec<crate::harness::Trial> {
    [
        arguments::tests(),
        binding::tests(),
        broadcast::tests(),
        filter::tests(),
        functions::tests(),
        gather::tests(),
        large::tests(),
        normalize::tests(),
        own_functions::tests(),
    ]
    .into_iter()
    .flatten()
    .collect()
}
