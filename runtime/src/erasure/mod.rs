//! Erasing a session or a dispatch, and removing one text from everywhere.

mod copies;

use std::collections::BTreeSet;
use std::time::Duration;

use studio_domain::dispatch::{Dispatch, Purpose};
use studio_domain::redaction::{Needle, Plan, Redaction, RedactionEvent, Search, Stored};
use studio_domain::rule::Effect;
use studio_domain::{Actor, DispatchId, Position, Refusal, RunId, SessionKey};
use studio_projections::Page;
use studio_projections::runs::RunRow;
use studio_store::{Change, Entry, Filter, Origin};

use crate::{Result, Studio};

const PAGE: usize = 2000;
const STOP_WAIT: Duration = Duration::from_secs(30);

pub struct Erased {
    pub position: Position,
    pub events: usize,
    /// A sentence for each copy that may be left.
    pub unreached: Vec<String>,
}

fn stored(entry: &Entry) -> Result<Stored> {
    Ok(Stored {
        position: entry.position,
        stream_id: entry.stream_id.clone(),
        session: entry.subject.clone(),
        event_type: entry.event_type.clone(),
        payload: entry.json()?,
    })
}

fn whole(run: &RunRow) -> Filter {
    Filter { subject: Some(run.session_key.clone()), stream_id: Some(run.id.to_string()), ..Filter::default() }
}

