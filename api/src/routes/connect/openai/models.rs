//! The agents, as models.

use axum::Json;
use serde::Serialize;
use studio_runtime::Context;
use studio_runtime::connect::agent_names::{self, NamedAgent};

use crate::http::error::Result;
use crate::http::extract::path::Path;

#[derive(Serialize)]
pub struct Model {
    id: String,
    object: &'static str,
    created: i64,
    owned_by: &'static str,
}

impl From<NamedAgent> for Model {
    fn from(agent: NamedAgent) -> Self {
        Self { id: agent.name, object: "model", created: agent.created_at.0 / 1000, owned_by: "hermes-studio" }
    }
}

#[derive(Serialize)]
pub struct ModelList {
    object: &'static str,
    data: Vec<Model>,
}

pub async fn list_models(ctx: Context) -> Result<Json<ModelList>> {
    Ok(Json(ModelList { object: "list", data: agent_names::list(&ctx).await?.into_iter().map(Model::from).collect() }))
}

pub async fn get_model(ctx: Context, Path(name): Path<String>) -> Result<Json<Model>> {
    Ok(Json(agent_names::find(&ctx, &name).await?.into()))
}
