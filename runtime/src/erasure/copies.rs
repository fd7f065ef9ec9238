//! After a removal from the log: the copies in projections, in the files' old pages, and on backends.

use std::collections::BTreeSet;

use studio_agents::Listing;
use studio_domain::dispatch::Dispatch;
use studio_domain::session::Session;
use studio_domain::{SessionKey, backend};
use studio_projections::dispatches::DispatchRow;
use studio_projections::runs::RunRow;
use studio_store::Commit;

use super::Erased;
use crate::{Error, Result, Studio};

impl Studio {
    pub(super) async fn remove_copies(&self, commit: Commit) -> Result<Erased> {
        let position = commit.position;
        let redacted =
            commit.find("log.redacted").ok_or_else(|| Error::Internal("a redaction left no event".into()))?;
        let changed = self.store.replaced_by(redacted).await?;
        let mut unreached = Vec::from_iter(self.projections.reach(position).await.err().map(|error| error.to_string()));
        if !self.store.scrub().await? {
            unreached.push(
                "SQLite's write-ahead files, which another program is reading. Do this again when it has ended.".into(),
            );
        }

        // Forks were sent the content as history, which Hermes stores when it compacts.
        let mut sessions: BTreeSet<_> =
            changed.iter().map(AsRef::as_ref).chain([redacted]).filter_map(|entry| entry.subject.clone()).collect();
        sessions.extend(self.sessions_briefed(changed.iter().map(|entry| entry.stream_id.as_str()).collect()).await?);
        let reader = self.projections.read().await?;
        while let Some(key) = sessions.pop_first() {
            sessions.extend(reader.forks(&key).await?.into_iter().map(|fork| fork.key));
            let (session, is_busy) =
                (self.store.load(Session::stream(&key)).await?, !reader.open_runs(Some(&key)).await?.is_empty());
            if session.import.as_ref().is_some_and(|import| import.source == "cron") {
                unreached.push(format!(
                    "Hermes's file for the job's run that is session {key}, under cron/output in its home."
                ));
            }
            for (id, name) in session.copies(&key).into_iter().chain(session.origin()) {
                if backend::is_program(id) {
                    let why = format!(
                        "The copy of session {key} on {id}. It keeps its own record, and cannot be told to remove it."
                    );
                    unreached.extend((session.is_bound_to(id) && !unreached.contains(&why)).then_some(why));
                    continue;
                }
                let failure = match self.connection_for_turn(id).await.backend() {
                    _ if is_busy => Some("It is in the middle of a turn.".to_owned()),
                    Ok(backend) if session.is_bound_to(id) && !backend.keeps_sessions() => {
                        Some("Studio is connected to another server.".into())
                    }
                    Ok(backend) => backend.mirror(name, Listing::Removed).await.err().map(|failure| failure.message),
                    Err(failure) => Some(failure.message),
                };
                unreached.extend(failure.map(|why| format!("The copy of session {key} on {id}. {why}")));
            }
        }
        if changed.iter().any(|entry| entry.event_type == "revision.recorded") {
            unreached
                .push("The files in the Hermes home whose revisions had it. Edit them under Memory or Skills.".into());
        }
        let jobs = reader.jobs_by_id(changed.iter().map(|entry| entry.stream_id.clone()).collect()).await?;
        let at_gateway = jobs.values().filter(|row| row.job.is_at_gateway());
        unreached.extend(
            at_gateway.map(|row| format!("The gateway's own copy of job {}. Edit or delete that job.", row.id)),
        );
        unreached.extend(self.sweep_shelf().await?);
        Ok(Erased { position, events: changed.len(), unreached })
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
