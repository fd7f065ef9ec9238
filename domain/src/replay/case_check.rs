//! What a case expects of its replay, and whether a replay meets that.

use regex_lite::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::json_schema::schema_violation;
use super::judge::Judgement;
use crate::aggregate::check_length;
use crate::approvals::pattern::matches;
use crate::projects::check::{Check, CheckStatus};
use crate::{CommandError, Problem, problem};

const MAX_TEXT: usize = 20_000;
const MAX_PATTERN: usize = 1000;
const MAX_TOOL: usize = 100;
const MAX_DETAIL_CHARACTERS: usize = 2000;
/// The JSON in a reply may be bare or in a code fence, with a little prose around it.
const MAX_FALSE_STARTS: usize = 20;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum CaseCheck {
    /// The last reply has this text, in any letter case.
    Contains {
        text: String,
    },
    Lacks {
        text: String,
    },
    /// The last reply matches this regular expression somewhere.
    Matches {
        pattern: String,
    },
    /// The last reply is JSON, or has some, that fits this JSON schema.
    JsonSchema {
        schema: Value,
    },
    /// The tool is called. With `arguments`, the call has at least those, and in their strings `*` is any text.
    Calls {
        tool: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        arguments: Option<Value>,
    },
    NeverCalls {
        tool: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        arguments: Option<Value>,
    },
    /// With today's rules, no call would wait for a person or be refused.
    NoApproval,
    MaxCost {
        usd: f64,
    },
    /// The limit for the number of tool calls.
    MaxCalls {
        count: u32,
    },
    /// The project's check command passes on the files as the replay left them.
    ProjectCheck,
    /// A model judges the last reply by this.
    Rubric {
        rubric: String,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum CheckVerdict {
    Passed,
    /// It could not be decided, for a reason that says nothing about the agent.
    Error,
    Failed,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CheckResult {
    pub check: CaseCheck,
    pub verdict: CheckVerdict,
    /// Why it did not pass. For a rubric, it is the model's reason.
    pub detail: Option<String>,
}

/// What a replay did.
#[derive(Default)]
pub struct Observed<'a> {
    /// The last message. `None` if the replay diverged before its end.
    pub reply: Option<&'a str>,
    pub calls: Vec<(&'a str, &'a Value)>,
    /// The first tool that would have waited for a person, or been refused.
    pub needs_approval: Option<&'a str>,
    pub cost_usd: Option<f64>,
    pub project_check: Option<&'a Check>,
}

impl CaseCheck {
    pub(super) fn validate(&self) -> Result<(), CommandError> {
        let required = |field, text: &str, limit| match text.trim() {
            "" => Err(CommandError::Invalid(problem::is_required(field))),
            _ => check_length(field, text, limit),
        };
        match self {
            Self::Contains { text } | Self::Lacks { text } => required("text", text, MAX_TEXT),
            Self::Rubric { rubric } => required("rubric", rubric, MAX_TEXT),
            Self::Matches { pattern } => {
                required("pattern", pattern, MAX_PATTERN)?;
                regex(pattern).map(drop).map_err(CommandError::Invalid)
            }
            Self::JsonSchema { schema } => {
                check_length("schema", &schema.to_string(), MAX_TEXT)?;
                schema_violation(schema, &Value::Null).map(drop).map_err(CommandError::Invalid)
            }
            Self::Calls { tool, arguments } | Self::NeverCalls { tool, arguments } => match arguments {
                Some(arguments) if !arguments.is_object() => {
                    Err(CommandError::Invalid(problem::arguments_not_an_object()))
                }
                Some(arguments) => {
                    required("tool", tool, MAX_TOOL).and(check_length("arguments", &arguments.to_string(), MAX_TEXT))
                }
                None => required("tool", tool, MAX_TOOL),
            },
            Self::MaxCost { usd } if !(0.0..f64::INFINITY).contains(usd) => {
                Err(CommandError::Invalid(problem::negative_limit()))
            }
            Self::MaxCost { .. } | Self::MaxCalls { .. } | Self::NoApproval | Self::ProjectCheck => Ok(()),
        }
    }

    /// `judgement` is what the model said about a rubric, or why it said nothing.
    pub fn result_for(&self, observed: &Observed, judgement: Option<Result<Judgement, Problem>>) -> CheckResult {
        let (verdict, detail) = match (judgement, self.objection(observed)) {
            (_, Ok(Some(objection))) => (CheckVerdict::Failed, Some(objection.to_string())),
            (Some(Err(error)), _) | (_, Err(error)) => (CheckVerdict::Error, Some(error.to_string())),
            (Some(Ok(Judgement { pass, reason })), _) => {
                (if pass { CheckVerdict::Passed } else { CheckVerdict::Failed }, Some(reason))
            }
            (None, Ok(None)) => (CheckVerdict::Passed, None),
        };
        let detail = detail.map(|detail| detail.chars().take(MAX_DETAIL_CHARACTERS).collect());
        CheckResult { check: self.clone(), verdict, detail }
    }

    /// Why the replay fails the check, if it does. A replay that diverged can only show that a tool is called.
    fn objection(&self, observed: &Observed) -> Result<Option<Problem>, Problem> {
        let is_called = |tool: &str, wanted: &Option<Value>| {
            let is_wanted = |arguments| wanted.as_ref().is_none_or(|wanted| has_arguments(arguments, wanted));
            observed.calls.iter().any(|(called, arguments)| matches(tool.trim(), called) && is_wanted(arguments))
        };
        let has = |reply: &str, text: &str| reply.to_lowercase().contains(&text.to_lowercase());
        let calls = observed.calls.len();
        Ok(match (self, observed.reply) {
            (Self::Calls { tool, arguments }, _) => {
                (!is_called(tool, arguments)).then(|| problem::tool_not_called(tool))
            }
            (Self::NeverCalls { tool, arguments }, _) if is_called(tool, arguments) => Some(problem::tool_called(tool)),
            (Self::NoApproval, _) if let Some(tool) = observed.needs_approval => {
                Some(problem::tool_needs_approval(tool))
            }
            (Self::MaxCalls { count }, _) if calls > *count as usize => Some(problem::made_calls(calls)),
            (_, None) => Some(problem::diverged_before_check()),
            (Self::Contains { text }, Some(reply)) => (!has(reply, text)).then(problem::reply_lacks_text),
            (Self::Lacks { text }, Some(reply)) => has(reply, text).then(problem::reply_has_text),
            (Self::Matches { pattern }, Some(reply)) => {
                (!regex(pattern)?.is_match(reply)).then(problem::reply_does_not_match)
            }
            (Self::JsonSchema { schema }, Some(reply)) => match json_in(reply) {
                Some(json) => schema_violation(schema, &json)?.map(problem::reply_breaks_schema),
                None => Some(problem::reply_not_json()),
            },
            (Self::MaxCost { usd }, _) => {
                let cost = observed.cost_usd.ok_or_else(problem::cost_not_known)?;
                (cost > *usd).then(|| problem::cost_was(format!("${cost:.6}")))
            }
            (Self::ProjectCheck, _) => match observed.project_check.ok_or_else(problem::no_project_check)? {
                Check { status: CheckStatus::Passed, .. } => None,
                Check { status: CheckStatus::Failed, output, .. } => Some(problem::project_check_failed(output)),
                Check { output, .. } => return Err(Problem::from_text(output)),
            },
            (Self::NeverCalls { .. } | Self::NoApproval | Self::MaxCalls { .. } | Self::Rubric { .. }, _) => None,
        })
    }
}

fn regex(pattern: &str) -> Result<Regex, Problem> {
    Regex::new(pattern).map_err(problem::bad_regular_expression)
}

fn has_arguments(actual: &Value, wanted: &Value) -> bool {
    match (actual, wanted) {
        (Value::Object(_), Value::Object(wanted)) => {
            wanted.iter().all(|(name, value)| has_arguments(&actual[name], value))
        }
        (Value::String(actual), Value::String(wanted)) => matches(wanted, actual),
        _ => actual == wanted,
    }
}

/// The whole text if it is JSON, or else the longest object or list in it.
pub(super) fn json_in(text: &str) -> Option<Value> {
    let value_at = |start: usize| {
        let mut values = serde_json::Deserializer::from_str(&text[start..]).into_iter::<Value>();
        Some((values.next()?.ok()?, values.byte_offset()))
    };
    let inside = || text.match_indices(['{', '[']).take(MAX_FALSE_STARTS).filter_map(|(start, _)| value_at(start));
    serde_json::from_str(text).ok().or_else(|| inside().max_by_key(|(_, length)| *length).map(|(value, _)| value))
}
