//! GPU code.
