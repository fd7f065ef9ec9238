//! How much of a conversation the model is sent, and when the older part gives way to a summary.

use crate::Position;

/// A model's window, at 3.5 bytes a token. Bytes follow tokens across scripts better than characters do.
#[derive(Debug, Clone, Copy)]
pub struct Window(usize);

impl Window {
    pub fn of(tokens: u64) -> Self {
        Self(usize::try_from(tokens.saturating_mul(7) / 2).unwrap_or(usize::MAX))
    }

    fn share(self, percent: usize) -> usize {
        self.0 / 100 * percent
    }

    /// The rest is for the backend's own instructions and tools, the new prompt, and the reply.
    pub fn history_bytes(self) -> usize {
        self.share(70)
    }

    /// The last turn that a new summary should cover, if it is time for one. `turns` are those since the
    /// last summary with their sizes, newest first. It comes before Hermes would compact, at half the window.
    pub fn summary_point(self, turns: &[(Position, usize)]) -> Option<Position> {
        if turns.iter().map(|(_, bytes)| bytes).sum::<usize>() <= self.share(40) {
            return None;
        }
        let mut kept = 0;
        let first_to_go = turns.iter().enumerate().find(|(index, (_, bytes))| {
            kept += bytes;
            kept > self.share(if *index == 0 { 30 } else { 15 })
        });
        first_to_go.map(|(_, (position, _))| *position)
    }
}
