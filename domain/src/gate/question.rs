//! A question that a turn waits on. The agent asks it with its `ask_user` tool, or Studio does before it lets the turn
//! go on.

use serde::{Deserialize, Serialize};

use utoipa::ToSchema;

use super::record::CallKey;
use super::tool_call::ToolCall;
use crate::aggregate::{check_length, trimmed_name};
use crate::{CommandError, Millis, Problem, QuestionId, problem};

const MAX_QUESTION: usize = 4000;
const MAX_CHOICES: usize = 10;
const MAX_CHOICE: usize = 200;
const MAX_ANSWER: usize = 100_000;
/// The choices of Studio's own questions. Any other answer lets the turn go on, and is passed to the model.
pub const CONTINUE: &str = "Continue";
pub const STOP: &str = "Stop";
/// A turn stops and asks each time that one call has failed this many more times.
pub const MAX_REPEATED_FAILURES: u32 = 10;
/// How often a turn is resumed unasked after its gateway was lost.
pub const MAX_RESUMES: u32 = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum QuestionCause {
    /// The agent asks.
    Agent,
    RepeatedFailure,
    GatewayStopped,
    ResumedTooOften,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct QuestionPrompt {
    pub cause: QuestionCause,
    /// The call that waits for the answer, if one does.
    pub call: Option<CallKey>,
    /// The number of the message that the agent asked it in.
    pub message: Option<u32>,
    pub text: String,
    pub choices: Vec<String>,
}

impl QuestionPrompt {
    /// Reads the arguments of `ask_user`.
    pub fn from_agent(ToolCall { key, arguments, in_transcript, .. }: &ToolCall) -> Result<Self, CommandError> {
        let text = trimmed_name("question", arguments["question"].as_str().map(str::to_owned), MAX_QUESTION)?;
        let text = text.ok_or_else(|| CommandError::Invalid(problem::required("question")))?;
        let offered = arguments["choices"].as_array().map(Vec::as_slice).unwrap_or_default();
        if offered.len() > MAX_CHOICES {
            return Err(CommandError::Invalid(problem::too_many_entries("choices", offered.len(), MAX_CHOICES)));
        }
        let mut choices = Vec::new();
        for choice in offered {
            let choice = choice.as_str().map_or_else(|| choice.to_string(), |choice| choice.trim().to_owned());
            check_length("choices", &choice, MAX_CHOICE)?;
            if !choice.is_empty() && !choices.contains(&choice) {
                choices.push(choice);
            }
        }
        Ok(Self {
            cause: QuestionCause::Agent,
            call: Some(key.clone()),
            message: in_transcript.as_ref().map(|call| call.message),
            text,
            choices,
        })
    }

    pub fn repeated_failure(call: CallKey, tool: &str, times: u32) -> Self {
        let text = problem::call_keeps_failing(format!("{tool:.100}"), times);
        Self { call: Some(call), ..Self::from_studio(QuestionCause::RepeatedFailure, &text) }
    }

    /// What to ask before a turn is resumed, if anything. `losses` is how often its gateway has been lost since a person
    /// last let it go on.
    pub fn before_resuming(losses: u32, was_stopped_on_purpose: bool) -> Option<Self> {
        if was_stopped_on_purpose {
            Some(Self::from_studio(QuestionCause::GatewayStopped, &problem::resume_after_stop()))
        } else {
            let text = problem::resume_again(losses);
            (losses > MAX_RESUMES).then(|| Self::from_studio(QuestionCause::ResumedTooOften, &text))
        }
    }

    fn from_studio(cause: QuestionCause, text: &Problem) -> Self {
        Self {
            cause,
            call: None,
            message: None,
            text: text.to_string(),
            choices: vec![CONTINUE.to_owned(), STOP.to_owned()],
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum QuestionStage {
    Asking,
    Answered(String),
    Expired,
    Cancelled,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Question {
    pub id: QuestionId,
    pub prompt: QuestionPrompt,
    pub expires_at: Option<Millis>,
    pub stage: QuestionStage,
}

impl Question {
    pub fn not_found() -> CommandError {
        CommandError::NotFound(problem::no_such_question())
    }

    /// The answer as it is stored, if the question can still take one.
    pub(crate) fn check_answer(&self, answer: String, now: Millis) -> Result<String, CommandError> {
        let is_late = self.expires_at.is_some_and(|deadline| now >= deadline);
        match self.stage {
            QuestionStage::Answered(_) => Err(CommandError::Conflict(problem::question_answered())),
            QuestionStage::Cancelled => Err(CommandError::Conflict(problem::question_cancelled())),
            QuestionStage::Asking if !is_late => trimmed_name("answer", Some(answer), MAX_ANSWER)?
                .ok_or_else(|| CommandError::Invalid(problem::required("answer"))),
            QuestionStage::Asking | QuestionStage::Expired => Err(CommandError::Conflict(problem::question_expired())),
        }
    }
}
