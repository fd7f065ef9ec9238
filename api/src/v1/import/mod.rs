//! Reading 1.20's `.runtime` folder.

pub(crate) mod events_db;
pub(crate) mod files;
mod shapes;
