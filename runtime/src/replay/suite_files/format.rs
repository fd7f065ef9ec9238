//! A suite as a YAML file that people read and write.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use studio_domain::chat::run::HistoryMessage;
use studio_domain::replay::case_check::CaseCheck;
use studio_domain::replay::purpose::UnrecordedCalls;

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SuiteFile {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backend: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub models: Vec<String>,
    /// By name, which another Studio can know too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub agents: Vec<String>,
    pub repeats: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub judge_model: Option<String>,
    #[serde(default)]
    pub unrecorded_calls: UnrecordedCalls,
    pub cases: Vec<FileCase>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct FileCase {
    pub name: String,
    pub message: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<FileCheck>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instructions: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skills: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub history: Vec<HistoryMessage>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<FileCall>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reply: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct FileCall {
    pub tool: String,
    #[serde(default = "no_arguments")]
    pub arguments: Value,
    pub result: String,
}

fn no_arguments() -> Value {
    Value::Object(serde_json::Map::new())
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum FileCheck {
    Contains(String),
    Lacks(String),
    Matches(String),
    JsonSchema(Value),
    Calls(WantedCall),
    NeverCalls(WantedCall),
    NoApproval,
    MaxCostUsd(f64),
    MaxCalls(u32),
    ProjectCheck,
    Rubric(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = "a tool's name, or `tool` with `arguments`")]
pub(super) enum WantedCall {
    Any(String),
    With { tool: String, arguments: Option<Value> },
}

impl WantedCall {
    fn new(tool: String, arguments: Option<Value>) -> Self {
        if arguments.is_some() { Self::With { tool, arguments } } else { Self::Any(tool) }
    }

    fn into_check(self, check: fn(String, Option<Value>) -> CaseCheck) -> CaseCheck {
        match self {
            Self::Any(tool) => check(tool, None),
            Self::With { tool, arguments } => check(tool, arguments),
        }
    }
}

impl From<FileCheck> for CaseCheck {
    fn from(check: FileCheck) -> Self {
        match check {
            FileCheck::Contains(text) => Self::Contains { text },
            FileCheck::Lacks(text) => Self::Lacks { text },
            FileCheck::Matches(pattern) => Self::Matches { pattern },
            FileCheck::JsonSchema(schema) => Self::JsonSchema { schema },
            FileCheck::Calls(call) => call.into_check(|tool, arguments| Self::Calls { tool, arguments }),
            FileCheck::NeverCalls(call) => call.into_check(|tool, arguments| Self::NeverCalls { tool, arguments }),
            FileCheck::NoApproval => Self::NoApproval,
            FileCheck::MaxCostUsd(usd) => Self::MaxCost { usd },
            FileCheck::MaxCalls(count) => Self::MaxCalls { count },
            FileCheck::ProjectCheck => Self::ProjectCheck,
            FileCheck::Rubric(rubric) => Self::Rubric { rubric },
        }
    }
}

impl From<CaseCheck> for FileCheck {
    fn from(check: CaseCheck) -> Self {
        match check {
            CaseCheck::Contains { text } => Self::Contains(text),
            CaseCheck::Lacks { text } => Self::Lacks(text),
            CaseCheck::Matches { pattern } => Self::Matches(pattern),
            CaseCheck::JsonSchema { schema } => Self::JsonSchema(schema),
            CaseCheck::Calls { tool, arguments } => Self::Calls(WantedCall::new(tool, arguments)),
            CaseCheck::NeverCalls { tool, arguments } => Self::NeverCalls(WantedCall::new(tool, arguments)),
            CaseCheck::NoApproval => Self::NoApproval,
            CaseCheck::MaxCost { usd } => Self::MaxCostUsd(usd),
            CaseCheck::MaxCalls { count } => Self::MaxCalls(count),
            CaseCheck::ProjectCheck => Self::ProjectCheck,
            CaseCheck::Rubric { rubric } => Self::Rubric(rubric),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;
    use studio_host::formats::yaml;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_text_comes_back_from_a_file_as_it_was(
            text in "(yes|no|null|~|1.10|0x1f|---|[ \t\r\n:#'\"|>&*!%@`{}\\[\\],-]|\\PC|[a-z ]{90}){0,12}",
        ) {
            let arguments = json!({ "command": text, text.clone(): [text, 1, null] });
            let case = FileCase {
                name: text.clone(),
                message: text.clone(),
                checks: vec![FileCheck::Contains(text.clone()), FileCheck::NoApproval, FileCheck::Calls(WantedCall::Any(text.clone()))],
                agent: Some(text.clone()),
                instructions: None,
                skills: Vec::new(),
                history: Vec::new(),
                calls: vec![FileCall { tool: "terminal".into(), arguments, result: text.clone() }],
                reply: text,
            };
            let written = yaml::to_text(&case).unwrap();
            prop_assert_eq!(yaml::from_text::<FileCase>(&written), Ok(case), "{}", written);
        }
    }
}
