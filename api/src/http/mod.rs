//! What all routes share: the server, its middleware, extractors and errors.

pub(crate) mod app;
pub(crate) mod assets;
pub(crate) mod csv;
pub(crate) mod error;
pub(crate) mod extract;
pub(crate) mod format;
pub(crate) mod language;
pub(crate) mod listener;
pub(crate) mod middleware;
mod openapi;
pub(crate) mod paging;
pub(crate) mod reply;
pub(crate) mod route;
pub(crate) mod sse;
