//! Reading and writing files safely.

pub mod atomic_write;
pub mod line_search;
pub mod root;
pub mod text;
