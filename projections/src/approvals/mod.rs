//! Requests for permission, and the rules and grants that answer them.

pub mod grants;
pub mod requests;
pub mod rules;
