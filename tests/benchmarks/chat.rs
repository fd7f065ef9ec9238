//! Search and a very long conversation, among 5,000 sessions of 130,000 messages in all.

use anyhow::Result;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use studio_domain::chat::output::{Output, OutputCommand};
use studio_domain::chat::run::{Prompt, Run, RunCommand, RunOutcome, RunReport};
use studio_domain::chat::session::{Session, SessionCommand};
use studio_domain::{Actor, RunId, SessionKey};
use studio_store::{Change, CommandOrigin, Error, Store, new_id};

use crate::server::Server;

const SESSIONS: u64 = 5000;
const VOCABULARY: f64 = 50_000.0;
const SYLLABLES: [&str; 30] = [
    "the", "in", "re", "on", "an", "er", "ti", "con", "al", "st", "de", "pro", "ly", "com", "ma", "or", "ing", "ex",
    "per", "li", "un", "ca", "ve", "ment", "bu", "ple", "sh", "ow", "qu", "ight",
];

pub async fn measure(engine: &str, database: &str) -> Result<()> {
    let server = Server::on(engine, database, generate).await?;
    let phrase = format!("{} {} {}", word(40), word(3), word(700));
    for (what, words) in [
        ("the commonest word", word(1)),
        ("a rare word", word(40_001)),
        ("three common words in a row", phrase),
        ("two Chinese characters", word(2000)),
        ("one sign", "@".into()),
        ("two letters that no message has", "hh".into()),
    ] {
        server.time(&format!("searching for {what}"), &format!("search?q={words}")).await?;
    }
    server.time("the long session's latest turns", "sessions/long/turns?limit=8").await?;
    server.time_beside("the list of sessions beside that", "sessions", "sessions/long/turns?limit=8").await?;
    server.time("all sessions by cost", "session-history?sort=cost").await?;
    server.browse("chat.bench.js").await?;
    server.print_memory("chat");
    Ok(())
}

/// Every twentieth is Chinese.
fn word(rank: usize) -> String {
    if rank.is_multiple_of(20) {
        return [rank % 2999, rank % 1499]
            .iter()
            .filter_map(|offset| char::from_u32(0x4e00 + *offset as u32))
            .collect();
    }
    std::iter::successors(Some(rank), |rest| Some(rest / 30).filter(|rest| *rest > 0))
        .map(|rest| SYLLABLES[rest % 30])
        .collect()
}

/// Words as frequent as Zipf's law has them, with some Markdown.
fn text(random: &mut StdRng, bytes: usize) -> String {
    let mut text = String::new();
    while text.len() < bytes {
        let word = word(VOCABULARY.powf(random.random()) as usize);
        text += &match random.random_range(0..3000) {
            0 => format!("@{word} "),
            1..40 => format!("{word}.\n\n"),
            40..70 => format!("**{word}** "),
            70..90 => format!("`{word}` "),
            90..93 => format!("\n\n```sh\necho {word}\n```\n\n"),
            _ => word + " ",
        };
    }
    text
}

/// The long session has 15,000 messages and 60 MB.
async fn generate(store: &Store) -> Result<()> {
    let long = SessionKey::new("long");
    for seed in 0..SESSIONS {
        let one_session = |mut change: Change| async {
            let (mut random, key) =
                (StdRng::seed_from_u64(seed), if seed == 0 { long.clone() } else { SessionKey::new(new_id()) });
            let title = (seed == 0).then(|| "The long session".into());
            change
                .execute(
                    Session::stream(&key),
                    SessionCommand::Create { title, model: None, alias: None, backend: None },
                )
                .await?;
            for _ in 0..11 + seed % 2 {
                turn(&mut change, &key, &mut random, 600).await?;
            }
            for _ in 0..1 + seed % 2 {
                turn(&mut change, &long, &mut random, 7900).await?;
            }
            Ok::<_, Error>(change)
        };
        store.commit(&CommandOrigin::new(Actor::user()), one_session).await?;
    }
    Ok(())
}

async fn turn(change: &mut Change, session: &SessionKey, random: &mut StdRng, bytes: usize) -> Result<(), Error> {
    let id = RunId::new(new_id());
    let (mut run, mut output) = (change.create(Run::stream(&id, session)), change.create(Output::stream(&id, session)));
    let prompt = Prompt { text: text(random, 100), ..Prompt::default() };
    change.decide(&mut run, RunCommand::Import { prompt, backend: "gateway".into() }).await?;
    change
        .decide(&mut output, OutputCommand::CompleteMessage { message: 1, text: text(random, bytes), reasoning: None })
        .await?;
    change
        .decide(
            &mut run,
            RunCommand::Report {
                claim_number: 0,
                report: RunReport::Ended { outcome: RunOutcome::Completed, spend: None },
            },
        )
        .await
}
