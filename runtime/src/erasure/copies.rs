//! The copies that a removal concerns outside the log: which they are, and which of them are left afterwards.

use std::collections::BTreeSet;
use std::time::Duration;

use studio_domain::copies::{BackendCopy, Copies, CopiesEvent};
use studio_domain::dispatch::Dispatch;
use studio_domain::redaction::{MARK, Plan};
use studio_domain::session::Session;
use studio_domain::{SessionKey, backend};
use studio_projections::dispatches::DispatchRow;
use studio_projections::runs::RunRow;
use studio_projections::sessions::SessionRow;
use studio_store::{Change, Commit};

use super::{Erased, Originals};
use crate::{Error, Result, Studio};

/// How long a reply waits for backends to remove their copies.
const REPLY_WAIT: Duration = Duration::from_secs(5);

impl Studio {
    /// These sessions, those that were sent what the plan removes, and all their forks. A fork is sent its parent's
    /// content as history, which Hermes stores when it compacts.
    pub(super) async fn sessions_affected(&self, plan: &Plan, named: &[SessionKey]) -> Result<BTreeSet<SessionKey>> {
        let mut unvisited: Vec<_> = plan.sessions.iter().chain(named).cloned().collect();
        unvisited.extend(self.sessions_briefed(plan.streams.iter().map(String::as_str).collect()).await?);
        let (reader, mut sessions) = (self.projections.read().await?, BTreeSet::new());
        while let Some(key) = unvisited.pop() {
            if sessions.insert(key.clone()) {
                unvisited.extend(reader.forks(&key).await?.into_iter().map(|fork| fork.key));
            }
        }
        Ok(sessions)
    }

    /// Puts the session's copies in the outbox.
    pub(super) async fn outdate_copies(
        &self,
        change: &mut Change,
        key: &SessionKey,
        originals: Originals,
    ) -> Result<()> {
        // A turn that binds it to another copy meanwhile makes the change start again.
        let session = change.load(Session::stream(key)).await?;
        let original = session.origin().filter(|_| originals == Originals::Delete);
        let copies = session.copies(key).into_iter().chain(original);
        let copies =
            copies.map(|(backend, name)| BackendCopy { backend: backend.into(), backend_session: name.into() });
        Ok(change.execute(Copies::stream(key), CopiesEvent::Outdated { copies: copies.collect() }).await?)
    }

