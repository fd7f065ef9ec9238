//! The gateway's own scheduler.

use chrono::{DateTime, FixedOffset};
use reqwest::{Method, StatusCode};
use serde::Deserialize;
use serde_json::{Value, json};
use studio_domain::job::{Schedule, Sighting, Terms, Tz, zone_with};
use studio_domain::run::{Cause, Failure};
use studio_domain::{JobId, Millis};

use super::api::optional;
use super::{Gateway, Listed};
use crate::http::{self, HttpError};

/// What a job can have there that Studio's scheduler has no equal of.
const PECULIAR: [&str; 6] = ["script", "no_agent", "context_from", "workdir", "enabled_toolsets", "base_url"];

/// A job as the gateway gives it. People edit its file, so every field may be missing or of another type.
#[derive(Debug, Clone, Deserialize)]
pub struct GatewayJob(Value);

fn time(written: &Value) -> Option<DateTime<FixedOffset>> {
    DateTime::parse_from_rfc3339(written.as_str()?).ok()
}

fn millis(written: &Value) -> Option<Millis> {
    time(written).map(|time| Millis(time.timestamp_millis()))
}

/// Hermes takes the day or the weekday even if one is like `*/2`, where cron would want both.
fn as_cron(expr: &str) -> String {
    match expr.split_whitespace().collect::<Vec<_>>()[..] {
        [minute, hour, day, month, weekday] if day != "*" && weekday != "*" => {
            format!("{minute} {hour} {} {month} {}", day.replace('*', "1-31"), weekday.replace('*', "0-6"))
        }
        _ => expr.to_owned(),
    }
}

impl GatewayJob {
    fn text(&self, field: &str) -> Option<String> {
        self.0[field].as_str().filter(|text| !text.is_empty()).map(str::to_owned)
    }

    /// A list, or a text with commas.
    fn list(&self, field: &str) -> Vec<String> {
        let items = self.0[field].as_array().map_or(std::slice::from_ref(&self.0[field]), Vec::as_slice);
        items
            .iter()
            .filter_map(Value::as_str)
            .flat_map(|text| text.split(','))
            .map(|item| item.trim().to_owned())
            .collect()
    }

    pub fn id(&self) -> JobId {
        JobId::new(self.text("id").unwrap_or_default())
    }

    /// The gateway tells its zone only by the offset of its times.
    pub fn terms(&self, likely: Tz) -> Option<Terms> {
        let written = &self.0["schedule"];
        let schedule = match written["kind"].as_str()? {
            "cron" => Schedule::Cron { expr: as_cron(written["expr"].as_str()?) },
            "interval" => Schedule::Interval { minutes: written["minutes"].as_u64()?.try_into().ok()? },
            _ => Schedule::Once { at: millis(&written["run_at"])? },
        };
        let zone_at = |time: DateTime<FixedOffset>| {
            zone_with(time.offset().local_minus_utc(), Millis(time.timestamp_millis()), likely)
        };
        let is_once = matches!(schedule, Schedule::Once { .. });
        let stamp = time(&self.0["next_run_at"]).filter(|_| !is_once).or(time(&self.0["created_at"]));
        Some(Terms {
            name: self.text("name").or(self.text("id"))?,
            deliver: self.list("deliver"),
            skills: self.list("skills"),
            repeat: self.0["repeat"]["times"].as_u64().filter(|times| *times > 0 && !is_once),
            model: self.text("model"),
            ..Terms::new(self.text("prompt").unwrap_or_default(), schedule, stamp.map_or(likely, zone_at))
        })
    }

    pub fn is_paused(&self) -> bool {
        self.0["state"] == "paused" || (self.0["enabled"] == false && self.0["state"] != "completed")
    }

    pub fn is_running(&self) -> bool {
        matches!(self.0["latest_execution"]["status"].as_str(), Some("claimed" | "running"))
            || self.0["run_claim"].is_object()
    }

    pub fn sighting(&self) -> Sighting {
        Sighting {
            next: millis(&self.0["next_run_at"]),
            runs: self.0["repeat"]["completed"].as_u64().unwrap_or(0),
            delivery_error: self.text("last_delivery_error"),
            made_for: self.text("model_snapshot").filter(|_| self.text("model").is_none()),
            gone: false,
        }
    }

