//! A backend's models, as the picker shows them.

use axum::Json;
use serde::Serialize;
use studio_domain::Price;
use studio_domain::spending::pricing::PriceSource;
use studio_runtime::Context;
use studio_runtime::backends::connection::{self, OfferedModel};
use utoipa::ToSchema;

use crate::http::error::Result;
use crate::http::extract::path::Path;
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_offered_models => Read))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ModelOffer {
    /// What to give as a session's `model`. Null is the backend's default.
    #[schema(required)]
    id: Option<String>,
    /// The model that answers, which differs from `id` for an alias.
    model: Option<String>,
    /// For a short prompt. Null if it is not known.
    price: Option<Price>,
    price_source: PriceSource,
    /// In tokens. Null if it is not known.
    context_window: Option<u64>,
}

#[derive(Serialize, ToSchema)]
struct ModelOffers {
    ok: bool,
    models: Vec<ModelOffer>,
}

/// List a backend's models, with their prices and windows
#[utoipa::path(
    get, path = "/api/backends/{id}/models", tag = "Backends",
    params(("id" = String, Path)), responses((status = OK, body = ModelOffers)),
)]
async fn list_offered_models(ctx: Context, Path(id): Path<String>) -> Result<Json<ModelOffers>> {
    let offer = |OfferedModel { id, resolved, quote }| ModelOffer {
        id,
        model: resolved.model,
        price: quote.price,
        price_source: quote.source,
        context_window: resolved.window,
    };
    Ok(Json(ModelOffers {
        ok: true,
        models: connection::offered_models(&ctx, &id).await?.into_iter().map(offer).collect(),
    }))
}
