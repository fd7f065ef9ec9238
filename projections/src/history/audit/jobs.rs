//! Sentences for the events of jobs and their channels.

use studio_domain::Language;
use studio_domain::jobs::channel::ChannelEvent;
use studio_domain::jobs::job::{JobEvent, JobRunOutcome, SkipReason};

use super::sentence::localized;

pub fn job(event: &JobEvent, subject: &str, language: Language) -> String {
    use JobEvent as E;
    let ended = |outcome| match outcome {
        JobRunOutcome::Success => {
            localized!(language, "finished a run of the job {subject}", subject)
        }
        JobRunOutcome::Failure => {
            localized!(language, "could not finish a run of the job {subject}", subject)
        }
        JobRunOutcome::Timeout => {
            localized!(language, "ended a run of {subject} at its time limit", subject)
        }
        JobRunOutcome::Cancelled => {
            localized!(language, "stopped a run of the job {subject}", subject)
        }
    };
    match event {
        E::Created { listed: true, .. } => localized!(language, "created the job {subject}", subject),
        E::Created { .. } => localized!(language, "asked for the one-off run {subject}", subject),
        E::Changed { .. } => localized!(language, "changed the job {subject}", subject),
        E::Paused {} => localized!(language, "paused the job {subject}", subject),
        E::Resumed { .. } => localized!(language, "resumed the job {subject}", subject),
        E::Deleted {} => localized!(language, "deleted the job {subject}", subject),
        E::Reopened { .. } => {
            localized!(language, "took up a run of the job {subject} again", subject)
        }
        E::StayedSilent { .. } => localized!(language, "found that the job {subject} had nothing to report", subject),
        E::LeftIncomplete { .. } => {
            localized!(language, "found that the job {subject} had left something undone", subject)
        }
        E::Fired { late: true, .. } => localized!(language, "ran the job {subject} late", subject),
        E::Fired { .. } => localized!(language, "ran the job {subject}", subject),
        E::Skipped { reason: SkipReason::Overlap, .. } => {
            localized!(language, "skipped the job {subject}, which was still running", subject)
        }
        E::Skipped { count, .. } => localized!(
            language,
            "skipped the job {subject}, as Studio was down (times missed: {count})",
            subject,
            count
        ),
        E::Postponed { .. } => {
            localized!(language, "held a late run of {subject} until the one before ends", subject)
        }
        E::Rescheduled { .. } => {
            localized!(language, "rescheduled the job {subject}, as the clock was set back", subject)
        }
        E::Began { .. } => {
            localized!(language, "handed the job {subject} to its agent", subject)
        }
        E::Halted { outcome: JobRunOutcome::Timeout, .. } => {
            localized!(language, "found the job {subject} past its time limit", subject)
        }
        E::Halted { .. } => localized!(language, "asked to stop the job {subject}", subject),
        E::RunEnded { outcome, .. } => ended(*outcome),
        E::GatewayRunImported { run } => ended(run.outcome()),
        E::DeliveryAdvanced { parts, .. } => {
            localized!(language, "sent part {parts} of a result of {subject}", parts, subject)
        }
        E::DeliveryDeferred { error, .. } => {
            localized!(language, "put off a delivery of {subject}: {error}", subject, error)
        }
        E::DeliveryFailed { error, .. } => {
            localized!(language, "gave up a delivery of {subject}: {error}", subject, error)
        }
        E::DeliveryRetried { .. } => {
            localized!(language, "retried a delivery of {subject}", subject)
        }
        E::Delivered { .. } => localized!(language, "delivered a result of {subject}", subject),
        E::GatewayStateObserved { .. } => {
            localized!(language, "noted how {subject} stands at the gateway", subject)
        }
        E::Triggered {} => {
            localized!(language, "asked the gateway to run the job {subject}", subject)
        }
        E::Moved { .. } => {
            localized!(language, "moved the job {subject} to Studio's scheduler", subject)
        }
    }
}

pub fn channel(event: &ChannelEvent, subject: &str, language: Language) -> String {
    match event {
        ChannelEvent::Saved { .. } => localized!(language, "set up the channel {subject}", subject),
        ChannelEvent::AddressChanged {} => {
            localized!(language, "gave the channel {subject} another address", subject)
        }
        ChannelEvent::Tested { error: None } => {
            localized!(language, "sent a test to the channel {subject}", subject)
        }
        ChannelEvent::Tested { error: Some(error) } => {
            localized!(language, "could not send a test to {subject}: {error}", subject, error)
        }
        ChannelEvent::Deleted {} => localized!(language, "deleted the channel {subject}", subject),
    }
}
