//! Who is calling: passwords, tokens, logins, and the limits on attempts.

pub mod login;
pub(crate) mod principal;
pub mod rate_limit;
pub mod token;
