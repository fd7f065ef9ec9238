//! What the model is told. The log is the record, so Studio sends the history with every turn.

use studio_agents::Turn;
use studio_domain::history::Window;
use studio_domain::run::{Attachment, Packing, Prompt, RunEvent};
use studio_domain::{Event, Position};
use studio_projections::runs::RunRow;

use super::attachments::Unpacked;
use super::history::Recall;
use crate::connection::Connection;
use crate::{Error, Result, Studio};

const SUMMARISE: &str = "Write a summary of our conversation so far. It will stand in for these turns from now on, so keep \
    what is needed to carry on: goals, decisions, facts, names, paths, preferences and open questions. Write in the \
    conversation's language, in at most 600 words. Use no tools, and reply with the summary alone.";

/// Beyond this, earlier images would crowd the gateway's limit for a request.
const MAX_SENT_AGAIN: usize = 3_000_000;

pub struct Assembled {
    pub turn: Turn,
    /// The position of the summary that it goes on from.
    pub(super) summary: Option<Position>,
    /// The files that it names by their paths.
    pub(super) shelved: Vec<Attachment>,
}

impl Studio {
    /// `guidance` is to be stored as its blob.
    pub(super) async fn packing(
        &self,
        run: &RunRow,
        connection: &Connection,
        guidance: Option<&str>,
    ) -> Result<Packing> {
        let window = Window::of(self.window_for(&run.session_key, &run.backend, run.model.as_deref()).await?);
        let mut packing = Packing {
            until: self.store.head().await?,
            history_bytes: window.history_bytes(),
            shelf: self.shelf_for(connection).await?,
            blob: None,
        };
        if let Some(limit) = connection.turn_limit() {
            let prompt = self.prompt_of(run).await?;
            let Unpacked { text, images, .. } = self.unpack(&prompt.text, &prompt.attachments, &packing, true).await?;
            let instructions = self.instructions(&prompt, run, guidance).await?.unwrap_or_default();
            let own =
                instructions.len() + text.len() + images.iter().map(|image| image.bytes.len() / 3 * 4).sum::<usize>();
            // Escapes can double a text.
            packing.history_bytes = packing.history_bytes.min(limit.saturating_sub(own) / 2);
        }
        Ok(packing)
    }

    /// The log records only the packing, so this is both what is sent and the record of what was.
    pub async fn assemble(&self, run: &RunRow, packing: &Packing) -> Result<Assembled> {
        let stored = if let Some(blob) = &packing.blob { self.store.blob(blob).await? } else { None };
        self.assemble_with(run, packing, stored.as_deref().map(String::from_utf8_lossy).as_deref()).await
    }

    pub(super) async fn assemble_with(
        &self,
        run: &RunRow,
        packing: &Packing,
        guidance: Option<&str>,
    ) -> Result<Assembled> {
        let prompt = self.prompt_of(run).await?;
        let instructions = self.instructions(&prompt, run, guidance).await?;
        let Prompt { text, attachments, mut history, temperature, summary_through, briefing, .. } = prompt;
        let Unpacked { mut text, mut images, mut shelved } = match summary_through {
            None => self.unpack(&text, &attachments, packing, true).await?,
            Some(_) if text.is_empty() => Unpacked { text: SUMMARISE.to_owned(), ..Unpacked::default() },
            Some(_) => Unpacked { text: format!("{SUMMARISE} Give most room to this: {text}"), ..Unpacked::default() },
        };
        let results = match &briefing {
            Some(briefing) => self.results_for(briefing, run.position, packing.history_bytes / 4 * 3).await?,
            None => String::new(),
        };
        text.insert_str(0, &results);
        let packing =
            &Packing { history_bytes: packing.history_bytes.saturating_sub(results.len()), ..packing.clone() };
        let mut summary = None;
        if history.is_empty() {
            let asked =
                Recall { session: &run.session_key, before: Some(run.position), through: summary_through, packing };
            let mut recalled = self.recall(&self.projections.read_at(packing.until).patiently(), asked).await?;
            if images.is_empty()
                && text.len() + recalled.images.iter().map(|image| image.size).sum::<usize>() <= MAX_SENT_AGAIN
            {
                images = self.unpack("", &recalled.images, packing, true).await?.images;
                text.extend(
                    (!images.is_empty())
                        .then_some("\n\n(The images here are those of an earlier message, shown again.)"),
                );
            }
            summary = recalled.summary.as_ref().map(|(position, _)| *position);
            shelved.append(&mut recalled.shelved);
            history = recalled.into_history();
        }
        Ok(Assembled {
            turn: Turn {
                id: run.id.clone(),
                instructions,
                history,
                text,
                images,
                model: run.model.clone(),
                temperature,
            },
            summary,
            shelved,
        })
    }

    pub(crate) async fn prompt_of(&self, run: &RunRow) -> Result<Prompt> {
        match self.store.entry(run.position).await?.map(|entry| entry.event()).transpose()? {
            Some(Event::Run(RunEvent::Requested { prompt, .. })) => Ok(prompt),
            _ => Err(Error::Internal(format!("event {} is not the request of run {}", run.position, run.id))),
        }
    }
}
