//! One case run: its replay, the judging of its rubrics, and its result.

use studio_agents::without_thinking;
use studio_domain::chat::run::{Prompt, Run};
use studio_domain::chat::session::{Session, SessionCommand};
use studio_domain::history::redaction::RedactionEventType;
use studio_domain::projects::project::ProjectPlace;
use studio_domain::replay::case_check::{CaseCheck, Observed};
use studio_domain::replay::case_run::{CaseResult, CaseRun, CaseRunEvent};
use studio_domain::replay::judge::{self, Judgement};
use studio_domain::replay::purpose::TestPurpose;
use studio_domain::replay::suite_run::{CaseOnVariant, SuiteRun, SuiteRunStatus};
use studio_domain::{CommandError, Problem, RunId, SessionKey, StreamId, problem};
use studio_projections::chat::runs::RunStatus;
use studio_projections::chat::turns::Turn;
use studio_projections::projects::checks::CheckRow;
use studio_projections::replay::cases::CaseRow;
use studio_projections::replay::replayed_calls::ReplayedCallsRow;
use studio_projections::replay::suite_runs::SuiteRunRow;
use studio_store::{Change, Loaded, new_id};

use super::origin_of;
use crate::access::people;
use crate::chat::sessions::{NewSession, Target};
use crate::chat::turns;
use crate::replay::comparison::{answer_to, calls_of, last_reply};
use crate::replay::estimate::target_request;
use crate::replay::replays::{self, ReplayRequest};
use crate::{Context, Error, Principal, Result};

pub(super) struct CaseRunner<'a> {
    pub ctx: &'a Context,
    pub row: &'a SuiteRunRow,
    pub number: usize,
    pub of: CaseOnVariant,
}

/// Why a turn that neither completed nor diverged gave nothing to check.
fn error_of(turn: &Turn) -> Option<Problem> {
    let why =
        turn.run.failure.as_ref().map_or_else(problem::replay_stopped, |failure| Problem::from_text(&failure.message));
    (!matches!(turn.run.status, RunStatus::Completed | RunStatus::Diverged)).then_some(why)
}