    /// When it ended, and its error.
    pub fn last_run(&self) -> Option<(Millis, Option<String>)> {
        let error = || self.text("last_error").unwrap_or_else(|| "The gateway gives no reason.".into());
        let has_failed = matches!(self.0["last_status"].as_str(), Some("error" | "blocked_config"));
        Some((millis(&self.0["last_run_at"])?, has_failed.then(error)))
    }

    pub fn peculiarity(&self) -> Option<&'static str> {
        let unset = [Value::Null, json!(false), json!(""), json!([])];
        PECULIAR.into_iter().find(|field| !unset.contains(&self.0[field]))
    }

    /// The platform and chat that `origin` stands for in its `deliver`, unless it was made over HTTP.
    pub fn origin(&self) -> Option<String> {
        let (platform, chat) = (self.0["origin"]["platform"].as_str()?, &self.0["origin"]["chat_id"]);
        (platform != "api_server").then(|| format!("{platform}:{}", crate::lenient::plain(chat)))
    }
}

/// The fields that differ. `runs` is how many it has had.
fn body(terms: &Terms, old: Option<(&Terms, u64)>) -> Value {
    let fields = |terms: &Terms| {
        // A change stores `repeat` as it is given, and a bare number there breaks the job.
        let repeat = old.map_or(json!(terms.repeat), |(_, runs)| json!({ "times": terms.repeat, "completed": runs }));
        [
            ("name", json!(terms.name)),
            ("prompt", json!(terms.prompt)),
            ("schedule", json!(terms.schedule.written(terms.zone()))),
            ("deliver", json!(terms.deliver.join(","))),
            ("skills", json!(terms.skills)),
            ("repeat", repeat),
        ]
    };
    let known = old.map(|(old, _)| fields(old));
    fields(terms)
        .into_iter()
        .filter(|field| field.0 == "name" || known.as_ref().is_none_or(|known| !known.contains(field)))
        .collect()
}

impl Gateway {
    /// Paused ones too.
    pub async fn jobs(&self) -> Result<Vec<GatewayJob>, Failure> {
        #[derive(Deserialize)]
        struct List {
            jobs: Vec<GatewayJob>,
        }
        let request = self.api.0.request(Method::GET, &["api", "jobs"]).query(&[("include_disabled", "true")]);
        Ok(http::json::<List>(request).await.map_err(|error| self.explain(error))?.jobs)
    }

    pub async fn create_job(&self, terms: &Terms) -> Result<GatewayJob, Failure> {
        self.job_call(Method::POST, &["api", "jobs"], body(terms, None)).await
    }

    pub async fn change_job(&self, id: &JobId, terms: &Terms, old: &Terms, runs: u64) -> Result<GatewayJob, Failure> {
        self.job_call(Method::PATCH, &["api", "jobs", id.as_str()], body(terms, Some((old, runs)))).await
    }

    /// `pause`, `resume` or `run`.
    pub async fn act_on_job(&self, id: &JobId, action: &str) -> Result<GatewayJob, Failure> {
        self.job_call(Method::POST, &["api", "jobs", id.as_str(), action], json!({})).await
    }

    pub async fn delete_job(&self, id: &JobId) -> Result<(), Failure> {
        let deleted = http::send(self.api.0.request(Method::DELETE, &["api", "jobs", id.as_str()])).await;
        optional(deleted).map(drop).map_err(|error| self.explain(error))
    }

    /// The conversations of the job's runs that began after a time.
    pub async fn job_conversations(&self, id: &JobId, after: Millis) -> Result<Vec<Listed>, Failure> {
        let listing = self.api.sessions(&[("source", "cron")], |oldest| oldest.active_at() > after);
        let (prefix, mut found) = (format!("cron_{id}_"), listing.await.map_err(|error| self.explain(error))?);
        found.retain(|listed| listed.root().starts_with(&prefix) && listed.started_at() > after);
        Ok(found)
    }

    async fn job_call(&self, method: Method, path: &[&str], body: Value) -> Result<GatewayJob, Failure> {
        match self.api.call(method, path, &body).await {
            Ok(mut reply) => Ok(GatewayJob(reply["job"].take())),
            // It answers a bad schedule with a 500.
            Err(HttpError::Status { status: StatusCode::BAD_REQUEST | StatusCode::INTERNAL_SERVER_ERROR, message }) => {
                Err(Failure::new(Cause::Rejected, format!("the gateway refused it: {message}")))
            }
            Err(error) => Err(self.explain(error)),
        }
    }
}