    /// Gives the outbox a moment, and says what is left.
    pub(super) async fn report_removal(&self, commit: Commit, originals: Originals) -> Result<Erased> {
        let redacted =
            commit.find("log.redacted").ok_or_else(|| Error::Internal("a redaction left no event".into()))?;
        let changed = self.store.replaced_by(redacted).await?;
        let mut unreached = self.clean_files().await?;
        let sessions: BTreeSet<_> = commit.entries.iter().filter_map(|entry| entry.subject.as_ref()).collect();
        // A removal that an earlier request began is told of again.
        let concerns = |key: &SessionKey| sessions.is_empty() || sessions.contains(key);
        let deadline = tokio::time::Instant::now() + REPLY_WAIT;
        let pending = loop {
            let mut pending = self.projections.read().await?.outdated_copies().await?;
            pending.retain(|row| concerns(&row.session_key));
            if pending.is_empty() || tokio::time::Instant::now() > deadline {
                break pending;
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        };
        let left: Vec<_> =
            pending.iter().flat_map(|row| row.copies.to_remove.iter().map(|copy| (&row.session_key, copy))).collect();
        for (key, copy) in left {
            unreached.push(format!(
                "The copy of {} on {}, for now. Studio deletes it as soon as that backend can be reached and \
                 the session is between turns.",
                self.session_in_words(key).await?,
                copy.backend
            ));
        }
        for key in &sessions {
            unreached.extend(self.copies_left_alone(key, originals).await?);
        }
        if changed.iter().any(|entry| entry.event_type == "revision.recorded") {
            unreached
                .push("The files in the Hermes home whose revisions had it. Edit them under Memory or Skills.".into());
        }
        let streams = changed.iter().map(|entry| entry.stream_id.clone()).collect();
        let jobs = self.projections.read().await?.jobs_by_id(streams).await?;
        let at_gateway = jobs.values().filter(|row| row.job.is_at_gateway());
        unreached.extend(at_gateway.map(|row| {
            format!("The gateway's own copy of job {} (“{}”). Edit or delete that job.", row.id, row.job.name())
        }));
        Ok(Erased { position: commit.position, events: changed.len(), sessions: sessions.len(), unreached })
    }

    /// A script goes by its key, and a person by its title.
    async fn session_in_words(&self, key: &SessionKey) -> Result<String> {
        let row = self.projections.read().await?.get::<SessionRow>(key.as_str()).await?;
        Ok(match row.filter(|row| !row.erased && row.name() != key.as_str()) {
            Some(row) => format!("session {key} (“{}”)", row.name()),
            None => format!("session {key} (no title)"),
        })
    }

    async fn copies_left_alone(&self, key: &SessionKey, originals: Originals) -> Result<Vec<String>> {
        let (session, mut left) = (self.store.load(Session::stream(key)).await?, Vec::new());
        let (copies, named) = (self.store.load(Copies::stream(key)).await?, self.session_in_words(key).await?);
        let is_original_gone = session.origin().is_some_and(|(_, name)| copies.removed.contains(name));
        if session.import.as_ref().is_some_and(|import| import.source == "cron") {
            left.push(format!("Hermes's file for the job's run that is {named}, under cron/output in its home."));
        }
        if let Some((_, name)) = session.origin().filter(|_| originals == Originals::Keep && !is_original_gone) {
            left.push(format!("The original conversation in Hermes, {name}, as you did not ask to delete it."));
        }
        let backends: BTreeSet<_> = session.copies(key).into_iter().map(|(id, _)| id).collect();
        for id in backends.into_iter().filter(|id| backend::is_program(id) && session.is_bound_to(id)) {
            left.push(format!(
                "The copy of {named} on {id}. It keeps its own record, and cannot be told to remove it."
            ));
        }
        Ok(left)
    }

    /// What an erased session showed or gave rise to, and that belongs to other sessions.
    pub(super) async fn left_in_relatives(&self, key: &SessionKey) -> Result<Vec<String>> {
        let (reader, mut left) = (self.projections.read().await?, Vec::new());
        for parent in self.ancestors(key).await?.iter().filter(|parent| !parent.erased) {
            left.push(format!(
                "The earlier turns that it showed from “{}”, the session that it was forked from.",
                parent.name()
            ));
        }
        for fork in reader.forks(key).await?.iter().filter(|fork| !fork.erased) {
            let runs = reader.runs(&fork.key, studio_projections::Page::ALL).await?;
            if let Some(resent) = runs.iter().find(|run| run.redoes.is_some())
                && ![MARK, ""].contains(&self.prompt_of(resent).await?.text.as_str())
            {
                left.push(format!(
                    "The edited message in its fork “{}”, which may repeat some of the original.",
                    fork.name()
                ));
            }
        }
        Ok(left)
    }

    /// Its parent, and so on, deleted or not.
    pub(super) async fn ancestors(&self, key: &SessionKey) -> Result<Vec<SessionRow>> {
        let (reader, mut ancestors) = (self.projections.read().await?, Vec::new());
        let mut fork = reader.get::<SessionRow>(key.as_str()).await?.and_then(|row| row.fork);
        while let Some(parent) = fork.take()
            && let Some(row) = reader.get::<SessionRow>(parent.parent.as_str()).await?
        {
            fork.clone_from(&row.fork);
            ancestors.push(row);
        }
        Ok(ancestors)
    }

    /// The sessions whose steps were sent what has changed: a predecessor's result, or the goal or plan.
    async fn sessions_briefed(&self, streams: BTreeSet<&str>) -> Result<Vec<SessionKey>> {
        let (reader, mut dispatches, mut sessions) = (self.projections.read().await?, BTreeSet::new(), Vec::new());
        for stream in &streams {
            dispatches.extend(reader.get::<RunRow>(stream).await?.and_then(|run| run.dispatch));
            dispatches.extend(reader.get::<DispatchRow>(stream).await?.map(|row| row.id));
        }
        for id in dispatches {
            let dispatch = self.store.load(Dispatch::stream(&id)).await?;
            let has_changed = |on: &usize| {
                dispatch.progress[*on].attempts.iter().any(|attempt| streams.contains(attempt.run.as_str()))
            };
            for (step, progress) in dispatch.steps.iter().zip(&dispatch.progress) {
                if streams.contains(id.as_str()) || step.after.iter().any(has_changed) {
                    sessions.extend(progress.attempts.iter().map(|attempt| attempt.session.clone()));
                }
            }
        }
        Ok(sessions)
    }
}
