//! Messages for a turn that is already running.

use serde::{Deserialize, Serialize};

use super::prompt::MAX_TEXT;
use super::{Run, RunEvent};
use crate::aggregate::trimmed_name;
use crate::gate::record::CallKey;
use crate::{CommandError, problem};

const MAX_STEERS: usize = 100;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Steer {
    pub text: String,
    /// The model call that first had it.
    pub delivered_with: Option<CallKey>,
}

impl Run {
    /// The messages that the model has not been given, as one text. When the turn ends, it becomes the next message.
    pub fn undelivered_steers(&self) -> Option<String> {
        let waiting = self.steers.iter().filter(|steer| steer.delivered_with.is_none());
        waiting.map(|steer| steer.text.clone()).reduce(|all, text| format!("{all}\n\n{text}"))
    }

    pub(super) fn steer(&self, text: String) -> Result<RunEvent, CommandError> {
        if self.steers.len() >= MAX_STEERS {
            return Err(CommandError::Conflict(problem::too_many_steers(MAX_STEERS)));
        }
        // Together they must still fit in one message, with a blank line after each.
        let used = self.undelivered_steers().map_or(0, |waiting| waiting.chars().count() + 2);
        let text = trimmed_name("message", Some(text), MAX_TEXT.saturating_sub(used))?;
        let text = text.ok_or_else(|| CommandError::Invalid(problem::required("message")))?;
        Ok(RunEvent::SteerSent { steer: self.steers.len(), text })
    }

    pub(super) fn deliver_steers(&self, call: &CallKey, message: u32) -> Vec<RunEvent> {
        let waiting = self.steers.iter().enumerate().filter(|(_, steer)| steer.delivered_with.is_none());
        waiting.map(|(steer, _)| RunEvent::SteerDelivered { steer, call: call.clone(), message }).collect()
    }
}
