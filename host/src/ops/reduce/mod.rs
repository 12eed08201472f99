//! The reduce operations.
