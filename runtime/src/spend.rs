//! What a turn is recorded as having cost.

use studio_agents::Metered;
use studio_domain::pricing::{Pricing, Quote};
use studio_domain::run::Spend;
use studio_domain::{ContextUse, Millis};

use crate::connection::{Answering, Connection};
use crate::runs::assumed_window;
use crate::{Result, Studio};

impl Studio {
    /// For a turn that asked a backend for this model, made this many calls to it, and ended at this time.
    pub(crate) async fn spend(
        &self,
        backend: &str,
        connection: &Connection,
        asked: Option<&str>,
        Metered { usage, model, cost_usd, context }: Metered,
        calls: usize,
        at: Millis,
    ) -> Result<Spend> {
        let Answering { model, expected_model, provider, served, window } =
            self.answering_on(backend, connection, asked, model).await;
        let window = window.unwrap_or_else(|| assumed_window(&served));
        let prompt_tokens = usage.prompt_tokens() / calls.max(1) as u64;
        let Quote { source, price, reported_usd } =
            self.store.load(Pricing::stream()).await?.quote(&served, cost_usd, at, prompt_tokens);
        Ok(Spend {
            usage,
            price_source: source,
            price,
            reported_usd,
            model,
            expected_model: Some(expected_model),
            provider,
            context: context.unwrap_or_else(|| ContextUse::of_turn(usage, calls, window)),
        })
    }
}
