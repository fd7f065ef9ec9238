//! A seeded log like that of a busy instance, written through the product's own commands.

use anyhow::Result;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use serde_json::json;
use studio_domain::approvals::approval::{ApprovalPrompt, ApprovalScope, Decision, Verdict};
use studio_domain::chat::output::{Output, OutputCommand};
use studio_domain::chat::run::{Prompt, PromptRecipe, RecoveryPoint, Run, RunCommand, RunCost, RunOutcome, RunReport};
use studio_domain::chat::session::{Session, SessionCommand};
use studio_domain::spending::pricing;
use studio_domain::teams::task::{CardEdit, CardSource, Column, SortKey, SourceType, Task, TaskCommand};
use studio_domain::{Actor, ApprovalId, CallId, ContextUse, Millis, NodeId, Price, RunId, SessionKey, TaskId, Usage};
use studio_store::{Change, CommandOrigin, Error, Store, new_id, now};

pub const LONG_SESSION: &str = "long";
const LONG_SESSION_EVENTS: i64 = 10_000;
const CARDS: usize = 10_000;
/// The log covers this long, at all hours, and ends now.
const SPAN: i64 = 180 * 24 * HOUR;
const HOUR: i64 = 3_600_000;
const TOOLS: [&str; 6] = ["terminal", "read_file", "write_file", "web_search", "memory", "execute_code"];
const MODELS: [(&str, &str); 3] = [("large", "far"), ("medium", "far"), ("small", "local")];
const WORDS: [&str; 12] =
    ["the", "build", "cache", "file", "is", "removed", "test", "passes", "记忆", "deploy", "and", "then"];

fn words(random: &mut StdRng, count: usize) -> String {
    (0..count).filter_map(|_| WORDS.choose(random)).map(|word| format!("{word} ")).collect()
}

fn wait(change: &mut Change, random: &mut StdRng, up_to: i64) {
    change.occurred_at = change.occurred_at.map(|at| Millis(at.0 + random.random_range(0..up_to)));
}

/// The long session's turns are spread among all the others'.
pub async fn generate(store: &Store, events: i64) -> Result<()> {
    let (origin, long) = (CommandOrigin::new(Actor::user()), SessionKey::new(LONG_SESSION));
    let create = || SessionCommand::Create { title: None, model: None, alias: None, backend: None };
    store.execute(&origin, Session::stream(&long), create()).await?;
    let (mut long_events, mut cards) = (1, 0);
    for seed in 0.. {
        let head = store.head().await?.0;
        let at = Some(Millis(now().0 - SPAN + (SPAN - HOUR) / events * head.min(events)));
        let one_session = |mut change: Change| async move {
            let (mut random, key) = (StdRng::seed_from_u64(seed), SessionKey::new(new_id()));
            change.occurred_at = at;
            let mut session = change.create(Session::stream(&key));
            change.decide(&mut session, create()).await?;
            for _ in 0..random.random_range(1..16) {
                turn(&mut change, &key, &mut random).await?;
            }
            Ok::<_, Error>(change)
        };
        store.commit(&origin, one_session).await?;
        while long_events < LONG_SESSION_EVENTS * head.min(events) / events {
            let one_turn = |mut change: Change| async {
                change.occurred_at = at;
                turn(&mut change, &long, &mut StdRng::seed_from_u64(long_events as u64)).await.map(|()| change)
            };
            long_events += store.commit(&origin, one_turn).await?.entries.len() as i64;
        }
        let due = CARDS * head.min(events) as usize / events as usize;
        let some_cards = |mut change: Change| async move {
            for number in cards..due {
                change.occurred_at = at.map(|at| Millis(at.0 - 96 * HOUR));
                card(&mut change, number).await?;
            }
            Ok::<_, Error>(change)
        };
        store.commit(&origin, some_cards).await?;
        cards = due;
        if head >= events {
            break;
        }
    }
    Ok(())
}

