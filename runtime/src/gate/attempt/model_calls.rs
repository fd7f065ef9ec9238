//! Answering a model call: from the record, with the user's steering, or by letting it be made within the budgets.

use studio_agents::{GateAnswer, ModelCall, ModelReply, TurnUsage};
use studio_domain::chat::run::{Failure, FailureCause, RunCost, RunOutcome, RunReport};

use studio_domain::gate::question::{MAX_REPEATED_FAILURES, QuestionPrompt, QuestionStage};
use studio_domain::gate::record::{CallPurpose, ModelCallStage, RecordEvent, RequestChange, RequestPart, StoredReply};
use studio_domain::spending::budget::{BudgetHold, BudgetUsage};
use studio_domain::{Actor, QuestionId, problem};
use studio_store::{new_id, now};

use super::{Driver, Response, replay};
use crate::Result;
use crate::backends::connection::model;
use crate::chat::runner::execute::Runner;
use crate::jobs::waits;
use crate::spending::budgets::BudgetCheck;
use crate::spending::run_cost;

pub(super) fn record_incomplete() -> Response {
    let why = problem::cannot_resume(problem::record_incomplete());
    Response::Fail(RunOutcome::Interrupted(Failure::new(FailureCause::Internal, why)))
}

impl Driver<'_, '_> {
    pub(super) async fn respond_to_model_call(&mut self, call: &ModelCall) -> Result<Response> {
        if let Some(steer) = self.steers_for(call) {
            return Ok(steer);
        }
        let is_test = self.inputs.session.test_purpose.is_some();
        // The review writes to the home's own memory and skills.
        let may_review = !is_test && self.policy().may_review() && self.runner.run.user.is_first_owner();
        let go_ahead = Response::Answer(GateAnswer::CallModel { may_review });
        let before_edit = self.original.as_ref().and_then(|original| original.record_before_edit(&call.key));
        match before_edit.unwrap_or(&self.record).model_call(&call.key) {
            Some((_, ModelCallStage::Replied(reply))) => {
                let bytes =
                    if let Some(reply) = reply { self.runner.ctx.store().blob(&reply.blob).await? } else { None };
                let reply = bytes.and_then(|bytes| String::from_utf8(bytes).ok());
                return Ok(
                    reply.map_or_else(record_incomplete, |reply| Response::Answer(GateAnswer::UseReply { reply }))
                );
            }
            Some((_, ModelCallStage::Underway(attempt))) if *attempt == self.number && before_edit.is_none() => {
                return Ok(go_ahead);
            }
            _ => {}
        }
        let Some(request) = &call.request else {
            return Ok(Response::Answer(GateAnswer::Elaborate { with_waiver: false }));
        };
        // Nobody is there to be asked whether a test may go on.
        if let Some(failure) = call.repeated_failure.as_ref().filter(|it| is_test && it.times >= MAX_REPEATED_FAILURES)
        {
            return Ok(replay::diverged(problem::replay_repeats_failure(format!("{:.100}", failure.tool))));
        }
        let hold = self.budget_hold().await?;
        // The reply is complete, so a review ends where any other call would wait.
        let is_stuck = call.repeated_failure.as_ref().is_some_and(|failure| failure.times >= MAX_REPEATED_FAILURES);
        if call.purpose == CallPurpose::Review && (hold.is_some() || is_stuck || !may_review) {
            return Ok(Response::Answer(GateAnswer::EndReview));
        }
        if !self.may_repeat_failure(call).await? {
            return Ok(Response::Wait);
        }
        if let Some(hold) = hold {
            self.hold = Some(hold);
            return Ok(Response::Wait);
        }
        if is_own_step(call) && self.inputs.run.undelivered_steers().is_some() {
            self.report(Actor::system(), RunReport::SteersDelivered { call: call.key.clone(), message: call.message })
                .await?;
            return Ok(self.steers_for(call).unwrap_or(Response::Wait));
        }
        let (number, attempt) = (self.record.next_model_call(), self.number);
        let started = |change: &mut studio_store::Change| {
            let added = request
                .added
                .iter()
                .map(|part| RequestPart { kind: part.kind, blob: change.put_blob(part.json.as_bytes().into()) });
            vec![RecordEvent::ModelCallStarted {
                number,
                key: call.key.clone(),
                attempt,
                subagent: call.subagent.clone(),
                purpose: call.purpose,
                model: call.model.clone(),
                request: RequestChange { kept: request.kept, added: added.collect() },
            }]
        };
        self.append(Vec::new(), started).await?;
        Ok(go_ahead)
    }

