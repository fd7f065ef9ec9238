//! Routes for signing in and out, and for the password.

pub(crate) mod auth;

use crate::routes::Routes;

pub fn routes() -> Routes {
    auth::routes()
}
