//! People, their logins and tokens, and who may see what.

pub mod api_tokens;
pub mod identities;
pub mod logins;
pub mod push;
pub(crate) mod shares;
pub mod sharing;
pub mod sight;
pub mod users;
