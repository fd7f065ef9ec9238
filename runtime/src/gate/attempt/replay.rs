//! Answering the calls of a replay. No answer here lets a tool touch anything but the replay's own copy of its folder.

use studio_agents::GateAnswer;
use studio_domain::approvals::approval::Verdict;
use studio_domain::chat::run::{Failure, FailureCause, Run, RunOutcome, Steer};
use studio_domain::gate::record::{CallKey, Record, RecordEvent, ToolCallStage};
use studio_domain::gate::tool_call::ToolCall;
use studio_domain::gate::tool_policy::Ruling;
use studio_domain::replay::matching::{CallSignature, ReplayAnswer, is_confinable};
use studio_domain::replay::purpose::{ReplaySpec, UnrecordedCalls};
use studio_domain::{Problem, problem};
use studio_store::Loaded;

use super::tool_calls::OUTCOME_UNKNOWN;
use super::{Driver, Response};
use crate::replay::edits;
use crate::replay::folder_copy::FolderCopy;
use crate::replay::recorded::RecordedTurn;
use crate::{Context, Error, Result};

const NO_TOOLS: &str = "BLOCKED: this call cannot be made here.";

/// What a replay has of the turn that it replays.
pub(super) struct Original {
    turn: RecordedTurn,
    signatures: Vec<Option<CallSignature>>,
    unrecorded_calls: UnrecordedCalls,
    /// The user's steering messages, which the replay gets at the same steps.
    pub steers: Vec<Steer>,
    /// With an edit, the step that it is in, and the record that has the replies before that.
    edited: Option<(u32, Loaded<Record>)>,
}

impl Original {
    pub async fn load(ctx: &Context, spec: &ReplaySpec) -> Result<Self> {
        let turn = RecordedTurn::load(ctx, &spec.original).await?;
        let edited = match &spec.edit {
            Some(edit) => {
                let step = edits::setup(ctx, &spec.original, edit).await?.step;
                Some((step, ctx.store().load(Record::stream(&spec.original, &spec.of)).await?))
            }
            None => None,
        };
        let steers = ctx.store().load(Run::stream(&spec.original, &spec.of)).await?.steers.clone();
        Ok(Self { signatures: turn.signatures(), turn, unrecorded_calls: spec.unrecorded_calls, steers, edited })
    }

    /// The original's record, if it is to answer this model call.
    pub fn record_before_edit(&self, key: &CallKey) -> Option<&Record> {
        let (step, record) = self.edited.as_ref()?;
        (key.step()? < *step && record.model_call(key).is_some()).then_some(record)
    }
}

pub(super) fn diverged(why: Problem) -> Response {
    Response::Fail(RunOutcome::Failed(Failure::new(FailureCause::Diverged, why)))
}

impl Driver<'_, '_> {
    /// For a call that has no result yet, in a session that is for testing.
    pub(super) async fn respond_in_test(&mut self, call: &ToolCall) -> Result<Response> {
        let Some(original) = self.original.clone() else { return self.refuse(call, NO_TOOLS).await };
        if matches!(self.record.tool_call(&call.key), Some(ToolCallStage::Allowed { attempt, .. }) if attempt != self.number)
        {
            return self.refuse(call, OUTCOME_UNKNOWN).await;
        }
        let (needs_approval, is_forbidden) = match self.policy().rule_on(call) {
            Ruling::Run => (false, false),
            Ruling::Ask { decision: Some(decision), .. } => {
                (decision.verdict == Verdict::Deny, decision.verdict == Verdict::Deny)
            }
            Ruling::Ask { .. } | Ruling::NeedsDetails => (true, false),
            Ruling::Refuse(_) => (true, true),
        };
        let answers: Vec<_> =
            self.record.replayed.iter().filter(|(key, _)| *key != call.key).map(|(_, answer)| *answer).collect();
        let answer = match call.in_transcript.clone().filter(|_| call.is_own) {
            Some(own) => {
                let known = self.record.replayed.iter().find(|(key, _)| *key == call.key).map(|(_, answer)| *answer);
                let answer = known.unwrap_or_else(|| {
                    ReplayAnswer::choose(
                        (&call.tool, &call.arguments),
                        &original.signatures,
                        &answers,
                        original.unrecorded_calls,
                    )
                });
                self.show(
                    call,
                    Some(RecordEvent::CallReplayed { key: call.key.clone(), call: own, answer, needs_approval }),
                )
                .await?;
                answer
            }
            // Only a script in the copy makes calls that are not the agent's own.
            None if is_confinable(&call.tool) && original.unrecorded_calls == UnrecordedCalls::Sandbox => {
                ReplayAnswer::Sandbox
            }
            None => return self.refuse(call, NO_TOOLS).await,
        };
        let copy = FolderCopy::of(self.runner, &original.turn);
        let answer = match answer {
            ReplayAnswer::Recorded { index }
                if let Some(recorded) = original.turn.calls.get(index)
                    && let Some(result) = &recorded.result =>
            {
                copy.follow(recorded).await?;
                return self.give_result_in(call, result.clone(), recorded.shell_folder.clone()).await;
            }
            ReplayAnswer::Recorded { .. } | ReplayAnswer::Missing => {
                self.recorder.commit_staged().await?;
                return Ok(diverged(problem::replay_diverged(format!("{:.100}", call.tool))));
            }
            ReplayAnswer::Skills => GateAnswer::ReadSkills,
            ReplayAnswer::Sandbox if is_forbidden => return self.refuse(call, NO_TOOLS).await,
            ReplayAnswer::Sandbox => match copy.make_if_missing(answers.into_iter()).await {
                Err(Error::Refused(why)) => {
                    return Ok(Response::Fail(RunOutcome::Failed(Failure::new(
                        FailureCause::WorkdirNotFound,
                        why.into_problem(),
                    ))));
                }
                made => {
                    made?;
                    GateAnswer::RunInCopy {
                        sandbox: copy.sandbox(&self.inputs.settings.requester).await?,
                        copy: copy.path,
                    }
                }
            },
        };
        let allowed = RecordEvent::CallAllowed {
            key: call.key.clone(),
            attempt: self.number,
            tool: call.tool.clone(),
            sandboxed: true,
        };
        self.show(call, Some(allowed)).await.map(|()| Response::Answer(answer))
    }
}
