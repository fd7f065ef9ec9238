//! What the model is told. The log is the record, so Studio sends the history with every turn.

use studio_agents::Turn;
use studio_domain::history::Window;
use studio_domain::run::{Packing, Prompt, RunEvent};
use studio_domain::{Event, Position};
use studio_projections::runs::RunRow;

use super::history::Recall;
use crate::connection::Connection;
use crate::{Error, Result, Studio};

const SUMMARISE: &str = "Write a summary of our conversation so far. It will stand in for these turns from now on, so keep \
    what is needed to carry on: goals, decisions, facts, names, paths, preferences and open questions. Write in the \
    conversation's language, in at most 600 words. Use no tools, and reply with the summary alone.";

impl Studio {
    pub(super) async fn packing(&self, run: &RunRow, connection: &Connection) -> Result<Packing> {
        let window = Window::of(connection.answering(run.model.as_deref(), None).window);
        let mut packing = Packing {
            until: self.store.head().await?,
            history_bytes: window.history_bytes(),
            shelf: self.shelf_for(connection).await?,
        };
        if let Some(limit) = connection.turn_limit() {
            let Prompt { text, attachments, .. } = self.prompt_of(run).await?;
            let (text, images) = self.unpack(&text, &attachments, None, true).await?;
            let own = text.len() + images.iter().map(|image| image.bytes.len() / 3 * 4).sum::<usize>();
            // Escapes can double a text.
            packing.history_bytes = packing.history_bytes.min(limit.saturating_sub(own) / 2);
        }
        Ok(packing)
    }

    /// The turn for a run, with the position of the summary that it goes on from. The log records only
    /// the packing, so this is both what is sent and the record of what was.
    pub async fn assemble(&self, run: &RunRow, packing: &Packing) -> Result<(Turn, Option<Position>)> {
        let (prompt, shelf) = (self.prompt_of(run).await?, packing.shelf.as_deref());
        let (mut history, mut summary) = (prompt.history, None);
        if history.is_empty() {
            let (session, through, bytes) = (&run.session_key, prompt.summary_through, packing.history_bytes);
            let asked = Recall { session, before: Some(run.position), through, bytes, shelf };
            let recalled = self.recall(&self.projections.read_at(packing.until).patiently(), asked).await?;
            summary = recalled.summary.as_ref().map(|(position, _)| *position);
            history = recalled.into_history();
        }
        let (text, images) = match prompt.summary_through {
            None => self.unpack(&prompt.text, &prompt.attachments, shelf, true).await?,
            Some(_) if prompt.text.is_empty() => (SUMMARISE.to_owned(), Vec::new()),
            Some(_) => (format!("{SUMMARISE} Give most room to this: {}", prompt.text), Vec::new()),
        };
        let (instructions, temperature) = (prompt.instructions, prompt.temperature);
        Ok((Turn { instructions, history, text, images, model: run.model.clone(), temperature }, summary))
    }

    pub(crate) async fn prompt_of(&self, run: &RunRow) -> Result<Prompt> {
        match self.store.entry(run.position).await?.map(|entry| entry.event()).transpose()? {
            Some(Event::Run(RunEvent::Requested { prompt, .. })) => Ok(prompt),
            _ => Err(Error::Internal(format!("event {} is not the request of run {}", run.position, run.id))),
        }
    }
}
