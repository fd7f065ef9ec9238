//! What the model is told. The log is the record, so Studio sends the history with every turn.

use studio_agents::{Image, Turn};
use studio_domain::run::{Attachment, Prompt, Role, RunEvent, Utterance};
use studio_domain::{Event, Position};
use studio_projections::Page;
use studio_projections::messages::{MessageRow, ToolCall};
use studio_projections::runs::RunRow;
use studio_store::Store;

use crate::{Error, Result, Studio};

/// How much of an earlier call's arguments, and of its result, the model is reminded of.
const REMEMBERED: usize = 2000;

impl Studio {
    /// The turn for a run, with the history as it stood at `until`. The log records only that position,
    /// so this is both what is sent and the record of what was.
    pub async fn assemble(&self, run: &RunRow, until: Position) -> Result<Turn> {
        let prompt = self.prompt_of(run).await?;
        let mut history = prompt.history;
        if history.is_empty() {
            let reader = self.projections.read_at(until).patiently();
            for turn in
                reader.turns(&run.session_key, Page { before: Some(run.position), ..Page::ALL }).await?.iter().rev()
            {
                // Hermes joins a prompt that got no reply to the next one. That is right only where a fork cut it off.
                let reply = retell(turn.replies());
                let Some(asked) = turn.prompt().filter(|_| reply.is_some() || turn.run.ended_at.is_none()) else {
                    continue;
                };
                let (text, _) = unpack(&self.store, &asked.text, &asked.attachments, false).await?;
                history.push(Utterance { role: Role::User, content: text });
                history.extend(reply.map(|content| Utterance { role: Role::Assistant, content }));
            }
        }
        let (text, images) = unpack(&self.store, &prompt.text, &prompt.attachments, true).await?;
        let (instructions, temperature) = (prompt.instructions, prompt.temperature);
        Ok(Turn { instructions, history, text, images, model: run.model.clone(), temperature })
    }

    pub(crate) async fn prompt_of(&self, run: &RunRow) -> Result<Prompt> {
        match self.store.entry(run.position).await?.map(|entry| entry.event()).transpose()? {
            Some(Event::Run(RunEvent::Requested { prompt, .. })) => Ok(prompt),
            _ => Err(Error::Internal(format!("event {} is not the request of run {}", run.position, run.id))),
        }
    }
}

/// History can hold only text, so the tools that a reply called are told in words.
fn retell(replies: &[MessageRow]) -> Option<String> {
    let paragraphs =
        replies.iter().flat_map(|reply| [reply.text.clone()].into_iter().chain(reply.tools.iter().map(recall)));
    let paragraphs: Vec<_> = paragraphs.filter(|paragraph| !paragraph.trim().is_empty()).collect();
    (!paragraphs.is_empty()).then(|| paragraphs.join("\n\n"))
}

fn recall(call: &ToolCall) -> String {
    let shorten = |text: &str| match text.char_indices().nth(REMEMBERED) {
        Some((end, _)) => format!("{}… (shortened)", &text[..end]),
        None => text.to_owned(),
    };
    let result =
        call.outcome.as_ref().map_or("not known; the turn ended first".into(), |outcome| shorten(&outcome.result));
    format!(
        "(Record of an earlier tool call: {} {}\nResult: {result})",
        call.name,
        shorten(&call.arguments.to_string())
    )
}

/// A message with its text files written out, and its images apart if they are to be shown.
async fn unpack(store: &Store, text: &str, files: &[Attachment], show_images: bool) -> Result<(String, Vec<Image>)> {
    let (mut paragraphs, mut images) = (Vec::from_iter((!text.is_empty()).then(|| text.to_owned())), Vec::new());
    for file @ Attachment { name, content_type, blob, .. } in files {
        let is_image = file.is_image();
        let bytes = if is_image && !show_images { None } else { store.blob(blob).await? };
        match bytes {
            Some(bytes) if is_image => images.push(Image { content_type: content_type.clone(), bytes }),
            Some(bytes) if let Some(content) = studio_host::text::decode(&bytes) => {
                paragraphs.push(format!("<attachment name={name:?}>\n{content}\n</attachment>"));
            }
            _ => paragraphs.push(format!("(The attachment {name:?}, of type {content_type}, is not shown here.)")),
        }
    }
    Ok((paragraphs.join("\n\n"), images))
}
