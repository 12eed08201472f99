//! The batch operations.
