//! Registers handlers with the router and with the OpenAPI document.
//!
//! axum is generic over a handler's type. For each of its layers, the compiler would prove again that the handler's whole
//! future is `Send`, which took half of this crate's build. So axum is given one type for all handlers.

use axum::extract::Request;
use axum::handler::Handler;
use axum::response::Response;
use futures::future::BoxFuture;

use super::app::App;

#[derive(Clone, Copy)]
pub struct ErasedHandler(pub fn(Request, App) -> BoxFuture<'static, Response>);

impl Handler<(), App> for ErasedHandler {
    type Future = BoxFuture<'static, Response>;

    fn call(self, request: Request, app: App) -> Self::Future {
        self.0(request, app)
    }
}

/// The handlers of one path, each with a `#[utoipa::path]`.
macro_rules! routes {
    ($($handler:ident),+) => {{
        $(let $handler = $crate::http::route::ErasedHandler(|request, app| {
            Box::pin(axum::handler::Handler::call($handler, request, app))
        });)+
        utoipa_axum::routes!($($handler),+)
    }};
}
pub(crate) use routes;
