//! What the Hermes home adds to a turn's instructions: `persona.md`, corrections, the session's patterns and a job's skills.

use std::io::ErrorKind;

use studio_domain::run::Prompt;
use studio_domain::{Refusal, backend};
use studio_host::memory::{self, Entry, Memory};
use studio_host::prompt_files;
use studio_host::skills::{MANIFEST, Skills};

use super::Home;
use crate::connection::Connection;
use crate::{Error, Result, Studio};

fn listed<'a>(heading: &str, entries: impl Iterator<Item = &'a Entry>) -> Option<String> {
    let items: String = entries.map(|entry| format!("\n- {}", entry.text.replace('\n', "\n  "))).collect();
    (!items.is_empty()).then(|| format!("{heading}\n{items}"))
}

/// In full, so that any backend can follow it.
fn skill(home: &Home, name: &str) -> String {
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

impl Studio {
    /// An agent of the library takes the place of `persona.md`. A summary is given nothing.
    pub(crate) async fn guidance(
        &self,
        backend: &str,
        prompt: &Prompt,
        patterns: Vec<String>,
    ) -> Result<Option<String>> {
        let home = match self.home(backend::profile_of(backend)).await {
            Ok(home) if prompt.summary_through.is_none() => home,
            Ok(_) | Err(Error::NoHome | Error::Store(studio_store::Error::Refused(Refusal::NotFound(_)))) => {
                let named = || format!("Load these skills, and follow them: {}.", prompt.skills.join(", "));
                return Ok((!prompt.skills.is_empty()).then(named));
            }
            Err(error) => return Err(error),
        };
        let (has_agent, skills) = (prompt.agent.is_some(), prompt.skills.clone());
        let read = move |home: &Home| {
            let memory = Memory::in_home(&home.folder)?;
            let persona = match memory.read(memory::PERSONA) {
                Ok(text) => Some(text.content.trim().to_owned()).filter(|text| !text.is_empty() && !has_agent),
                Err(error) if error.kind() == ErrorKind::NotFound || has_agent => None,
                Err(error) => return Err(error),
            };
            let entries = memory::entries(&memory.notes()?);
            let applied = entries.iter().filter(|entry| !entry.is_correction && patterns.contains(&entry.id));
            let parts = [
                persona,
                listed("In this conversation, follow these patterns:", applied),
                listed(
                    "The user has made these corrections. They override your usual behaviour:",
                    entries.iter().filter(|entry| entry.is_correction),
                ),
            ];
            let skills = skills.iter().map(|name| skill(home, name));
            Ok(parts.into_iter().flatten().chain(skills).reduce(|all, part| format!("{all}\n\n{part}")))
        };
        home.look(read).await
    }

    /// Hermes reads its files once for each of its sessions, and an ACP agent never forgets the `guidance` that it was
    /// given. When this hash of them changes, a conversation needs a new session there.
    pub(crate) async fn prompt_digest(
        &self,
        backend: &str,
        connection: &Connection,
        guidance: Option<&str>,
    ) -> Result<Option<String>> {
        let mut sources = Vec::from_iter(guidance.filter(|_| connection.agent().is_some()).map(str::to_owned));
        if (connection.is_of_home() || connection.offer().is_hermes)
            && let Ok(home) = self.home(backend::profile_of(backend)).await
        {
            let workspace = self.workspace(Some(&home.profile)).await?.path;
            sources.push(home.look(move |home| Ok(prompt_files::digest(&home.folder, &workspace))).await?);
        }
        Ok((!sources.is_empty()).then(|| format!("{:.16}", studio_host::digest(sources.concat().as_bytes()))))
    }
}
