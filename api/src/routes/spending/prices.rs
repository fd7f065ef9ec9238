//! What each model's tokens cost.

use axum::Json;
use serde::{Deserialize, Serialize};
use studio_domain::Price;
use studio_domain::spending::pricing::{self, PriceListCredit, PriceSource, RateChanges};
use studio_runtime::Context;
use studio_runtime::spending::prices;
use studio_runtime::spending::prices::ListedPrice;
use studio_runtime::version::version_of;
use utoipa::{IntoParams, ToSchema};

use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::extract::query::Query;
use crate::http::format::present;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_prices => Read, set_price => Admin))
        .routes(routes!(change_price => Admin, remove_price => Admin))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ModelPrice {
    model: String,
    #[serde(flatten)]
    price: Price,
    /// `user` or `list`.
    source: PriceSource,
    /// For a price that the user set, the version to send back with a change.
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
    list: PriceListCredit,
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
#[utoipa::path(
    get, path = "/api/prices", tag = "Analytics",
    params(PriceFilter, AsOfQuery),
    responses((status = OK, body = PriceList)),
)]
async fn list_prices(ctx: Context, as_of: AsOf, Query(filter): Query<PriceFilter>) -> Result<Json<PriceList>> {
    let listed = prices::list(&as_of.reader(&ctx).await?, filter.source).await?;
    let prices = listed.into_iter().map(|ListedPrice { model, price, source, provider, context_window }| ModelPrice {
        model,
        price,
        source,
        version: (source == PriceSource::User).then(|| version_of(&price)),
        provider,
        context_window,
    });
    Ok(Json(PriceList { ok: true, prices: prices.collect(), list: pricing::PriceList::built_in().credit.clone() }))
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
#[utoipa::path(
    post, path = "/api/prices", tag = "Analytics",
    request_body = PriceFields,
    responses((status = OK, body = Acknowledged)),
)]
async fn set_price(ctx: Context, command: Command<PriceFields>) -> Result<Committed<Acknowledged>> {
    let PriceFields { model, input, output, cache_read, cache_write, only_if_new } = command.body;
    let cache_read = cache_read.unwrap_or(input);
    let cache_write = cache_write.unwrap_or(input);
    let price = Price { input, output, cache_read, cache_write, blended: false };
    let commit = match only_if_new {
        Some(true) => prices::add(&ctx, &command.origin, &model, price).await?,
        _ => prices::set(&ctx, &command.origin, model, price).await?,
    };
    Ok(Committed(commit.position, OK))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct PriceChanges {
    /// The `version` that was last read. If the price has changed since, the reply is 409.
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
/// A rate that is left out stays as it is. A cache rate that was the same as `input` changes with it, and null sets a
/// cache rate to `input`.
#[utoipa::path(
    patch, path = "/api/prices/{model}", tag = "Analytics",
    request_body = PriceChanges,
    params(("model" = String, Path, description = "With a slash written as %2F")),
    responses((status = OK, body = Acknowledged)),
)]
async fn change_price(
    ctx: Context,
    Path(model): Path<String>,
    command: Command<PriceChanges>,
) -> Result<Committed<Acknowledged>> {
    let PriceChanges { version, input, output, cache_read, cache_write } = command.body;
    let rates = RateChanges { input, output, cache_read, cache_write };
    Ok(Committed(prices::change_rates(&ctx, &command.origin, &model, rates, version.as_deref()).await?.position, OK))
}

/// Remove a price that was set
#[utoipa::path(
    delete, path = "/api/prices/{model}", tag = "Analytics",
    params(("model" = String, Path, description = "With a slash written as %2F")),
    responses((status = OK, body = Acknowledged)),
)]
async fn remove_price(ctx: Context, Path(model): Path<String>, command: Command) -> Result<Committed<Acknowledged>> {
    Ok(Committed(prices::remove(&ctx, &command.origin, model).await?.position, OK))
}
