//! What a handler can take from a request.

pub(crate) mod as_of;
pub(crate) mod body;
pub(crate) mod path;
pub(crate) mod profile;
pub(crate) mod query;
pub mod visit;
