//! The files of 1.20's `.runtime` folder, each a map by id.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use studio_runtime::host::fs::text;
use studio_runtime::v1::import::{self, LegacyData};

use super::events_db::{self, LegacyEvents};
use super::shapes::{Agent, Costs, Crew, Located, Message, Session, Task, Template, Workflow};

/// 1.20 itself held each file in one string, which Node limits to this.
const MAX_FILE: u64 = 512 << 20;

struct Folder {
    /// By their names in lower case.
    files: HashMap<String, PathBuf>,
    has_any: bool,
}

fn list(folder: &Path) -> Result<HashMap<String, PathBuf>> {
    let named = |entry: std::fs::DirEntry| (entry.file_name().to_string_lossy().to_lowercase(), entry.path());
    Ok(std::fs::read_dir(folder)?.map(|entry| entry.map(named)).collect::<Result<_, _>>()?)
}

struct Document {
    name: String,
    text: String,
}

impl Document {
    fn read(path: &Path) -> Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let read = || {
            ensure!(path.metadata()?.len() <= MAX_FILE, "it is larger than {} MB", MAX_FILE >> 20);
            text::decode(&std::fs::read(path)?)
                .map(|json| studio_runtime::without_lone_surrogates(&json))
                .with_context(|| format!("it {}", text::NOT_TEXT))
        };
        Ok(Self { text: read().with_context(|| name.clone())?, name })
    }

    /// `part` is a slice of its text, which begins on `line`.
    fn parse<'a, T: serde::Deserialize<'a>>(&self, part: &'a str, line: usize) -> Result<T> {
        serde_json::from_str(part).map_err(|error| {
            let why = error.to_string();
            let why = why.rsplit_once(" at line ").map_or(&*why, |(why, _)| why);
            anyhow!("{}, line {}: {why:.200}", self.name, line + error.line().max(1) - 1)
        })
    }

    fn section<T: DeserializeOwned>(&self, name: &str) -> Result<Vec<Located<T>>> {
        let starts: Vec<_> = self.text.match_indices('\n').map(|(at, _)| at).collect();
        let line_of = |part: &RawValue| {
            1 + starts.partition_point(|start| *start < part.get().as_ptr().addr() - self.text.as_ptr().addr())
        };
        let sections: HashMap<String, &RawValue> = self.parse(&self.text, 1)?;
        let Some(section) = sections.get(name) else {
            ensure!(sections.is_empty() || name == "messages", "{}, line 1: it has no “{name}”", self.name);
            return Ok(Vec::new());
        };
        let items: BTreeMap<String, &RawValue> = self.parse(section.get(), line_of(section))?;
        let item = |(key, part): (String, &RawValue)| {
            let line = line_of(part);
            Ok(Located { item: self.parse(part.get(), line)?, location: format!("{}, line {line}", self.name), key })
        };
        items.into_iter().map(item).collect()
    }
}

impl Folder {
    fn section<T: DeserializeOwned>(&mut self, file: &str, name: &str) -> Result<Vec<Located<T>>> {
        let Some(path) = self.files.get(file) else { return Ok(Vec::new()) };
        self.has_any = true;
        Document::read(path)?.section(name)
    }

    fn events(&mut self) -> Result<LegacyEvents> {
        let Some(path) = self.files.get(events_db::FILE) else { return Ok(LegacyEvents::default()) };
        self.has_any = true;
        events_db::read(path).context(events_db::FILE)
    }

    /// Reads a folder with one file for each item, which is how 1.20's manual has some kinds stored.
    fn one_file_each<T: DeserializeOwned>(&mut self, folder: &str) -> Result<Vec<Located<T>>> {
        let Some(folder) = self.files.get(folder).filter(|path| path.is_dir()) else { return Ok(Vec::new()) };
        self.has_any = true;
        let single = |path: &PathBuf| {
            let document = Document::read(path)?;
            let key = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            Ok(Located {
                item: document.parse(&document.text, 1)?,
                location: format!("{}, line 1", document.name),
                key,
            })
        };
        list(folder)?.iter().filter(|(name, _)| name.ends_with(".json")).map(|(_, path)| single(path)).collect()
    }
}

/// Converts the items, and sorts them oldest first. If both lists have an id, the first list's item is kept.
fn merge_oldest_first<T, U>(
    lists: [Vec<Located<T>>; 2],
    convert: impl FnMut(Located<T>) -> import::LegacyRecord<U>,
) -> Vec<import::LegacyRecord<U>> {
    let by_id: BTreeMap<_, _> =
        lists.into_iter().rev().flatten().map(convert).map(|record| (record.id.clone(), record)).collect();
    let mut all: Vec<_> = by_id.into_values().collect();
    all.sort_by_key(|record| record.created_at);
    all
}

fn by_key<T>(items: Vec<Located<T>>) -> HashMap<String, Located<T>> {
    items.into_iter().map(|item| (item.key.clone(), item)).collect()
}

/// Reads the `.runtime` folder at `path` or inside it. Also returns the number of events that are not about cards.
pub fn read(path: &Path) -> Result<(LegacyData, usize)> {
    let files = list(path)?;
    let mut folder =
        Folder { files: files.get(".runtime").map(|inner| list(inner)).transpose()?.unwrap_or(files), has_any: false };
    let mut workflows = by_key(folder.section::<Workflow>("workflows.json", "workflows")?);
    let mut costs = by_key(folder.section::<Costs>("costs.json", "crews")?);
    let mut messages = by_key(folder.section::<Vec<Message>>("local-sessions.json", "messages")?);
    let mut events = folder.events()?;
    let deleted = events.cards.iter().filter_map(|(id, history)| Task::deleted(id, history));
    let mut cards = by_key(deleted.collect());
    cards.extend(by_key(folder.section("tasks.json", "tasks")?));
    let legacy = LegacyData {
        agents: merge_oldest_first(
            [folder.section("agent-definitions.json", "agents")?, folder.section("agents.json", "agents")?],
            Agent::convert,
        ),
        templates: merge_oldest_first(
            [folder.section("templates.json", "templates")?, folder.one_file_each("templates")?],
            Template::convert,
        ),
        tasks: merge_oldest_first([cards.into_values().collect(), Vec::new()], |card| {
            let history = events.cards.remove(&card.key).unwrap_or_default();
            Task::convert(card, history)
        }),
        crews: merge_oldest_first([folder.section("crews.json", "crews")?, Vec::new()], |crew| {
            let workflow = workflows.remove(&crew.key);
            let costs = costs.remove(&crew.key);
            Crew::convert(crew, workflow, costs.map(|costs| costs.item))
        }),
        sessions: merge_oldest_first(
            [folder.section("local-sessions.json", "sessions")?, folder.one_file_each("sessions")?],
            |session| {
                let session_messages = messages.remove(&session.key).map(|located| located.item);
                Session::convert(session, session_messages)
            },
        ),
    };
    ensure!(
        folder.has_any,
        "it has none of the files of Hermes Studio 1.20, such as tasks.json; for Hermes, name its state.db"
    );
    Ok((legacy, events.others))
}
