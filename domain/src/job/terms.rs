//! What a job does, and when.

use std::time::Duration;

use chrono_tz::Tz;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::schedule::{Schedule, zone};
use crate::aggregate::{name, within};
use crate::dispatch::{DEFAULT_STEP_SECONDS, Strategy};
use crate::redaction::MARK;
use crate::session::MAX_MODEL;
use crate::{AgentId, CrewId, Millis, Refusal};

const MAX_NAME: usize = 200;
pub(crate) const DERIVED_NAME: usize = 50;
const MAX_PROMPT: usize = 100_000;
const MAX_SCRIPT: usize = 20_000;
const MAX_LISTED: usize = 20;
const MAX_SECONDS: u64 = 24 * 60 * 60;
/// A single time may be this far gone, as it may have been typed a moment ago.
const JUST_PAST: Duration = Duration::from_secs(120);

/// The channel that is only the run history.
pub const LOCAL: &str = "local";

/// What becomes of times that were due while Studio was down.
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
pub struct Terms {
    pub name: String,
    pub prompt: String,
    pub schedule: Schedule,
    pub timezone: String,
    pub catch_up: CatchUp,
    /// Each is `local`, a channel's id, or a kind, which stands for every channel of that kind.
    pub deliver: Vec<String>,
    pub skills: Vec<String>,
    /// How many runs it has in all.
    pub repeat: Option<u64>,
    pub script: Option<String>,
    pub timeout_seconds: u64,
    pub backend: Option<String>,
    pub model: Option<String>,
    pub agent: Option<AgentId>,
    /// The prompt is then the goal of a dispatch.
    pub crew: Option<CrewId>,
    pub strategy: Strategy,
}

impl Terms {
    pub fn new(prompt: String, schedule: Schedule, zone: Tz) -> Self {
        Self {
            name: String::new(),
            prompt,
            schedule,
            timezone: zone.name().to_owned(),
            catch_up: CatchUp::default(),
            deliver: vec![LOCAL.to_owned()],
            skills: Vec::new(),
            repeat: None,
            script: None,
            timeout_seconds: DEFAULT_STEP_SECONDS,
            backend: None,
            model: None,
            agent: None,
            crew: None,
            strategy: Strategy::default(),
        }
    }

    pub fn zone(&self) -> Tz {
        zone(&self.timezone).unwrap_or(Tz::UTC)
    }

    pub fn time_limit(&self) -> Duration {
        Duration::from_secs(self.timeout_seconds)
    }

    /// For a schedule that has just been given.
    pub fn first_due(&self, now: Millis) -> Result<Option<Millis>, Refusal> {
        match self.schedule {
            Schedule::Once { at } if at + JUST_PAST < now => {
                Err(Refusal::Invalid(format!("schedule: {} has passed", self.schedule.written(self.zone()))))
            }
            Schedule::Once { at } => Ok(Some(at)),
            _ => Ok(self.due_after(now)),
        }
    }

    pub(super) fn due_after(&self, time: Millis) -> Option<Millis> {
        self.schedule.times_after(time, self.zone()).next()
    }

    /// The first field, by its name in the API, that differs and that the gateway's scheduler has no use for.
    pub fn beyond_gateway(&self, base: &Self) -> Option<&'static str> {
        let fields = [
            ("timezone", self.timezone != base.timezone),
            ("catchUp", self.catch_up != base.catch_up),
            ("pre_run_script", self.script != base.script),
            ("timeoutSeconds", self.timeout_seconds != base.timeout_seconds),
            ("backendOverride", self.backend != base.backend),
            ("model", self.model != base.model),
            ("agentId", self.agent != base.agent),
            ("crewId", self.crew != base.crew),
        ];
        fields.into_iter().find_map(|(name, differs)| differs.then_some(name))
    }

    /// What has been redacted here is still at the gateway, and must not come back.
    pub fn redacted_like(mut self, known: &Self) -> Self {
        for (ours, theirs) in [(&known.name, &mut self.name), (&known.prompt, &mut self.prompt)] {
            if ours.contains(MARK) && ours.split(MARK).all(|kept| theirs.contains(kept)) {
                theirs.clone_from(ours);
            }
        }
        self
    }

    pub fn checked(self) -> Result<Self, Refusal> {
        let invalid = |why: &str| Err(Refusal::Invalid(why.into()));
        let prompt = name("prompt", Some(self.prompt), MAX_PROMPT)?.unwrap_or_default();
        let (skills, mut deliver) = (listed("skills", self.skills)?, listed("deliver", self.deliver)?);
        deliver.extend(deliver.is_empty().then(|| LOCAL.to_owned()));
        let gist = || {
            let source = prompt.lines().chain(skills.iter().map(String::as_str)).next().unwrap_or_default();
            source.chars().take(DERIVED_NAME).collect::<String>().trim_end().to_owned()
        };
        // A shell takes a carriage return or a byte order mark for part of a command.
        let script = self.script.map(|script| script.trim_start_matches('\u{feff}').replace("\r\n", "\n"));
        let terms = Self {
            name: name("name", Some(self.name), MAX_NAME)?.unwrap_or_else(gist),
            timezone: zone(&self.timezone)?.name().to_owned(),
            script: name("pre_run_script", script, MAX_SCRIPT)?,
            backend: name("backendOverride", self.backend, MAX_NAME)?,
            model: name("model", self.model, MAX_MODEL)?,
            prompt,
            skills,
            deliver,
            ..self
        };
        let has_own_worker = terms.backend.is_some() || terms.model.is_some() || terms.agent.is_some();
        match terms {
            _ if terms.prompt.is_empty() && terms.skills.is_empty() => invalid("prompt is required"),
            Self { repeat: Some(0), .. } => invalid("repeat must be 1 or more"),
            _ if !(1..=MAX_SECONDS).contains(&terms.timeout_seconds) => {
                invalid(&format!("timeoutSeconds must be 1 to {MAX_SECONDS}"))
            }
            Self { crew: Some(_), .. } if has_own_worker || !terms.skills.is_empty() => {
                invalid("crewId: a crew brings its own backends, models, agents and skills")
            }
            _ => Ok(terms),
        }
    }
}

/// Trimmed, and each once.
fn listed(field: &str, items: Vec<String>) -> Result<Vec<String>, Refusal> {
    if items.len() > MAX_LISTED {
        return Err(Refusal::Invalid(format!("{field} has {} entries; the limit is {MAX_LISTED}", items.len())));
    }
    let mut kept = Vec::new();
    for item in items.iter().map(|item| item.trim().to_owned()) {
        within(field, &item, MAX_NAME)?;
        kept.extend((!item.is_empty() && !kept.contains(&item)).then_some(item));
    }
    Ok(kept)
}
