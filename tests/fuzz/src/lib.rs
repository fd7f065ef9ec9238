//! Gives bytes to one of Studio's own parsers, which may refuse them but must neither panic nor hang.
//! The first byte, a letter from `a`, chooses the parser. `seeds/` has a sample for each, and what once broke one.

mod agent_work;

use std::hint::black_box;
use std::path::Path;
use std::sync::LazyLock;

use serde_json::json;
use studio_domain::history::redaction::RedactedText;
use studio_domain::jobs::job::{Schedule, Tz};
use studio_domain::teams::dispatch::find_plan;
use studio_domain::{Event, Millis};
use studio_host::formats::yaml;
use studio_host::fs::{root, text};
use studio_host::hermes::home::HermesHome;
use studio_host::hermes::knowledge::Knowledge;
use studio_host::hermes::skills::{Bundle, Manifest, warnings};
use studio_host::hermes::{logs, memory, secrets};
use studio_host::studio_yaml;
use studio_messaging::{Discord, Platform, Style, Telegram, markup};
use studio_projections::history::sql;
use studio_store::sql::Engine;

use self::agent_work::{check, error, patch, reply, suite, tool_call, trigger, undo};

const PARSERS: [fn(&[u8], &str); 20] = [
    schedule,
    plan,
    config,
    environment,
    studio_config,
    note,
    archive,
    log,
    markdown,
    query,
    event,
    path,
    trigger,
    tool_call,
    check,
    reply,
    patch,
    undo,
    suite,
    error,
];

pub fn parse(input: &[u8]) {
    if let Some((letter, bytes)) = input.split_first()
        && let Some(parser) = PARSERS.get(usize::from(letter.wrapping_sub(b'a')))
    {
        parser(bytes, &String::from_utf8_lossy(bytes));
    }
}

fn keep<T>(outcome: T) {
    black_box(outcome);
}

fn in_folder(file: &str, bytes: &[u8], read: impl Fn(&Path)) {
    let written = tempfile::tempdir().and_then(|folder| {
        std::fs::create_dir(folder.path().join("logs"))?;
        std::fs::write(folder.path().join(file), bytes).map(|()| read(folder.path()))
    });
    assert!(written.is_ok(), "{written:?}");
}

fn schedule(_: &[u8], text: &str) {
    let (now, zone) = (Millis(1_790_000_000_000), Tz::Australia__Lord_Howe);
    if let Ok(schedule) = Schedule::parse(text, zone, now) {
        let times: Vec<_> = [now].into_iter().chain(schedule.times_after(now, zone).take(3)).collect();
        assert!(times.is_sorted_by(|one, next| one < next));
        keep((schedule.description(zone), schedule.to_text(zone)));
    }
}

fn plan(_: &[u8], text: &str) {
    keep(find_plan(text));
}

fn config(_: &[u8], text: &str) {
    keep(yaml::with_value(text, &["model", "default"], Some(&json!({ "a": ["b", text] }))));
    keep(yaml::with_value(text, &["model"], None));
    keep(secrets::with_placeholders(text).map(|withheld| secrets::fill_placeholders(&withheld, text, &[])));
}

fn environment(bytes: &[u8], text: &str) {
    keep(text::encode_in_place(bytes, text));
    in_folder(".env", bytes, |home| keep(HermesHome::read(home).gateway_address()));
}

fn studio_config(bytes: &[u8], _: &str) {
    in_folder("studio.yaml", bytes, |folder| keep(studio_yaml::read(&folder.join("studio.yaml"), folder)));
}

fn note(bytes: &[u8], text: &str) {
    keep((memory::entries(text), Manifest::of(text), warnings(text)));
    in_folder("note.md", bytes, |folder| {
        let notes = Knowledge::read(folder, None);
        keep((notes.edges(), notes.search("İ"), notes.search("a")));
    });
}

fn archive(bytes: &[u8], _: &str) {
    keep(Bundle::unpack(bytes));
}

fn log(bytes: &[u8], _: &str) {
    in_folder("logs/agent.log", bytes, |home| {
        keep(logs::tail(home, "agent", Some("info"), 10, &logs::HiddenLogText::default()))
    });
}

fn markdown(_: &[u8], text: &str) {
    static BOTS: LazyLock<Option<(Telegram, Discord)>> =
        LazyLock::new(|| Telegram::new("1:token", None).ok().zip(Discord::new("token", None).ok()));
    // Only a long text is split.
    let long = text.repeat(4500 / text.len().max(1) + 1);
    assert!(BOTS.as_ref().map(|(telegram, discord)| (telegram.split(&long), discord.split(&long))).is_some());
    assert!(!markup(text, Style::Slack).contains("<!"), "Slack would read that as a mention");
}

fn query(_: &[u8], text: &str) {
    keep([Engine::Sqlite, Engine::Postgres].map(|engine| sql::check(text, engine)));
}

fn event(bytes: &[u8], _: &str) {
    let Ok((name, mut payload)) = serde_json::from_slice::<(String, serde_json::Value)>(bytes) else { return };
    if let Some((stream, _)) = Event::types().find(|(_, kind)| kind.name == name)
        && Event::decode(stream, &name, "1", payload.clone()).is_ok()
        && let Ok(redacted_text) = RedactedText::new("hunter2")
    {
        redacted_text.remove_from(&name, &mut payload);
        assert!(Event::decode(stream, &name, "1", payload).is_ok(), "a redaction has spoilt the event");
    }
}

fn path(_: &[u8], text: &str) {
    assert!(
        root::normalize_relative(text)
            .iter()
            .all(|path| !path.starts_with('/') && path.split('/').all(|part| part != ".."))
    );
}

#[test]
fn no_seed_and_no_beginning_of_one_breaks_its_parser() {
    let seeds = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("seeds")).unwrap();
    let seeds: Vec<_> = seeds.map(|seed| std::fs::read(seed.unwrap().path()).unwrap()).collect();
    assert!((b'a'..).take(PARSERS.len()).all(|letter| seeds.iter().any(|seed| seed[0] == letter)));
    seeds.iter().for_each(|seed| (1..=seed.len()).for_each(|length| parse(&seed[..length])));
}
