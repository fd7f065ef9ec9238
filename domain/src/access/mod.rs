//! Signing in, and who may do what.

pub mod login;