async fn turn(change: &mut Change, session: &SessionKey, random: &mut StdRng) -> Result<(), Error> {
    let id = RunId::new(new_id());
    let (mut run, mut output) = (change.create(Run::stream(&id, session)), change.create(Output::stream(&id, session)));
    let report = |report| RunCommand::Report { claim_number: 1, report };
    wait(change, random, 4 * 60_000);
    let prompt = Prompt { text: words(random, 25), ..Prompt::default() };
    for command in [
        RunCommand::Request { prompt, backend: "gateway".into(), model: None },
        RunCommand::Claim { node: NodeId::new("generator"), after: 0 },
        report(RunReport::Prepared { recovery_point: RecoveryPoint::Completions, recipe: PromptRecipe::default() }),
    ] {
        change.decide(&mut run, command).await?;
    }
    let messages = random.random_range(1..4);
    for message in 1..=messages {
        for _ in 0..random.random_range(1..14) {
            change.decide(&mut output, OutputCommand::AppendText { message, text: words(random, 10) }).await?;
        }
        change.decide(&mut output, OutputCommand::CompleteOpenMessages).await?;
        if message == messages {
            break;
        }
        let (call_id, action) = (CallId::new(new_id()), words(random, 5));
        let (name, arguments) =
            (TOOLS[random.random_range(0..6).min(random.random_range(0..6))].to_owned(), json!({ "command": action }));
        change
            .decide(&mut output, OutputCommand::StartTool { message, call_id: call_id.clone(), name, arguments })
            .await?;
        if random.random_bool(0.15) {
            let (approval_id, verdict) = (ApprovalId::new(new_id()), Verdict::Approve);
            let question = ApprovalPrompt {
                folder: None,
                from_plugin: false,
                gate: None,
                approver: Default::default(),
                call: None,
                request_id: None,
                tool: None,
                action,
                reason: String::new(),
                patterns: vec![],
                scopes: vec![],
            };
            let decision = Decision::new(verdict, ApprovalScope::Once);
            for command in [
                report(RunReport::ApprovalRequested {
                    approval_id: approval_id.clone(),
                    prompt: question,
                    expires_at: None,
                    automatic_decision: None,
                }),
                RunCommand::Decide { approval_id: approval_id.clone(), decision, now: Millis(0) },
                report(RunReport::ApprovalClosed { approval_id, verdict: Some(verdict) }),
            ] {
                change.decide(&mut run, command).await?;
                wait(change, random, 40_000);
            }
        }
        let (result, failed) = (words(random, 150), random.random_bool(0.08));
        change.decide(&mut output, OutputCommand::FinishTool { message, call_id, result, failed }).await?;
    }
    let cache_read_tokens = random.random_range(0..60_000);
    let usage = Usage { input_tokens: 9000, output_tokens: 300, cache_read_tokens, cache_write_tokens: 0 };
    let (model, provider) = MODELS.choose(random).map(|&(model, provider)| (model.into(), provider.into())).unzip();
    let context = ContextUse::of_turn(usage, messages as usize, 128_000);
    let price = Some(Price { input: 3.0, output: 15.0, ..Price::FREE });
    let (price_source, expected_model) = (pricing::PriceSource::List, None);
    let spend =
        Some(RunCost { usage, price_source, price, reported_usd: None, model, expected_model, provider, context });
    change.decide(&mut run, report(RunReport::Ended { outcome: RunOutcome::Completed, spend })).await
}

async fn card(change: &mut Change, number: usize) -> Result<(), Error> {
    let mut random = StdRng::seed_from_u64(number as u64);
    let mut task = change.create(Task::stream(&TaskId::new(new_id())));
    let (title, description) = (Some(words(&mut random, 6)), Some(words(&mut random, 20)));
    let card = CardEdit { title, description, tags: Some(vec![words(&mut random, 1)]), ..CardEdit::default() };
    let from = CardSource { source_type: SourceType::Manual, source_id: None, created_by: String::new() };
    change
        .decide(
            &mut task,
            TaskCommand::Create { card, column: Column::Backlog, order: SortKey(vec![number as f64]), source: from },
        )
        .await?;
    for column in [Column::Todo, Column::InProgress, Column::Review, Column::Done].into_iter().take(number % 5) {
        wait(change, &mut random, 24 * HOUR);
        change.decide(&mut task, TaskCommand::Move { column, order: None }).await?;
    }
    Ok(())
}
