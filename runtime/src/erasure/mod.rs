//! Erasing a session or a dispatch, and removing one text from everywhere.

mod copies;
mod logs;
mod outbox;

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use studio_domain::dispatch::{Dispatch, Purpose};
use studio_domain::redaction::{Needle, Plan, Redaction, RedactionEvent, Search, Stored, blobs_in};
use studio_domain::rule::Effect;
use studio_domain::session::{Session, SessionCommand};
use studio_domain::{Actor, DispatchId, Position, Refusal, RunId, SessionKey};
use studio_projections::Page;
use studio_projections::runs::RunRow;
use studio_store::{Change, Entry, Filter, Origin};

pub(crate) use self::outbox::{clean_files_after_removals, remove_outdated_copies};
use crate::{Result, Studio};

const STOP_WAIT: Duration = Duration::from_secs(30);

pub struct Erased {
    pub position: Position,
    pub events: usize,
    pub sessions: usize,
    /// A sentence for each copy that may be left.
    pub unreached: Vec<String>,
}

/// What becomes of the conversations in Hermes that imported sessions were read from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Originals {
    Keep,
    Delete,
}

/// What an erasure takes out.
enum Part {
    All(Filter),
    /// A request that was sent again with another text. That text is its own.
    AroundPrompt(Position),
}

