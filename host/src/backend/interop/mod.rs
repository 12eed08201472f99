//! Working on other libraries' memory and streams.
