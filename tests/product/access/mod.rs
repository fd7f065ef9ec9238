//! Signing in, and who may do what.

mod links;
mod login;
mod secrets;
