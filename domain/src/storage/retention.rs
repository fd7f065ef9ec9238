//! How long chats, model requests and checkpoints are kept.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::aggregate::fact_stream;
use crate::event::events;
use crate::{CommandError, Millis, StreamId, problem};

const MAX_DAYS: u32 = 36_500;
const DAY_MS: i64 = 24 * 60 * 60 * 1000;

/// Each age is from 1 to 36,500 days. Null keeps that kind for ever.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct RetentionPolicy {
    /// Counted from a chat's last turn.
    pub chat_days: Option<u32>,
    pub model_request_days: Option<u32>,
    pub checkpoint_days: Option<u32>,
}

impl RetentionPolicy {
    pub fn checked(self) -> Result<Self, CommandError> {
        let ages = [
            ("chatDays", self.chat_days),
            ("modelRequestDays", self.model_request_days),
            ("checkpointDays", self.checkpoint_days),
        ];
        match ages.into_iter().find(|(_, days)| days.is_some_and(|days| !(1..=MAX_DAYS).contains(&days))) {
            Some((field, _)) => Err(CommandError::Invalid(problem::not_from_to(field, 1, MAX_DAYS))),
            None => Ok(self),
        }
    }

    pub fn is_off(self) -> bool {
        self == Self::default()
    }
}

pub fn days_before(now: Millis, days: u32) -> Millis {
    Millis(now.0 - i64::from(days) * DAY_MS)
}

/// How much is past its age.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ExpiredCounts {
    pub chats: u64,
    pub model_requests: u64,
    pub checkpoints: u64,
}

events! {
    pub enum RetentionEvent, RetentionEventType {
        "retention.set" => Set { policy: RetentionPolicy },
        /// The end of one pass, which comes after each change of the policy and once a day.
        "retention.applied" => Applied { erased: ExpiredCounts },
    }
}

fact_stream!(Retention, "retention", RetentionEvent);

impl Retention {
    pub fn stream() -> StreamId<Self> {
        StreamId::new("retention", None)
    }
}
