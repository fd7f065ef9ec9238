//! Sentences for a chat's own events, such as its name and its model.

use studio_domain::backends::backend::{self};
use studio_domain::chat::session::{SessionEvent, Team};

use super::sentence::{Language, localized, quote};

pub fn session(event: &SessionEvent, subject: &str, language: Language) -> String {
    match event {
        SessionEvent::Created { title: None, .. } => localized!(language, "started a chat"),
        SessionEvent::Created { title: Some(title), .. } => {
            localized!(language, "created the chat “{title}”", title)
        }
        SessionEvent::Forked { at, .. } => {
            localized!(language, "forked this chat from another at event {at}", at)
        }
        SessionEvent::Renamed { title: None } => localized!(language, "cleared the chat's name"),
        SessionEvent::Renamed { title: Some(title) } => {
            localized!(language, "renamed the chat to “{title}”", title)
        }
        SessionEvent::ModelChanged { model: None } => localized!(language, "chose the default model"),
        SessionEvent::ModelChanged { model: Some(model) } => {
            localized!(language, "chose the model {model}", model)
        }
        SessionEvent::BackendChanged { backend } => {
            let backend = backend.as_deref().unwrap_or(backend::DEFAULT);
            localized!(language, "chose the backend {backend}", backend)
        }
        SessionEvent::AcpSettingsChanged { acp_settings } => {
            let [workspace, mode] =
                [&acp_settings.workspace, &acp_settings.mode].map(|id| id.as_deref().unwrap_or("default"));
            localized!(language, "chose the workspace {workspace} and the mode {mode}", workspace, mode)
        }
        SessionEvent::Instructed { .. } => {
            localized!(language, "gave the chat a system prompt")
        }
        SessionEvent::PatternsChanged { .. } => {
            localized!(language, "changed the chat's patterns")
        }
        SessionEvent::ModeChanged { mode: None } => localized!(language, "chose the default mode"),
        SessionEvent::ModeChanged { mode: Some(mode) } => {
            let mode = mode.as_str();
            localized!(language, "chose the mode {mode}", mode)
        }
        SessionEvent::AgentChanged { agent: None } => localized!(language, "chose no agent"),
        SessionEvent::AgentChanged { agent: Some(_) } => {
            localized!(language, "chose the agent {subject}", subject)
        }
        SessionEvent::RoomChanged { agents } => match agents.len() {
            0 => localized!(language, "made the room an ordinary chat"),
            count => localized!(language, "made the chat a room of {count} agents", count),
        },
        SessionEvent::Joined { team: Team::Crew { .. } } => {
            localized!(language, "gave the chat to the crew {subject}", subject)
        }
        SessionEvent::Joined { team: Team::Mission { .. } } => {
            localized!(language, "gave the chat to the mission {subject}", subject)
        }
        SessionEvent::Joined { team: Team::Job { .. } } => {
            localized!(language, "gave the chat to the job {subject}", subject)
        }
        SessionEvent::MadeForTesting { purpose } => super::replay::purpose(purpose, language),
        SessionEvent::Versioned { .. } => {
            localized!(language, "began another version of a turn")
        }
        SessionEvent::Superseded { .. } => localized!(language, "left this version of the chat"),
        SessionEvent::MadeCurrent {} => {
            localized!(language, "went back to this version of the chat")
        }
        SessionEvent::Tagged { tags } if tags.is_empty() => {
            localized!(language, "removed the chat's tags")
        }
        SessionEvent::Tagged { tags } => {
            let tags = quote(&tags.join(", "), language);
            localized!(language, "tagged the chat {tags}", tags)
        }
        SessionEvent::CommandApproved { command, .. } => {
            let command = quote(command, language);
            localized!(language, "had {command} run outside the sandbox", command)
        }
        SessionEvent::Placed { place } => match (&place.project, &place.worktree) {
            (None, _) => localized!(language, "took the chat out of its project"),
            (Some(_), None) => {
                localized!(language, "put the chat in the project {subject}", subject)
            }
            (Some(_), Some(_)) => localized!(language, "put the chat in a worktree of the project {subject}", subject),
        },
        SessionEvent::Pinned {} => localized!(language, "pinned the chat"),
        SessionEvent::Unpinned {} => localized!(language, "unpinned the chat"),
        SessionEvent::Archived {} => localized!(language, "archived the chat"),
        SessionEvent::Restored {} => localized!(language, "took the chat out of the archive"),
        SessionEvent::Imported { import } => {
            let source = &import.source;
            localized!(language, "imported the turns that Hermes had on {source}", source)
        }
        SessionEvent::ExternalTurnsImported { .. } => {
            localized!(language, "imported the turns that were added outside Studio")
        }
        SessionEvent::Bound { backend, .. } => {
            localized!(language, "tied the chat to its copy on {backend}", backend)
        }
        SessionEvent::Deleted {} => localized!(language, "deleted the chat"),
        SessionEvent::Undeleted {} => localized!(language, "restored the deleted chat"),
        SessionEvent::Erased {} => localized!(language, "closed the chat for good"),
    }
}
