//! Erasing a session, and removing one text from everywhere.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use studio_agents::Listing;
use studio_domain::redaction::{self, Needle, Redaction, RedactionEvent};
use studio_domain::session::Session;
use studio_domain::{Actor, BlobHash, Position, Refusal, SessionKey};
use studio_store::{Change, Commit, Entry, Filter, Origin};

use crate::{Error, Result, Studio};

const PAGE: usize = 2000;
const STOP_WAIT: Duration = Duration::from_secs(30);

pub struct Erased {
    pub position: Position,
    pub events: usize,
    /// A sentence for each copy that may be left.
    pub unreached: Vec<String>,
}

/// The payloads that change, and the blobs that they no longer refer to.
#[derive(Default)]
struct Plan {
    payloads: BTreeMap<Position, (Arc<Entry>, Value)>,
    blobs: BTreeSet<BlobHash>,
}

impl Plan {
    fn replace(&mut self, entry: &Arc<Entry>, payload: Value) -> Result<()> {
        if payload != entry.json()? {
            self.payloads.insert(entry.position, (entry.clone(), payload));
        }
        Ok(())
    }

    /// A file's hash would confirm a guess at its content, so that goes too.
    fn detach(&mut self, attachment: &mut Value) {
        let blob = std::mem::replace(&mut attachment["blob"], "".into());
        self.blobs.extend(blob.as_str().filter(|hash| !hash.is_empty()).map(BlobHash::new));
    }

    fn remove_across(&mut self, needle: &Needle, deltas: Vec<(Arc<Entry>, Value)>) -> Result<()> {
        let mut parts: Vec<_> =
            deltas.iter().map(|(_, delta)| delta["text"].as_str().unwrap_or_default().to_owned()).collect();
        if needle.is_in(&parts.concat()) {
            needle.remove_across(&mut parts);
            for ((entry, mut delta), text) in deltas.into_iter().zip(parts) {
                delta["text"] = text.into();
                self.replace(&entry, delta)?;
            }
        }
        Ok(())
    }
}

fn attachments(payload: &mut Value) -> impl Iterator<Item = &mut Value> {
    payload.pointer_mut("/prompt/attachments").and_then(Value::as_array_mut).into_iter().flatten()
}

