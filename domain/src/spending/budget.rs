//! A limit on what runs may use. Once a budget is used up, no further run starts in its scope, and no further model
//! call at the gate.

use chrono::{DateTime, Datelike, NaiveTime, TimeDelta};
use chrono_tz::Tz;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::UserId;
use crate::aggregate::{aggregate, trimmed_name};
use crate::chat::session::Team;
use crate::event::events;
use crate::{BudgetId, CommandError, Millis, Price, ProjectId, SessionKey, StreamId, problem};

const WARNING_SHARE: f64 = 0.8;
/// Sums of prices are not exact. This keeps a sum that should reach a limit from falling just short of it.
const ROUNDING_TOLERANCE: f64 = 1e-9;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = BudgetScope)]
pub enum BudgetScope {
    Global,
    Session,
    Crew,
    Mission,
    Job,
    Project,
    /// All the turns of one person.
    User,
    /// All replays, with those of suites and the judging of their replies.
    Replays,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = BudgetPeriod)]
pub enum BudgetPeriod {
    Day,
    Month,
    Total,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct BudgetLimit {
    pub scope: BudgetScope,
    /// The session's key, or the id of the crew, mission, job, project or user.
    #[schema(required)]
    pub scope_id: Option<String>,
    pub period: BudgetPeriod,
    /// The IANA time zone in which the budget's days begin.
    pub timezone: String,
    #[schema(required)]
    pub limit_usd: Option<f64>,
    /// Counts input, output, cache-read and cache-write tokens.
    #[schema(required)]
    pub limit_tokens: Option<u64>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct BudgetUsage {
    pub tokens: u64,
    /// `None` if no run's cost is known.
    pub usd: Option<f64>,
    /// The number of runs whose cost is unknown, and so missing from `usd`.
    pub uncosted_runs: u64,
}

impl BudgetUsage {
    /// The most that this many calls to a model can use. Without a price, they can cost anything.
    pub fn at_most(calls: u64, window: u64, price: Option<Price>) -> Self {
        let tokens = calls.saturating_mul(window);
        let highest_rate = |price: Price| price.input.max(price.output).max(price.cache_write) / 1e6;
        let usd = price.map_or(f64::INFINITY, |price| tokens as f64 * highest_rate(price));
        Self { tokens, usd: Some(usd), uncosted_runs: 0 }
    }

    pub fn plus(self, other: Self) -> Self {
        Self {
            tokens: self.tokens.saturating_add(other.tokens),
            usd: self.usd.into_iter().chain(other.usd).reduce(|sum, usd| sum + usd),
            uncosted_runs: self.uncosted_runs + other.uncosted_runs,
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = BudgetLevel)]
pub enum BudgetLevel {
    #[default]
    Ok,
    Warning,
    Exhausted,
}

/// Why a run does not start or go on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct BudgetHold {
    pub budget_id: BudgetId,
    pub scope: BudgetScope,
    pub period: BudgetPeriod,
    /// Set if the run is held because this model has no price, and not because the budget is used up.
    #[schema(required)]
    pub unpriced_model: Option<String>,
}

impl BudgetHold {
    pub fn reason(&self) -> String {
        let (period, or_next_period) = match self.period {
            BudgetPeriod::Day => ("daily ", ", or tomorrow"),
            BudgetPeriod::Month => ("monthly ", ", or next month"),
            BudgetPeriod::Total => ("", ""),
        };
        let scope = match self.scope {
            BudgetScope::Global => "all runs",
            BudgetScope::Session => "this session",
            BudgetScope::Crew => "this crew",
            BudgetScope::Mission => "this mission",
            BudgetScope::Job => "this job",
            BudgetScope::Project => "this project",
            BudgetScope::User => "this person",
            BudgetScope::Replays => "replays and tests",
        };
        match &self.unpriced_model {
            Some(model) => format!(
                "{model} has no price, so the {period}budget for {scope} cannot count it. \
                 This run starts when the model is given a price or marked as free."
            ),
            None => format!(
                "The {period}budget for {scope} is used up. This run starts when its limit is raised{or_next_period}."
            ),
        }
    }
}

impl BudgetLimit {
    pub fn covers_project(&self, project: &ProjectId) -> bool {
        self.scope == BudgetScope::Project && self.scope_id.as_deref() == Some(project.as_str())
    }

    pub fn covers_user(&self, user: &UserId) -> bool {
        self.scope == BudgetScope::User && self.scope_id.as_deref() == Some(user.as_str())
    }

    pub fn covers(&self, session: &SessionKey, team: Option<&Team>) -> bool {
        let id = self.scope_id.as_deref();
        match (self.scope, team) {
            (BudgetScope::Global, _) => true,
            (BudgetScope::Session, _) => id == Some(session.as_str()),
            (BudgetScope::Crew, Some(team @ Team::Crew { .. }))
            | (BudgetScope::Mission, Some(team @ Team::Mission { .. }))
            | (BudgetScope::Job, Some(team @ Team::Job { .. })) => id == Some(team.id()),
            _ => false,
        }
    }

    /// The start of the period that contains `now`.
    pub fn period_start(&self, now: Millis) -> Millis {
        let start = || {
            let zone: Tz = self.timezone.parse().ok()?;
            let today = DateTime::from_timestamp_millis(now.0)?.with_timezone(&zone).date_naive();
            let day = match self.period {
                BudgetPeriod::Day => today,
                BudgetPeriod::Month => today.with_day(1)?,
                BudgetPeriod::Total => return None,
            };
            // Where the clocks go forward at midnight, the day begins later.
            let mut times = (0..24).map(|hours| day.and_time(NaiveTime::MIN) + TimeDelta::hours(hours));
            times.find_map(|time| time.and_local_timezone(zone).earliest())
        };
        Millis(start().map_or(0, |start| start.timestamp_millis()))
    }

    /// When the period that began at `since` ends, if it ever does.
    pub fn period_end(&self, since: Millis) -> Option<Millis> {
        let into_next_period = match self.period {
            BudgetPeriod::Day => TimeDelta::hours(36),
            BudgetPeriod::Month => TimeDelta::days(45),
            BudgetPeriod::Total => return None,
        };
        Some(self.period_start(Millis(since.0 + into_next_period.num_milliseconds())))
    }

    /// The fraction of the budget that is used: that of the dollar limit or of the token limit, whichever is larger.
    pub fn used_fraction(&self, spent: BudgetUsage) -> f64 {
        let pairs = [
            (spent.usd.unwrap_or(0.0), self.limit_usd),
            (spent.tokens as f64, self.limit_tokens.map(|limit| limit as f64)),
        ];
        let share = |(used, limit): (f64, Option<f64>)| limit.map(|limit| if limit > 0.0 { used / limit } else { 1.0 });
        pairs.into_iter().filter_map(share).fold(0.0, f64::max)
    }

    pub fn level(&self, spent: BudgetUsage) -> BudgetLevel {
        match self.used_fraction(spent) + ROUNDING_TOLERANCE {
            1.0.. => BudgetLevel::Exhausted,
            WARNING_SHARE.. => BudgetLevel::Warning,
            _ => BudgetLevel::Ok,
        }
    }

    pub fn validated(self) -> Result<Self, CommandError> {
        let scope_id = trimmed_name("scopeId", self.scope_id, 200)?;
        match (self.scope, &scope_id, Tz::from_str_insensitive(self.timezone.trim())) {
            (BudgetScope::Global | BudgetScope::Replays, Some(_), _) => {
                Err(CommandError::Invalid(problem::global_budget_with_scope_id().about("scopeId")))
            }
            (scope, None, _) if !matches!(scope, BudgetScope::Global | BudgetScope::Replays) => {
                Err(CommandError::Invalid(problem::required_for_scope("scopeId")))
            }
            (.., Err(_)) => Err(CommandError::Invalid(problem::bad_timezone())),
            _ if self.limit_usd.is_none() && self.limit_tokens.is_none() => {
                Err(CommandError::Invalid(problem::budget_without_limit()))
            }
            _ if self.limit_usd.is_some_and(|limit| limit < 0.0) => {
                Err(CommandError::Invalid(problem::negative_limit()))
            }
            (.., Ok(zone)) => Ok(Self { scope_id, timezone: zone.name().into(), ..self }),
        }
    }
}

events! {
    pub enum BudgetEvent, BudgetEventType {
        "budget.created"
            safe("cap.scopeId", "cap.timezone")
            => Created { #[serde(rename = "cap")] budget_limit: BudgetLimit },
        "budget.changed"
            safe("cap.scopeId", "cap.timezone")
            => Changed { #[serde(rename = "cap")] budget_limit: BudgetLimit },
        /// 80% of the budget is used, in the period that began at `since`.
        "budget.warned" => Warned { since: Millis },
        "budget.exhausted" => Exhausted { since: Millis },
        "budget.deleted" => Deleted {},
    }
}

#[derive(Debug, Clone)]
pub enum BudgetCommand {
    Create(BudgetLimit),
    Change(BudgetLimit),
    /// Records a warning or an exhaustion, each at most once in a period.
    CheckUsage {
        spent: BudgetUsage,
        since: Millis,
    },
    Delete,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Budget {
    budget_limit: Option<BudgetLimit>,
    /// The start of the last period in which a level was recorded, and that level.
    last_reported: (Millis, BudgetLevel),
}

aggregate!(Budget, "budget", BudgetCommand, BudgetEvent);

impl Budget {
    pub fn stream(id: &BudgetId) -> StreamId<Self> {
        StreamId::new(id.as_str(), None)
    }

    pub fn not_found() -> CommandError {
        CommandError::NotFound(problem::no_such_thing("budget"))
    }

    pub fn budget_limit(&self) -> Result<&BudgetLimit, CommandError> {
        self.budget_limit.as_ref().ok_or_else(Self::not_found)
    }

    fn decide(&self, command: BudgetCommand) -> Result<Vec<BudgetEvent>, CommandError> {
        use {BudgetCommand as C, BudgetEvent as E};
        let event = match (command, &self.budget_limit) {
            (C::Create(budget_limit), _) => Some(E::Created { budget_limit: budget_limit.validated()? }),
            (C::CheckUsage { .. }, None) => None,
            (_, None) => return Err(Self::not_found()),
            (C::Change(new), Some(old)) => {
                let budget_limit = new.validated()?;
                (budget_limit != *old).then_some(E::Changed { budget_limit })
            }
            (C::CheckUsage { spent, since }, Some(budget_limit)) => match budget_limit.level(spent) {
                level if since == self.last_reported.0 && level <= self.last_reported.1 => None,
                BudgetLevel::Ok => None,
                BudgetLevel::Warning => Some(E::Warned { since }),
                BudgetLevel::Exhausted => Some(E::Exhausted { since }),
            },
            (C::Delete, _) => Some(E::Deleted {}),
        };
        Ok(event.into_iter().collect())
    }

    fn evolve(&mut self, event: BudgetEvent) {
        match event {
            BudgetEvent::Created { budget_limit } | BudgetEvent::Changed { budget_limit } => {
                *self = Self { budget_limit: Some(budget_limit), ..Self::default() }
            }
            BudgetEvent::Warned { since } => self.last_reported = (since, BudgetLevel::Warning),
            BudgetEvent::Exhausted { since } => self.last_reported = (since, BudgetLevel::Exhausted),
            BudgetEvent::Deleted {} => self.budget_limit = None,
        }
    }
}
