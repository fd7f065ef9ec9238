//! What exists only to speak Hermes Studio 1.20's API and to read its data.

pub(crate) mod dto;
pub(crate) mod import;
pub(crate) mod routes;
