//! The plans of the genetic operations.
