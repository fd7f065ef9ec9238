//! The one handle through which HTTP, the bots, the command line and the workers read and write.

use std::sync::{Arc, LazyLock};

use studio_domain::Position;
use studio_domain::access::person::Person;
use studio_projections::access::sight::Sight;
use studio_projections::{Projection, Projections, Reader};
use studio_store::{CommandOrigin, Store};

use crate::access::Guard;
use crate::log::EventLog;
use crate::studio::StudioState;
use crate::{Config, Principal, Result};

/// A node's state, with the principal that is using it. It is cheap to clone.
#[derive(Clone)]
pub struct Context {
    state: Arc<StudioState>,
    principal: Principal,
    /// `None` sees everything.
    sight: Option<Arc<Sight>>,
    /// It is guarded wherever there is a sight.
    store: Store,
}

impl Context {
    pub(crate) fn new(state: Arc<StudioState>, principal: Principal) -> Self {
        let (sight, store) = match &principal {
            Principal::Person(person) if !person.is_alone => {
                let sight = Arc::new(Sight::of(person));
                let guard =
                    Guard { projections: state.projections.clone(), person: person.clone(), sight: sight.clone() };
                (Some(sight), state.store.guarded_by(Arc::new(guard)))
            }
            _ => (None, state.store.clone()),
        };
        Self { state, principal, sight, store }
    }

    /// The same principal, seeing and changing everything. It is for a command that has checked the caller's rights
    /// itself, and for a check that must count what the caller cannot see.
    pub(crate) fn unrestricted(&self) -> Self {
        Self { sight: None, store: self.state.store.clone(), ..self.clone() }
    }

    /// The command line and Studio itself have the rights of an owner who is alone.
    pub fn person(&self) -> &Person {
        static ALONE: LazyLock<Person> = LazyLock::new(Person::alone);
        if let Principal::Person(person) = &self.principal { person } else { &ALONE }
    }

    pub(crate) fn is_restricted(&self) -> bool {
        self.sight.is_some()
    }

    /// The same node with another principal, for work that a worker does on someone's behalf.
    pub(crate) fn acting_as(&self, principal: Principal) -> Self {
        Self::new(self.state.clone(), principal)
    }

    /// The origin of a new command from this principal.
    pub fn origin(&self) -> CommandOrigin {
        CommandOrigin::new(self.principal.actor())
    }

    pub fn config(&self) -> &Config {
        &self.state.config
    }

    pub fn log(&self) -> EventLog<'_> {
        EventLog(self)
    }

    /// A reader that sees every command that any node has acknowledged so far.
    pub async fn read(&self) -> Result<Reader<'_>> {
        Ok(self.projections().read(self.sight.as_deref()).await?)
    }

    /// A reader that sees the state as it was at `position`.
    pub fn read_at(&self, position: Position) -> Reader<'_> {
        self.projections().read_at(position, self.sight.as_deref())
    }

    /// A reader for `position`, or for the present if there is none.
    pub async fn read_as_of(&self, position: Option<Position>) -> Result<Reader<'_>> {
        match position {
            Some(position) => Ok(self.read_at(position)),
            None => self.read().await,
        }
    }

    /// One row as it was at `position`, folded straight from the log. A command's reply uses this, so it waits for no
    /// projection and is the same when the command is repeated.
    pub async fn row_at<P: Projection>(&self, key: &str, position: Position) -> Result<Option<P>> {
        Ok(self.projections().row_at(key, position).await?)
    }

    pub(crate) fn store(&self) -> &Store {
        &self.store
    }

    pub(crate) fn projections(&self) -> &Projections {
        &self.state.projections
    }

    pub(crate) fn state(&self) -> &StudioState {
        &self.state
    }
}
