//! Commands on prices and saved queries.

use studio_domain::QueryId;
use studio_domain::pricing::{Pricing, PricingCommand};
use studio_domain::query::{Query, QueryCommand};
use studio_store::{Commit, Origin};

use crate::{Result, Studio};

impl Studio {
    pub async fn change_price(&self, origin: &Origin, command: PricingCommand) -> Result<Commit> {
        Ok(self.store.execute(origin, Pricing::stream(), command).await?)
    }

    pub async fn change_query(&self, origin: &Origin, id: &QueryId, command: QueryCommand) -> Result<Commit> {
        Ok(self.store.execute(origin, Query::stream(id), command).await?)
    }
}
