//! Jagged data that starts on the device: layouts, views, foreign memory and the merge path.

mod foreign;
mod layouts;
mod merge_path;
mod refusals;
mod shapes;
mod views;

pub fn tests() -> Vec<crate::harness::Trial> {
    let modules =
        [foreign::tests(), layouts::tests(), merge_path::tests(), refusals::tests(), views::tests()];
    modules.into_iter().flatten().collect()
}
