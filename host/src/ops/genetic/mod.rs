//! The genetic operations.
