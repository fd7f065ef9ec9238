//! What a job's channels are told of a firing, and which are told.

use serde_json::json;
use studio_domain::FiringId;
use studio_domain::job::{LOCAL, Outcome, Work};
use studio_host::cron::is_silence;
use studio_messaging::Bulletin;
use studio_projections::firings::FiringRow;
use studio_projections::jobs::JobRow;

use crate::{Result, Studio};

/// What a job is asked to reply when it has nothing to deliver.
pub(super) const SILENCE: &str = "[SILENT]";
/// A chat takes a message a second, and nobody reads a book there.
const MAX_REPORT: usize = 20_000;

impl Studio {
    /// An entry that stands for no channel is kept, so that its delivery fails where people can see.
    pub(super) async fn channels_for(&self, row: &JobRow, firing: &FiringId, outcome: Outcome) -> Result<Vec<String>> {
        let mut entries = row.job.terms().map(|terms| terms.deliver.clone()).unwrap_or_default();
        entries.retain(|entry| entry != LOCAL && outcome != Outcome::Cancelled);
        if entries.is_empty() {
            return Ok(entries);
        }
        let reader = self.projections.read().await?.patiently();
        if let Some(firing) = reader.get::<FiringRow>(firing.as_str()).await?.filter(|_| outcome == Outcome::Success) {
            let account = reader.account(&firing).await?;
            // A crew's result has a heading for each member.
            let is_silent =
                match account.report.strip_prefix("## ").filter(|_| matches!(firing.work, Some(Work::Dispatch { .. })))
                {
                    Some(parts) => parts
                        .split("\n\n## ")
                        .all(|part| part.split_once('\n').is_some_and(|(_, said)| is_silence(said))),
                    None => is_silence(&account.report),
                };
            if is_silent && account.unanswered.is_empty() {
                return Ok(Vec::new());
            }
        }
        let mut channels = reader.channels().await?;
        channels.retain(|channel| entries.iter().any(|entry| channel.answers_to(entry)));
        entries.retain(|entry| !channels.iter().any(|channel| channel.answers_to(entry)));
        Ok(channels.iter().rev().map(|channel| channel.id.to_string()).chain(entries).collect())
    }

    pub(super) async fn bulletin(&self, firing: &FiringRow) -> Result<Bulletin> {
        let reader = self.projections.read().await?.patiently();
        let (account, job) = (reader.account(firing).await?, reader.get::<JobRow>(firing.job.as_str()).await?);
        let name = job.as_ref().map_or("", |row| row.job.name());
        let title: String =
            name.chars().flat_map(|c| "\\*_`[]<>~".contains(c).then_some('\\').into_iter().chain([c])).collect();
        let mut parts = match firing.outcome {
            Some(Outcome::Timeout) => vec![format!("**{title}** was stopped at its time limit.")],
            Some(Outcome::Failure) => vec![format!("**{title}** failed."), account.error.clone().unwrap_or_default()],
            _ => vec![format!("**{title}**"), account.report.chars().take(MAX_REPORT).collect()],
        };
        let is_cut = firing.outcome == Some(Outcome::Success) && account.report.chars().nth(MAX_REPORT).is_some();
        parts.extend(is_cut.then(|| "… The rest is in Hermes Studio.".into()));
        parts.extend(
            account
                .unanswered
                .iter()
                .map(|action| format!("Nobody approved this in time, so it was not done: {action:.300}")),
        );
        parts.retain(|part| !part.is_empty());
        let markdown = parts.join("\n\n");
        let data = json!({
            "event": "job.finished",
            "job": { "id": firing.job, "name": name },
            "run": {
                "id": firing.id,
                "status": firing.outcome,
                "dueAt": firing.due,
                "startedAt": firing.started_at,
                "endedAt": firing.ended_at,
                "output": account.output,
                "error": account.error,
                "unanswered": account.unanswered,
                "usage": account.usage,
                "costUsd": account.spent.usd,
            },
            "text": markdown,
        });
        Ok(Bulletin { id: firing.id.to_string(), markdown, data })
    }
}
