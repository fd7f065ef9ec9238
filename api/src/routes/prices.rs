//! What each model's tokens cost.

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use studio_domain::Price;
use studio_domain::pricing::{self, Credit, PriceSource, PricingCommand, RateChanges};
use studio_runtime::version_of;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::command::{Acknowledged, Command, Done, OK, Path, Query};
use crate::error::Result;
use crate::moment::{At, Moment};
use crate::wire::present;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_prices, set_price)).routes(routes!(change_price, remove_price))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ModelPrice {
    model: String,
    #[serde(flatten)]
    price: Price,
    /// `user` or `list`.
    source: PriceSource,
    /// Of one that was set, to send with a change.
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<String>,
    /// Who sells it at this list price.
    #[serde(skip_serializing_if = "Option::is_none")]
    provider: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    context_window: Option<u64>,
}

#[derive(Serialize, ToSchema)]
struct PriceList {
    ok: bool,
    prices: Vec<ModelPrice>,
    list: Credit,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct PriceFilter {
    /// `user` or `list`. Both by default.
    source: Option<PriceSource>,
}

/// List the prices, in US dollars for a million tokens
///
/// Those that were set come first, and then the built-in list, at its prices for a short prompt.
#[utoipa::path(get, path = "/api/prices", tag = "Analytics", params(PriceFilter, At), responses((status = OK, body = PriceList)))]
async fn list_prices(
    State(app): State<App>,
    moment: Moment,
    Query(filter): Query<PriceFilter>,
) -> Result<Json<PriceList>> {
    let (reader, list) = (moment.reader(&app).await?, pricing::PriceList::built_in());
    let (time, wants) = (reader.time().await?, |source| filter.source.is_none_or(|wanted| wanted == source));
    let set =
        reader.prices().await?.into_iter().filter(|_| wants(PriceSource::User)).map(|(model, price)| ModelPrice {
            model,
            price,
            version: Some(version_of(&price)),
            source: PriceSource::User,
            provider: None,
            context_window: None,
        });
    let listed = list.models().filter(|_| wants(PriceSource::List)).filter_map(|(provider, model)| {
        Some(ModelPrice {
            model: model.id.clone(),
            price: model.price(time, 0)?,
            source: PriceSource::List,
            version: None,
            provider: Some(provider),
            context_window: model.window,
        })
    });
    Ok(Json(PriceList { ok: true, prices: set.chain(listed).collect(), list: list.credit.clone() }))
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
    /// With `true`, a price that is set already is a 409, and is not replaced.
    only_if_new: Option<bool>,
}

/// Set a model's price, for the runs that end from now on
#[utoipa::path(post, path = "/api/prices", tag = "Analytics", request_body = PriceFields, responses((status = OK, body = Acknowledged)))]
async fn set_price(State(app): State<App>, command: Command<PriceFields>) -> Result<Done<Acknowledged>> {
    let PriceFields { model, input, output, cache_read, cache_write, only_if_new } = command.body;
    let (cache_read, cache_write) = (cache_read.unwrap_or(input), cache_write.unwrap_or(input));
    let price = Price { input, output, cache_read, cache_write, blended: false };
    let commit = match only_if_new {
        Some(true) => app.studio.add_price(&command.origin, &model, price).await?,
        _ => app.studio.change_price(&command.origin, PricingCommand::Set { model, price }).await?,
    };
    Ok(Done(commit.position, OK))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct PriceChanges {
    /// As it was read. If the price has changed since, this is a 409.
    version: Option<String>,
    input: Option<f64>,
    output: Option<f64>,
    #[serde(default, deserialize_with = "present")]
    cache_read: Option<Option<f64>>,
    #[serde(default, deserialize_with = "present")]
    cache_write: Option<Option<f64>>,
}

/// Change a price that was set
///
/// A rate that is left out stays as it is. A cache rate that was the same as `input` follows it, and null makes it so.
#[utoipa::path(
    patch, path = "/api/prices/{model}", tag = "Analytics", request_body = PriceChanges,
    params(("model" = String, Path, description = "With a slash written as %2F")), responses((status = OK, body = Acknowledged)),
)]
async fn change_price(
    State(app): State<App>,
    Path(model): Path<String>,
    command: Command<PriceChanges>,
) -> Result<Done<Acknowledged>> {
    let PriceChanges { version, input, output, cache_read, cache_write } = command.body;
    let rates = RateChanges { input, output, cache_read, cache_write };
    Ok(Done(app.studio.change_rates(&command.origin, &model, rates, version.as_deref()).await?.position, OK))
}

/// Remove a price that was set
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
