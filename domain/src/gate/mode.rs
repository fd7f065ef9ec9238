//! What an agent may do unasked, and how much of that a backend can enforce.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// From the strictest to the loosest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// The agent can read, and can change nothing.
    Plan,
    /// Each write and command asks first.
    Ask,
    /// Writes and commands run in the sandbox. Dangerous commands ask first.
    Workspace,
    /// Nothing is confined. Hermes's own settings say what asks first.
    Full,
}

impl Mode {
    pub const ALL: [Self; 4] = [Self::Plan, Self::Ask, Self::Workspace, Self::Full];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Plan => "plan",
            Self::Ask => "ask",
            Self::Workspace => "workspace",
            Self::Full => "full",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|mode| mode.as_str() == name)
    }

    /// Where several things that a turn belongs to have a mode, such as its agent and its crew, the strictest holds.
    pub fn strictest(modes: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        modes.into_iter().flatten().min()
    }
}

/// What a backend can enforce.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Safeguards {
    /// Studio is asked before each call.
    pub gate: bool,
    /// The agent's processes can be confined.
    pub sandbox: bool,
}

impl Safeguards {
    /// The mode of a session that has chosen none. `None` if nothing can be enforced.
    pub fn default_mode(self) -> Option<Mode> {
        self.in_force(Mode::Workspace)
    }

    /// The mode that is in force when `chosen` is asked for. It is never a looser one. `None` if there is no such mode.
    pub fn in_force(self, chosen: Mode) -> Option<Mode> {
        match chosen {
            Mode::Full => Some(Mode::Full),
            Mode::Workspace if self.sandbox => Some(Mode::Workspace),
            Mode::Workspace | Mode::Ask => self.gate.then_some(Mode::Ask),
            Mode::Plan => (self.gate || self.sandbox).then_some(Mode::Plan),
        }
    }
}
