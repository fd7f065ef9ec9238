//! What every aggregate has in common.

use std::marker::PhantomData;

use cqrs_es::Aggregate;

use crate::{Recordable, SessionKey};

/// Why a command was turned down. The text is for the person who sent it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Forbidden(String),
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    Conflict(String),
}

/// An aggregate that the log can store: it needs no services, and its events have names.
pub trait Rules:
    Aggregate<Error = Refusal, Services = (), Event: Recordable, Command: Clone + Send + Sync> + 'static
{
}

/// Makes an aggregate of a type with the pure methods `decide` and `evolve`.
macro_rules! aggregate {
    ($state:ty, $name:literal, $command:ty, $event:ty) => {
        impl cqrs_es::Aggregate for $state {
            const TYPE: &'static str = $name;
            type Command = $command;
            type Event = $event;
            type Error = $crate::Refusal;
            type Services = ();

            async fn handle(
                &mut self,
                command: $command,
                _services: &(),
                sink: &cqrs_es::event_sink::EventSink<Self>,
            ) -> Result<(), $crate::Refusal> {
                for event in self.decide(command)? {
                    sink.write(event, self).await;
                }
                Ok(())
            }

            fn apply(&mut self, event: $event) {
                self.evolve(event);
            }
        }

        impl $crate::Rules for $state {}
    };
}
pub(crate) use aggregate;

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
pub(crate) fn within(field: &str, text: &str, limit: usize) -> Result<(), Refusal> {
    match text.chars().count() {
        length if length > limit => {
            Err(Refusal::Invalid(format!("{field} has {length} characters; the limit is {limit}")))
        }
        _ => Ok(()),
    }
}

/// Trims a name, and treats a blank one as none.
pub(crate) fn name(field: &str, text: Option<String>, limit: usize) -> Result<Option<String>, Refusal> {
    let Some(text) = text.as_deref().map(str::trim).filter(|text| !text.is_empty()) else {
        return Ok(None);
    };
    within(field, text, limit)?;
    Ok(Some(text.to_owned()))
}
