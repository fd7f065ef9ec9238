//! How much of a conversation is sent to the model, and when the older part is replaced by a summary.

use crate::Position;

/// A model's context window in bytes, at 3.5 bytes a token. Across writing systems, bytes predict tokens better than
/// characters do.
#[derive(Debug, Clone, Copy)]
pub struct ContextWindow(usize);

impl ContextWindow {
    pub fn from_tokens(tokens: u64) -> Self {
        Self(usize::try_from(tokens.saturating_mul(7) / 2).unwrap_or(usize::MAX))
    }

    fn percent_of_window(self, percent: usize) -> usize {
        self.0 / 100 * percent
    }

    /// The space for history. The rest is for the backend's own instructions and tools, the new prompt, and the reply.
    pub fn history_bytes(self) -> usize {
        self.percent_of_window(70)
    }

    /// The last turn that a new summary should cover, or `None` if no summary is needed yet. `turns` are the turns
    /// since the last summary, with their sizes, newest first. The threshold is below half the window, where Hermes
    /// would compact the session itself.
    pub fn summary_point(self, turns: &[(Position, usize)]) -> Option<Position> {
        if turns.iter().map(|(_, bytes)| bytes).sum::<usize>() <= self.percent_of_window(40) {
            return None;
        }
        let mut kept_bytes = 0;
        let newest_summarized = turns.iter().enumerate().find(|(index, (_, bytes))| {
            kept_bytes += bytes;
            kept_bytes > self.percent_of_window(if *index == 0 { 30 } else { 15 })
        });
        newest_summarized.map(|(_, (position, _))| *position)
    }
}
