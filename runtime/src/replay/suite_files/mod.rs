//! Writing a suite to a file, and reading one in. A case from a file becomes a turn of a session that is in no list, so
//! from then on it is like any other.

mod format;

use studio_agents::is_failed_result;
use studio_domain::backends::backend;
use studio_domain::chat::output::{Output, OutputCommand};
use studio_domain::chat::run::{Prompt, PromptRecipe, Run, RunCommand, RunCost, RunOutcome, RunReport};
use studio_domain::chat::session::SessionCommand;
use studio_domain::projects::project::ProjectPlace;
use studio_domain::replay::case::{Case, CaseEvent, CaseSpec};
use studio_domain::replay::purpose::TestPurpose;
use studio_domain::replay::suite::{Suite, SuiteGrid, SuiteSpec};
use studio_domain::teams::agent::AgentCatalog;
use studio_domain::{AgentId, CallId, CaseId, CommandError, RunId, SessionKey, SuiteId, problem};
use studio_host::formats::yaml;
use studio_host::fs::text;
use studio_projections::replay::cases::CaseRow;
use studio_projections::replay::suites::SuiteRow;
use studio_store::{Change, CommandOrigin, Commit, new_id};

use self::format::{FileCall, FileCase, SuiteFile};
use super::cases;
use super::comparison::{calls_of, last_reply};
use super::suites::{self, GridChanges, SuiteChanges, is_same_name};
use crate::chat::model_input::assemble;
use crate::chat::sessions::{NewSession, Target};
use crate::chat::turns;
use crate::teams::agents;
use crate::{Context, Error, Result};

/// The history of a turn that was imported from Hermes is cut to this, because nothing says what that turn was sent.
const HISTORY_BYTES: usize = 200_000;

/// The case with the conversation before it, as its model got that. Images are left out.
async fn file_case(ctx: &Context, catalog: &AgentCatalog, case: &CaseRow) -> Result<FileCase> {
    let turn = turns::find(&ctx.read().await?, &case.run).await?;
    let (prompt, all) = (assemble::prompt_of(ctx, &turn.run).await?, ctx.unrestricted());
    let unsent = PromptRecipe { until: turn.run.latest, history_bytes: HISTORY_BYTES, ..PromptRecipe::default() };
    let sent = assemble::assemble_turn(&all, &turn.run, turn.run.recipe.as_ref().unwrap_or(&unsent), None).await?.turn;
    let calls = calls_of(&turn).into_iter().filter_map(|(_, call)| {
        Some(FileCall {
            tool: call.name.clone(),
            arguments: call.arguments.clone(),
            result: call.outcome.as_ref()?.result.clone(),
        })
    });
    let calls = calls.collect();
    Ok(FileCase {
        name: case.spec.name.clone(),
        message: sent.text,
        checks: case.spec.checks.iter().cloned().map(Into::into).collect(),
        agent: prompt.agent.as_ref().and_then(|id| Some(catalog.get(id)?.1.name.clone())),
        skills: prompt.skills.clone(),
        instructions: agents::system_instructions(&all, &Prompt { agent: None, ..prompt }, &turn.run, None).await?,
        history: sent.history,
        calls,
        reply: last_reply(&turn).to_owned(),
    })
}

/// The suite's name, and its file with the cases that the caller sees.
pub async fn export(ctx: &Context, id: &SuiteId) -> Result<(String, String)> {
    let reader = ctx.read().await?;
    let (SuiteSpec { name, grid, .. }, catalog) =
        (suites::find(&reader, id).await?.spec, reader.agent_catalog().await?);
    let mut cases = Vec::new();
    for case in reader.cases_of(id).await? {
        cases.push(file_case(ctx, &catalog, &case).await?);
    }
    let SuiteGrid { backend, models, agents, repeats, judge_model, unrecorded_calls } = grid;
    let agents = agents.iter().filter_map(|id| Some(catalog.get(id)?.1.name.clone())).collect();
    let file = SuiteFile {
        name: name.clone(),
        backend,
        models,
        agents,
        repeats: Some(repeats),
        judge_model,
        unrecorded_calls,
        cases,
    };
    Ok((name, yaml::to_text(&file).map_err(Error::Internal)?))
}

pub struct Imported {
    pub commit: Commit,
    pub suite: SuiteId,
    /// The suite's cases that the file has.
    pub cases: Vec<CaseId>,
}

/// With `replace`, a suite of the same name becomes what the file says, but keeps the cases that were saved from chats.
pub async fn import(
    ctx: &Context,
    origin: &CommandOrigin,
    bytes: &[u8],
    replace: bool,
    project: Option<String>,
) -> Result<Imported> {
    let unreadable = |why: String| CommandError::Invalid(problem::bad_suite_file(format!("{why:.500}")));
    let text = text::decode(bytes).ok_or_else(|| unreadable("it is not text".into()))?;
    let file: SuiteFile = tokio::task::block_in_place(|| yaml::from_text(&text)).map_err(unreadable)?;
    cases::require_room(file.cases.len())?;
    // An admin also sees other people's private suites. Replacing one would show them the file.
    let is_meant = |suite: &SuiteRow| {
        is_same_name(&suite.spec.name, &file.name) && (suite.spec.project.is_some() || suite.creator == ctx.person().id)
    };
    let named = async || Ok::<_, Error>(ctx.read().await?.suites().await?.into_iter().find(is_meant));
    let decide = |mut change: Change| async {
        let existing = named().await?.filter(|_| replace).map(|suite| suite.id);
        if let Some(id) = &existing {
            suites::require_may_edit_cases(ctx, id).await?;
        }
        let catalog = ctx.read().await?.agent_catalog().await?;
        let grid = GridChanges {
            backend: Some(file.backend.clone().unwrap_or_default()),
            models: Some(file.models.clone()),
            agents: Some(file.agents.iter().map(|name| agent_named(&catalog, name)).collect::<Result<_, _>>()?),
            repeats: Some(file.repeats.unwrap_or(SuiteGrid::default().repeats)),
            judge_model: Some(file.judge_model.clone().unwrap_or_default()),
            unrecorded_calls: Some(file.unrecorded_calls),
        };
        let changes =
            SuiteChanges { name: Some(file.name.clone()), project: project.clone(), grid, ..SuiteChanges::default() };
        let suite = suites::add_save(ctx, &mut change, existing.as_ref(), &changes).await?;
        put_cases(ctx, &mut change, &catalog, &suite, &file.cases).await.map(|()| change)
    };
    let commit = ctx.store().commit(origin, decide).await?;
    let suite = named().await?.ok_or_else(Suite::not_found)?.id;
    let mut cases = ctx.read().await?.cases_of(&suite).await?;
    cases.retain(|case| file.cases.iter().any(|wanted| is_same_name(&wanted.name, &case.spec.name)));
    Ok(Imported { commit, suite, cases: cases.into_iter().map(|case| case.id).collect() })
}

