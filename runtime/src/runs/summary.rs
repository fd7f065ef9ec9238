//! Summaries of long conversations. Each is an ordinary run, so it is queued, shown, counted and recovered like any other.

use studio_domain::history::Window;
use studio_domain::run::{Packing, Prompt, Run, RunCommand};
use studio_domain::session::Session;
use studio_domain::{Actor, Position, Refusal, RunId, SessionKey};
use studio_projections::Page;
use studio_store::{Change, Commit, Origin, new_id};

use super::history::Recall;
use crate::sessions::Chosen;
use crate::{Result, Studio};

impl Studio {
    /// Summarises all turns so far.
    pub async fn summarise(&self, origin: &Origin, key: &SessionKey, topic: &str) -> Result<Commit> {
        let decide = |mut change: Change| async {
            let session = change.load(Session::stream(key)).await?;
            session.require_open()?;
            let latest = self.projections.read().await?.turns(key, Page::last(1)).await?.pop();
            let latest = latest.ok_or(Refusal::Conflict("there is nothing to summarise yet".into()))?;
            let Chosen { backend, model, .. } = self.cast(Chosen::of(&session)).await?;
            request(&mut change, key, &backend, model.as_deref(), latest.run.position, topic.trim()).await?;
            Ok(change)
        };
        self.store.commit(origin, decide).await
    }

    /// Queues a summary ahead of the turn that is about to be requested, if the history has outgrown the model.
    pub(super) async fn summarise_if_due(
        &self,
        change: &mut Change,
        session: &SessionKey,
        backend: &str,
        model: Option<&str>,
    ) -> Result<()> {
        // A message is never held up or refused for this. Without a summary, its history is only cut shorter.
        let Ok(Ok(Some(through))) =
            tokio::time::timeout(std::time::Duration::from_secs(2), self.summary_due(session, backend, model)).await
        else {
            return Ok(());
        };
        change.actor = Some(Actor::system());
        request(change, session, backend, model, through, "").await?;
        change.actor = None;
        Ok(())
    }

    async fn summary_due(&self, session: &SessionKey, backend: &str, model: Option<&str>) -> Result<Option<Position>> {
        let reader = self.projections.read().await?;
        if reader.open_runs(Some(session)).await?.iter().any(|run| run.summary_through.is_some()) {
            return Ok(None);
        }
        let connection = self.connection_to(backend).await;
        let window = Window::of(self.window_for(session, backend, model).await?);
        let packing = Packing {
            blob: None,
            until: reader.position,
            history_bytes: window.history_bytes(),
            shelf: self.shelf_for(&connection).await?,
        };
        let asked = Recall { session, before: None, through: None, packing: &packing };
        Ok(window.summary_point(&self.recall(&reader, asked).await?.sizes()))
    }
}

async fn request(
    change: &mut Change,
    session: &SessionKey,
    backend: &str,
    model: Option<&str>,
    through: Position,
    topic: &str,
) -> Result<()> {
    let prompt = Prompt { text: topic.to_owned(), summary_through: Some(through), ..Prompt::default() };
    let mut run = change.create(Run::stream(&RunId::new(new_id()), session));
    Ok(change
        .decide(&mut run, RunCommand::Request { prompt, backend: backend.to_owned(), model: model.map(str::to_owned) })
        .await?)
}
