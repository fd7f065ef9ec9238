//! The command line, and the HTTP server around the runtime.

pub mod cli;
mod http;
mod routes;
mod v1;

pub use self::http::app::{App, document as openapi_document};