    /// The steering messages that belong in this call's request, if it lacks them.
    fn steers_for(&self, call: &ModelCall) -> Option<Response> {
        let steers = self.original.as_ref().map_or(&self.inputs.run.steers, |original| &original.steers);
        let lacking = steers.iter().skip(call.steers);
        let due = lacking.take_while(|steer| steer.delivered_with.as_ref() == Some(&call.key));
        let texts: Vec<_> = due.map(|steer| steer.text.clone()).collect();
        (!texts.is_empty()).then_some(Response::Answer(GateAnswer::Steer { texts }))
    }

    /// Asks a person if the agent keeps making one call that fails. False until they have let it go on.
    async fn may_repeat_failure(&mut self, call: &ModelCall) -> Result<bool> {
        let Some(failure) = call.repeated_failure.as_ref().filter(|failure| failure.times % MAX_REPEATED_FAILURES == 0)
        else {
            return Ok(true);
        };
        if let Some(question) = self.inputs.run.question_for(&call.key) {
            return Ok(matches!(question.stage, QuestionStage::Answered(_)));
        }
        let prompt = QuestionPrompt::repeated_failure(call.key.clone(), &failure.tool, failure.times);
        self.ask_question(Actor::system(), prompt).await.map(|()| false)
    }

    /// Does nothing while the turn waits for another answer.
    pub(super) async fn ask_question(&mut self, actor: Actor, prompt: QuestionPrompt) -> Result<()> {
        if self.inputs.run.waits_for_person() {
            return Ok(());
        }
        let expires_at = waits::deadline_for(&self.runner.ctx, &self.runner.run).await?;
        self.report(actor, RunReport::QuestionAsked { question_id: QuestionId::new(new_id()), prompt, expires_at })
            .await
    }

    /// A budget also holds a call if the turn's calls that are under way could use it up. So a turn with subagents
    /// overshoots by no more than one call.
    async fn budget_hold(&mut self) -> Result<Option<BudgetHold>> {
        if !self.inputs.settings.has_budgets {
            return Ok(None);
        }
        // The last call's cost must be in the log to be counted.
        self.recorder.commit_staged().await?;
        let underway = self.record.model_calls_underway(self.number) as u64;
        let reserved = match &self.record.spend {
            Some(spend) if underway > 0 => BudgetUsage::at_most(underway, spend.context.window, spend.price),
            _ => BudgetUsage::default(),
        };
        let Runner { ctx, run } = self.runner;
        let reader = ctx.read().await?.without_timeout();
        BudgetCheck::new(ctx, &reader).await?.hold_for(run, reserved).await
    }

    pub(super) async fn store_reply(&mut self, reply: ModelReply) -> Result<()> {
        let spend = self.cost_of(&reply).await;
        let ModelReply { key, subagent, purpose, model, reply, .. } = reply;
        let mut events = Vec::new();
        let number = match self.record.model_call(&key) {
            Some((number, ModelCallStage::Underway(_))) => number,
            Some(_) => return Ok(()),
            // A tool's use of a model is not asked about, so it is first heard of now.
            None => {
                let (number, request) = (self.record.next_model_call(), RequestChange::default());
                let subagent = subagent.clone();
                events.push(RecordEvent::ModelCallStarted {
                    number,
                    key,
                    attempt: self.number,
                    subagent,
                    purpose,
                    model,
                    request,
                });
                number
            }
        };
        let finished = |change: &mut studio_store::Change| {
            let reply = reply.map(|json| StoredReply { blob: change.put_blob(json.into_bytes().into()) });
            events.push(RecordEvent::ModelCallFinished { number, subagent, purpose, reply, spend });
            events
        };
        self.append(Vec::new(), finished).await
    }

    async fn cost_of(&mut self, reply: &ModelReply) -> Option<RunCost> {
        let usage = reply.usage.filter(|usage| usage.total() > 0)?;
        let Runner { ctx, run } = self.runner;
        if !self.models.contains_key(&reply.model) {
            let is_turns_model = reply.subagent.is_none() && reply.purpose == CallPurpose::Step && !reply.is_fallback;
            let requested = if is_turns_model { run.model.as_deref() } else { Some(reply.model.as_str()) };
            let resolved =
                model::resolve_model_on(ctx, &run.backend, &self.connection, requested, Some(reply.model.clone()))
                    .await;
            self.models.insert(reply.model.clone(), resolved);
        }
        let used = TurnUsage { usage, model: None, cost_usd: reply.cost_usd, context: None };
        Some(run_cost::priced(&self.inputs.settings.pricing, self.models.get(&reply.model)?, &used, 1, now()))
    }
}

fn is_own_step(call: &ModelCall) -> bool {
    call.subagent.is_none() && call.purpose == CallPurpose::Step
}
