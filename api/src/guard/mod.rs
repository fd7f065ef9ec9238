//! What stands between the network and the routes.

mod account;
mod client;
mod headers;
mod limiter;
mod load;
mod login;
mod origin;

pub use account::is_another_account;
pub use client::Client;
pub use headers::add_security_headers;
pub use limiter::Limiter;
pub use load::{Load, bound};
pub use login::{COOKIE, Caller, Nearby, cookies, require_login};
pub use origin::{refuse_strangers, require_own_page};