async fn stopped<F: Future<Output = Result<bool>>>(has_stopped: impl Fn() -> F, otherwise: &str) -> Result<()> {
    let wait = async {
        while !has_stopped().await? {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        Ok(())
    };
    tokio::time::timeout(STOP_WAIT, wait).await.map_err(|_| Refusal::Conflict(otherwise.into()))?
}

impl Studio {
    /// Deletes the session, waits for its runs to stop, and then takes out all that was written in it.
    pub async fn erase_session(&self, origin: &Origin, key: &SessionKey) -> Result<Erased> {
        let decide = |change: Change| async {
            self.delete_session(&Origin::new(Actor::user()), key).await?;
            let is_quiet = || async { Ok(self.projections.read().await?.open_runs(Some(key)).await?.is_empty()) };
            stopped(is_quiet, "the session is deleted, but its turn has not stopped yet; erase it again").await?;
            let plan = async { self.plan_erasure(self.parts_of_session(key).await?).await };
            self.rewrite(change, Some(key), None, plan).await
        };
        self.remove_copies(self.store.commit(origin, decide).await?).await
    }

    /// Stops the dispatch, and takes out its goal, its plan and its steps' turns. Sessions that were made for it go whole.
    pub async fn erase_dispatch(&self, origin: &Origin, id: &DispatchId) -> Result<Erased> {
        let decide = |change: Change| async {
            let own = Origin::new(Actor::user());
            self.stop_dispatch(&own, id).await?;
            let has_ended = || async { Ok(self.store.load(Dispatch::stream(id)).await?.ending.is_some()) };
            stopped(has_ended, "the dispatch is being stopped, but has not ended yet; erase it again").await?;
            let dispatch = self.store.load(Dispatch::stream(id)).await?;
            let attempts = || dispatch.progress.iter().flat_map(|progress| &progress.attempts);
            let is_crews = matches!(dispatch.order()?.purpose, Purpose::Crew { .. });
            let mut parts = vec![Filter {
                stream_type: Some("dispatch".into()),
                stream_id: Some(id.to_string()),
                ..Filter::default()
            }];
            for key in attempts().map(|attempt| &attempt.session).collect::<BTreeSet<_>>() {
                if !is_crews {
                    self.delete_session(&own, key).await?;
                }
                let reader = self.projections.read().await?;
                if !reader.open_runs(Some(key)).await?.is_empty() {
                    let why = "one of its sessions is in the middle of another turn; erase it again after that";
                    return Err(Refusal::Conflict(why.into()).into());
                }
                parts.extend(match is_crews {
                    true => self.parts_of_runs(key, attempts().map(|attempt| attempt.run.clone()).collect()).await?,
                    false => self.parts_of_session(key).await?,
                });
            }
            if is_crews {
                parts.extend(self.review_cards(id).await?);
            }
            self.rewrite(change, None, Some(id), self.plan_erasure(parts)).await
        };
        self.remove_copies(self.store.commit(origin, decide).await?).await
    }

    pub async fn redact(&self, origin: &Origin, text: &str) -> Result<Erased> {
        let needle = Needle::new(text)?;
        let decide = |change: Change| async {
            let change = self.rewrite(change, None, None, self.plan_redaction(&needle)).await?;
            self.leave_fingerprint(change, text).await
        };
        let mut erased = self.remove_copies(self.store.commit(origin, decide).await?).await?;
        erased.unreached.extend(self.trash_holding(text).await?);
        Ok(erased)
    }

    async fn parts_of_session(&self, key: &SessionKey) -> Result<Vec<Filter>> {
        let runs = self.projections.read().await?.runs(key, Page::ALL).await?;
        let mut parts = self.copies_in_forks(key, runs.into_iter().map(|run| run.id).collect()).await?;
        parts.push(Filter { subject: Some(key.clone()), ..Filter::default() });
        Ok(parts)
    }

    /// Where the cards that a crew's dispatch put on the board quote its goal.
    async fn review_cards(&self, id: &DispatchId) -> Result<Vec<Filter>> {
        let links =
            Filter { event_types: vec!["task.linked".into()], contains: Some(id.to_string()), ..Filter::default() };
        let creation = |link: &Entry| Filter {
            stream_id: Some(link.stream_id.clone()),
            until: Some(link.position),
            ..Filter::default()
        };
        Ok(self.store.read(&links, usize::MAX).await?.iter().map(|link| creation(link)).collect())
    }

    /// Those of these runs that are the session's, and the summaries that may retell them.
    async fn parts_of_runs(&self, key: &SessionKey, erased: BTreeSet<RunId>) -> Result<Vec<Filter>> {
        let mut runs = self.projections.read().await?.runs(key, Page::ALL).await?;
        runs.retain(|run| erased.contains(&run.id) || run.summary_through.is_some());
        Ok(runs.iter().map(whole).chain(self.copies_in_forks(key, erased).await?).collect())
    }

    /// A fork's summaries retell what it inherited, and a turn that it did again has a copy of the prompt.
    async fn copies_in_forks(&self, key: &SessionKey, mut erased: BTreeSet<RunId>) -> Result<Vec<Filter>> {
        let (reader, mut parts) = (self.projections.read().await?, Vec::new());
        let mut forks = reader.forks(key).await?;
        while let Some(fork) = forks.pop() {
            forks.extend(reader.forks(&fork.key).await?);
            for run in reader.runs(&fork.key, Page::ALL).await? {
                let whole = whole(&run);
                if run.summary_through.is_some() && run.ended_at.is_none() {
                    return Err(Refusal::Conflict(
                        "the session is deleted, but a fork of it is being summarised; erase it again".into(),
                    )
                    .into());
                } else if run.summary_through.is_some() {
                    parts.push(whole);
                } else if run.redoes.is_some_and(|source| erased.contains(&source)) {
                    parts.push(Filter { until: Some(run.position), ..whole });
                    erased.insert(run.id);
                }
            }
        }
        Ok(parts)
    }

    async fn plan_erasure(&self, parts: Vec<Filter>) -> Result<Plan> {
        let mut plan = Plan::default();
        for part in parts {
            for entry in self.store.read(&part, usize::MAX).await? {
                plan.erase(stored(&entry)?);
            }
        }
        Ok(plan)
    }

    async fn plan_redaction(&self, needle: &Needle) -> Result<Plan> {
        let open = self.projections.read().await?.open_runs(None).await?;
        let (mut search, mut filter) = (Search::new(needle), Filter::default());
        loop {
            let entries = self.store.read(&filter, PAGE).await?;
            let Some(last) = entries.last() else { break };
            filter.after = last.position;
            for entry in entries {
                let (event, mut tainted) = (stored(&entry)?, Vec::new());
                for blob in event.blobs() {
                    let bytes = self.store.blob(&blob).await?.unwrap_or_default();
                    let text =
                        studio_host::text::decode(&bytes).unwrap_or_else(|| String::from_utf8_lossy(&bytes).into());
                    tainted.extend(needle.is_in(&text).then_some(blob));
                }
                search.read(event, &tainted);
            }
        }
        let plan = search.finish();
        // A turn that is going on has the text in memory and at the backend, and would write it again.
        if open.iter().any(|run| plan.sessions.contains(&run.session_key)) {
            return Err(Refusal::Conflict(
                "a session that has this text is in the middle of a turn; stop it first".into(),
            )
            .into());
        }
        let dispatches = self.projections.read().await?.open_dispatches(None).await?;
        if dispatches.iter().any(|dispatch| plan.streams.contains(dispatch.id.as_str())) {
            return Err(
                Refusal::Conflict("a dispatch or mission that has this text is running; stop it first".into()).into()
            );
        }
        let rules = self.projections.read().await?.rules().await?;
        if rules.iter().any(|rule| rule.terms.effect != Effect::Allow && plan.streams.contains(rule.id.as_str())) {
            let why = "an ask or deny rule has this text, and would no longer match; remove the rule first";
            return Err(Refusal::Conflict(why.into()).into());
        }
        Ok(plan)
    }

    async fn rewrite(
        &self,
        mut change: Change,
        session: Option<&SessionKey>,
        dispatch: Option<&DispatchId>,
        plan: impl Future<Output = Result<Plan>>,
    ) -> Result<Change> {
        // Noted before the log is read, so that another redaction meanwhile makes this one start again.
        let mut stream = change.extend(Redaction::stream(session)).await?;
        let Plan { payloads, blobs, .. } = plan.await?;
        let replacements = change.replace_payloads(payloads.into_iter());
        blobs.iter().for_each(|blob| change.release_blob(blob));
        change
            .decide(
                &mut stream,
                RedactionEvent::Redacted { session_key: session.cloned(), dispatch: dispatch.cloned(), replacements },
            )
            .await?;
        Ok(change)
    }
}
