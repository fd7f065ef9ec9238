//! What the Hermes home adds to a turn's instructions: `persona.md`, corrections, the session's patterns and a job's
//! skills.

use std::io::ErrorKind;
use std::path::Path;

use studio_domain::CommandError;
use studio_domain::backends::backend;
use studio_domain::chat::run::Prompt;
use studio_domain::chat::session::Session;
use studio_host::hermes::memory::{self, Memory, MemoryEntry};
use studio_host::hermes::prompt_files;
use studio_host::hermes::skills::{MANIFEST, Skills};
use studio_projections::chat::runs::RunRow;

use crate::access::own_folder::OwnFolder;
use crate::backends::connection::Connection;
use crate::hermes::homes::{self, Home};
use crate::replay::learned;
use crate::workspace::files;
use crate::{Context, Error, Result};

fn bullet_list<'a>(heading: &str, entries: impl Iterator<Item = &'a MemoryEntry>) -> Option<String> {
    let items: String = entries.map(|entry| format!("\n- {}", entry.text.replace('\n', "\n  "))).collect();
    (!items.is_empty()).then(|| format!("{heading}\n{items}"))
}

/// A skill's whole text, so that any backend can follow it.
fn skill_instructions(home: &Home, name: &str) -> String {
    let read = || {
        let skills = Skills::in_home(&home.folder)?;
        let is_enabled = skills.find(name)?.enabled;
        Ok::<_, std::io::Error>(is_enabled.then_some(skills.read(name, MANIFEST)?))
    };
    let missing = |why| format!("The skill {name} was asked for, but {why}. Say so at the start of your reply.");
    match read() {
        Ok(Some((path, text))) => {
            format!("Follow the skill {name}, from {}:\n\n{}", home.folder.join(path).display(), text.content)
        }
        Ok(None) => missing("it is switched off".to_owned()),
        Err(error) => missing(error.to_string()),
    }
}

/// The home's instructions for a turn. An agent from the library replaces `persona.md`, and a summary gets none of
/// them.
pub(crate) async fn load(ctx: &Context, run: &RunRow, prompt: &Prompt, session: &Session) -> Result<Option<String>> {
    let home = match homes::find(ctx, backend::profile_of(&run.backend)).await {
        Ok(home) if prompt.summary_through.is_none() => home,
        Ok(_) | Err(Error::NoHome | Error::Refused(CommandError::NotFound(_))) => {
            let ask_to_load_skills = || format!("Load these skills, and follow them: {}.", prompt.skills.join(", "));
            return Ok((!prompt.skills.is_empty()).then(ask_to_load_skills));
        }
        Err(error) => return Err(error),
    };
    let home =
        Home { folder: learned::folder_for(ctx, run, session.test_purpose.as_ref()).unwrap_or(home.folder), ..home };
    let patterns = session.patterns.clone();
    let has_agent = prompt.agent.is_some();
    let skills = prompt.skills.clone();
    let own_folder = OwnFolder::of(ctx, &run.user);
    let read = move |home: &Home| {
        let memory = Memory::in_home(&home.folder)?;
        let persona = match memory.read(memory::PERSONA_PATH) {
            Ok(text) if has_agent || text.content.trim().is_empty() => None,
            Ok(text) => Some(text.content.trim().to_owned()),
            Err(error) if error.kind() == ErrorKind::NotFound || has_agent => None,
            Err(error) => return Err(error),
        };
        let entries = memory::entries(&match own_folder {
            Some(own) if own.memories().is_dir() => Memory::in_home(&own.0)?.notes()?,
            Some(_) => String::new(),
            None => memory.notes()?,
        });
        let applied = entries.iter().filter(|entry| !entry.is_correction && patterns.contains(&entry.id));
        let parts = [
            persona,
            bullet_list("In this conversation, follow these patterns:", applied),
            bullet_list(
                "The user has made these corrections. They override your usual behaviour:",
                entries.iter().filter(|entry| entry.is_correction),
            ),
        ];
        let skills = skills.iter().map(|name| skill_instructions(home, name));
        Ok(parts.into_iter().flatten().chain(skills).reduce(|all, part| format!("{all}\n\n{part}")))
    };
    home.read(read).await
}

/// A hash of the instructions that a backend keeps for the whole of a session. Hermes reads its prompt files once per
/// session, and an ACP agent never forgets `extra_instructions`. When the hash changes, the conversation needs a new
/// session at the backend. It differs for each person, because those files include their memory.
pub(crate) async fn prompt_digest(
    ctx: &Context,
    run: &RunRow,
    connection: &Connection,
    extra_instructions: Option<&str>,
    own_folder: Option<&Path>,
) -> Result<Option<String>> {
    let mut sources = Vec::from_iter(extra_instructions.filter(|_| connection.agent().is_some()).map(str::to_owned));
    sources.extend(OwnFolder::of(ctx, &run.user).map(|own| tokio::task::block_in_place(|| own.memory_digest())));
    if (connection.is_of_home() || connection.capabilities().is_hermes)
        && let Ok(home) = homes::find(ctx, backend::profile_of(&run.backend)).await
    {
        sources.extend(own_folder.map(|folder| folder.display().to_string()));
        let workspace = match own_folder {
            Some(folder) => folder.to_owned(),
            None => files::find_folder(ctx, Some(&home.profile)).await?.path,
        };
        sources.push(home.read(move |home| Ok(prompt_files::digest(&home.folder, &workspace))).await?);
    }
    Ok((!sources.is_empty()).then(|| format!("{:.16}", studio_host::digest(sources.concat().as_bytes()))))
}
