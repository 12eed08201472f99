//! A forest, as a kernel sees it.
