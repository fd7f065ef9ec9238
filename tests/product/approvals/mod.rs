//! Requests for permission, and the rules and grants that answer them.

mod grants;
mod requests;
mod rules;
mod supervision;
