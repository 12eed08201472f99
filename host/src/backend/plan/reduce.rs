//! The plans of the reduce operations.
