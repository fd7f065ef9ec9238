//! Registers handlers with the router and with the OpenAPI document. Each is given with what it asks of its caller, and
//! there is no form without that.
//!
//! axum is generic over a handler's type. For each of its layers, the compiler would prove again that the handler's whole
//! future is `Send`, which took half of this crate's build. So axum is given one type for all handlers.

use axum::extract::Request;
use axum::handler::Handler;
use axum::response::{IntoResponse, Response};
use futures::future::BoxFuture;
use studio_domain::access::role::Requirement;
use studio_runtime::Context;
use utoipa::openapi::Paths;

use super::app::App;
use super::error::ApiError;

#[derive(Clone, Copy)]
pub struct ErasedHandler(pub Requirement, pub fn(Request, App) -> BoxFuture<'static, Response>);

impl Handler<(), App> for ErasedHandler {
    type Future = BoxFuture<'static, Response>;

    fn call(self, request: Request, app: App) -> Self::Future {
        let Self(requirement, handle) = self;
        let checked = match request.extensions().get::<Context>() {
            _ if requirement == Requirement::Public => Ok(()),
            Some(ctx) => ctx.person().require(requirement).map_err(ApiError::from),
            None => Err(ApiError::Unauthorized),
        };
        match checked {
            Ok(()) => handle(request, app),
            Err(refusal) => Box::pin(std::future::ready(refusal.into_response())),
        }
    }
}

/// Gives each operation its `x-requires`: `public`, `account`, or a token's scope.
pub fn document_requirements(paths: &mut Paths, handlers: &[(&str, ErasedHandler)]) {
    let operations = paths
        .paths
        .values_mut()
        .flat_map(|item| [&mut item.get, &mut item.post, &mut item.put, &mut item.patch, &mut item.delete]);
    for operation in operations.flatten() {
        let name = match handlers.iter().find(|(name, _)| Some(*name) == operation.operation_id.as_deref()) {
            Some((_, ErasedHandler(Requirement::Public, _))) => "public",
            Some((_, ErasedHandler(Requirement::Account, _))) => "account",
            Some((_, ErasedHandler(Requirement::Scope(scope), _))) => scope.as_str(),
            None => continue,
        };
        operation.extensions.get_or_insert_default().insert("x-requires".into(), name.into());
    }
}

macro_rules! requirement {
    (Public) => {
        studio_domain::access::role::Requirement::Public
    };
    (Account) => {
        studio_domain::access::role::Requirement::Account
    };
    ($scope:ident) => {
        studio_domain::access::role::Requirement::Scope(studio_domain::access::role::TokenScope::$scope)
    };
}
pub(crate) use requirement;

/// A handler for a route that is not in the document.
macro_rules! handler {
    ($handler:ident => $requirement:ident) => {
        $crate::http::route::ErasedHandler($crate::http::route::requirement!($requirement), |request, app| {
            Box::pin(axum::handler::Handler::call($handler, request, app))
        })
    };
}
pub(crate) use handler;

/// The handlers of one path, each with a `#[utoipa::path]`.
macro_rules! routes {
    ($($handler:ident => $requirement:ident),+) => {{
        $(let $handler = $crate::http::route::handler!($handler => $requirement);)+
        let mut routes = utoipa_axum::routes!($($handler),+);
        $crate::http::route::document_requirements(&mut routes.1, &[$((stringify!($handler), $handler)),+]);
        routes
    }};
}
pub(crate) use routes;
