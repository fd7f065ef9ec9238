//! What each model's tokens cost. A run records the price that it used, so a change here leaves the past alone.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::aggregate::{aggregate, name};
use crate::event::events;
use crate::{Price, Refusal, StreamId};

const MAX_PRICE: f64 = 100_000.0;

events! {
    pub enum PricingEvent {
        "price.set" => Set { model: String, price: Price },
        "price.removed" => Removed { model: String },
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

    /// The price under the first of a model's names that has one.
    pub fn of(&self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Price {
        names.into_iter().find_map(|name| self.0.get(&Self::key(name.as_ref())).copied()).unwrap_or(Price::BLENDED)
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
                Ok(Vec::from_iter((self.of([&model]) != price).then_some(PricingEvent::Set { model, price })))
            }
            PricingCommand::Remove { model } if self.0.contains_key(&Self::key(&model)) => {
                Ok(vec![PricingEvent::Removed { model }])
            }
            PricingCommand::Remove { .. } => Err(Refusal::NotFound("that model has no price".into())),
        }
    }

    fn evolve(&mut self, event: PricingEvent) {
        match event {
            PricingEvent::Set { model, price } => self.0.insert(Self::key(&model), price),
            PricingEvent::Removed { model } => self.0.remove(&Self::key(&model)),
        };
    }
}
