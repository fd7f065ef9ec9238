//! Who a command or a query is for.

use studio_domain::Actor;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Principal {
    /// The person who runs this Studio: in the web app, in a script, at the command line or through a bot.
    Owner,
    /// Studio's own background work.
    System,
}

impl Principal {
    /// The name that its commands have in the log.
    pub fn actor(self) -> Actor {
        match self {
            Self::Owner => Actor::user(),
            Self::System => Actor::system(),
        }
    }
}
