//! What a job does, and when.

use std::time::Duration;

use chrono_tz::Tz;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::schedule::{Schedule, parse_timezone};
use crate::aggregate::{check_length, trimmed_name};
use crate::chat::session::MAX_MODEL;
use crate::gate::mode::Mode;
use crate::history::redaction::REDACTION_MARKER;
use crate::teams::dispatch::{DEFAULT_STEP_SECONDS, Strategy};
use crate::{AgentId, CommandError, CrewId, Millis, ProjectId, problem};

const MAX_NAME: usize = 200;
/// A job without a name is named by this many characters of its prompt.
pub(crate) const DERIVED_NAME_LENGTH: usize = 50;
const MAX_PROMPT: usize = 100_000;
const MAX_SCRIPT: usize = 20_000;
const MAX_LIST_ITEMS: usize = 20;
const MAX_SECONDS: u64 = 24 * 60 * 60;
const MAX_WAIT_SECONDS: u64 = 366 * MAX_SECONDS;
/// A one-off time may be this far in the past, because it may have been typed a moment ago.
const PAST_TIME_TOLERANCE: Duration = Duration::from_secs(120);

/// The channel name that means no delivery: the result is kept only in the run history.
pub const LOCAL_CHANNEL: &str = "local";

/// What happens to runs that were due while Studio was down.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum CatchUp {
    Skip,
    /// The last of them runs late.
    #[default]
    Once,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct JobSpec {
    pub name: String,
    pub prompt: String,
    pub schedule: Schedule,
    pub timezone: String,
    pub catch_up: CatchUp,
    /// Each is `local`, a channel's id, or a kind, which stands for every channel of that kind.
    pub deliver: Vec<String>,
    pub skills: Vec<String>,
    /// The total number of runs, if it is limited.
    pub repeat: Option<u64>,
    pub script: Option<String>,
    pub timeout_seconds: u64,
    pub backend: Option<String>,
    pub model: Option<String>,
    pub agent: Option<AgentId>,
    /// If set, the prompt is the goal of a dispatch to this crew.
    pub crew: Option<CrewId>,
    pub strategy: Strategy,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mode: Option<Mode>,
    /// How long a run may wait for a person each time. Its wait also ends when the job is next due.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wait_seconds: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<ProjectId>,
}

impl JobSpec {
    pub fn new(prompt: String, schedule: Schedule, zone: Tz) -> Self {
        Self {
            name: String::new(),
            prompt,
            schedule,
            timezone: zone.name().to_owned(),
            catch_up: CatchUp::default(),
            deliver: vec![LOCAL_CHANNEL.to_owned()],
            skills: Vec::new(),
            repeat: None,
            script: None,
            timeout_seconds: DEFAULT_STEP_SECONDS,
            backend: None,
            model: None,
            agent: None,
            crew: None,
            strategy: Strategy::default(),
            mode: None,
            wait_seconds: None,
            project: None,
        }
    }

    pub fn zone(&self) -> Tz {
        parse_timezone(&self.timezone).unwrap_or(Tz::UTC)
    }

    pub fn time_limit(&self) -> Duration {
        Duration::from_secs(self.timeout_seconds)
    }

    /// The first due time of a schedule that has just been set. Fails if a one-off time has passed.
    pub fn first_due(&self, now: Millis) -> Result<Option<Millis>, CommandError> {
        match self.schedule {
            Schedule::Once { at } if at + PAST_TIME_TOLERANCE < now => {
                Err(CommandError::Invalid(problem::time_passed(self.schedule.to_text(self.zone())).about("schedule")))
            }
            Schedule::Once { at } => Ok(Some(at)),
            _ => Ok(self.due_after(now)),
        }
    }

    pub(super) fn due_after(&self, time: Millis) -> Option<Millis> {
        self.schedule.times_after(time, self.zone()).next()
    }

