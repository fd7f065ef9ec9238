//! One replay of a case in a suite's run, and its result. The stream is filed under the case's session, so the result is
//! as visible as the case, and is erased with it.

use serde::{Deserialize, Serialize};

use super::case_check::{CheckResult, CheckVerdict};
use super::suite_run::CaseOnVariant;
use crate::aggregate::aggregate;
use crate::event::events;
use crate::{CommandError, RunId, SessionKey, StreamId, SuiteRunId};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CaseResult {
    pub verdict: CheckVerdict,
    pub checks: Vec<CheckResult>,
    /// Why the replay did not reach its end.
    pub error: Option<String>,
    /// The replay's own cost, if that is known.
    pub cost_usd: Option<f64>,
    /// What the judging of its rubrics cost.
    pub judge_cost_usd: Option<f64>,
    pub tokens: u64,
    pub duration_ms: u64,
}

impl CaseResult {
    pub fn of_error(error: String) -> Self {
        Self {
            verdict: CheckVerdict::Error,
            checks: Vec::new(),
            error: Some(error),
            cost_usd: None,
            judge_cost_usd: None,
            tokens: 0,
            duration_ms: 0,
        }
    }

    /// A failed check outweighs one that could not be decided. A case with no checks fails if its replay diverged.
    pub fn verdict_of(checks: &[CheckResult], has_diverged: bool) -> CheckVerdict {
        let without_checks = if has_diverged { CheckVerdict::Failed } else { CheckVerdict::Passed };
        checks.iter().map(|result| result.verdict).max().unwrap_or(without_checks)
    }
}

events! {
    pub enum CaseRunEvent, CaseRunEventType {
        /// `replay` is null if none could be started.
        "case_run.began"
            safe("of.variant.model")
            => Began { suite_run: SuiteRunId, number: usize, of: CaseOnVariant, replay: Option<RunId> },
        /// The run `run` asks a model about the next of the case's rubrics.
        "case_run.judge_asked" => JudgeAsked { run: RunId },
        "case_run.checked"
            text(
                "result.error", "result.checks.detail", "result.checks.check.text", "result.checks.check.pattern",
                "result.checks.check.schema", "result.checks.check.arguments", "result.checks.check.rubric"
            )
            safe("result.checks.check.tool")
            => Checked { result: CaseResult },
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct CaseRun {
    pub has_begun: bool,
    pub replay: Option<RunId>,
    pub judges: Vec<RunId>,
    pub is_checked: bool,
}

aggregate!(CaseRun, "case_run", CaseRunEvent, CaseRunEvent);

impl CaseRun {
    pub fn stream(suite_run: &SuiteRunId, number: usize, session: &SessionKey) -> StreamId<Self> {
        StreamId::new(&format!("{suite_run}.{number}"), Some(session))
    }

    fn decide(&self, event: CaseRunEvent) -> Result<Vec<CaseRunEvent>, CommandError> {
        let is_new = !self.is_checked && self.has_begun != matches!(event, CaseRunEvent::Began { .. });
        Ok(Vec::from_iter(is_new.then_some(event)))
    }

    fn evolve(&mut self, event: CaseRunEvent) {
        match event {
            CaseRunEvent::Began { replay, .. } => (self.has_begun, self.replay) = (true, replay),
            CaseRunEvent::JudgeAsked { run } => self.judges.push(run),
            CaseRunEvent::Checked { .. } => self.is_checked = true,
        }
    }
}
