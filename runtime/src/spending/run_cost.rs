//! What a turn is recorded as having cost.

use studio_agents::TurnUsage;
use studio_domain::chat::run::RunCost;
use studio_domain::spending::pricing::{PriceQuote, Pricing};
use studio_domain::{ContextUse, Millis};

use crate::backends::connection::{Connection, ResolvedModel, model};
use crate::chat::model_input::window::assumed_window;
use crate::{Context, Result};

/// The cost of a turn that asked a backend for the model `requested`, made `calls` calls to it, and ended `at`.
pub(crate) async fn run_cost(
    ctx: &Context,
    backend: &str,
    connection: &Connection,
    requested: Option<&str>,
    used: TurnUsage,
    calls: usize,
    at: Millis,
) -> Result<RunCost> {
    let model = model::resolve_model_on(ctx, backend, connection, requested, used.model.clone()).await;
    Ok(priced(&*ctx.store().load(Pricing::stream()).await?, &model, &used, calls, at))
}

pub(crate) fn priced(pricing: &Pricing, model: &ResolvedModel, used: &TurnUsage, calls: usize, at: Millis) -> RunCost {
    let window = model.window.unwrap_or_else(|| assumed_window(&model.served));
    let prompt_tokens = used.usage.prompt_tokens() / calls.max(1) as u64;
    let PriceQuote { source, price, reported_usd } = pricing.quote(&model.served, used.cost_usd, at, prompt_tokens);
    RunCost {
        usage: used.usage,
        price_source: source,
        price,
        reported_usd,
        model: model.model.clone(),
        expected_model: Some(model.expected_model.clone()),
        provider: model.provider.clone(),
        context: used.context.unwrap_or_else(|| ContextUse::of_turn(used.usage, calls, window)),
    }
}