impl CaseRunner<'_> {
    /// A case that has been deleted or erased meanwhile gets no result.
    pub async fn run(self) -> Result<()> {
        let Some(case) = self.case().await? else { return Ok(()) };
        self.begin(&case).await?;
        let Some(replay) = self.state(&case).await?.replay.clone() else { return Ok(()) };
        let replay = self.ended_turn(&replay).await?;
        let mut judgements = Vec::new();
        let rubrics = if replay.run.status == RunStatus::Completed { rubrics_of(&case) } else { Vec::new() };
        for (number, rubric) in rubrics.into_iter().enumerate() {
            self.ask_judge(&case, &replay.run.id, number, rubric).await?;
            let Some(judge) = self.state(&case).await?.judges.get(number).cloned() else { return Ok(()) };
            judgements.push(self.ended_turn(&judge).await?);
        }
        let decide = |mut change: Change| async {
            // The result quotes the checks and the replay, so they are read here, where a removal makes it start again.
            if let Some(mut state) = self.load_if_wanted(&mut change, &case).await?
                && let Some(case) = self.case().await?
            {
                let result = self.result_of(&case, &replay.run.id, &judgements).await?;
                change.decide(&mut state, CaseRunEvent::Checked { result }).await?;
            }
            Ok::<_, Error>(change)
        };
        self.ctx.store().commit(&origin_of(self.row), decide).await.map(drop)
    }

    async fn case(&self) -> Result<Option<CaseRow>> {
        Ok(self.ctx.read().await?.without_timeout().case(&self.of.case_id).await?)
    }

    fn stream(&self, case: &CaseRow) -> StreamId<CaseRun> {
        CaseRun::stream(&self.row.id, self.number, &case.session_key)
    }

    async fn state(&self, case: &CaseRow) -> Result<Loaded<CaseRun>> {
        Ok(self.ctx.store().load(self.stream(case)).await?)
    }

    /// `None` if the run has been stopped, or the case's chat erased. Either of those makes the change conflict.
    async fn load_if_wanted(&self, change: &mut Change, case: &CaseRow) -> Result<Option<Loaded<CaseRun>>> {
        change.expect_at_most(0, RedactionEventType::Redacted, self.ctx.store().head().await?);
        let is_running = change.load(SuiteRun::stream(&self.row.id)).await?.status == SuiteRunStatus::Running;
        let is_there = self.ctx.store().load(Session::stream(&case.session_key)).await?.require_not_erased().is_ok();
        Ok(Some(change.load(self.stream(case)).await?).filter(|_| is_running && is_there))
    }

    /// The replay has the rights that the run's person has now.
    async fn add_replay(&self, change: &mut Change, case: &CaseRow) -> Result<RunId> {
        let person = people::find(self.ctx, &self.row.user)
            .await?
            .ok_or(CommandError::Forbidden(problem::requester_lost_rights()))?;
        let request = ReplayRequest {
            target: target_request(&self.row.spec.grid, &self.of.variant),
            unrecorded_calls: self.row.spec.grid.unrecorded_calls,
            edit: None,
            learned: self.row.spec.learned(),
            runs_check: case.spec.checks.contains(&CaseCheck::ProjectCheck),
        };
        replays::add_replay(&self.ctx.acting_as(Principal::Person(person.into())), change, &case.run, &request).await
    }

    async fn begin(&self, case: &CaseRow) -> Result<()> {
        let began = |replay| CaseRunEvent::Began {
            suite_run: self.row.id.clone(),
            number: self.number,
            of: self.of.clone(),
            replay,
        };
        let begin = |mut change: Change, refusal: Option<String>| async move {
            let Some(mut state) = self.load_if_wanted(&mut change, case).await?.filter(|state| !state.has_begun) else {
                return Ok(change);
            };
            let events = match refusal {
                None => vec![began(Some(self.add_replay(&mut change, case).await?))],
                Some(why) => vec![began(None), CaseRunEvent::Checked { result: CaseResult::of_error(why) }],
            };
            for event in events {
                change.decide(&mut state, event).await?;
            }
            Ok::<_, Error>(change)
        };
        let (store, origin) = (self.ctx.store(), origin_of(self.row));
        match store.commit(&origin, |change| begin(change, None)).await {
            Err(Error::Refused(why)) => {
                store.commit(&origin, |change| begin(change, Some(why.to_string()))).await.map(drop)
            }
            begun => begun.map(drop),
        }
    }

    async fn ended_turn(&self, id: &RunId) -> Result<Turn> {
        let find = async || turns::find(&self.ctx.read().await?.without_timeout(), id).await;
        let turn = find().await?;
        match self.ctx.store().entry(turn.run.position).await? {
            Some(request) if turn.run.ended_at.is_none() => turns::wait_for_end(self.ctx, &request).await?,
            _ => return Ok(turn),
        }
        find().await
    }

    async fn ask_judge(&self, case: &CaseRow, replay: &RunId, number: usize, rubric: &str) -> Result<()> {
        let decide = |mut change: Change| async {
            let Some(mut state) =
                self.load_if_wanted(&mut change, case).await?.filter(|state| state.judges.len() == number)
            else {
                return Ok(change);
            };
            let reader = self.ctx.read().await?.without_timeout();
            let replay = turns::find(&reader, replay).await?;
            let target = Target {
                backend: replay.run.backend.clone(),
                model: self.row.spec.grid.judge_model.clone(),
                agent: None,
            };
            let place =
                ProjectPlace::in_folder_of(reader.project_of(&replay.run.session_key).await?.map(|project| project.id));
            let (key, run) = (SessionKey::new(new_id()), RunId::new(new_id()));
            let new_session =
                NewSession { title: None, target: target.clone(), team: None, supervised: false, fork: None, place };
            let mut session = new_session.create(&mut change, &key).await?;
            let purpose = TestPurpose::Judgement { of: replay.run.session_key.clone() };
            change.decide(&mut session, SessionCommand::MakeForTesting(purpose)).await?;
            let text = judge::question(
                replay.prompt().map_or("", |prompt| &prompt.text),
                without_thinking(last_reply(&replay)),
                rubric,
            );
            let prompt =
                Prompt { text, is_test: true, instructions: Some(judge::INSTRUCTIONS.into()), ..Prompt::default() };
            let mut turn = change.create(Run::stream(&run, &key));
            change.decide(&mut turn, target.request(prompt)).await?;
            change.decide(&mut state, CaseRunEvent::JudgeAsked { run }).await?;
            Ok::<_, Error>(change)
        };
        self.ctx.store().commit(&origin_of(self.row), decide).await.map(drop)
    }

    async fn result_of(&self, case: &CaseRow, id: &RunId, judgements: &[Turn]) -> Result<CaseResult> {
        let reader = self.ctx.read().await?.without_timeout();
        let replay = turns::find(&reader, id).await?;
        let (run, has_diverged) = (&replay.run, replay.run.status == RunStatus::Diverged);
        let measured = CaseResult {
            error: run.failure.as_ref().map(|failure| failure.message.clone()),
            cost_usd: run.cost_usd(),
            judge_cost_usd: judgements.iter().filter_map(|judge| judge.run.cost_usd()).reduce(|sum, cost| sum + cost),
            tokens: run.spent().tokens,
            duration_ms: run
                .started_at
                .zip(run.ended_at)
                .map_or(0, |(start, end)| (start.until(end).as_millis() as u64).saturating_sub(run.paused_ms)),
            ..CaseResult::of_error(String::new())
        };
        if let Some(error) = error_of(&replay) {
            return Ok(CaseResult { error: Some(error.to_string()), ..measured });
        }
        let answers = reader.get::<ReplayedCallsRow>(id.as_str()).await?.unwrap_or_default();
        let wants_check = case.spec.checks.contains(&CaseCheck::ProjectCheck);
        let check = if wants_check { reader.get::<CheckRow>(id.as_str()).await? } else { None };
        let calls = calls_of(&replay);
        let needing = calls.iter().find(|call| answer_to(&answers, **call).is_some_and(|answer| answer.needs_approval));
        let observed = Observed {
            reply: (!has_diverged).then(|| without_thinking(last_reply(&replay))),
            calls: calls.iter().map(|(_, call)| (call.name.as_str(), &call.arguments)).collect(),
            needs_approval: needing.map(|(_, call)| call.name.as_str()),
            cost_usd: run.cost_usd(),
            project_check: check.as_ref().map(|row| &row.check),
        };
        let mut judgements = judgements
            .iter()
            .map(|judge| error_of(judge).map_or_else(|| Judgement::in_reply(without_thinking(last_reply(judge))), Err));
        let result_for = |check: &CaseCheck| {
            // A rubric that was added in mid-run has not been judged.
            let judgement = matches!(check, CaseCheck::Rubric { .. })
                .then(|| judgements.next().unwrap_or_else(|| Err(problem::replay_stopped())));
            check.result_for(&observed, judgement)
        };
        let checks: Vec<_> = tokio::task::block_in_place(|| case.spec.checks.iter().map(result_for).collect());
        Ok(CaseResult { verdict: CaseResult::verdict_of(&checks, has_diverged), checks, ..measured })
    }
}

fn rubrics_of(case: &CaseRow) -> Vec<&str> {
    case.spec
        .checks
        .iter()
        .filter_map(|check| if let CaseCheck::Rubric { rubric } = check { Some(rubric.as_str()) } else { None })
        .collect()
}
