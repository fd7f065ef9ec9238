//! What a suite's run is likely to use, going by what its cases used before.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use serde::Serialize;
use studio_domain::chat::run::Run;
use studio_domain::replay::case_check::CaseCheck;
use studio_domain::replay::suite::{SuiteGrid, Variant};
use studio_domain::replay::suite_run::{SuiteRunCause, SuiteRunSpec};
use studio_domain::spending::pricing::Pricing;
use studio_domain::{SuiteId, Usage};
use studio_projections::chat::runs::RunRow;
use studio_projections::replay::cases::CaseRow;
use studio_projections::{Page, Reader};
use studio_store::now;

use super::replays;
use super::suite_runs::{self, RunChoices};
use crate::backends::connection::{model, monitor};
use crate::chat::sessions::TargetRequest;
use crate::{Context, Result};

/// The instructions, a rubric, a message and a reply of usual lengths, and a short verdict.
const JUDGEMENT: Usage = Usage { input_tokens: 800, output_tokens: 80, cache_read_tokens: 0, cache_write_tokens: 0 };

#[derive(Debug, Default, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Estimate {
    pub replays: usize,
    /// How often a model will be asked to judge a reply.
    pub judgements: usize,
    pub tokens: u64,
    /// Null if nothing can be priced.
    #[schema(required)]
    pub cost_usd: Option<f64>,
    /// The replays and judgements that `costUsd` leaves out, because their usage or their model's price is not known.
    pub unpriced: usize,
}

pub(super) fn target_request(grid: &SuiteGrid, variant: &Variant) -> TargetRequest {
    let agent = variant.agent_id.as_ref().map(ToString::to_string);
    TargetRequest { backend: grid.backend.clone(), model: variant.model.clone(), agent, ..TargetRequest::default() }
}

pub async fn of_suite(ctx: &Context, suite: &SuiteId, choices: &RunChoices) -> Result<Estimate> {
    let (spec, cases) = suite_runs::plan(ctx, suite, choices, SuiteRunCause::Person).await?;
    of_plan(ctx, &spec, &cases).await
}

/// An imported turn has no usage, so its last replay stands in for it.
async fn usage_of(reader: &Reader<'_>, case: &CaseRow, original: &RunRow) -> Result<Option<Usage>> {
    if let Some(spend) = original.spend.as_ref().filter(|_| !case.is_imported) {
        return Ok(Some(spend.usage));
    }
    let earlier = reader.case_runs_of(&case.id, Page::last(3)).await?;
    Ok(reader
        .runs_by_id(earlier.iter().flat_map(|row| &row.replay))
        .await?
        .into_iter()
        .find_map(|run| Some(run.spend?.usage)))
}

pub(super) async fn of_plan(ctx: &Context, spec: &SuiteRunSpec, cases: &[CaseRow]) -> Result<Estimate> {
    let pricing = ctx.store().load(Pricing::stream()).await?;
    let reader = ctx.read().await?;
    let originals = reader.runs_by_id(cases.iter().map(|case| &case.run)).await?;
    let originals: HashMap<_, _> = originals.iter().map(|run| (&run.id, run)).collect();
    let (mut targets, mut prices) = (HashMap::new(), HashMap::new());
    let (mut estimate, repeats) = (Estimate::default(), spec.grid.repeats as usize);
    for case in cases {
        let original = *originals.get(&case.run).ok_or_else(Run::not_found)?;
        let usage = usage_of(&reader, case, original).await?;
        let rubrics = case.spec.checks.iter().filter(|check| matches!(check, CaseCheck::Rubric { .. })).count();
        for (number, variant) in spec.grid.variants().iter().enumerate() {
            let kind = (number, &original.backend, &original.model, &original.agent);
            let target = match targets.entry(kind) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    new.insert(replays::target_for(ctx, original, &target_request(&spec.grid, variant)).await?)
                }
            };
            estimate.replays += repeats;
            estimate.judgements += rubrics * repeats;
            let turns = [(&target.model, usage, repeats), (&spec.grid.judge_model, Some(JUDGEMENT), rubrics * repeats)];
            for (model, usage, count) in turns.into_iter().filter(|(.., count)| *count > 0) {
                let served_as = (target.backend.clone(), model.clone());
                if !prices.contains_key(&served_as) {
                    monitor::require_model(ctx, &target.backend, model.as_deref()).await?;
                    let served = model::resolve_model(ctx, &target.backend, model.as_deref()).await.served;
                    prices.insert(served_as.clone(), pricing.quote(&served, None, now(), 0).price);
                }
                estimate.tokens += usage.map_or(0, |usage| usage.total().saturating_mul(count as u64));
                // A free model costs nothing, whatever it uses.
                let price = prices[&served_as];
                let is_free = price.is_some_and(|price| price.cost_usd(JUDGEMENT) == 0.0);
                match price.zip(usage.or(is_free.then_some(JUDGEMENT))) {
                    Some((price, usage)) => {
                        *estimate.cost_usd.get_or_insert_default() += price.cost_usd(usage) * count as f64
                    }
                    None => estimate.unpriced += count,
                }
            }
        }
    }
    Ok(estimate)
}
