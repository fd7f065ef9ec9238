//! A cap on what runs may use. At its limit no further run starts in its scope.

use chrono::{DateTime, Datelike, NaiveTime, TimeDelta};
use chrono_tz::Tz;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::aggregate::{aggregate, name};
use crate::event::events;
use crate::session::Team;
use crate::{BudgetId, Millis, Refusal, SessionKey, StreamId};

const WARNING: f64 = 0.8;
/// Sums of prices are not exact, and one that should meet a limit must not fall a hair short of it.
const ROUNDING: f64 = 1e-9;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = BudgetScope)]
pub enum Scope {
    Global,
    Session,
    Crew,
    Mission,
    Job,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = BudgetPeriod)]
pub enum Period {
    Day,
    Month,
    Total,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Cap {
    pub scope: Scope,
    /// The session's key, or the id of the crew, mission or job.
    #[schema(required)]
    pub scope_id: Option<String>,
    pub period: Period,
    /// The IANA zone in which its days begin.
    pub timezone: String,
    #[schema(required)]
    pub limit_usd: Option<f64>,
    /// Of all four kinds.
    #[schema(required)]
    pub limit_tokens: Option<u64>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Spent {
    pub tokens: u64,
    /// `None` if no run's cost is known.
    pub usd: Option<f64>,
    /// Those that `usd` leaves out.
    pub uncosted_runs: u64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = BudgetLevel)]
pub enum Level {
    #[default]
    Ok,
    Warning,
    Exhausted,
}

/// Why a queued run does not start.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Hold {
    pub budget_id: BudgetId,
    pub scope: Scope,
    pub period: Period,
    /// If the budget is not used up, but cannot count what this model costs.
    #[schema(required)]
    pub unpriced_model: Option<String>,
}

impl Hold {
    pub fn reason(&self) -> String {
        let (period, or) = match self.period {
            Period::Day => ("daily ", ", or tomorrow"),
            Period::Month => ("monthly ", ", or next month"),
            Period::Total => ("", ""),
        };
        let scope = match self.scope {
            Scope::Global => "all runs",
            Scope::Session => "this session",
            Scope::Crew => "this crew",
            Scope::Mission => "this mission",
            Scope::Job => "this job",
        };
        match &self.unpriced_model {
            Some(model) => format!(
                "{model} has no price, so the {period}budget for {scope} cannot count it. \
                 This run starts when the model is given a price or marked as free."
            ),
            None => format!("The {period}budget for {scope} is used up. This run starts when its limit is raised{or}."),
        }
    }
}

impl Cap {
    pub fn covers(&self, session: &SessionKey, team: Option<&Team>) -> bool {
        let id = self.scope_id.as_deref();
        match (self.scope, team) {
            (Scope::Global, _) => true,
            (Scope::Session, _) => id == Some(session.as_str()),
            (Scope::Crew, Some(team @ Team::Crew { .. }))
            | (Scope::Mission, Some(team @ Team::Mission { .. }))
            | (Scope::Job, Some(team @ Team::Job { .. })) => id == Some(team.id()),
            _ => false,
        }
    }

    /// When the period that `now` is in began.
    pub fn since(&self, now: Millis) -> Millis {
        let start = || {
            let zone: Tz = self.timezone.parse().ok()?;
            let today = DateTime::from_timestamp_millis(now.0)?.with_timezone(&zone).date_naive();
            let day = match self.period {
                Period::Day => today,
                Period::Month => today.with_day(1)?,
                Period::Total => return None,
            };
            // Where the clocks go forward at midnight, the day begins later.
            let mut times = (0..24).map(|hours| day.and_time(NaiveTime::MIN) + TimeDelta::hours(hours));
            times.find_map(|time| time.and_local_timezone(zone).earliest())
        };
        Millis(start().map_or(0, |start| start.timestamp_millis()))
    }

    /// When the period that began at `since` ends, if it ever does.
    pub fn until(&self, since: Millis) -> Option<Millis> {
        let into_the_next = match self.period {
            Period::Day => TimeDelta::hours(36),
            Period::Month => TimeDelta::days(45),
            Period::Total => return None,
        };
        Some(self.since(Millis(since.0 + into_the_next.num_milliseconds())))
    }