/// What one `log.redacted` is about.
struct Removal<'a> {
    session: Option<&'a SessionKey>,
    dispatch: Option<&'a DispatchId>,
    /// The sessions that go whole.
    erased: Vec<SessionKey>,
    originals: Originals,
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
    /// Deletes the session, waits for its runs to stop, and then takes out all that was written in it. `with_parents`
    /// does the same for the sessions that it was forked from.
    pub async fn erase_session(
        &self,
        origin: &Origin,
        key: &SessionKey,
        with_parents: bool,
        originals: Originals,
    ) -> Result<Erased> {
        let decide = |change: Change| async {
            let parents = if with_parents { self.ancestors(key).await? } else { Vec::new() };
            let erased: Vec<_> = parents.into_iter().map(|parent| parent.key).chain([key.clone()]).collect();
            for key in &erased {
                self.delete_session(&Origin::new(Actor::user()), key).await?;
                let is_quiet = || async { Ok(self.projections.read().await?.open_runs(Some(key)).await?.is_empty()) };
                stopped(is_quiet, "the session is deleted, but its turn has not stopped yet; erase it again").await?;
            }
            let (removal, erased) =
                (Removal { session: Some(key), dispatch: None, erased: erased.clone(), originals }, erased);
            let plan = async {
                let mut parts = Vec::new();
                for key in &erased {
                    parts.extend(self.parts_of_session(key).await?);
                }
                self.plan_erasure(parts).await
            };
            self.rewrite(change, removal, plan).await
        };
        let mut erased = self.report_removal(self.store.commit(origin, decide).await?, originals).await?;
        erased.unreached.extend(self.left_in_relatives(key).await?);
        Ok(erased)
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
            let mut erased = Vec::new();
            let mut parts = vec![Part::All(Filter {
                stream_type: Some("dispatch".into()),
                stream_id: Some(id.to_string()),
                ..Filter::default()
            })];
            for key in attempts().map(|attempt| &attempt.session).collect::<BTreeSet<_>>() {
                if !is_crews {
                    self.delete_session(&own, key).await?;
                    erased.push(key.clone());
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
            let removal = Removal { session: None, dispatch: Some(id), erased, originals: Originals::Keep };
            self.rewrite(change, removal, self.plan_erasure(parts)).await
        };
        self.report_removal(self.store.commit(origin, decide).await?, Originals::Keep).await
    }

    pub async fn redact(&self, origin: &Origin, text: &str, originals: Originals) -> Result<Erased> {
        let needle = Needle::new(text)?;
        let unwritable_log = parking_lot::Mutex::new(None);
        let decide = |change: Change| async {
            let removal = Removal { session: None, dispatch: None, erased: Vec::new(), originals };
            let plan = async {
                let mut plan = self.plan_redaction(&needle).await?;
                plan.sessions.extend(self.imports_that_had(text).await?);
                *unwritable_log.lock() = self.blot_out_in_logs(&needle).await.err();
                Ok(plan)
            };
            self.leave_fingerprint(self.rewrite(change, removal, plan).await?, text).await
        };
        let mut erased = self.report_removal(self.store.commit(origin, decide).await?, originals).await?;
        erased.unreached.extend(unwritable_log.into_inner().map(|error| format!("Hermes's log files: {error}.")));
        erased.unreached.extend(self.trash_holding(text).await?);
        Ok(erased)
    }

    /// The imported sessions that lost this text in an earlier redaction. Their originals may still have it.
    async fn imports_that_had(&self, text: &str) -> Result<Vec<SessionKey>> {
        let (mut sessions, mut imports) = (BTreeSet::new(), Vec::new());
        for redaction in self.earlier_redactions_of(text).await? {
            sessions.extend(self.store.replaced_by(&redaction).await?.iter().filter_map(|entry| entry.subject.clone()));
        }
        for key in sessions {
            imports.extend(self.store.load(Session::stream(&key)).await?.origin().map(|_| key.clone()));
        }
        Ok(imports)
    }

    async fn parts_of_session(&self, key: &SessionKey) -> Result<Vec<Part>> {
        let runs = self.projections.read().await?.runs(key, Page::ALL).await?;
        let mut parts = self.copies_in_forks(key, runs).await?;
        parts.push(Part::All(Filter { subject: Some(key.clone()), ..Filter::default() }));
        Ok(parts)
    }

    /// Where the cards that a crew's dispatch put on the board quote its goal.
    async fn review_cards(&self, id: &DispatchId) -> Result<Vec<Part>> {
        let links =
            Filter { event_types: vec!["task.linked".into()], contains: Some(id.to_string()), ..Filter::default() };
        let creation = |link: &Entry| Filter {
            stream_id: Some(link.stream_id.clone()),
            until: Some(link.position),
            ..Filter::default()
        };
        Ok(self.store.read(&links, usize::MAX).await?.iter().map(|link| Part::All(creation(link))).collect())
    }

    /// Those of these runs that are the session's, and the summaries that may retell them.
    async fn parts_of_runs(&self, key: &SessionKey, erased: BTreeSet<RunId>) -> Result<Vec<Part>> {
        let mut runs = self.projections.read().await?.runs(key, Page::ALL).await?;
        runs.retain(|run| erased.contains(&run.id) || run.summary_through.is_some());
        let own: Vec<_> = runs.iter().map(|run| Part::All(whole(run))).collect();
        Ok(own.into_iter().chain(self.copies_in_forks(key, runs).await?).collect())
    }

    /// A fork's summaries retell what it inherited, and a turn that it did again has a copy of the prompt.
    async fn copies_in_forks(&self, key: &SessionKey, erased: Vec<RunRow>) -> Result<Vec<Part>> {
        let (reader, mut parts) = (self.projections.read().await?, Vec::new());
        // Each run whose request was copied from an erased one, with that one.
        let mut originals: HashMap<_, _> = erased.into_iter().map(|run| (run.id.clone(), run)).collect();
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
                    parts.push(Part::All(whole));
                } else if let Some(original) = run.redoes.as_ref().and_then(|source| originals.get(source)).cloned() {
                    parts.push(match self.prompt_of(&run).await?.text == self.prompt_of(&original).await?.text {
                        true => Part::All(Filter { until: Some(run.position), ..whole }),
                        false => Part::AroundPrompt(run.position),
                    });
                    originals.insert(run.id, original);
                }
            }
        }
        Ok(parts)
    }

    async fn plan_erasure(&self, mut parts: Vec<Part>) -> Result<Plan> {
        let mut plan = Plan::default();
        // Where two parts have the same event, the one that takes all of it comes last, and so holds.
        parts.sort_by_key(|part| matches!(part, Part::All(_)));
        for part in parts {
            match part {
                Part::All(filter) => {
                    let mut pages = self.store.pages(filter);
                    while let Some(entries) = pages.next().await? {
                        entries.iter().try_for_each(|entry| stored(entry).map(|event| plan.erase(event)))?;
                    }
                }
                Part::AroundPrompt(position) => {
                    if let Some(request) = self.store.entry(position).await? {
                        plan.erase_around_prompt(stored(&request)?);
                    }
                }
            }
        }
        Ok(plan)
    }

    async fn plan_redaction(&self, needle: &Needle) -> Result<Plan> {
        // A turn that ends during the scan may write the text behind it. One that begins then is caught by `rewrite`.
        let mut open = self.projections.read().await?.open_runs(None).await?;
        let (mut search, mut pages, mut holds_text) =
            (Search::new(needle), self.store.pages(Filter::default()), HashMap::new());
        while let Some(entries) = pages.next().await? {
            for entry in entries {
                let (event, mut tainted) = (stored(&entry)?, Vec::new());
                for blob in blobs_in(&event.event_type, &event.payload).collect::<Vec<_>>() {
                    if !holds_text.contains_key(&blob) {
                        let bytes = self.store.blob(&blob).await?.unwrap_or_default();
                        let holds =
                            tokio::task::block_in_place(|| studio_host::text::holds_any(&bytes, needle.spellings()));
                        holds_text.insert(blob.clone(), holds);
                    }
                    tainted.extend((holds_text.get(&blob) == Some(&true)).then_some(blob));
                }
                search.read(event, &tainted);
            }
        }
        let plan = search.finish();
        let affected = self.sessions_affected(&plan, &[]).await?;
        open.extend(self.projections.read().await?.open_runs(None).await?);
        // A turn that is going on has the text in memory and at the backend, and would write it again.
        if open.iter().any(|run| affected.contains(&run.session_key)) {
            let why = "a session that has this text is in the middle of a turn; stop it first";
            return Err(Refusal::Conflict(why.into()).into());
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
        removal: Removal<'_>,
        plan: impl Future<Output = Result<Plan>>,
    ) -> Result<Change> {
        let Removal { session, dispatch, erased, originals } = removal;
        // Both are noted before the log is read. Another redaction meanwhile makes this one start again, and so does
        // a new turn, fork or job's run that may have been given what is to go.
        let (mut stream, since) = (change.extend(Redaction::stream(session)).await?, self.store.head().await?);
        let plan = plan.await?;
        let affected = self.sessions_affected(&plan, &erased).await?;
        for key in &affected {
            self.outdate_copies(&mut change, key, originals).await?;
        }
        for key in &erased {
            change.execute(Session::stream(key), SessionCommand::Erase).await?;
        }
        change.expect_none_in(affected.into_iter().collect(), "run.requested", since);
        change.expect_at_most(0, "session.forked", since);
        change.expect_at_most(0, "dispatch.retried", since);
        if plan.changes_a_job {
            change.expect_at_most(0, "job.began", since);
        }
        let replacements = change.replace_payloads(plan);
        let redacted =
            RedactionEvent::Redacted { session_key: session.cloned(), dispatch: dispatch.cloned(), replacements };
        change.decide(&mut stream, redacted).await?;
        Ok(change)
    }
}
