//! Requests for permission, and the rules and grants that answer them.

pub mod approval;
pub mod approver;
pub mod grant;
pub(crate) mod pattern;
pub mod policy;
pub mod rule;
pub mod suggestion;
