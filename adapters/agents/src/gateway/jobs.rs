//! The gateway's own scheduler.

use chrono::{DateTime, FixedOffset};
use reqwest::{Method, StatusCode};
use serde::Deserialize;
use serde_json::{Value, json};
use studio_domain::chat::run::{Failure, FailureCause};
use studio_domain::gate::mode::Mode;
use studio_domain::jobs::job::{GatewayJobState, JobSpec, Schedule, Tz, timezone_with_offset};
use studio_domain::{JobId, Millis, problem};

use super::api::optional;
use crate::http::{self, HttpError};
use crate::{Gateway, ListedSession};

/// The settings of a gateway job that Studio's scheduler has no equivalent for.
const UNSUPPORTED_SETTINGS: [&str; 6] =
    ["script", "no_agent", "context_from", "workdir", "enabled_toolsets", "base_url"];

/// A job as the gateway returns it. People edit its file by hand, so any field may be missing or of another type.
#[derive(Debug, Clone, Deserialize)]
pub struct GatewayJob(Value);

fn parse_time(value: &Value) -> Option<DateTime<FixedOffset>> {
    DateTime::parse_from_rfc3339(value.as_str()?).ok()
}

fn millis(value: &Value) -> Option<Millis> {
    parse_time(value).map(|time| Millis(time.timestamp_millis()))
}

/// Hermes matches either the day or the weekday even if one is like `*/2`, where cron requires both. Ranges instead of
/// stars give cron the same meaning.
fn to_standard_cron(expr: &str) -> String {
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

    /// Reads a field that is either a list or a comma-separated text.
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

    /// The job's spec. The gateway reveals its time zone only by the offset of its times, so `likely` is used if it has
    /// that offset.
    pub fn spec(&self, likely: Tz) -> Option<JobSpec> {
        let value = &self.0["schedule"];
        let schedule = match value["kind"].as_str()? {
            "cron" => Schedule::Cron { expr: to_standard_cron(value["expr"].as_str()?) },
            "interval" => Schedule::Interval { minutes: value["minutes"].as_u64()?.try_into().ok()? },
            _ => Schedule::Once { at: millis(&value["run_at"])? },
        };
        let zone_at = |time: DateTime<FixedOffset>| {
            timezone_with_offset(time.offset().local_minus_utc(), Millis(time.timestamp_millis()), likely)
        };
        let is_once = matches!(schedule, Schedule::Once { .. });
        let stamp = parse_time(&self.0["next_run_at"]).filter(|_| !is_once).or(parse_time(&self.0["created_at"]));
        Some(JobSpec {
            name: self.text("name").or(self.text("id"))?,
            deliver: self.list("deliver"),
            skills: self.list("skills"),
            repeat: self.0["repeat"]["times"].as_u64().filter(|times| *times > 0 && !is_once),
            model: self.text("model"),
            // The gateway runs its own jobs outside the gate.
            mode: Some(Mode::Full),
            ..JobSpec::new(self.text("prompt").unwrap_or_default(), schedule, stamp.map_or(likely, zone_at))
        })
    }

    pub fn is_paused(&self) -> bool {
        self.0["state"] == "paused" || (self.0["enabled"] == false && self.0["state"] != "completed")
    }

    pub fn is_running(&self) -> bool {
        matches!(self.0["latest_execution"]["status"].as_str(), Some("claimed" | "running"))
            || self.0["run_claim"].is_object()
    }

    pub fn observed(&self) -> GatewayJobState {
        GatewayJobState {
            next: millis(&self.0["next_run_at"]),
            runs: self.0["repeat"]["completed"].as_u64().unwrap_or(0),
            delivery_error: self.text("last_delivery_error"),
            original_model: self.text("model_snapshot").filter(|_| self.text("model").is_none()),
            gone: false,
        }
    }

    /// When the last run ended, and its error if it failed.
    pub fn last_run(&self) -> Option<(Millis, Option<String>)> {
        let error = || self.text("last_error").unwrap_or_else(|| problem::no_reason_given_for_job().to_string());
        let has_failed = matches!(self.0["last_status"].as_str(), Some("error" | "blocked_config"));
        Some((millis(&self.0["last_run_at"])?, has_failed.then(error)))
    }

    pub fn unsupported_setting(&self) -> Option<&'static str> {
        let unset = [Value::Null, json!(false), json!(""), json!([])];
        UNSUPPORTED_SETTINGS.into_iter().find(|field| !unset.contains(&self.0[field]))
    }

    /// The platform and chat that `origin` in the job's `deliver` list stands for. `None` for a job that was created
    /// over HTTP.
    pub fn origin(&self) -> Option<String> {
        let platform = self.0["origin"]["platform"].as_str()?;
        let chat = &self.0["origin"]["chat_id"];
        (platform != "api_server").then(|| format!("{platform}:{}", crate::lenient_json::plain(chat)))
    }
}

