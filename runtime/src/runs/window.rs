//! How full a session's context window is.

use studio_domain::pricing::Served;
use studio_domain::{ContextUse, SessionKey, backend};
use studio_projections::Page;
use studio_projections::sessions::SessionRow;

use crate::connection::Answering;
use crate::{Result, Studio};

/// Older turns than these are not looked at.
const TURNS: i64 = 100;
const RECENT_TURNS: i64 = 10;

/// For a model whose window nobody states. Ollama and LM Studio load one with 4,096 tokens unless they are told otherwise.
pub(crate) fn assumed_window(served: &Served) -> u64 {
    if served.is_local { 4096 } else { 200_000 }
}

pub struct SessionContext {
    pub model: Option<String>,
    /// From the latest turn that told its usage, or else estimated from the text.
    pub context: ContextUse,
    /// The part of it that the conversation's text accounts for, by estimate.
    pub conversation_tokens: u64,
    pub series: Vec<(studio_domain::Millis, ContextUse)>,
}

impl Studio {
    /// In tokens, for a session's next turn. A local server tells a model's window only while it is loaded, and an
    /// ACP agent only during a turn, so what the session's last turn with that model recorded comes before a guess.
    pub(super) async fn window_for(&self, session: &SessionKey, backend: &str, model: Option<&str>) -> Result<u64> {
        let Answering { expected_model, served, window, .. } = self.answering(backend, model).await;
        if let Some(window) = window {
            return Ok(window);
        }
        let (reader, mut runs) = (self.projections.read().await?.patiently(), Vec::new());
        for session in reader.lineage(session).await? {
            runs.extend(reader.runs(&session.key, Page::last(RECENT_TURNS)).await?);
        }
        let alike = runs
            .iter()
            .filter(|run| run.backend == backend)
            .filter_map(|run| Some((run.position, run.spend.as_ref()?)));
        let last = alike
            .filter(|(_, spend)| spend.expected_model.as_ref() == Some(&expected_model))
            .max_by_key(|(position, _)| *position);
        Ok(last.map_or_else(|| assumed_window(&served), |(_, spend)| spend.context.window))
    }

    pub async fn context_of(&self, session: &SessionRow) -> Result<SessionContext> {
        let turns = self.projections.read().await?.turns(&session.key, Page::last(TURNS)).await?;
        let messages = turns.iter().flat_map(|turn| &turn.messages);
        let estimate = ContextUse::estimate(messages.map(|message| message.text.chars().count()).sum());
        let measured = || turns.iter().filter_map(|turn| turn.run.ended_at.zip(turn.run.spend.as_ref()));
        let (model, context) = match measured().next() {
            Some((_, spend)) => (spend.model.clone(), spend.context),
            None => {
                let backend = session.backend.as_deref().unwrap_or(backend::DEFAULT);
                let Answering { model, served, window, .. } = self.answering(backend, session.model.as_deref()).await;
                (model, ContextUse { used: estimate, window: window.unwrap_or_else(|| assumed_window(&served)) })
            }
        };
        let series = measured().rev().map(|(at, spend)| (at, spend.context)).collect();
        Ok(SessionContext { model, context, conversation_tokens: estimate.min(context.used), series })
    }
}
