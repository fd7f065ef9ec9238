//! What stands between the network and the routes.

mod client;
mod headers;
mod load;
mod login;
mod origin;

pub use self::client::Client;
pub use self::headers::add_security_headers;
pub use self::load::{Load, limit_load};
pub use self::login::{COOKIE, Caller, PrivateNetworkOnly, cookies, require_login};
pub use self::origin::is_loopback;
pub use self::origin::{check_host_and_origin, require_own_page};
