//! What happened in some span of time, in figures that add up.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use studio_domain::chat::output::OutputEvent;
use studio_domain::chat::run::{FailureCause, RunCost, RunEvent, RunOutcome};
use studio_domain::chat::session::SessionEvent;
use studio_domain::spending::pricing::PriceSource;
use studio_domain::{Event, Usage};
use utoipa::ToSchema;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ActivityTotals {
    pub counts: Counts,
    pub tools: BTreeMap<String, ToolTotals>,
    pub models: Vec<ModelTotals>,
    /// The sum, over all turns, of the percentage of the context window that each used.
    pub context_sum: f64,
    pub context_peak: f64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Counts {
    pub events: u64,
    /// Sessions that were created.
    pub sessions: u64,
    pub user_messages: u64,
    pub replies: u64,
    pub tool_calls: u64,
    pub approvals: u64,
    /// Tool calls that failed, and runs that failed or were interrupted.
    pub errors: u64,
    /// Runs that ended without reporting their usage. No cost or token figure includes them.
    pub unmeasured_runs: u64,
    /// Runs whose model had no price. No cost includes them.
    pub unpriced_runs: u64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ToolTotals {
    pub succeeded: u64,
    pub failed: u64,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ModelTotals {
    #[schema(required)]
    pub model: Option<String>,
    #[schema(required)]
    pub provider: Option<String>,
    pub runs: u64,
    /// Runs that were priced at a blended rate. New runs never are.
    pub blended_runs: u64,
    /// Runs that had no price.
    pub unpriced_runs: u64,
    pub usage: Usage,
    /// The cost of the runs that had a price.
    pub cost_usd: f64,
}

impl ActivityTotals {
    pub fn record(&mut self, event: &Event) {
        let counts = &mut self.counts;
        counts.events += 1;
        match event {
            Event::Session(SessionEvent::Created { .. }) => counts.sessions += 1,
            // It is in the commit that created the session.
            Event::Session(SessionEvent::MadeForTesting { .. }) => counts.sessions = counts.sessions.saturating_sub(1),
            Event::Run(RunEvent::Requested { prompt, .. }) => {
                counts.user_messages += u64::from(prompt.summary_through.is_none() && !prompt.is_test)
            }
            Event::Run(RunEvent::ApprovalRequested { .. }) => counts.approvals += 1,
            Event::Output(OutputEvent::Completed { .. }) => counts.replies += 1,
            Event::Output(OutputEvent::ToolStarted { .. }) => counts.tool_calls += 1,
            Event::Output(OutputEvent::ToolFinished { name, failed, .. }) => {
                counts.errors += u64::from(*failed);
                self.add_tool(name, ToolTotals { succeeded: (!failed).into(), failed: (*failed).into() });
            }
            Event::Run(event) if let Some((outcome, spend)) = event.ending() => {
                counts.errors += u64::from(match outcome {
                    RunOutcome::Failed(failure) => failure.cause != FailureCause::Diverged,
                    other => matches!(other, RunOutcome::Interrupted(_)),
                });
                counts.unmeasured_runs += u64::from(spend.is_none());
                counts.unpriced_runs += u64::from(spend.is_some_and(|spend| spend.cost_usd().is_none()));
                if let Some(spend) = spend.filter(|spend| **spend != RunCost::nothing()) {
                    self.add_spend(spend);
                }
            }
            _ => {}
        }
    }

    pub fn add(&mut self, other: &Self) {
        let ours = &mut self.counts;
        let theirs = other.counts;
        ours.events += theirs.events;
        ours.sessions += theirs.sessions;
        ours.user_messages += theirs.user_messages;
        ours.replies += theirs.replies;
        ours.tool_calls += theirs.tool_calls;
        ours.approvals += theirs.approvals;
        ours.errors += theirs.errors;
        ours.unmeasured_runs += theirs.unmeasured_runs;
        ours.unpriced_runs += theirs.unpriced_runs;
        for (name, tool) in &other.tools {
            self.add_tool(name, *tool);
        }
        for model in &other.models {
            self.add_model(model);
        }
        self.context_sum += other.context_sum;
        self.context_peak = self.context_peak.max(other.context_peak);
    }

    /// The usage of the runs that reported theirs.
    pub fn usage(&self) -> Usage {
        self.models.iter().fold(Usage::default(), |sum, model| sum.plus(model.usage))
    }

    /// `None` if there were runs and none of them has a known cost.
    pub fn cost_usd(&self) -> Option<f64> {
        let is_known = self.models.iter().any(|model| model.runs > model.unpriced_runs)
            || self.counts.unmeasured_runs + self.counts.unpriced_runs == 0;
        is_known.then(|| self.models.iter().fold(0.0, |sum, model| sum + model.cost_usd))
    }

    /// The mean and the peak use of the context window, in percent.
    pub fn context(&self) -> Option<(f64, f64)> {
        let turns: u64 = self.models.iter().map(|model| model.runs).sum();
        (turns > 0).then(|| (self.context_sum / turns as f64, self.context_peak))
    }

    pub(super) fn add_spend(&mut self, spend: &RunCost) {
        let cost = spend.cost_usd();
        let RunCost { usage, price_source, model, provider, context, .. } = spend.clone();
        self.add_model(&ModelTotals {
            model,
            provider,
            runs: 1,
            blended_runs: (price_source == PriceSource::Blended).into(),
            unpriced_runs: cost.is_none().into(),
            usage,
            cost_usd: cost.unwrap_or(0.0),
        });
        self.context_sum += context.percent();
        self.context_peak = self.context_peak.max(context.percent());
    }

    fn add_tool(&mut self, name: &str, more: ToolTotals) {
        if let Some(tool) = self.tools.get_mut(name) {
            tool.succeeded += more.succeeded;
            tool.failed += more.failed;
        } else {
            self.tools.insert(name.to_owned(), more);
        }
    }

    fn add_model(&mut self, more: &ModelTotals) {
        let is_same = |known: &&mut ModelTotals| (&known.model, &known.provider) == (&more.model, &more.provider);
        let Some(known) = self.models.iter_mut().find(is_same) else { return self.models.push(more.clone()) };
        known.runs += more.runs;
        known.blended_runs += more.blended_runs;
        known.unpriced_runs += more.unpriced_runs;
        known.usage = known.usage.plus(more.usage);
        known.cost_usd += more.cost_usd;
    }
}
