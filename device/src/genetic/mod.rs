//! Crossover and random draws inside a kernel.