/// The name, and the fields that differ from `old`. The number in `old` is how many runs the job has had.
fn request_body(spec: &JobSpec, old: Option<(&JobSpec, u64)>) -> Value {
    let fields = |spec: &JobSpec| {
        // An update stores `repeat` exactly as it is given, and a bare number there breaks the job.
        let repeat = old.map_or(json!(spec.repeat), |(_, runs)| json!({ "times": spec.repeat, "completed": runs }));
        [
            ("name", json!(spec.name)),
            ("prompt", json!(spec.prompt)),
            ("schedule", json!(spec.schedule.to_text(spec.zone()))),
            ("deliver", json!(spec.deliver.join(","))),
            ("skills", json!(spec.skills)),
            ("repeat", repeat),
        ]
    };
    let known = old.map(|(old, _)| fields(old));
    fields(spec)
        .into_iter()
        .filter(|field| field.0 == "name" || known.as_ref().is_none_or(|known| !known.contains(field)))
        .collect()
}

impl Gateway {
    /// All jobs, including paused ones.
    pub async fn jobs(&self) -> Result<Vec<GatewayJob>, Failure> {
        #[derive(Deserialize)]
        struct List {
            jobs: Vec<GatewayJob>,
        }
        let request = self.api.0.request(Method::GET, &["api", "jobs"]).query(&[("include_disabled", "true")]);
        Ok(http::json::<List>(request).await.map_err(|error| self.explain(error))?.jobs)
    }

    pub async fn create_job(&self, spec: &JobSpec) -> Result<GatewayJob, Failure> {
        self.job_call(Method::POST, &["api", "jobs"], request_body(spec, None)).await
    }

    pub async fn change_job(
        &self,
        id: &JobId,
        spec: &JobSpec,
        old: &JobSpec,
        runs: u64,
    ) -> Result<GatewayJob, Failure> {
        self.job_call(Method::PATCH, &["api", "jobs", id.as_str()], request_body(spec, Some((old, runs)))).await
    }

    /// `action` is `pause`, `resume` or `run`.
    pub async fn act_on_job(&self, id: &JobId, action: &str) -> Result<GatewayJob, Failure> {
        self.job_call(Method::POST, &["api", "jobs", id.as_str(), action], json!({})).await
    }

    pub async fn delete_job(&self, id: &JobId) -> Result<(), Failure> {
        let deleted = http::send(self.api.0.request(Method::DELETE, &["api", "jobs", id.as_str()])).await;
        optional(deleted).map(drop).map_err(|error| self.explain(error))
    }

    /// The conversations of the job's runs that began after a time.
    pub async fn job_conversations(&self, id: &JobId, after: Millis) -> Result<Vec<ListedSession>, Failure> {
        let listing = self.api.sessions(&[("source", "cron")], |oldest| oldest.active_at() > after);
        let prefix = format!("cron_{id}_");
        let mut found = listing.await.map_err(|error| self.explain(error))?;
        found.retain(|listed| listed.root().starts_with(&prefix) && listed.started_at() > after);
        Ok(found)
    }

    async fn job_call(&self, method: Method, path: &[&str], body: Value) -> Result<GatewayJob, Failure> {
        match self.api.call(method, path, &body).await {
            Ok(mut reply) => Ok(GatewayJob(reply["job"].take())),
            // The gateway answers a bad schedule with a 500.
            Err(HttpError::Status { status: StatusCode::BAD_REQUEST | StatusCode::INTERNAL_SERVER_ERROR, message }) => {
                Err(Failure::new(FailureCause::Rejected, problem::gateway_refused(&message)))
            }
            Err(error) => Err(self.explain(error)),
        }
    }
}
