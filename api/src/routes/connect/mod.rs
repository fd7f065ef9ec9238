//! Routes that speak other programs' protocols. Those have their own specifications, so they are not in the OpenAPI
//! document.

pub(crate) mod mcp;
pub(crate) mod openai;

use super::Routes;

pub fn routes() -> Routes {
    Routes::new().merge(mcp::routes()).merge(openai::routes())
}
