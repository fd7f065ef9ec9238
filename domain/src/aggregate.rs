//! What every aggregate has in common.

use std::marker::PhantomData;

use cqrs_es::Aggregate;

use crate::{Problem, SessionKey, StoredEvent, problem};

/// Why a command was rejected. The problem is shown to the person who sent it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum CommandError {
    #[error("{0}")]
    Invalid(Problem),
    #[error("{0}")]
    Forbidden(Problem),
    #[error("{0}")]
    NotFound(Problem),
    #[error("{0}")]
    Conflict(Problem),
}

impl CommandError {
    pub fn into_problem(self) -> Problem {
        let (Self::Invalid(problem) | Self::Forbidden(problem) | Self::NotFound(problem) | Self::Conflict(problem)) =
            self;
        problem
    }
}

/// An aggregate that the log can store: it needs no services, and its events have names.
pub trait StoredAggregate:
    Aggregate<Error = CommandError, Services = (), Event: StoredEvent, Command: Clone + Send + Sync> + 'static
{
}

/// Implements `Aggregate` for a type that has the pure methods `decide` and `evolve`.
macro_rules! aggregate {
    ($state:ty, $name:literal, $command:ty, $event:ty) => {
        impl cqrs_es::Aggregate for $state {
            const TYPE: &'static str = $name;
            type Command = $command;
            type Event = $event;
            type Error = $crate::CommandError;
            type Services = ();

            async fn handle(
                &mut self,
                command: $command,
                _services: &(),
                sink: &cqrs_es::event_sink::EventSink<Self>,
            ) -> Result<(), $crate::CommandError> {
                for event in self.decide(command)? {
                    sink.write(event, self).await;
                }
                Ok(())
            }

            fn apply(&mut self, event: $event) {
                self.evolve(event);
            }
        }

        impl $crate::StoredAggregate for $state {}
    };
}
pub(crate) use aggregate;

/// Declares an aggregate that has no rules. Each of its events records what has happened outside the log.
macro_rules! fact_stream {
    ($(#[$doc:meta])* $state:ident, $name:literal, $event:ty) => {
        $(#[$doc])*
        #[derive(Debug, Default, serde::Serialize, serde::Deserialize)]
        pub struct $state;

        $crate::aggregate::aggregate!($state, $name, $event, $event);

        impl $state {
            fn decide(&self, event: $event) -> Result<Vec<$event>, $crate::CommandError> {
                Ok(vec![event])
            }

            fn evolve(&mut self, _: $event) {}
        }
    };
}
pub(crate) use fact_stream;

/// Names one aggregate's stream, with the session that its events are filed under.
#[derive(Debug)]
pub struct StreamId<A> {
    pub id: String,
    pub subject: Option<SessionKey>,
    aggregate: PhantomData<fn() -> A>,
}

impl<A> StreamId<A> {
    pub(crate) fn new(id: &str, subject: Option<&SessionKey>) -> Self {
        Self { id: id.to_owned(), subject: subject.cloned(), aggregate: PhantomData }
    }
}

impl<A> Clone for StreamId<A> {
    fn clone(&self) -> Self {
        Self::new(&self.id, self.subject.as_ref())
    }
}

/// Refuses a text of more than `limit` characters.
pub(crate) fn check_length(field: &str, text: &str, limit: usize) -> Result<(), CommandError> {
    match text.chars().count() {
        length if length > limit => Err(CommandError::Invalid(problem::too_long(field, length, limit))),
        _ => Ok(()),
    }
}

/// Trims a name, and treats a blank one as none.
pub(crate) fn trimmed_name(field: &str, text: Option<String>, limit: usize) -> Result<Option<String>, CommandError> {
    let Some(text) = text.as_deref().map(str::trim).filter(|text| !text.is_empty()) else {
        return Ok(None);
    };
    check_length(field, text, limit)?;
    Ok(Some(text.to_owned()))
}
