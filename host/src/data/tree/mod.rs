//! A forest in one block.
