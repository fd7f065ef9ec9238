//! What each model's tokens cost. A run records the price that it used, so a change here leaves the past alone.

mod list;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::list::{Credit, ListedModel, PriceList};
use crate::aggregate::{aggregate, name};
use crate::event::events;
use crate::{Millis, Price, Refusal, StreamId};

const MAX_PRICE: f64 = 100_000.0;
/// For one turn. More is a backend's mistake.
const MAX_REPORTED: f64 = 1e6;

/// Where a run's cost came from. The first of these that is known holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum PriceSource {
    User,
    /// The provider said what it charged.
    Reported,
    /// The server runs the model itself, so it costs nothing.
    Local,
    List,
    Unknown,
    /// One rate for every model without a price. No new run has it.
    Blended,
}

/// A model, and what is known of who serves it.
#[derive(Debug, Clone, Default)]
pub struct Served {
    /// All that it goes by, the most exact first.
    pub names: Vec<String>,
    pub provider: Option<String>,
    pub address: Option<String>,
    /// Its server is recognised as running it itself.
    pub is_local: bool,
}

impl Served {
    pub fn listed(&self) -> Option<&'static ListedModel> {
        let (provider, address) = (self.provider.as_deref(), self.address.as_deref());
        self.names.iter().find_map(|name| PriceList::built_in().find(name, provider, address))
    }
}

/// What a turn's tokens cost. It has a price or a reported cost, unless its source is unknown.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Quote {
    pub source: PriceSource,
    pub price: Option<Price>,
    pub reported_usd: Option<f64>,
}

events! {
    pub enum PricingEvent {
        "price.set" => Set { model: String, price: Price },
        "price.removed" => Removed { model: String },
    }
}

/// `None` leaves a rate as it is. A cache rate of `Some(None)` becomes the input's.
#[derive(Debug, Clone, Copy)]
pub struct RateChanges {
    pub input: Option<f64>,
    pub output: Option<f64>,
    pub cache_read: Option<Option<f64>>,
    pub cache_write: Option<Option<f64>>,
}

impl RateChanges {
    /// A cache rate that was the input's follows it.
    pub fn applied_to(self, old: Price) -> Price {
        let input = self.input.unwrap_or(old.input);
        let cached =
            |new: Option<Option<f64>>, rate: f64| new.unwrap_or((rate != old.input).then_some(rate)).unwrap_or(input);
        Price {
            input,
            output: self.output.unwrap_or(old.output),
            cache_read: cached(self.cache_read, old.cache_read),
            cache_write: cached(self.cache_write, old.cache_write),
            blended: false,
        }
    }
}

#[derive(Debug, Clone)]
pub enum PricingCommand {
    Set { model: String, price: Price },
    Remove { model: String },
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Pricing(BTreeMap<String, Price>);

aggregate!(Pricing, "pricing", PricingCommand, PricingEvent);

impl Pricing {
    pub fn stream() -> StreamId<Self> {
        StreamId::new("instance", None)
    }

    /// Names that differ only in case are one model.
    pub fn key(model: &str) -> String {
        model.trim().to_lowercase()
    }

    pub fn not_found() -> Refusal {
        Refusal::NotFound("that model has no price".into())
    }

    /// The one that the user has set.
    pub fn price_of(&self, model: &str) -> Option<Price> {
        self.0.get(&Self::key(model)).copied()
    }

    /// `prompt_tokens` are those of one call to the model, as a long prompt can cost more for each.
    pub fn quote(&self, served: &Served, reported_usd: Option<f64>, at: Millis, prompt_tokens: u64) -> Quote {
        let priced = |source, price| Quote { source, price: Some(price), reported_usd: None };
        let reported_usd = reported_usd.filter(|usd| (0.0..=MAX_REPORTED).contains(usd));
        // A price that is set in place of the list's holds for all the names that the list knows the model by.
        let listed = served.listed().filter(|_| !served.is_local);
        let mut names = served.names.iter().chain(listed.map(|model| &model.id));
        if let Some(price) = names.find_map(|name| self.0.get(&Self::key(name))) {
            priced(PriceSource::User, *price)
        } else if reported_usd.is_some() {
            Quote { source: PriceSource::Reported, price: None, reported_usd }
        } else if served.is_local {
            priced(PriceSource::Local, Price::FREE)
        } else if let Some(price) = listed.and_then(|model| model.price(at, prompt_tokens)) {
            priced(PriceSource::List, price)
        } else {
            Quote { source: PriceSource::Unknown, price: None, reported_usd: None }
        }
    }

    fn decide(&self, command: PricingCommand) -> Result<Vec<PricingEvent>, Refusal> {
        match command {
            PricingCommand::Set { model, price } => {
                let model = name("model", Some(model), 200)?.ok_or(Refusal::Invalid("model required".into()))?;
                let Price { input, output, cache_read, cache_write, .. } = price;
                let kinds =
                    [("input", input), ("output", output), ("cacheRead", cache_read), ("cacheWrite", cache_write)];
                if let Some((kind, _)) = kinds.iter().find(|(_, rate)| !(0.0..=MAX_PRICE).contains(rate)) {
                    return Err(Refusal::Invalid(format!(
                        "{kind} must be from 0 to {MAX_PRICE} dollars for a million tokens"
                    )));
                }
                let is_news = self.0.get(&Self::key(&model)) != Some(&price);
                Ok(Vec::from_iter(is_news.then_some(PricingEvent::Set { model, price })))
            }
            PricingCommand::Remove { model } if self.0.contains_key(&Self::key(&model)) => {
                Ok(vec![PricingEvent::Removed { model }])
            }
            PricingCommand::Remove { .. } => Err(Self::not_found()),
        }
    }

    fn evolve(&mut self, event: PricingEvent) {
        match event {
            PricingEvent::Set { model, price } => self.0.insert(Self::key(&model), price),
            PricingEvent::Removed { model } => self.0.remove(&Self::key(&model)),
        };
    }
}
