//! The one handle through which HTTP, the bots, the command line and the workers read and write.

use std::sync::Arc;

use studio_domain::Position;
use studio_projections::{Projection, Projections, Reader};
use studio_store::{CommandOrigin, Store};

use crate::log::EventLog;
use crate::studio::StudioState;
use crate::{Config, Principal, Result};

/// A node's state, with the principal that is using it. It is cheap to clone.
#[derive(Clone)]
pub struct Context {
    state: Arc<StudioState>,
    principal: Principal,
}

impl Context {
    pub(crate) fn new(state: Arc<StudioState>, principal: Principal) -> Self {
        Self { state, principal }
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
        EventLog(self.store())
    }

    /// A reader that sees every command that any node has acknowledged so far.
    pub async fn read(&self) -> Result<Reader<'_>> {
        Ok(self.projections().read().await?)
    }

    /// A reader that sees the state as it was at `position`.
    pub fn read_at(&self, position: Position) -> Reader<'_> {
        self.projections().read_at(position)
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
        &self.state.store
    }

    pub(crate) fn projections(&self) -> &Projections {
        &self.state.projections
    }

    pub(crate) fn state(&self) -> &StudioState {
        &self.state
    }
}
