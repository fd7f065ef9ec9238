//! Commands on prices and saved queries.

use studio_domain::pricing::{Pricing, PricingCommand, RateChanges};
use studio_domain::query::{Query, QueryCommand};
use studio_domain::{Price, QueryId, Refusal};
use studio_store::{Change, Commit, Origin};

use crate::{Result, Studio, require_version, version_of};

impl Studio {
    pub async fn change_price(&self, origin: &Origin, command: PricingCommand) -> Result<Commit> {
        Ok(self.store.execute(origin, Pricing::stream(), command).await?)
    }

    /// Refused if somebody has priced the model meanwhile.
    pub async fn add_price(&self, origin: &Origin, model: &str, price: Price) -> Result<Commit> {
        let decide = |mut change: Change| async {
            let mut pricing = change.load(Pricing::stream()).await?;
            if pricing.price_of(model).is_some() {
                return Err(Refusal::Conflict(format!("{model} has a price already; change that one")).into());
            }
            change.decide(&mut pricing, PricingCommand::Set { model: model.to_owned(), price }).await?;
            Ok(change)
        };
        self.store.commit(origin, decide).await
    }

    pub async fn change_rates(
        &self,
        origin: &Origin,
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
        self.store.commit(origin, decide).await
    }

    pub async fn change_query(
        &self,
        origin: &Origin,
        id: &QueryId,
        command: QueryCommand,
        version: Option<&str>,
    ) -> Result<Commit> {
        let decide = |mut change: Change| async {
            let mut query = change.load(Query::stream(id)).await?;
            if let Some(saved) = query.saved() {
                require_version(version, &version_of(saved), "query")?;
            }
            change.decide(&mut query, command.clone()).await?;
            Ok(change)
        };
        self.store.commit(origin, decide).await
    }
}
