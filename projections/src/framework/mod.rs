//! What every projection shares: its table, its checkpoint, and reading it now or in the past.

pub(crate) mod append_only;
pub(crate) mod batches;
pub(crate) mod checkpoints;
pub(crate) mod projection;
pub(crate) mod projector;
pub(crate) mod reader;
pub(crate) mod select;
pub(crate) mod table;
