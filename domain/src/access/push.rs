//! The notifications of one login, by Web Push. Its address and keys are a secret.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::aggregate::aggregate;
use crate::event::events;
use crate::{CommandError, Language, LoginId, StreamId};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct PushOptions {
    /// Commands, questions and titles are shown, on the lock screen too.
    pub shows_text: bool,
    pub language: Language,
}

events! {
    pub enum PushEvent, PushEventType {
        "push.subscribed" => Subscribed { options: PushOptions },
        /// The user has turned notifications off, or the push service has dropped the device.
        "push.unsubscribed" => Unsubscribed {},
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct PushSubscription {
    pub options: Option<PushOptions>,
}

aggregate!(PushSubscription, "push", Option<PushOptions>, PushEvent);

impl PushSubscription {
    pub fn stream(login: &LoginId) -> StreamId<Self> {
        StreamId::new(login.as_str(), None)
    }

    pub fn secret_id(login: &LoginId) -> String {
        format!("push:{login}")
    }

    /// A subscription is recorded even with the same options, because its address may be new.
    fn decide(&self, options: Option<PushOptions>) -> Result<Vec<PushEvent>, CommandError> {
        Ok(match options {
            Some(options) => vec![PushEvent::Subscribed { options }],
            None => Vec::from_iter(self.options.map(|_| PushEvent::Unsubscribed {})),
        })
    }

    fn evolve(&mut self, event: PushEvent) {
        self.options = if let PushEvent::Subscribed { options } = event { Some(options) } else { None };
    }
}
