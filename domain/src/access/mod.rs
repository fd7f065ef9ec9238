//! People: how they sign in, what they may do, and what they may see.

pub mod api_token;
pub mod groups;
pub mod identity;
pub mod login;
pub mod member_limits;
pub mod person;
pub mod push;
pub mod role;
pub mod sharing;
pub mod user;
pub mod visibility;
