//! What depends on an item, and would be affected by its deletion.

use axum::Json;
use serde::{Deserialize, Serialize};
use studio_projections::teams::dependents::{DependencyKind, Dependent};
use studio_runtime::Context;
use utoipa::{IntoParams, ToSchema};

use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::query::Query;
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_uses => Read))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct DependentsQuery {
    #[param(inline)]
    kind: DependencyKind,
    id: String,
}

#[derive(Serialize, ToSchema)]
struct DependentList {
    ok: bool,
    uses: Vec<Dependent>,
}

/// List what uses an agent, a crew, a backend or a channel
#[utoipa::path(
    get, path = "/api/uses", tag = "Crews",
    params(DependentsQuery, AsOfQuery),
    responses((status = OK, body = DependentList)),
)]
async fn list_uses(ctx: Context, as_of: AsOf, Query(request): Query<DependentsQuery>) -> Result<Json<DependentList>> {
    Ok(Json(DependentList { ok: true, uses: as_of.reader(&ctx).await?.dependents(request.kind, &request.id).await? }))
}
