//! Who a command or a query is for.

use std::sync::Arc;

use studio_domain::Actor;
use studio_domain::access::person::Person;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Principal {
    /// Someone in the web app, in a script or at a bot.
    Person(Arc<Person>),
    /// Whoever runs Studio's command line. They have its database, so nothing is kept from them.
    CommandLine,
    /// Studio's own background work.
    System,
}

impl Principal {
    /// The name that its commands have in the log.
    pub fn actor(&self) -> Actor {
        match self {
            Self::Person(person) => person.actor(),
            Self::CommandLine => Actor::user(),
            Self::System => Actor::system(),
        }
    }
}
