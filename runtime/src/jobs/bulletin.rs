//! What a job's channels are told of a firing, and which are told.

use serde_json::json;
use studio_domain::job::{LOCAL, Outcome, Work};
use studio_domain::problem::in_plain_words;
use studio_domain::{FiringId, Language, say};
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
            if is_silent && !account.is_incomplete() {
                return Ok(Vec::new());
            }
        }
        let mut channels = reader.channels().await?;
        channels.retain(|channel| entries.iter().any(|entry| channel.answers_to(entry)));
        entries.retain(|entry| !channels.iter().any(|channel| channel.answers_to(entry)));
        Ok(channels.iter().rev().map(|channel| channel.id.to_string()).chain(entries).collect())
    }

    pub(super) async fn bulletin(&self, firing: &FiringRow, language: Language) -> Result<Bulletin> {
        let reader = self.projections.read().await?.patiently();
        let (account, job) = (reader.account(firing).await?, reader.get::<JobRow>(firing.job.as_str()).await?);
        let name = job.as_ref().map_or("", |row| row.job.name());
        let title: String =
            name.chars().flat_map(|c| "\\*_`[]<>~".contains(c).then_some('\\').into_iter().chain([c])).collect();
        let mut parts = match firing.outcome {
            Some(Outcome::Timeout) => {
                vec![say!(language, "**{title}** was stopped at its time limit.", "**{title}** 已达到时限，被停止。")]
            }
            Some(Outcome::Failure) => vec![
                say!(language, "**{title}** failed.", "**{title}** 失败了。"),
                in_plain_words(account.error.as_deref().unwrap_or_default(), language),
            ],
            _ => vec![format!("**{title}**"), account.report.chars().take(MAX_REPORT).collect()],
        };
        let is_cut = firing.outcome == Some(Outcome::Success) && account.report.chars().nth(MAX_REPORT).is_some();
        parts.extend(is_cut.then(|| say!(language, "… The rest is in Hermes Studio.", "……其余内容见 Hermes Studio。")));
        parts.extend(account.unanswered.iter().map(|action| {
            say!(
                language,
                "Nobody approved this in time, so it was not done: {action:.300}",
                "无人及时批准，因此没有执行：{action:.300}"
            )
        }));
        parts.extend(account.denied.iter().map(|action| {
            say!(
                language,
                "This was denied, so it was not done: {action:.300}",
                "此操作被拒绝，因此没有执行：{action:.300}"
            )
        }));
        parts.extend(
            account
                .skipped
                .iter()
                .map(|title| say!(language, "This step was skipped: {title:.300}", "已跳过此步骤：{title:.300}")),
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
                "denied": account.denied,
                "retries": firing.retries,
                "usage": account.usage,
                "costUsd": account.spent.usd,
                "uncostedRuns": account.spent.uncosted_runs,
            },
            "text": markdown,
        });
        // A receiver drops what has an id that it knows.
        let id = if firing.retries == 0 { firing.id.to_string() } else { format!("{}.{}", firing.id, firing.retries) };
        Ok(Bulletin { id, markdown, data })
    }
}
