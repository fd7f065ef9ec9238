//! What an agent's hand on a card means for the card's start. Agents can put cards where they start by themselves, and
//! those cards' agents can do the same, so each such chain has limits.

use serde::{Deserialize, Serialize};

use crate::gate::mode::Mode;
use crate::{CommandError, RunId, SessionKey, problem};

const MAX_DEPTH: u32 = 3;
const MAX_STARTS_IN_CHAIN: usize = 20;

/// The turn in which an agent did something to a card.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AgentTurn {
    pub run_id: RunId,
    pub session_key: SessionKey,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AgentMark {
    /// The turn that the chain began with.
    pub chain: RunId,
    /// 1 for a card of that turn, 2 for a card of that card's agent, and so on.
    pub depth: u32,
    /// The agent's mode. The card does not start by itself in a looser one.
    pub mode: Mode,
}

impl AgentMark {
    /// The mark that a turn leaves. `of_own_card` is the mark on the card that the turn works on.
    pub fn left_by(run: &RunId, mode: Mode, of_own_card: Option<&Self>) -> Self {
        match of_own_card {
            Some(own) => Self { chain: own.chain.clone(), depth: own.depth + 1, mode },
            None => Self { chain: run.clone(), depth: 1, mode },
        }
    }

    /// The mark on a card that two agents have handled. The second cannot loosen what the first has left.
    pub fn followed_by(self, next: Self) -> Self {
        let mode = self.mode.min(next.mode);
        Self { mode, ..if next.depth > self.depth { next } else { self } }
    }

    /// `started` is the number of cards in its chain that have been run.
    pub fn check_start(&self, started: usize) -> Result<(), CommandError> {
        if self.depth > MAX_DEPTH {
            Err(CommandError::Conflict(problem::card_chain_too_deep(MAX_DEPTH)))
        } else if started >= MAX_STARTS_IN_CHAIN {
            Err(CommandError::Conflict(problem::card_chain_too_long(MAX_STARTS_IN_CHAIN)))
        } else {
            Ok(())
        }
    }
}
