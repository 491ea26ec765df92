//! Arrays and dictionaries against plain models, at scale and out of memory.

#![allow(clippy::undocumented_unsafe_blocks)]

#[path = "../support/mod.rs"]
mod support;

mod array_model;
mod dictionary_model;
mod elements;
mod memory;
mod no_memory;
mod scale;
