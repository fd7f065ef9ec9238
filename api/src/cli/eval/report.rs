//! The results of a suite's run, for a terminal and as JUnit XML.

use std::time::Duration;

use comfy_table::{Table, presets};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use serde::Deserialize;
use serde_json::Value;
use studio_domain::replay::case_check::CheckVerdict;
use studio_domain::replay::suite::Variant;
use studio_domain::replay::tally::Tally;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Results {
    pub run: Run,
    suite_name: String,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Run {
    pub status: String,
    pub total: u64,
    pub done: u64,
    pub tally: Tally,
    pub held_by: Option<Value>,
    repeats: usize,
    variants: Vec<VariantTally>,
}

#[derive(Deserialize)]
struct VariantTally {
    variant: Variant,
    tally: Tally,
}

#[derive(Deserialize)]
struct Case {
    name: String,
    cells: Vec<Cell>,
}

#[derive(Deserialize)]
struct Cell {
    regressed: bool,
    runs: Vec<CaseRun>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CaseRun {
    verdict: Option<CheckVerdict>,
    checks: Vec<CheckOutcome>,
    error: Option<String>,
    duration_ms: Option<u64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CheckOutcome {
    check: Value,
    verdict: CheckVerdict,
    is_model_judged: bool,
    detail: Option<String>,
}

impl CaseRun {
    /// A line for each reason for which it did not pass.
    fn reasons(&self) -> Vec<String> {
        let reason = |outcome: &CheckOutcome| {
            let fields = outcome.check.as_object().into_iter().flatten();
            let check: Vec<_> = fields
                .map(|(name, value)| {
                    value.as_str().filter(|_| name == "kind").map_or_else(|| value.to_string(), str::to_owned)
                })
                .collect();
            let by = if outcome.is_model_judged { " (model-judged)" } else { "" };
            format!("{}{by}: {}", check.join(" "), outcome.detail.as_deref().unwrap_or_default())
        };
        let unmet = self.checks.iter().filter(|outcome| outcome.verdict != CheckVerdict::Passed);
        self.error.clone().into_iter().chain(unmet.map(reason)).collect()
    }
}

/// `agents` is the reply of `GET /api/agents`.
fn name_of(variant: &Variant, agents: &Value) -> String {
    let agent = variant.agent_id.as_ref().map(|id| {
        let known = agents["agents"].as_array().into_iter().flatten().find(|agent| agent["id"] == id.as_str());
        known.and_then(|agent| agent["name"].as_str()).unwrap_or(id.as_str())
    });
    let model = variant.model.as_deref().unwrap_or("each case's own model");
    agent.map_or(model.to_owned(), |agent| format!("{agent} on {model}"))
}

impl Results {
    pub fn in_words(&self, agents: &Value) -> String {
        let mut text = String::new();
        for case in &self.cases {
            for (cell, VariantTally { variant, .. }) in case.cells.iter().zip(&self.run.variants) {
                let unpassed: Vec<_> =
                    cell.runs.iter().filter(|run| run.verdict.is_some_and(|it| it != CheckVerdict::Passed)).collect();
                let Some(first) = unpassed.first() else { continue };
                let word = if cell.regressed {
                    "REGRESSED"
                } else if first.verdict == Some(CheckVerdict::Error) {
                    "ERROR"
                } else {
                    "FAILED"
                };
                text += &format!(
                    "{word} {} ({}, {} of {} times)\n",
                    case.name,
                    name_of(variant, agents),
                    unpassed.len(),
                    cell.runs.len()
                );
                text.extend(first.reasons().iter().map(|reason| format!("    {}\n", reason.replace('\n', "\n    "))));
            }
        }
        let mut table = Table::new();
        table.load_preset(presets::NOTHING).set_header([
            self.suite_name.as_str(),
            "Passed",
            "Rate (95%)",
            "Errors",
            "Mean cost",
            "Mean time",
        ]);
        for VariantTally { variant, tally } in &self.run.variants {
            let or_unknown = |figure: Option<String>| figure.unwrap_or_else(|| "unknown".into());
            table.add_row([
                name_of(variant, agents),
                format!("{} of {}", tally.passed, tally.passed + tally.failed),
                or_unknown(
                    tally
                        .pass_rate
                        .map(|it| format!("{:.0}% ({:.0} to {:.0})", it.rate * 100.0, it.low * 100.0, it.high * 100.0)),
                ),
                tally.errors.to_string(),
                or_unknown(tally.mean_cost_usd.map(|usd| format!("${usd:.4}"))),
                or_unknown(tally.mean_duration_ms.map(|ms| format!("{:.1} s", ms / 1000.0))),
            ]);
        }
        // A reply or a check's output must not steer the terminal.
        format!("{text}{table}\n").replace(|sign: char| sign.is_control() && sign != '\n', " ")
    }

    /// Each variant is a test suite, and each replay a test case.
    pub fn as_junit(&self, agents: &Value) -> Report {
        let mut report = Report::new(&self.suite_name);
        for (column, VariantTally { variant, .. }) in self.run.variants.iter().enumerate() {
            let name = format!("{}: {}", self.suite_name, name_of(variant, agents));
            let mut suite = TestSuite::new(&name);
            for (case, repeat) in
                self.cases.iter().flat_map(|case| (0..self.run.repeats).map(move |repeat| (case, repeat)))
            {
                let run = case.cells.get(column).and_then(|cell| cell.runs.get(repeat));
                let mut status = match run.and_then(|run| run.verdict) {
                    Some(CheckVerdict::Passed) => TestCaseStatus::success(),
                    Some(CheckVerdict::Failed) => TestCaseStatus::non_success(NonSuccessKind::Failure),
                    Some(CheckVerdict::Error) => TestCaseStatus::non_success(NonSuccessKind::Error),
                    None => TestCaseStatus::skipped(),
                };
                let reasons = run.map(CaseRun::reasons).unwrap_or_default();
                if let Some(first) = reasons.first() {
                    status.set_message(first).set_description(reasons.join("\n"));
                }
                let numbered =
                    if self.run.repeats > 1 { format!("{} #{}", case.name, repeat + 1) } else { case.name.clone() };
                let mut test = TestCase::new(numbered, status);
                test.set_classname(&name)
                    .set_time(Duration::from_millis(run.and_then(|run| run.duration_ms).unwrap_or(0)));
                suite.add_test_case(test);
            }
            report.add_test_suite(suite);
        }
        report
    }
}
