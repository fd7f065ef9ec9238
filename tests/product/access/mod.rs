//! Signing in, and who may do what.

mod accounts;
mod agents;
mod approvers;
mod every_operation;
mod https;
mod links;
mod login;
mod push;
mod receipts;
mod roles;
mod secrets;
mod sharing;
mod tokens;
