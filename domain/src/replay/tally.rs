//! Adding up the results of case runs.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::case_check::CheckVerdict;
use super::case_run::CaseResult;

/// The normal distribution's quantile for an interval of 95%.
const Z: f64 = 1.96;

/// An error counts in no rate and no mean, because it says nothing about the agent.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Tally {
    pub passed: u32,
    pub failed: u32,
    pub errors: u32,
    /// Null while nothing has passed or failed.
    #[schema(required)]
    pub pass_rate: Option<PassRate>,
    /// Null if the cost of any replay is not known.
    #[schema(required)]
    pub mean_cost_usd: Option<f64>,
    #[schema(required)]
    pub mean_tokens: Option<f64>,
    #[schema(required)]
    pub mean_duration_ms: Option<f64>,
}

/// From 0 to 1, with the ends of Wilson's interval for 95%.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct PassRate {
    pub rate: f64,
    pub low: f64,
    pub high: f64,
}

impl PassRate {
    pub fn of(passed: u32, failed: u32) -> Option<Self> {
        let count = f64::from(passed + failed);
        let rate = f64::from(passed) / count;
        let weight = Z * Z / count;
        let centre = (rate + weight / 2.0) / (1.0 + weight);
        let reach = Z * (rate * (1.0 - rate) / count + weight / count / 4.0).sqrt() / (1.0 + weight);
        (count > 0.0).then(|| Self {
            rate,
            low: (centre - reach).clamp(0.0, rate),
            high: (centre + reach).clamp(rate, 1.0),
        })
    }
}

impl Tally {
    pub fn of<'a>(results: impl IntoIterator<Item = &'a CaseResult>) -> Self {
        let (errors, decided): (Vec<_>, Vec<_>) =
            results.into_iter().partition(|result| result.verdict == CheckVerdict::Error);
        let passed = decided.iter().filter(|result| result.verdict == CheckVerdict::Passed).count() as u32;
        let failed = decided.len() as u32 - passed;
        let mean = |figure: fn(&CaseResult) -> Option<f64>| {
            let sum: f64 = decided.iter().map(|result| figure(result)).sum::<Option<_>>()?;
            (!decided.is_empty()).then(|| sum / decided.len() as f64)
        };
        Self {
            passed,
            failed,
            errors: errors.len() as u32,
            pass_rate: PassRate::of(passed, failed),
            mean_cost_usd: mean(|result| result.cost_usd),
            mean_tokens: mean(|result| Some(result.tokens as f64)),
            mean_duration_ms: mean(|result| Some(result.duration_ms as f64)),
        }
    }

    /// Whether more than half passed. `None` if none passed or failed.
    pub fn mostly_passes(&self) -> Option<bool> {
        self.pass_rate.map(|_| self.passed > self.failed)
    }
}
