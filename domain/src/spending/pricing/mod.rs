//! What each model's tokens cost. A run records the price that it used, so changing a price does not affect past runs.

mod list;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::list::{ListedModel, PriceList, PriceListCredit};
use crate::aggregate::{aggregate, trimmed_name};
use crate::event::events;
use crate::{CommandError, Millis, Price, StreamId, problem};

const MAX_PRICE: f64 = 100_000.0;
/// The highest cost that is believed for one turn. A backend that reports more has made a mistake.
const MAX_REPORTED_USD: f64 = 1e6;

/// Where a run's cost came from. The sources are in order of precedence.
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
    /// A single rate that was once used for every model without a price. New runs never have it.
    Blended,
}

/// A model, and what is known of who serves it.
#[derive(Debug, Clone, Default)]
pub struct ServedModel {
    /// All of the model's names, the most specific first.
    pub names: Vec<String>,
    pub provider: Option<String>,
    pub address: Option<String>,
    /// The server is known to run the model itself, so the model costs nothing.
    pub is_local: bool,
}

impl ServedModel {
    pub fn listed(&self) -> Option<&'static ListedModel> {
        let provider = self.provider.as_deref();
        let address = self.address.as_deref();
        self.names.iter().find_map(|name| PriceList::built_in().find(name, provider, address))
    }
}

/// What a turn's tokens cost. It has a price or a reported cost, unless its source is unknown.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PriceQuote {
    pub source: PriceSource,
    pub price: Option<Price>,
    pub reported_usd: Option<f64>,
}

events! {
    pub enum PricingEvent, PricingEventType {
        "price.set" safe("model") => Set { model: String, price: Price },
        "price.removed" safe("model") => Removed { model: String },
    }
}

/// Changes to a price. `None` leaves a rate as it is. A cache rate of `Some(None)` is set to the input rate.
#[derive(Debug, Clone, Copy)]
pub struct RateChanges {
    pub input: Option<f64>,
    pub output: Option<f64>,
    pub cache_read: Option<Option<f64>>,
    pub cache_write: Option<Option<f64>>,
}

impl RateChanges {
    /// A cache rate that was equal to the input rate changes with it.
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

    /// The key under which a model's price is stored. Names that differ only in case are one model.
    pub fn key(model: &str) -> String {
        model.trim().to_lowercase()
    }

    pub fn not_found() -> CommandError {
        CommandError::NotFound(problem::no_price())
    }

    /// The price that the user has set for the model.
    pub fn price_of(&self, model: &str) -> Option<Price> {
        self.0.get(&Self::key(model)).copied()
    }

    /// Finds the price for a turn. `prompt_tokens` is the size of one call to the model, because tokens can cost more
    /// in a long prompt.
    pub fn quote(&self, served: &ServedModel, reported_usd: Option<f64>, at: Millis, prompt_tokens: u64) -> PriceQuote {
        let priced = |source, price| PriceQuote { source, price: Some(price), reported_usd: None };
        let reported_usd = reported_usd.filter(|usd| (0.0..=MAX_REPORTED_USD).contains(usd));
        // A user's price for a listed model applies under all the names that the list has for it.
        let listed = served.listed().filter(|_| !served.is_local);
        let mut names = served.names.iter().chain(listed.map(|model| &model.id));
        if let Some(price) = names.find_map(|name| self.0.get(&Self::key(name))) {
            priced(PriceSource::User, *price)
        } else if reported_usd.is_some() {
            PriceQuote { source: PriceSource::Reported, price: None, reported_usd }
        } else if served.is_local {
            priced(PriceSource::Local, Price::FREE)
        } else if let Some(price) = listed.and_then(|model| model.price(at, prompt_tokens)) {
            priced(PriceSource::List, price)
        } else {
            PriceQuote { source: PriceSource::Unknown, price: None, reported_usd: None }
        }
    }

    fn decide(&self, command: PricingCommand) -> Result<Vec<PricingEvent>, CommandError> {
        match command {
            PricingCommand::Set { model, price } => {
                let model = trimmed_name("model", Some(model), 200)?
                    .ok_or(CommandError::Invalid(problem::required("model")))?;
                let Price { input, output, cache_read, cache_write, .. } = price;
                let kinds =
                    [("input", input), ("output", output), ("cacheRead", cache_read), ("cacheWrite", cache_write)];
                if let Some((kind, _)) = kinds.iter().find(|(_, rate)| !(0.0..=MAX_PRICE).contains(rate)) {
                    return Err(CommandError::Invalid(problem::bad_price(kind, MAX_PRICE)));
                }
                let is_same = self.0.get(&Self::key(&model)) == Some(&price);
                Ok(if is_same { vec![] } else { vec![PricingEvent::Set { model, price }] })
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