    /// The API name of the first field that differs from `base` and that the gateway's scheduler does not support.
    pub fn unsupported_at_gateway(&self, base: &Self) -> Option<&'static str> {
        let fields = [
            ("timezone", self.timezone != base.timezone),
            ("catchUp", self.catch_up != base.catch_up),
            ("pre_run_script", self.script != base.script),
            ("timeoutSeconds", self.timeout_seconds != base.timeout_seconds),
            ("backendOverride", self.backend != base.backend),
            ("model", self.model != base.model),
            ("agentId", self.agent != base.agent),
            ("crewId", self.crew != base.crew),
            ("mode", self.mode.is_some_and(|mode| mode != Mode::Full)),
            ("waitSeconds", self.wait_seconds.is_some()),
            ("projectId", self.project.is_some()),
        ];
        fields.into_iter().find_map(|(name, differs)| differs.then_some(name))
    }

    /// Keeps the redactions in `known`. The gateway still has the original text, and a sync must not bring it back.
    pub fn keeping_redactions_of(mut self, known: &Self) -> Self {
        for (ours, theirs) in [(&known.name, &mut self.name), (&known.prompt, &mut self.prompt)] {
            if ours.contains(REDACTION_MARKER) && ours.split(REDACTION_MARKER).all(|kept| theirs.contains(kept)) {
                theirs.clone_from(ours);
            }
        }
        self
    }

    pub fn validated(self) -> Result<Self, CommandError> {
        let prompt = trimmed_name("prompt", Some(self.prompt), MAX_PROMPT)?.unwrap_or_default();
        let skills = clean_list("skills", self.skills)?;
        let mut deliver = clean_list("deliver", self.deliver)?;
        if deliver.is_empty() {
            deliver.push(LOCAL_CHANNEL.to_owned());
        }
        let derive_name = || {
            let source = prompt.lines().chain(skills.iter().map(String::as_str)).next().unwrap_or_default();
            source.chars().take(DERIVED_NAME_LENGTH).collect::<String>().trim_end().to_owned()
        };
        // A shell takes a carriage return or a byte order mark for part of a command.
        let script = self.script.map(|script| script.trim_start_matches('\u{feff}').replace("\r\n", "\n"));
        let spec = Self {
            name: trimmed_name("name", Some(self.name), MAX_NAME)?.unwrap_or_else(derive_name),
            timezone: parse_timezone(&self.timezone)?.name().to_owned(),
            script: trimmed_name("pre_run_script", script, MAX_SCRIPT)?,
            backend: trimmed_name("backendOverride", self.backend, MAX_NAME)?,
            model: trimmed_name("model", self.model, MAX_MODEL)?,
            prompt,
            skills,
            deliver,
            ..self
        };
        let has_own_worker = spec.backend.is_some() || spec.model.is_some() || spec.agent.is_some();
        match spec {
            _ if spec.prompt.is_empty() && spec.skills.is_empty() => {
                Err(CommandError::Invalid(problem::is_required("prompt")))
            }
            Self { repeat: Some(0), .. } => Err(CommandError::Invalid(problem::repeat_too_small())),
            _ if !(1..=MAX_SECONDS).contains(&spec.timeout_seconds) => {
                Err(CommandError::Invalid(problem::out_of_range("timeoutSeconds", MAX_SECONDS)))
            }
            Self { wait_seconds: Some(seconds), .. } if !(1..=MAX_WAIT_SECONDS).contains(&seconds) => {
                Err(CommandError::Invalid(problem::out_of_range("waitSeconds", MAX_WAIT_SECONDS)))
            }
            Self { crew: Some(_), .. } if has_own_worker || !spec.skills.is_empty() => {
                Err(CommandError::Invalid(problem::crew_has_own_workers().about("crewId")))
            }
            _ => Ok(spec),
        }
    }
}

/// Trims the items, and drops those that are empty or repeated.
fn clean_list(field: &str, items: Vec<String>) -> Result<Vec<String>, CommandError> {
    if items.len() > MAX_LIST_ITEMS {
        return Err(CommandError::Invalid(problem::too_many_entries(field, items.len(), MAX_LIST_ITEMS)));
    }
    let mut kept = Vec::new();
    for item in items.iter().map(|item| item.trim().to_owned()) {
        check_length(field, &item, MAX_NAME)?;
        if !item.is_empty() && !kept.contains(&item) {
            kept.push(item);
        }
    }
    Ok(kept)
}
