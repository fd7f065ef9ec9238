//! Sentences for the events of crews, missions and budgets.

use studio_domain::Language;
use studio_domain::spending::budget::{BudgetEvent, BudgetLimit, BudgetPeriod, BudgetScope};
use studio_domain::teams::crew::{CrewEvent, CrewStatus};
use studio_domain::teams::dispatch::{DispatchEvent, DispatchPurpose, WorkOutcome};
use studio_domain::teams::template::TemplateEvent;
use studio_domain::teams::workflow::WorkflowEvent;

use super::sentence::{localized, quote};

pub fn crew(event: &CrewEvent, subject: &str, language: Language) -> String {
    use CrewEvent as E;
    match event {
        E::Created { spec } => {
            let subject = quote(&spec.name, language);
            localized!(language, "created the crew {subject}", subject)
        }
        E::Edited { .. } => localized!(language, "changed the crew {subject}", subject),
        E::StatusChanged { status } => match status {
            CrewStatus::Draft => localized!(language, "made the crew {subject} a draft", subject),
            CrewStatus::Active => localized!(language, "made the crew {subject} active", subject),
            CrewStatus::Paused => localized!(language, "paused the crew {subject}", subject),
            CrewStatus::Complete => {
                localized!(language, "marked the crew {subject} as complete", subject)
            }
        },
        E::SessionReplaced { .. } => {
            localized!(language, "gave a member of {subject} a new chat", subject)
        }
        E::MemberReported { .. } => {
            localized!(language, "reported on a member of {subject}", subject)
        }
        E::UsageReported { .. } => {
            localized!(language, "reported usage for the crew {subject}", subject)
        }
        E::UsageCleared {} => {
            localized!(language, "cleared the usage of the crew {subject}", subject)
        }
        E::Deleted {} => localized!(language, "deleted the crew {subject}", subject),
    }
}

pub fn workflow(event: &WorkflowEvent, subject: &str, language: Language) -> String {
    match event {
        WorkflowEvent::Saved { .. } => {
            localized!(language, "saved the workflow of {subject}", subject)
        }
        WorkflowEvent::Deleted {} => {
            localized!(language, "deleted the workflow of {subject}", subject)
        }
    }
}

pub fn template(event: &TemplateEvent, subject: &str, language: Language) -> String {
    match event {
        TemplateEvent::Created { .. } => localized!(language, "saved the template {subject}", subject),
        TemplateEvent::Deleted {} => localized!(language, "deleted the template {subject}", subject),
    }
}

/// `subject` is the step's title, or else the dispatch's goal.
pub fn dispatch(event: &DispatchEvent, subject: &str, language: Language) -> String {
    use DispatchEvent as E;
    match event {
        E::Started { spec, .. } => match spec.purpose {
            DispatchPurpose::Crew { .. } => {
                localized!(language, "started the crew run {subject}", subject)
            }
            DispatchPurpose::Mission(_) => localized!(language, "started the mission {subject}", subject),
            DispatchPurpose::Card { .. } => localized!(language, "had the card {subject} run", subject),
        },
        E::Planned { .. } => localized!(language, "set the plan for {subject}", subject),
        E::PlanRefused { reason } => {
            let reason = studio_domain::problem::translate(reason, language);
            localized!(language, "sent the plan for {subject} back: {reason}", subject, reason)
        }
        E::PlanApproved {} => localized!(language, "approved the plan for {subject}", subject),
        E::StopRequested {} => localized!(language, "asked to stop the work on {subject}", subject),
        E::Retried { .. } => localized!(language, "retried {subject}", subject),
        E::Ended { ending: WorkOutcome::Completed } => {
            localized!(language, "finished the work on {subject}", subject)
        }
        E::Ended { ending: WorkOutcome::Failed } => {
            localized!(language, "could not finish the work on {subject}", subject)
        }
        E::Ended { ending: WorkOutcome::Cancelled } => {
            localized!(language, "stopped the work on {subject}", subject)
        }
        E::StepStarted { .. } => localized!(language, "started the step {subject}", subject),
        E::GoalChanged { .. } => localized!(language, "brought the goal {subject} up to date", subject),
        E::StepLeftIncomplete { .. } => {
            localized!(language, "found that the step {subject} was not allowed all that it asked", subject)
        }
        E::StepEdited { .. } => localized!(language, "changed the step {subject}", subject),
        E::StepSentBack { .. } => localized!(language, "sent the step {subject} back after a failed check", subject),
        E::StepSkipped { .. } => localized!(language, "skipped the step {subject}", subject),
        E::StepTimedOut { .. } => {
            localized!(language, "found the step {subject} past its time limit", subject)
        }
        E::StepEnded { ending: WorkOutcome::Completed, .. } => {
            localized!(language, "finished the step {subject}", subject)
        }
        E::StepEnded { ending: WorkOutcome::Failed, .. } => {
            localized!(language, "could not finish the step {subject}", subject)
        }
        E::StepEnded { ending: WorkOutcome::Cancelled, .. } => {
            localized!(language, "stopped the step {subject}", subject)
        }
    }
}

pub fn budget(event: &BudgetEvent, language: Language) -> String {
    match event {
        BudgetEvent::Created { budget_limit } => {
            let budget_limit = describe_limit(budget_limit, language);
            localized!(language, "set a budget: {budget_limit}", budget_limit)
        }
        BudgetEvent::Changed { budget_limit } => {
            let budget_limit = describe_limit(budget_limit, language);
            localized!(language, "changed a budget: {budget_limit}", budget_limit)
        }
        BudgetEvent::Warned { .. } => localized!(language, "warned that 80% of a budget is used"),
        BudgetEvent::Exhausted { .. } => localized!(language, "found a budget used up"),
        BudgetEvent::Deleted {} => localized!(language, "deleted a budget"),
    }
}

fn describe_limit(
    BudgetLimit { scope, period, limit_usd, limit_tokens, .. }: &BudgetLimit,
    language: Language,
) -> String {
    let limits = [
        limit_usd.map(|dollars| format!("${dollars}")),
        limit_tokens.map(|tokens| localized!(language, "{tokens} tokens", tokens)),
    ];
    let limits = limits.into_iter().flatten().collect::<Vec<_>>().join(&localized!(language, " or "));
    let period = match period {
        BudgetPeriod::Day => localized!(language, "a day"),
        BudgetPeriod::Month => localized!(language, "a month"),
        BudgetPeriod::Total => localized!(language, "in all"),
    };
    let scope = match scope {
        BudgetScope::Global => localized!(language, "all runs"),
        BudgetScope::Session => localized!(language, "a chat"),
        BudgetScope::Crew => localized!(language, "a crew"),
        BudgetScope::Mission => localized!(language, "a mission"),
        BudgetScope::Project => localized!(language, "a project"),
        BudgetScope::Replays => localized!(language, "replays and tests"),
        BudgetScope::User => localized!(language, "a person"),
        BudgetScope::Job => localized!(language, "a job"),
    };
    localized!(language, "{limits} {period} for {scope}", limits, period, scope)
}
