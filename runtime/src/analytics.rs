//! Commands on prices and saved queries.

use studio_domain::QueryId;
use studio_domain::pricing::{Pricing, PricingCommand};
use studio_domain::query::{Query, QueryCommand};
use studio_store::{Change, Commit, Origin};

use crate::{Result, Studio, require_version, version_of};

impl Studio {
    pub async fn change_price(&self, origin: &Origin, command: PricingCommand) -> Result<Commit> {
        Ok(self.store.execute(origin, Pricing::stream(), command).await?)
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