    /// The larger of the shares of its limits that have been used.
    pub fn share(&self, spent: Spent) -> f64 {
        let pairs = [
            (spent.usd.unwrap_or(0.0), self.limit_usd),
            (spent.tokens as f64, self.limit_tokens.map(|limit| limit as f64)),
        ];
        let share = |(used, limit): (f64, Option<f64>)| limit.map(|limit| if limit > 0.0 { used / limit } else { 1.0 });
        pairs.into_iter().filter_map(share).fold(0.0, f64::max)
    }

    pub fn level(&self, spent: Spent) -> Level {
        match self.share(spent) + ROUNDING {
            1.0.. => Level::Exhausted,
            WARNING.. => Level::Warning,
            _ => Level::Ok,
        }
    }

    fn checked(self) -> Result<Self, Refusal> {
        let invalid = |why: &str| Err(Refusal::Invalid(why.into()));
        let scope_id = name("scopeId", self.scope_id, 200)?;
        match (self.scope, &scope_id, Tz::from_str_insensitive(self.timezone.trim())) {
            (Scope::Global, Some(_), _) => invalid("scopeId: a global budget has none"),
            (scope, None, _) if scope != Scope::Global => invalid("scopeId is required for this scope"),
            (.., Err(_)) => invalid("timezone must be a name such as Europe/Paris"),
            _ if self.limit_usd.is_none() && self.limit_tokens.is_none() => {
                invalid("limitUsd or limitTokens is required")
            }
            _ if self.limit_usd.is_some_and(|limit| limit < 0.0) => invalid("limitUsd cannot be negative"),
            (.., Ok(zone)) => Ok(Self { scope_id, timezone: zone.name().into(), ..self }),
        }
    }
}

events! {
    pub enum BudgetEvent {
        "budget.created" => Created { cap: Cap },
        "budget.changed" => Changed { cap: Cap },
        /// Four fifths of it are used, in the period that began at `since`.
        "budget.warned" => Warned { since: Millis },
        "budget.exhausted" => Exhausted { since: Millis },
        "budget.deleted" => Deleted {},
    }
}

#[derive(Debug, Clone)]
pub enum BudgetCommand {
    Create(Cap),
    Change(Cap),
    /// Tells of a level once in each period.
    Note {
        spent: Spent,
        since: Millis,
    },
    Delete,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Budget {
    cap: Option<Cap>,
    /// The period that was last told of, and its level.
    told: (Millis, Level),
}

aggregate!(Budget, "budget", BudgetCommand, BudgetEvent);

impl Budget {
    pub fn stream(id: &BudgetId) -> StreamId<Self> {
        StreamId::new(id.as_str(), None)
    }

    pub fn not_found() -> Refusal {
        Refusal::NotFound("there is no such budget".into())
    }

    pub fn cap(&self) -> Result<&Cap, Refusal> {
        self.cap.as_ref().ok_or_else(Self::not_found)
    }

    fn decide(&self, command: BudgetCommand) -> Result<Vec<BudgetEvent>, Refusal> {
        use {BudgetCommand as C, BudgetEvent as E};
        let event = match (command, &self.cap) {
            (C::Create(cap), _) => Some(E::Created { cap: cap.checked()? }),
            (C::Note { .. }, None) => None,
            (_, None) => return Err(Self::not_found()),
            (C::Change(new), Some(old)) => Some(new.checked()?).filter(|new| new != old).map(|cap| E::Changed { cap }),
            (C::Note { spent, since }, Some(cap)) => match cap.level(spent) {
                level if since == self.told.0 && level <= self.told.1 => None,
                Level::Ok => None,
                Level::Warning => Some(E::Warned { since }),
                Level::Exhausted => Some(E::Exhausted { since }),
            },
            (C::Delete, _) => Some(E::Deleted {}),
        };
        Ok(event.into_iter().collect())
    }

    fn evolve(&mut self, event: BudgetEvent) {
        match event {
            BudgetEvent::Created { cap } | BudgetEvent::Changed { cap } => {
                *self = Self { cap: Some(cap), ..Self::default() }
            }
            BudgetEvent::Warned { since } => self.told = (since, Level::Warning),
            BudgetEvent::Exhausted { since } => self.told = (since, Level::Exhausted),
            BudgetEvent::Deleted {} => self.cap = None,
        }
    }
}
