//! What would be hurt by a deletion.

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use studio_projections::uses::{Usable, Use};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::command::Query;
use crate::error::Result;
use crate::moment::{At, Moment};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_uses))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Used {
    #[param(inline)]
    kind: Usable,
    id: String,
}

#[derive(Serialize, ToSchema)]
struct UseList {
    ok: bool,
    uses: Vec<Use>,
}

/// List what uses an agent, a crew, a backend or a channel
#[utoipa::path(get, path = "/api/uses", tag = "Crews", params(Used, At), responses((status = OK, body = UseList)))]
async fn list_uses(State(app): State<App>, moment: Moment, Query(used): Query<Used>) -> Result<Json<UseList>> {
    Ok(Json(UseList { ok: true, uses: moment.reader(&app).await?.uses(used.kind, &used.id).await? }))
}