fn agent_named(catalog: &AgentCatalog, name: &str) -> Result<AgentId, CommandError> {
    let found = catalog.named(name).or_else(|| catalog.get(&AgentId::new(name)));
    Ok(found.ok_or_else(|| CommandError::Invalid(problem::no_such_agent(name)))?.0.clone())
}

/// A case whose turn is unchanged stays, so that its results can be compared with earlier ones.
async fn put_cases(
    ctx: &Context,
    change: &mut Change,
    catalog: &AgentCatalog,
    suite: &(SuiteId, SuiteSpec),
    wanted: &[FileCase],
) -> Result<()> {
    let mut others = cases::cases_in(ctx, change, &suite.0).await?;
    for (index, case) in wanted.iter().enumerate() {
        let put = async {
            if wanted[..index].iter().any(|earlier| is_same_name(&earlier.name, &case.name)) {
                return Err(CommandError::Invalid(problem::case_name_taken(case.name.trim())).into());
            }
            let spec =
                CaseSpec { name: case.name.clone(), checks: case.checks.iter().cloned().map(Into::into).collect() };
            if let Some(old) = others.extract_if(.., |old| is_same_name(&old.spec.name, &case.name)).next() {
                let as_it_was = FileCase {
                    name: case.name.clone(),
                    checks: case.checks.clone(),
                    ..file_case(ctx, catalog, &old).await?
                };
                let stream = Case::stream(&old.id, &old.session_key);
                if as_it_was == *case {
                    return Ok(change.execute(stream, CaseEvent::Changed { spec }).await?);
                }
                change.execute(stream, CaseEvent::Deleted {}).await?;
            }
            add_case(change, catalog, suite, case, spec).await
        };
        put.await.map_err(|error| match error {
            Error::Refused(why) => {
                CommandError::Invalid(problem::in_case(format!("{:.100}", case.name), why.into_problem())).into()
            }
            other => other,
        })?;
    }
    for gone in others.extract_if(.., |old| old.is_imported).collect::<Vec<_>>() {
        change.execute(Case::stream(&gone.id, &gone.session_key), CaseEvent::Deleted {}).await?;
    }
    Ok(cases::require_room(wanted.len() + others.len())?)
}

async fn add_case(
    change: &mut Change,
    catalog: &AgentCatalog,
    (suite, of_suite): &(SuiteId, SuiteSpec),
    case: &FileCase,
    spec: CaseSpec,
) -> Result<()> {
    let agent = case.agent.as_ref().map(|name| agent_named(catalog, name)).transpose()?;
    let target = Target { backend: backend::DEFAULT.into(), model: None, agent: agent.clone() };
    let (key, id) = (SessionKey::new(new_id()), RunId::new(new_id()));
    let place = ProjectPlace::in_folder_of(of_suite.project.clone());
    let mut session = NewSession { title: None, target, team: None, supervised: false, fork: None, place }
        .create(change, &key)
        .await?;
    change
        .decide(&mut session, SessionCommand::MakeForTesting(TestPurpose::ImportedCase { suite: suite.clone() }))
        .await?;

    let FileCase { message: text, instructions, skills, history, .. } = case.clone();
    let prompt = Prompt { text, agent, instructions, skills, history, is_test: true, ..Prompt::default() };
    prompt.check()?;
    let (mut run, mut output) = (change.create(Run::stream(&id, &key)), change.create(Output::stream(&id, &key)));
    change.decide(&mut run, RunCommand::Import { prompt, backend: backend::DEFAULT.into() }).await?;
    for (number, FileCall { tool, arguments, result }) in case.calls.iter().cloned().enumerate() {
        let call_id = CallId::new(format!("call-{number}"));
        change
            .decide(
                &mut output,
                OutputCommand::StartTool { message: 1, call_id: call_id.clone(), name: tool, arguments },
            )
            .await?;
        change
            .decide(
                &mut output,
                OutputCommand::FinishTool { message: 1, call_id, failed: is_failed_result(&result), result },
            )
            .await?;
    }
    if !case.reply.is_empty() {
        change
            .decide(
                &mut output,
                OutputCommand::CompleteMessage { message: 2, text: case.reply.clone(), reasoning: None },
            )
            .await?;
    }
    let ended = RunReport::Ended { outcome: RunOutcome::Completed, spend: Some(RunCost::nothing()) };
    change.decide(&mut run, RunCommand::Report { claim_number: 0, report: ended }).await?;
    let mut saved = change.create(Case::stream(&CaseId::new(new_id()), &key));
    Ok(change.decide(&mut saved, CaseEvent::Saved { suite: suite.clone(), run: id, spec }).await?)
}
