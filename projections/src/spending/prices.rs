//! The prices that have been set.

use serde::{Deserialize, Serialize};
use studio_domain::spending::pricing::{Pricing, PricingEvent};
use studio_domain::{Aggregate, Event, Position, Price};

use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PriceRow {
    pub model: String,
    /// `None` once it is removed.
    pub price: Option<Price>,
    pub position: Position,
}

impl PriceRow {
    fn from_event(DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        let (model, price) = match event {
            Event::Pricing(PricingEvent::Set { model, price }) => (model, Some(*price)),
            Event::Pricing(PricingEvent::Removed { model }) => (model, None),
            _ => return None,
        };
        Some(Self { model: model.clone(), price, position: entry.position })
    }
}

impl Projection for PriceRow {
    const NAME: &str = "prices";
    const VERSION: i64 = 2;
    const STREAMS: &[&str] = &[Pricing::TYPE];
    const COLUMNS: &[Column<Self>] = &[];
    const INDEXES: &[&str] = &[];

    fn position(&self) -> Position {
        self.position
    }

    fn key(decoded: &DecodedEvent) -> Option<String> {
        Self::from_event(decoded).map(|row| Pricing::key(&row.model))
    }

    fn reduce(_: Option<Self>, decoded: &DecodedEvent) -> Option<Self> {
        Self::from_event(decoded)
    }
}

impl Reader<'_> {
    /// Sorted by the model's name.
    pub async fn prices(&self) -> Result<Vec<(String, Price)>> {
        let rows: Vec<PriceRow> = self.select(Select::new(Page::ALL)).await?;
        let mut prices: Vec<_> = rows.into_iter().filter_map(|row| Some((row.model, row.price?))).collect();
        prices.sort_by_cached_key(|(model, _)| Pricing::key(model));
        Ok(prices)
    }
}
