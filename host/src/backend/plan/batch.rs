//! The plans of the batch operations.
