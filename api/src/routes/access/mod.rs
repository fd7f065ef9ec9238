//! Routes for people: signing in, accounts, tokens, sharing and notifications.

mod api_tokens;
mod auth;
mod dto;
mod links;
mod me;
mod passkeys;
mod push;
mod share_links;
mod sharing;
mod single_sign_on;
mod users;

use crate::routes::Routes;

pub fn public() -> Routes {
    Routes::new()
        .merge(auth::public())
        .merge(links::public())
        .merge(passkeys::public())
        .merge(share_links::public())
        .merge(single_sign_on::public())
}

pub fn routes() -> Routes {
    Routes::new()
        .merge(api_tokens::routes())
        .merge(auth::routes())
        .merge(links::routes())
        .merge(me::routes())
        .merge(passkeys::routes())
        .merge(push::routes())
        .merge(share_links::routes())
        .merge(sharing::routes())
        .merge(users::routes())
}
