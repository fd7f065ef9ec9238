//! What each model's tokens cost.

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use studio_domain::Price;
use studio_domain::pricing::PricingCommand;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::command::{Acknowledged, Command, Done, OK, Path};
use crate::error::Result;
use crate::moment::{At, Moment};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_prices, set_price)).routes(routes!(remove_price))
}

#[derive(Serialize, ToSchema)]
struct ModelPrice {
    model: String,
    #[serde(flatten)]
    price: Price,
}

#[derive(Serialize, ToSchema)]
struct PriceList {
    ok: bool,
    prices: Vec<ModelPrice>,
    /// For every other model.
    fallback: Price,
}

/// List the prices, in US dollars for a million tokens
#[utoipa::path(get, path = "/api/prices", tag = "Analytics", params(At), responses((status = OK, body = PriceList)))]
async fn list_prices(State(app): State<App>, moment: Moment) -> Result<Json<PriceList>> {
    let prices =
        moment.reader(&app).await?.prices().await?.into_iter().map(|(model, price)| ModelPrice { model, price });
    Ok(Json(PriceList { ok: true, prices: prices.collect(), fallback: Price::BLENDED }))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct PriceFields {
    model: String,
    input: f64,
    output: f64,
    /// The same as `input` by default.
    cache_read: Option<f64>,
    /// The same as `input` by default.
    cache_write: Option<f64>,
}

/// Set a model's price, for the runs that end from now on
#[utoipa::path(post, path = "/api/prices", tag = "Analytics", request_body = PriceFields, responses((status = OK, body = Acknowledged)))]
async fn set_price(State(app): State<App>, command: Command<PriceFields>) -> Result<Done<Acknowledged>> {
    let PriceFields { model, input, output, cache_read, cache_write } = command.body;
    let (cache_read, cache_write) = (cache_read.unwrap_or(input), cache_write.unwrap_or(input));
    let price = Price { input, output, cache_read, cache_write, blended: false };
    Ok(Done(app.studio.change_price(&command.origin, PricingCommand::Set { model, price }).await?.position, OK))
}

/// Remove a model's price
#[utoipa::path(
    delete, path = "/api/prices/{model}", tag = "Analytics",
    params(("model" = String, Path, description = "With a slash written as %2F")), responses((status = OK, body = Acknowledged)),
)]
async fn remove_price(
    State(app): State<App>,
    Path(model): Path<String>,
    command: Command,
) -> Result<Done<Acknowledged>> {
    Ok(Done(app.studio.change_price(&command.origin, PricingCommand::Remove { model }).await?.position, OK))
}
