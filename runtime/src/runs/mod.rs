//! Commands on runs. A request is only recorded here; the scheduler finds it in the log.

mod attachments;
mod audience;
mod context;
mod history;
mod recorder;
mod relay;
mod runner;
mod scheduler;
mod summary;
mod window;

use std::sync::Arc;

use studio_domain::run::{Attachment, Prompt, Run, RunCommand};
use studio_domain::session::{Session, SessionCommand};
use studio_domain::{Event, RunId, SessionKey};
use studio_projections::runs::RunRow;
use studio_store::{Change, Commit, Entry, Origin, new_id};

pub(crate) use history::shorten;
pub(crate) use scheduler::schedule;
pub use window::SessionContext;
pub(crate) use window::assumed_window;

use crate::sessions::Chosen;
use crate::{Choice, Error, Result, Studio};

const MAX_OPEN_IN_SESSION: i64 = 1000;
const MAX_OPEN: i64 = 10_000;

pub enum Addressee {
    NewSession,
    Existing(SessionKey),
    /// The session with this key, which is created if there never was one.
    ExistingOrNew(SessionKey),
}

pub struct Message {
    pub to: Addressee,
    pub prompt: Prompt,
    pub uploads: Vec<Upload>,
    /// For this turn, in place of the session's.
    pub choice: Choice,
}

pub struct Upload {
    pub name: String,
    pub content_type: String,
    pub bytes: Arc<[u8]>,
}

impl Studio {
    pub async fn send(&self, origin: &Origin, message: &Message) -> Result<Commit> {
        let decide = |mut change: Change| async {
            let key = match &message.to {
                Addressee::NewSession => SessionKey::new(new_id()),
                Addressee::Existing(key) | Addressee::ExistingOrNew(key) => key.clone(),
            };
            let reader = self.projections.read().await?;
            let (own, all) = reader.open_run_counts(&key).await?;
            let room = (MAX_OPEN_IN_SESSION - own).min(MAX_OPEN - all);
            change.expect_at_most(room - 1, "run.requested", reader.position);
            if room < 1 {
                let why = format!(
                    "too many turns are waiting; the limit is {MAX_OPEN_IN_SESSION} in a session and {MAX_OPEN} in all"
                );
                return Err(Error::Overloaded(why));
            }
            let mut session = change.load(Session::stream(&key)).await?;
            let chosen = self.choose(&message.choice, Chosen::of(&session)).await?;
            let is_new = !session.exists();
            if is_new && !matches!(message.to, Addressee::Existing(_)) {
                let alias = if matches!(message.to, Addressee::NewSession) {
                    None
                } else {
                    self.alias_for(&chosen.backend, &key).await
                };
                for command in chosen.create(None, alias) {
                    change.decide(&mut session, command).await?;
                }
            }
            self.place(&mut change, &mut session, &message.choice).await?;
            let chosen = self.cast(chosen).await?;
            change.decide(&mut session, SessionCommand::Archive(false)).await?;
            if !message.uploads.is_empty() {
                attachments::check_size(
                    &*self.connection_to(&chosen.backend).await,
                    &message.prompt,
                    &message.uploads,
                )?;
            }
            if !is_new && message.prompt.history.is_empty() {
                self.summarise_if_due(&mut change, &key, &chosen.backend, chosen.model.as_deref()).await?;
            }

            let keep = |Upload { name, content_type, bytes }: &Upload| Attachment {
                name: name.clone(),
                content_type: content_type.clone(),
                size: bytes.len(),
                blob: change.put_blob(bytes.clone()),
            };
            let prompt = Prompt { attachments: message.uploads.iter().map(keep).collect(), ..message.prompt.clone() };
            let mut run = change.create(Run::stream(&RunId::new(new_id()), &key));
            change.decide(&mut run, chosen.request(prompt)).await?;
            Ok(change)
        };
        self.store.commit(origin, decide).await
    }

    /// Stops the session's current run, if it has one. Runs queued behind it go on.
    pub async fn stop_session(&self, origin: &Origin, key: &SessionKey) -> Result<Commit> {
        let decide = |mut change: Change| async {
            self.store.load(Session::stream(key)).await?.require_open()?;
            if let Some(current) = self.projections.read().await?.open_runs(Some(key)).await?.first() {
                change.execute(Run::stream(&current.id, key), RunCommand::Stop).await?;
            }
            Ok(change)
        };
        self.store.commit(origin, decide).await
    }

    pub async fn stop_run(&self, origin: &Origin, id: &RunId) -> Result<Commit> {
        let run = self.projections.read().await?.get::<RunRow>(id.as_str()).await?.ok_or_else(Run::not_found)?;
        Ok(self.store.execute(origin, Run::stream(id, &run.session_key), RunCommand::Stop).await?)
    }

    /// Waits until the run that `request` began has ended.
    pub async fn end_of(&self, request: &Entry) -> Result<()> {
        let mut tail = self.store.tail(request.position, request.subject.clone());
        loop {
            let entry = tail.next().await?;
            if entry.stream_id == request.stream_id
                && matches!(entry.event()?, Event::Run(event) if event.ending().is_some())
            {
                return Ok(());
            }
        }
    }
}
