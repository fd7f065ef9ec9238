//! How full a session's context window is.

use studio_domain::{ContextUse, backend};
use studio_projections::Page;
use studio_projections::sessions::SessionRow;

use crate::connection::Answering;
use crate::{Result, Studio};

/// Older turns than these are not looked at.
const TURNS: i64 = 100;

pub struct SessionContext {
    pub model: Option<String>,
    /// From the latest turn that told its usage, or else estimated from the text.
    pub context: ContextUse,
    /// The part of it that the conversation's text accounts for, by estimate.
    pub conversation_tokens: u64,
    pub series: Vec<(studio_domain::Millis, ContextUse)>,
}

impl Studio {
    pub async fn context_of(&self, session: &SessionRow) -> Result<SessionContext> {
        let turns = self.projections.read().await?.turns(&session.key, Page::last(TURNS)).await?;
        let messages = turns.iter().flat_map(|turn| &turn.messages);
        let estimate = ContextUse::estimate(messages.map(|message| message.text.chars().count()).sum());
        let measured = || turns.iter().filter_map(|turn| turn.run.ended_at.zip(turn.run.spend.as_ref()));
        let (model, context) = match measured().next() {
            Some((_, spend)) => (spend.model.clone(), spend.context),
            None => {
                let Answering { model, window, .. } = self
                    .connection_to(session.backend.as_deref().unwrap_or(backend::DEFAULT))
                    .await
                    .answering(session.model.as_deref(), None);
                (model, ContextUse { used: estimate, window })
            }
        };
        let series = measured().rev().map(|(at, spend)| (at, spend.context)).collect();
        Ok(SessionContext { model, context, conversation_tokens: estimate.min(context.used), series })
    }
}
