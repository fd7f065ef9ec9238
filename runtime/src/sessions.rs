//! Commands on sessions.

use std::time::Duration;

use studio_domain::grant::{Grant, GrantCommand};
use studio_domain::run::{Prompt, Run, RunCommand};
use studio_domain::session::{Session, SessionCommand};
use studio_domain::{Position, Refusal, RunId, SessionKey};
use studio_projections::Page;
use studio_store::{Commit, Origin, new_id};

use crate::{Result, Studio};

/// For each field, `None` leaves it as it is and `Some(None)` clears it.
#[derive(Debug, Default)]
pub struct SessionChanges {
    pub title: Option<Option<String>>,
    pub model: Option<Option<String>>,
}

pub enum ForkPoint {
    At(Position),
    /// Everything before this turn, whole. The turn's prompt is then sent again, with `text` if there is one.
    Redo {
        run: RunId,
        text: Option<String>,
    },
}

impl Studio {
    /// A fork holds a position and no copy. It inherits no grants, and its parent does not change.
    pub async fn fork_session(
        &self,
        origin: &Origin,
        parent: &SessionKey,
        point: &ForkPoint,
        model: Option<&str>,
    ) -> Result<Commit> {
        let decide = |mut change: studio_store::Change| async {
            self.require_model(model).await?;
            let now = self.projections.read().await?;
            let (at, redone) = match point {
                ForkPoint::At(at) => (*at, None),
                ForkPoint::Redo { run, .. } => {
                    let turns = now.turns(parent, Page::ALL).await?;
                    (
                        now.position,
                        Some(turns.into_iter().find(|turn| turn.run.id == *run).ok_or_else(Run::not_found)?.run),
                    )
                }
            };
            let Some(then) = self.projections.read_at(at).session(parent).await? else {
                let exists = self.store.load(Session::stream(parent)).await?.exists();
                let outside = Refusal::Invalid(format!("at: the session was not there at position {at}"));
                return Err(if exists { outside } else { Session::not_found() }.into());
            };
            let (key, model) = (SessionKey::new(new_id()), model.map(str::to_owned).or(then.model));
            let mut session = change.create(Session::stream(&key));
            let fork =
                SessionCommand::Fork { parent: parent.clone(), at, before: redone.as_ref().map(|run| run.position) };
            change.decide(&mut session, SessionCommand::Create { title: None, model, alias: None }).await?;
            change.decide(&mut session, fork).await?;

            if let (Some(old), ForkPoint::Redo { text, .. }) = (redone, point) {
                let prompt = self.prompt_of(&old).await?;
                let prompt = Prompt { text: text.clone().unwrap_or(prompt.text), ..prompt };
                let request =
                    RunCommand::Request { prompt, backend: old.backend, model: session.model().map(str::to_owned) };
                let mut run = change.create(Run::stream(&RunId::new(new_id()), &key));
                change.decide(&mut run, request).await?;
            }
            Ok(change)
        };
        self.store.commit(origin, decide).await
    }

    pub async fn create_session(
        &self,
        origin: &Origin,
        key: Option<SessionKey>,
        title: Option<String>,
        model: Option<String>,
    ) -> Result<Commit> {
        let decide = |mut change: studio_store::Change| async {
            self.require_model(model.as_deref()).await?;
            let (mut session, alias) = match &key {
                Some(key) => (change.load(Session::stream(key)).await?, self.alias_for(key).await),
                None => (change.create(Session::stream(&SessionKey::new(new_id()))), None),
            };
            change
                .decide(&mut session, SessionCommand::Create { title: title.clone(), model: model.clone(), alias })
                .await?;
            Ok(change)
        };
        self.store.commit(origin, decide).await
    }

    /// A key that a caller chose may name one of the gateway's own sessions, which Studio must not
    /// rename, write to or delete. Unless the gateway says that the key is free, it gets another name.
    pub(crate) async fn alias_for(&self, key: &SessionKey) -> Option<String> {
        let is_taken = async { self.connection().await.backend()?.has(key.as_str()).await };
        (tokio::time::timeout(Duration::from_secs(3), is_taken).await != Ok(Ok(false))).then(new_id)
    }

    pub async fn change_session(&self, origin: &Origin, key: &SessionKey, changes: &SessionChanges) -> Result<Commit> {
        let decide = |mut change: studio_store::Change| async {
            let mut session = change.load(Session::stream(key)).await?;
            session.require_open()?;
            if let Some(title) = changes.title.clone() {
                change.decide(&mut session, SessionCommand::Rename { title }).await?;
            }
            if let Some(model) = changes.model.clone() {
                self.require_model(model.as_deref()).await?;
                change.decide(&mut session, SessionCommand::ChooseModel { model }).await?;
            }
            Ok(change)
        };
        self.store.commit(origin, decide).await
    }

    /// Its grants end with it. Its runs notice, and stop.
    pub async fn delete_session(&self, origin: &Origin, key: &SessionKey) -> Result<Commit> {
        let decide = |mut change: studio_store::Change| async {
            change.execute(Session::stream(key), SessionCommand::Delete).await?;
            let grants = self.projections.read().await?.grants(Some(key)).await?;
            for own in grants.iter().filter(|grant| grant.session_key.is_some()) {
                let mut grant = change.load(Grant::stream(&own.id, Some(key))).await?;
                if grant.is_in_force() {
                    change.decide(&mut grant, GrantCommand::Revoke).await?;
                }
            }
            Ok(change)
        };
        self.store.commit(origin, decide).await
    }
}
