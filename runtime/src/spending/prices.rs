//! Listing and setting the prices of models.

use studio_domain::spending::pricing::{PriceList, PriceSource, Pricing, PricingCommand, RateChanges};
use studio_domain::{CommandError, Price, problem};
use studio_projections::Reader;
use studio_store::{Change, CommandOrigin, Commit};

use crate::version::{require_version, version_of};
use crate::{Context, Result};

/// A model's price, as the user set it or as the built-in list has it for a short prompt.
pub struct ListedPrice {
    pub model: String,
    pub price: Price,
    pub source: PriceSource,
    /// The provider and the context window are known only for the built-in list.
    pub provider: Option<&'static str>,
    pub context_window: Option<u64>,
}

/// The prices from one source, or else the user's followed by the built-in ones.
pub async fn list(reader: &Reader<'_>, source: Option<PriceSource>) -> Result<Vec<ListedPrice>> {
    let time = reader.time().await?;
    let from_user = reader.prices().await?.into_iter().map(|(model, price)| ListedPrice {
        model,
        price,
        source: PriceSource::User,
        provider: None,
        context_window: None,
    });
    let built_in = PriceList::built_in().models().filter_map(|(provider, model)| {
        Some(ListedPrice {
            model: model.id.clone(),
            price: model.price(time, 0)?,
            source: PriceSource::List,
            provider: Some(provider),
            context_window: model.window,
        })
    });
    Ok(from_user.chain(built_in).filter(|price| source.is_none_or(|source| source == price.source)).collect())
}

pub async fn set(ctx: &Context, origin: &CommandOrigin, model: String, price: Price) -> Result<Commit> {
    Ok(ctx.store().execute(origin, Pricing::stream(), PricingCommand::Set { model, price }).await?)
}

pub async fn remove(ctx: &Context, origin: &CommandOrigin, model: String) -> Result<Commit> {
    Ok(ctx.store().execute(origin, Pricing::stream(), PricingCommand::Remove { model }).await?)
}

/// Like [`set`], but refused if the model already has a price.
pub async fn add(ctx: &Context, origin: &CommandOrigin, model: &str, price: Price) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let mut pricing = change.load(Pricing::stream()).await?;
        if pricing.price_of(model).is_some() {
            return Err(CommandError::Conflict(problem::price_exists(model)).into());
        }
        change.decide(&mut pricing, PricingCommand::Set { model: model.to_owned(), price }).await?;
        Ok(change)
    };
    ctx.store().commit(origin, decide).await
}

pub async fn change_rates(
    ctx: &Context,
    origin: &CommandOrigin,
    model: &str,
    rates: RateChanges,
    version: Option<&str>,
) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let mut pricing = change.load(Pricing::stream()).await?;
        let old = pricing.price_of(model).ok_or_else(Pricing::not_found)?;
        require_version(version, &version_of(&old), "price")?;
        change
            .decide(&mut pricing, PricingCommand::Set { model: model.to_owned(), price: rates.applied_to(old) })
            .await?;
        Ok(change)
    };
    ctx.store().commit(origin, decide).await
}
