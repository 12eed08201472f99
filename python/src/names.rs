//! Options that Python gives as strings.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use warpline::{Ignore, Order, Per};

/// The choice that `given` names, for the argument `what`.
pub fn choose<T: Copy>(what: &str, given: &str, choices: &[(&str, T)]) -> PyResult<T> {
    let found = choices.iter().find(|(name, _)| *name == given);
    found.map(|&(_, choice)| choice).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|(name, _)| format!("{name:?}")).collect();
        PyValueError::new_err(format!("{what} is {given:?}; give one of {}", names.join(", ")))
    })
}

pub fn per(name: &str) -> PyResult<Per> {
    use Per::*;
    let parts =
        [("row", Row), ("column", Column), ("all", All), ("file", Group), ("file-column", GroupColumn)];
    choose("per", name, &parts)
}

pub fn order(descending: bool) -> Order {
    if descending { Order::Descending } else { Order::Ascending }
}

pub fn ignore(skip_nan: bool) -> Ignore {
    if skip_nan { Ignore::Nan } else { Ignore::Nothing }
}
