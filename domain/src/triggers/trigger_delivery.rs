//! One request, event or file that has reached a trigger. It is stored first and acted on afterwards, so its work has it
//! as its cause, and a crash in between loses nothing. Its id is a hash of the sender's, so a repeat finds it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::payload::Payload;
use super::trigger::TriggerSpec;
use crate::aggregate::aggregate;
use crate::event::events;
use crate::{
    CommandError, DispatchId, Position, Problem, RunId, SessionKey, StreamId, TaskId, TriggerDeliveryId, TriggerId,
    problem,
};

/// How many triggers in a row can start work, each because of the work of the one before.
pub const MAX_CHAIN_DEPTH: u32 = 5;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "source", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Arrival {
    /// `body` is JSON.
    Request {
        sender_id: Option<String>,
        event: Option<String>,
        body: String,
    },
    Event {
        position: Position,
        event: String,
    },
    File {
        path: String,
        size: u64,
    },
}

impl Arrival {
    /// What it is called in a list: the name of its event, or its file.
    pub fn label(&self) -> Option<&str> {
        match self {
            Self::Request { event, .. } => event.as_deref(),
            Self::Event { event, .. } => Some(event),
            Self::File { path, .. } => Some(path),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum StartedWork {
    #[serde(rename_all = "camelCase")]
    Turn { session_key: SessionKey, run_id: RunId },
    /// It has a dispatch if it was run.
    #[serde(rename_all = "camelCase")]
    Card { task_id: TaskId, dispatch_id: Option<DispatchId> },
    #[serde(rename_all = "camelCase")]
    Crew { dispatch_id: DispatchId },
    #[serde(rename_all = "camelCase")]
    Mission { dispatch_id: DispatchId },
}

/// Why a delivery has started nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum DeclineCause {
    Filtered,
    Paused,
    RateLimited,
    TooDeep,
    /// Its work could not be started.
    Failed,
}

events! {
    pub enum TriggerDeliveryEvent, TriggerDeliveryEventType {
        /// `depth` is 1, or one more than that of the delivery whose work led to this one.
        "trigger_delivery.received"
            text("arrival.senderId", "arrival.event", "arrival.body", "arrival.path")
            => Received { trigger: TriggerId, arrival: Arrival, depth: u32 },
        /// A person has sent it again, or its sender has after it was declined.
        "trigger_delivery.repeated" => Repeated { by_hand: bool },
        "trigger_delivery.started" => Started { work: StartedWork },
        "trigger_delivery.declined" text("reason") => Declined { cause: DeclineCause, reason: String },
    }
}

#[derive(Debug, Clone)]
pub enum TriggerDeliveryCommand {
    Receive { trigger: TriggerId, arrival: Arrival, depth: u32 },
    SendAgain,
    Start(StartedWork),
    Decline(DeclineCause, Problem),
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct TriggerDelivery {
    pub arrival: Option<Arrival>,
    depth: u32,
    /// It has been received or repeated, and not acted on since.
    pub is_pending: bool,
    is_by_hand: bool,
    has_started: bool,
    declined: Option<DeclineCause>,
}

aggregate!(TriggerDelivery, "trigger_delivery", TriggerDeliveryCommand, TriggerDeliveryEvent);

impl TriggerDelivery {
    pub fn stream(id: &TriggerDeliveryId) -> StreamId<Self> {
        StreamId::new(id.as_str(), None)
    }

    pub fn not_found() -> CommandError {
        CommandError::NotFound(problem::no_such_thing("delivery"))
    }

    /// Why it must start nothing, if so. Only the filters hold back a delivery that a person has sent again.
    pub fn objection(
        &self,
        spec: &TriggerSpec,
        payload: &Payload,
        started_lately: u32,
    ) -> Option<(DeclineCause, Problem)> {
        let is_ping = matches!(&self.arrival, Some(Arrival::Request { event: Some(event), .. }) if event == "ping");
        if is_ping {
            Some((DeclineCause::Filtered, problem::delivery_is_ping()))
        } else if let Some(filter) = spec.filters.iter().find(|filter| !filter.accepts(payload)) {
            Some((DeclineCause::Filtered, problem::delivery_filtered(&filter.path)))
        } else if self.is_by_hand {
            None
        } else if !spec.enabled {
            Some((DeclineCause::Paused, problem::trigger_paused()))
        } else if self.depth > MAX_CHAIN_DEPTH {
            Some((DeclineCause::TooDeep, problem::trigger_chain_too_deep(MAX_CHAIN_DEPTH)))
        } else if started_lately >= spec.per_minute {
            Some((DeclineCause::RateLimited, problem::trigger_rate_limited(spec.per_minute)))
        } else {
            None
        }
    }

    fn decide(&self, command: TriggerDeliveryCommand) -> Result<Vec<TriggerDeliveryEvent>, CommandError> {
        use {DeclineCause as Cause, TriggerDeliveryCommand as C, TriggerDeliveryEvent as E};
        let event = match command {
            C::Receive { trigger, arrival, depth } if self.arrival.is_none() => {
                Some(E::Received { trigger, arrival, depth })
            }
            // Its sender was told of an error, and tries again.
            C::Receive { arrival: Arrival::Request { .. }, .. } => {
                let was_refused = matches!(self.declined, Some(Cause::Paused | Cause::RateLimited | Cause::Failed));
                (was_refused && !self.has_started).then_some(E::Repeated { by_hand: false })
            }
            C::Receive { .. } => None,
            C::SendAgain if self.arrival.is_none() => return Err(Self::not_found()),
            C::SendAgain => (!self.is_pending).then_some(E::Repeated { by_hand: true }),
            C::Start(work) => self.is_pending.then_some(E::Started { work }),
            C::Decline(cause, why) => self.is_pending.then(|| E::Declined { cause, reason: why.to_string() }),
        };
        Ok(Vec::from_iter(event))
    }

    fn evolve(&mut self, event: TriggerDeliveryEvent) {
        use TriggerDeliveryEvent as E;
        self.is_pending = matches!(event, E::Received { .. } | E::Repeated { .. });
        self.declined = None;
        match event {
            E::Received { arrival, depth, .. } => (self.arrival, self.depth) = (Some(arrival), depth),
            E::Repeated { by_hand } => self.is_by_hand = by_hand,
            E::Started { .. } => self.has_started = true,
            E::Declined { cause, .. } => self.declined = Some(cause),
        }
    }
}
