//! People: who is calling, their accounts, and what they may reach.

pub mod api_tokens;
pub mod bot_accounts;
pub(crate) mod chat_readers;
pub mod devices;
mod guard;
pub mod identities;
pub(crate) mod instance_keys;
pub mod invitations;
pub mod login;
pub mod own_folder;
pub mod passkeys;
pub mod passwords;
pub mod people;
pub(crate) mod principal;
pub mod push;
pub mod rate_limit;
pub(crate) mod requester;
mod sealed;
pub mod share_links;
pub mod sharing;
pub mod single_sign_on;
pub mod token;
pub(crate) mod turn_source;
pub mod users;

pub(crate) use self::guard::Guard;
