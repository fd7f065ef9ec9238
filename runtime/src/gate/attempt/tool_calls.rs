//! Answering a tool call: from the record, by the mode and the rules, or with a person's decision.

use std::collections::HashMap;

use serde_json::{Value, json};
use studio_agents::{GateAnswer, ToolResult};
use studio_domain::approvals::approval::{ApprovalPrompt, ApprovalStage, Decision, Verdict};
use studio_domain::chat::output::{OutputCommand, OutputEvent, OutputEventType};
use studio_domain::chat::run::{Failure, RunOutcome, RunReport};
use studio_domain::gate::mode::Mode;
use studio_domain::gate::question::{QuestionPrompt, QuestionStage};
use studio_domain::gate::record::{CallKey, DELEGATE_TOOL, RecordEvent, RecordEventType, ToolCallStage};
use studio_domain::gate::studio_tools::is_studio_tool;
use studio_domain::gate::tool_call::{QUESTION_TOOL, ToolCall};
use studio_domain::gate::tool_policy::{Ruling, ToolPolicy};
use studio_domain::projects::attribution::Reach;
use studio_domain::{Actor, ApprovalId, CallId, Event};
use studio_store::{Filter, new_id};

use super::inputs::Settings;
use super::model_calls::record_incomplete;
use super::{Driver, Response};
use crate::Result;
use crate::chat::runner::execute::Runner;
use crate::gate::{confinement, session_search};
use crate::jobs::waits;
use crate::projects::checkpoints::turn_watch::Work;

pub(super) const OUTCOME_UNKNOWN: &str = "Hermes was restarted while this call was under way, so its outcome is unknown. It was not \
    run again. It may have had some or all of its effect, and may still be running. Check before you repeat it.";
const NO_ANSWER: &str = "Nobody answered in time. Go on with your best judgement, or end the turn.";
const ONLY_WRITES: &str = "BLOCKED: no tool can be used for a summary or a title. Answer with the text alone.";
const NOT_FOR_REVIEW: &str = "BLOCKED: this call cannot be made in a review of memory and skills.";
const SCRIPT_ENDED: &str = "BLOCKED: the script that made this call has ended.";

pub(super) struct RecordedResult {
    result: Value,
    folder: Option<String>,
}

impl Driver<'_, '_> {
    pub(super) async fn respond_to_tool_call(&mut self, call: &ToolCall) -> Result<Response> {
        match self.record.tool_call(&call.key) {
            Some(ToolCallStage::Finished) => return self.recorded_result(&call.key).await,
            _ if self.inputs.session.test_purpose.is_some() => return Box::pin(self.respond_in_test(call)).await,
            Some(ToolCallStage::Allowed { attempt, sandboxed }) if attempt == self.number => {
                return Ok(self.run_answer(sandboxed));
            }
            Some(ToolCallStage::Allowed { sandboxed, .. }) if call.tool == DELEGATE_TOOL => {
                return self.allow(call, sandboxed).await;
            }
            Some(ToolCallStage::Allowed { .. }) => return self.refuse(call, OUTCOME_UNKNOWN).await,
            Some(ToolCallStage::Requested) | None => {}
        }
        if call.key.script().is_some_and(|script| self.record.tool_call(&script) == Some(ToolCallStage::Finished)) {
            return self.refuse(call, SCRIPT_ENDED).await;
        }
        if self.runner.run.summary_through.is_some() {
            return self.refuse(call, ONLY_WRITES).await;
        }
        let policy = self.policy();
        if call.key.is_of_review() && !policy.lets_review_make(call) {
            return self.refuse(call, NOT_FOR_REVIEW).await;
        }
        let ruling = policy.rule_on(call);
        let is_forbidden = match &ruling {
            Ruling::Ask { decision, .. } => decision.as_ref().is_some_and(|decision| decision.verdict == Verdict::Deny),
            other => matches!(other, Ruling::Refuse(_)),
        };
        let shown = call.prompt(false).action;
        let earlier = self.inputs.run.approval_for(&call.key).filter(|approval| approval.prompt.action == shown);
        let sandboxed = policy.is_sandboxed(call, earlier.and_then(|approval| approval.decision.as_ref()));
        match (earlier, ruling) {
            (Some(approval), _) if approval.is_open() => self.wait(call).await,
            // An approval does not outlast a stricter mode, or a deny rule, that came before the call could run.
            (Some(approval), _) if approval.stage == ApprovalStage::Delivered(Verdict::Approve) && !is_forbidden => {
                self.allow(call, sandboxed).await
            }
            (Some(approval), _) if approval.stage != ApprovalStage::Delivered(Verdict::Approve) => {
                self.refuse(call, &approval.refusal()).await
            }
            (_, Ruling::Run) if call.tool == QUESTION_TOOL => self.respond_to_question(call).await,
            (_, Ruling::Run) => self.allow(call, sandboxed).await,
            (_, Ruling::Refuse(why)) => self.refuse(call, why).await,
            (_, Ruling::NeedsDetails) => {
                Ok(Response::Answer(GateAnswer::Elaborate { with_waiver: self.mode() == Mode::Full }))
            }
            (_, Ruling::Ask { .. }) if self.inputs.run.waits_for_person() => self.wait(call).await,
            (_, Ruling::Ask { prompt, decision }) => {
                self.wait(call).await?;
                self.request_approval(*prompt, decision).await?;
                let is_settled = self.inputs.run.approval_for(&call.key).is_some_and(|approval| !approval.is_open());
                if is_settled { Box::pin(self.respond_to_tool_call(call)).await } else { Ok(Response::Wait) }
            }
        }
    }