impl Studio {
    /// Deletes the session, waits for its runs to stop, and then takes out all that was written in it.
    pub async fn erase_session(&self, origin: &Origin, key: &SessionKey) -> Result<Erased> {
        let decide = |change: Change| async {
            self.delete_session(&Origin::new(Actor::user()), key).await?;
            let stopped = async {
                while !self.projections.read().await?.open_runs(Some(key)).await?.is_empty() {
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
                Ok::<_, Error>(())
            };
            let running = |_| {
                Refusal::Conflict("the session is deleted, but its turn has not stopped yet; erase it again".into())
            };
            tokio::time::timeout(STOP_WAIT, stopped).await.map_err(running)??;
            self.rewrite(change, Some(key), self.plan_erasure(key)).await
        };
        self.finish(self.store.commit(origin, decide).await?).await
    }

    pub async fn redact(&self, origin: &Origin, text: &str) -> Result<Erased> {
        let needle = Needle::new(text)?;
        let commit =
            self.store.commit(origin, |change| self.rewrite(change, None, self.plan_redaction(&needle))).await?;
        self.finish(commit).await
    }

    async fn plan_erasure(&self, key: &SessionKey) -> Result<Plan> {
        let mut plan = Plan::default();
        for entry in self.store.read(&Filter { subject: Some(key.clone()), ..Filter::default() }, usize::MAX).await? {
            let mut payload = entry.json()?;
            redaction::erase(&entry.event_type, &mut payload);
            attachments(&mut payload).for_each(|attachment| plan.detach(attachment));
            plan.replace(&entry, payload)?;
        }
        Ok(plan)
    }

    async fn plan_redaction(&self, needle: &Needle) -> Result<Plan> {
        let open = self.projections.read().await?.open_runs(None).await?;
        let (mut plan, mut filter) = (Plan::default(), Filter::default());
        // For each run that has not ended yet in this pass: each message's deltas, and its reasoning.
        let mut unfinished = HashMap::<String, BTreeMap<(String, Option<u64>), Vec<_>>>::new();
        loop {
            let entries = self.store.read(&filter, PAGE).await?;
            let Some(last) = entries.last() else { break };
            filter.after = last.position;
            for entry in entries {
                let mut payload = entry.json()?;
                match entry.event_type.as_str() {
                    "message.delta" | "message.reasoned" => {
                        let message = (entry.event_type.clone(), payload["message"].as_u64());
                        unfinished
                            .entry(entry.stream_id.clone())
                            .or_default()
                            .entry(message)
                            .or_default()
                            .push((entry, payload));
                        continue;
                    }
                    "run.completed" | "run.failed" | "run.cancelled" | "run.interrupted" => {
                        for deltas in unfinished.remove(&entry.stream_id).unwrap_or_default().into_values() {
                            plan.remove_across(needle, deltas)?;
                        }
                    }
                    _ => {}
                }
                needle.remove_from(&entry.event_type, &mut payload);
                for attachment in attachments(&mut payload) {
                    let blob = BlobHash::new(attachment["blob"].as_str().unwrap_or_default());
                    let bytes = self.store.blob(&blob).await?.unwrap_or_default();
                    if needle.is_in(
                        &studio_host::text::decode(&bytes).unwrap_or_else(|| String::from_utf8_lossy(&bytes).into()),
                    ) {
                        plan.detach(attachment);
                    }
                }
                plan.replace(&entry, payload)?;
            }
        }
        for deltas in unfinished.into_values().flat_map(BTreeMap::into_values) {
            plan.remove_across(needle, deltas)?;
        }
        // A turn that is going on has the text in memory and at the backend, and would write it again.
        let is_live = |entry: &Entry| open.iter().any(|run| Some(&run.session_key) == entry.subject.as_ref());
        if plan.payloads.values().any(|(entry, _)| is_live(entry)) {
            return Err(Refusal::Conflict(
                "a session that has this text is in the middle of a turn; stop it first".into(),
            )
            .into());
        }
        Ok(plan)
    }

    async fn rewrite(
        &self,
        mut change: Change,
        session: Option<&SessionKey>,
        plan: impl Future<Output = Result<Plan>>,
    ) -> Result<Change> {
        // Noted before the log is read, so that another redaction meanwhile makes this one start again.
        let mut stream = change.extend(Redaction::stream(session)).await?;
        let Plan { payloads, blobs } = plan.await?;
        let replacements =
            change.replace_payloads(payloads.into_iter().map(|(position, (_, payload))| (position, payload)));
        blobs.iter().for_each(|blob| change.release_blob(blob));
        change.decide(&mut stream, RedactionEvent::Redacted { session_key: session.cloned(), replacements }).await?;
        Ok(change)
    }

    /// Removes the copies: in projections, in the files' old pages, and on the gateway.
    async fn finish(&self, commit: Commit) -> Result<Erased> {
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
        let (reader, backend) = (self.projections.read().await?, self.connection_for_turn().await.backend());
        while let Some(key) = sessions.pop_first() {
            sessions.extend(reader.forks(&key).await?.into_iter().map(|fork| fork.key));
            let session = self.store.load(Session::stream(&key)).await?;
            let failure = match &backend {
                _ if !reader.open_runs(Some(&key)).await?.is_empty() => {
                    Some("It is in the middle of a turn.".to_owned())
                }
                Ok(backend) if session.is_bound() && !backend.keeps_sessions() => {
                    Some("Studio is connected to another server.".into())
                }
                Ok(backend) => backend
                    .mirror(session.backend_name(&key), Listing::Removed)
                    .await
                    .err()
                    .map(|failure| failure.message),
                Err(failure) => Some(failure.message.clone()),
            };
            unreached.extend(failure.map(|why| format!("The gateway's copy of session {key}. {why}")));
        }
        Ok(Erased { position, events: changed.len(), unreached })
    }
}
