//! The HTTP routes, called in this process. These tests need no Hermes, no Postgres and no port, so they are the quick
//! check after an edit to a route: `cargo test --test routes`.

#![allow(clippy::unwrap_used, reason = "a test's helpers fail by panicking too")]

mod every_route;
mod released_api;
mod server;