    fn has_sandbox(&self) -> bool {
        self.connection.gate.as_ref().is_some_and(|gate| gate.no_sandbox.is_none())
    }

    fn mode(&self) -> Mode {
        self.inputs.mode(self.has_sandbox())
    }

    pub(super) fn policy(&self) -> ToolPolicy<'_> {
        let mut secrets = confinement::studio_secrets(&self.runner.ctx);
        if let Some(gate) = &self.connection.gate {
            secrets.extend([".env", "auth.json", "config.yaml"].map(|name| gate.folders.hermes_home.join(name)));
            secrets.push(gate.folders.user_home.join(".ssh"));
        }
        ToolPolicy {
            mode: self.mode(),
            has_sandbox: self.has_sandbox(),
            has_network: self.inputs.settings.sandbox.network,
            is_supervised: self.inputs.session.is_supervised(),
            is_members: self.inputs.settings.requester.is_member(),
            approvals: self.inputs.settings.answers.policy(self.inputs.auto_approve),
            secrets,
        }
    }

    async fn request_approval(&mut self, prompt: ApprovalPrompt, automatic_decision: Option<Decision>) -> Result<()> {
        let Runner { ctx, run } = self.runner;
        let (actor, expires_at) = match automatic_decision {
            Some(_) => (Actor::system(), None),
            None => (Actor::agent(), waits::deadline_for(ctx, run).await?),
        };
        let approval_id = ApprovalId::new(new_id());
        self.report(actor, RunReport::ApprovalRequested { approval_id, prompt, expires_at, automatic_decision }).await
    }

    async fn respond_to_question(&mut self, call: &ToolCall) -> Result<Response> {
        match self.inputs.run.question_for(&call.key).map(|question| question.stage.clone()) {
            Some(QuestionStage::Answered(answer)) => self.give_result(call, json!({ "answer": answer })).await,
            Some(QuestionStage::Expired | QuestionStage::Cancelled) => self.refuse(call, NO_ANSWER).await,
            Some(QuestionStage::Asking) => Ok(Response::Wait),
            None => match QuestionPrompt::from_agent(call) {
                Ok(prompt) => {
                    self.wait(call).await?;
                    self.ask_question(Actor::agent(), prompt).await.map(|()| Response::Wait)
                }
                Err(error) => self.refuse(call, &error.to_string()).await,
            },
        }
    }

    pub(super) fn check_size(&self, call: &ToolCall) -> Result<(), Failure> {
        let (message, call_id) = call.in_transcript.clone().map_or((0, CallId::new("")), |own| (own.message, own.id));
        self.recorder.check_size(&OutputCommand::StartTool {
            message,
            call_id,
            name: String::new(),
            arguments: call.arguments.clone(),
        })
    }

    /// Shows the call, in the transcript or under its subagent, together with the record's other events.
    pub(super) async fn show(&mut self, call: &ToolCall, then: Option<RecordEvent>) -> Result<()> {
        let (name, arguments) = (call.tool.clone(), call.arguments.clone());
        match call.in_transcript.clone().filter(|_| call.is_own) {
            Some(own) => {
                let started = OutputCommand::StartTool { message: own.message, call_id: own.id, name, arguments };
                self.append(vec![started], |_| Vec::from_iter(then)).await
            }
            None => {
                let requested = RecordEvent::CallRequested {
                    key: call.key.clone(),
                    subagent: call.subagent.clone(),
                    tool: name,
                    arguments,
                };
                self.append(Vec::new(), |_| [requested].into_iter().chain(then).collect()).await
            }
        }
    }

    async fn wait(&mut self, call: &ToolCall) -> Result<Response> {
        self.show(call, None).await.map(|()| Response::Wait)
    }

    async fn allow(&mut self, call: &ToolCall, sandboxed: bool) -> Result<Response> {
        if is_studio_tool(&call.tool) {
            return Box::pin(self.run_studio_tool(call)).await;
        }
        if call.tool == session_search::TOOL
            && let Some(found) = session_search::answer(&self.runner.ctx, &self.runner.run, &call.arguments).await?
        {
            return self.give_result(call, found).await;
        }
        let allowed = RecordEvent::CallAllowed {
            key: call.key.clone(),
            attempt: self.number,
            tool: call.tool.clone(),
            sandboxed,
        };
        self.show(call, Some(allowed)).await?;
        if let Some(reach) = call.reach().filter(|_| self.mode() != Mode::Plan) {
            self.watch.begin(Work::Call(call.key.clone()), reach).await?;
            if call.starts_background_process() {
                self.watch.begin(Work::Background, Reach::Doubtful).await?;
            }
        }
        Ok(self.run_answer(sandboxed))
    }

    fn run_answer(&self, sandboxed: bool) -> Response {
        let folder =
            self.connection.gate.as_ref().map(|gate| gate.folders.folder_in_place_of(Some(self.folder.clone())));
        let Settings { sandbox, requester, .. } = &self.inputs.settings;
        let folder = folder.unwrap_or_default();
        let spec =
            || requester.narrow(&folder, confinement::sandbox_for(&self.runner.ctx, self.mode(), &folder, sandbox));
        Response::Answer(GateAnswer::RunTool { sandbox: sandboxed.then(spec) })
    }

    pub(super) async fn refuse(&mut self, call: &ToolCall, why: &str) -> Result<Response> {
        self.give_result(call, json!({ "error": why })).await
    }

    /// Ends the call with a result of Studio's own.
    pub(super) async fn give_result(&mut self, call: &ToolCall, result: Value) -> Result<Response> {
        self.give_result_in(call, result.to_string().into(), None).await
    }

    /// `folder` is where the call leaves the shell.
    pub(super) async fn give_result_in(
        &mut self,
        call: &ToolCall,
        result: Value,
        folder: Option<String>,
    ) -> Result<Response> {
        self.show(call, None).await?;
        let finished = ToolResult {
            key: call.key.clone(),
            subagent: call.subagent.clone(),
            own_call: call.in_transcript.clone().filter(|_| call.is_own),
            tool: call.tool.clone(),
            result: result.clone(),
            folder: folder.clone(),
        };
        Ok(match self.store_result(finished).await? {
            Ok(()) => Response::Answer(GateAnswer::UseResult { result, is_recorded: false, folder }),
            Err(too_large) => Response::Fail(RunOutcome::Failed(too_large)),
        })
    }

    async fn recorded_result(&mut self, key: &CallKey) -> Result<Response> {
        if !self.results.contains_key(key) {
            self.recorder.commit_staged().await?;
            self.results = read_results(self.runner).await?;
        }
        Ok(self.results.remove(key).map_or_else(record_incomplete, |RecordedResult { result, folder }| {
            Response::Answer(GateAnswer::UseResult { result, is_recorded: true, folder })
        }))
    }

    /// Closes the open request if it is for a call of a script that has ended. Approving it could do nothing.
    pub(super) async fn withdraw_requests_of_scripts(&mut self, has_ended: impl Fn(&CallKey) -> bool) -> Result<()> {
        let open = self.inputs.run.open_approval();
        let script = open.and_then(|open| open.prompt.gate.as_ref()?.key.script());
        if let Some(open) = open.filter(|_| script.as_ref().is_some_and(has_ended)) {
            self.report(Actor::system(), RunReport::ApprovalClosed { approval_id: open.id.clone(), verdict: None })
                .await?;
        }
        Ok(())
    }
}

async fn read_results(Runner { ctx, run }: &Runner) -> Result<HashMap<CallKey, RecordedResult>> {
    let mut pages = ctx.store().pages(Filter {
        after: run.position,
        subject: Some(run.session_key.clone()),
        stream_id: Some(run.id.to_string()),
        event_types: vec![OutputEventType::ToolFinished.into(), RecordEventType::CallFinished.into()],
        ..Filter::default()
    });
    let mut results = HashMap::new();
    let mut last_text = None;
    while let Some(entries) = pages.next().await? {
        for entry in entries {
            match entry.event()? {
                Event::Output(OutputEvent::ToolFinished { result, .. }) => last_text = Some(Value::from(result)),
                Event::Record(RecordEvent::CallFinished { key, result, folder, .. }) => {
                    results.extend(result.or(last_text.take()).map(|result| (key, RecordedResult { result, folder })));
                }
                _ => {}
            }
        }
    }
    Ok(results)
}
