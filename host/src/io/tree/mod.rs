//! Readers for forests.
