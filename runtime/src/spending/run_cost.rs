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
    TurnUsage { usage, model, cost_usd, context }: TurnUsage,
    calls: usize,
    at: Millis,
) -> Result<RunCost> {
    let ResolvedModel { model, expected_model, provider, served, window } =
        model::resolve_model_on(ctx, backend, connection, requested, model).await;
    let window = window.unwrap_or_else(|| assumed_window(&served));
    let prompt_tokens = usage.prompt_tokens() / calls.max(1) as u64;
    let PriceQuote { source, price, reported_usd } =
        ctx.store().load(Pricing::stream()).await?.quote(&served, cost_usd, at, prompt_tokens);
    Ok(RunCost {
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
