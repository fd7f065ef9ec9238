//! Sentences about ratings, suites and the changes that wait for review.

use studio_domain::replay::bisection::BisectionEnding;
use studio_domain::replay::case::CaseEvent;
use studio_domain::replay::case_check::CheckVerdict;
use studio_domain::replay::case_run::CaseRunEvent;
use studio_domain::replay::proposal::{ProposalEvent, ProposalStatus};
use studio_domain::replay::purpose::TestPurpose;
use studio_domain::replay::rating::{RatingEvent, Thumb};
use studio_domain::replay::suite::SuiteEvent;
use studio_domain::replay::suite_run::SuiteRunEvent;

use super::sentence::{Language, localized, quote};

pub fn purpose(purpose: &TestPurpose, language: Language) -> String {
    match purpose {
        TestPurpose::Replay(_) => localized!(language, "began a replay of a turn"),
        TestPurpose::Judgement { .. } => localized!(language, "had a model judge a replay"),
        TestPurpose::ImportedCase { .. } => localized!(language, "imported the turn of a case"),
    }
}

pub fn rating(RatingEvent::Rated { thumb, .. }: &RatingEvent, language: Language) -> String {
    match thumb {
        Some(Thumb::Up) => localized!(language, "gave a turn a thumb up"),
        Some(Thumb::Down) => localized!(language, "gave a turn a thumb down"),
        None => localized!(language, "took back a turn's rating"),
    }
}

pub fn suite(event: &SuiteEvent, subject: &str, language: Language) -> String {
    match event {
        SuiteEvent::Created { .. } => localized!(language, "created the suite {subject}", subject),
        SuiteEvent::Changed { .. } => localized!(language, "changed the suite {subject}", subject),
        SuiteEvent::Deleted {} => localized!(language, "deleted the suite {subject}", subject),
    }
}

pub fn case(event: &CaseEvent, subject: &str, language: Language) -> String {
    match event {
        CaseEvent::Saved { .. } => {
            localized!(language, "saved a turn as the case {subject}", subject)
        }
        CaseEvent::Changed { .. } => localized!(language, "changed the case {subject}", subject),
        CaseEvent::Deleted {} => localized!(language, "deleted the case {subject}", subject),
    }
}

pub fn suite_run(event: &SuiteRunEvent, subject: &str, language: Language) -> String {
    match event {
        SuiteRunEvent::Started { .. } => localized!(language, "ran the suite {subject}", subject),
        SuiteRunEvent::Stopped {} => localized!(language, "stopped the suite {subject}", subject),
        SuiteRunEvent::Completed { regressions } => {
            let count = regressions.len();
            localized!(language, "finished the suite {subject} (regressions: {count})", subject, count)
        }
        SuiteRunEvent::BisectionBegan { .. } => {
            localized!(language, "began to look for the change that broke {subject}", subject)
        }
        SuiteRunEvent::BisectionStepBegan { applied, .. } => {
            localized!(
                language,
                "tried {subject} on earlier memory and skills (changes applied: {applied})",
                subject,
                applied
            )
        }
        SuiteRunEvent::BisectionStepEnded { is_broken: true } => {
            localized!(language, "saw {subject} fail there", subject)
        }
        SuiteRunEvent::BisectionStepEnded { is_broken: false } => {
            localized!(language, "saw {subject} pass there", subject)
        }
        SuiteRunEvent::BisectionEnded { ending: BisectionEnding::Found { .. } } => {
            localized!(language, "found the change that broke {subject}", subject)
        }
        SuiteRunEvent::BisectionEnded { .. } => {
            localized!(language, "ended the search without finding what broke {subject}", subject)
        }
    }
}

pub fn case_run(event: &CaseRunEvent, language: Language) -> String {
    match event {
        CaseRunEvent::Began { .. } => localized!(language, "began to run a case"),
        CaseRunEvent::JudgeAsked { .. } => {
            localized!(language, "asked a model about a case's rubric")
        }
        CaseRunEvent::Checked { result } => match result.verdict {
            CheckVerdict::Passed => localized!(language, "saw a case pass"),
            CheckVerdict::Failed => localized!(language, "saw a case fail"),
            CheckVerdict::Error => localized!(language, "could not check a case"),
        },
    }
}

pub fn proposal(event: &ProposalEvent, subject: &str, language: Language) -> String {
    match event {
        ProposalEvent::Made { change } => {
            let summary = quote(&change.summary, language);
            localized!(language, "proposed the change {summary}", summary)
        }
        ProposalEvent::Settled { status: ProposalStatus::Accepted } => {
            localized!(language, "accepted the change {subject}", subject)
        }
        ProposalEvent::Settled { status: ProposalStatus::Rejected } => {
            localized!(language, "rejected the change {subject}", subject)
        }
        ProposalEvent::Settled { status: ProposalStatus::SettledElsewhere | ProposalStatus::Pending } => {
            localized!(language, "saw that the change {subject} was settled in Hermes", subject)
        }
    }
}
