//! Sentences for the events of the Hermes home, the workspace and terminals.

use studio_domain::Language;
use studio_domain::hermes::host_events::{HostEvent, ServiceAction};
use studio_domain::hermes::revision::{Revision, RevisionKind};
use studio_domain::workspace::trash::{TrashEvent, TrashReason, TrashedFile};

use super::sentence::{localized, quote};

fn in_profile(profile: &str, phrase: String, language: Language) -> String {
    if profile == "default" {
        phrase
    } else {
        localized!(language, "{phrase} in the profile {profile}", phrase, profile)
    }
}

pub fn revision(Revision { lineage: profile, path, kind, restores, .. }: &Revision, language: Language) -> String {
    let phrase = match kind {
        _ if restores.is_some() => {
            localized!(language, "restored an earlier revision of {path}", path)
        }
        RevisionKind::Found => localized!(language, "kept {path} as it first found it", path),
        RevisionKind::Created => localized!(language, "created {path}", path),
        RevisionKind::Changed => localized!(language, "changed {path}", path),
        RevisionKind::Deleted => localized!(language, "deleted {path}", path),
    };
    in_profile(profile, phrase, language)
}

pub fn trash(event: &TrashEvent, subject: &str, language: Language) -> String {
    match event {
        TrashEvent::Added { lineage, item: TrashedFile { reason: TrashReason::Deleted, .. } } => {
            in_profile(lineage, localized!(language, "moved {subject} to the trash", subject), language)
        }
        TrashEvent::Added { lineage, .. } => {
            in_profile(lineage, localized!(language, "kept the earlier {subject} in the trash", subject), language)
        }
        TrashEvent::Restored {} => localized!(language, "restored {subject} from the trash", subject),
        TrashEvent::Purged {} => {
            localized!(language, "deleted {subject} from the trash for good", subject)
        }
    }
}

pub fn host(event: &HostEvent, language: Language) -> String {
    use HostEvent as E;
    match event {
        E::ConfigChanged { profile, keys, variables } => {
            let names = quote(&[&keys[..], variables].concat().join(", "), language);
            in_profile(profile, localized!(language, "set {names} for Hermes", names), language)
        }
        E::ProviderLinked { provider } => {
            localized!(language, "signed Hermes in to {provider}", provider)
        }
        E::AcpAgentAdded { id } => localized!(language, "added the ACP agent {id}", id),
        E::PluginInstalled {} => {
            localized!(language, "installed Studio's plugin in Hermes")
        }
        E::PluginRemoved {} => {
            localized!(language, "removed Studio's plugin from Hermes")
        }
        E::ProfileCreated { name, copy_of: None } => {
            localized!(language, "created the profile {name}", name)
        }
        E::ProfileCreated { name, copy_of: Some(source) } => {
            localized!(language, "copied the profile {source} to {name}", source, name)
        }
        E::ProfileRenamed { from, to } => {
            localized!(language, "renamed the profile {from} to {to}", from, to)
        }
        E::ProfileActivated { name } => localized!(language, "activated the profile {name}", name),
        E::ProfileDeleted { name } => {
            localized!(language, "moved the profile {name} to the trash", name)
        }
        E::SkillInstalled { profile, skill, source, .. } => in_profile(
            profile,
            localized!(language, "installed the skill {skill} from {source}", skill, source),
            language,
        ),
        E::SkillSwitched { profile, skill, enabled: true } => {
            in_profile(profile, localized!(language, "enabled the skill {skill}", skill), language)
        }
        E::SkillSwitched { profile, skill, enabled: false } => {
            in_profile(profile, localized!(language, "disabled the skill {skill}", skill), language)
        }
        E::SkillRemoved { profile, skill, .. } => {
            in_profile(profile, localized!(language, "uninstalled the skill {skill}", skill), language)
        }
        E::FileWritten { path, bytes } => {
            localized!(language, "wrote {path} ({bytes} bytes)", path, bytes)
        }
        E::FolderMade { path } => localized!(language, "made the folder {path}", path),
        E::FileRenamed { from, to } => localized!(language, "renamed {from} to {to}", from, to),
        E::FileDeleted { path } => localized!(language, "deleted {path}", path),
        E::TerminalOpened { command, folder, .. } if command.is_empty() => {
            localized!(language, "opened a terminal in {folder}", folder)
        }
        E::TerminalOpened { command, folder, .. } => {
            let subject = quote(&command.join(" "), language);
            localized!(language, "ran {subject} in a terminal in {folder}", subject, folder)
        }
        E::TerminalClosed { exit_code, .. } => {
            localized!(language, "closed a terminal (exit code {exit_code})", exit_code)
        }
        E::KanbanChanged { board, card, action } => super::board::kanban(board, card, *action, language),
        E::HermesInstalled { version } => localized!(language, "installed Hermes {version}", version),
        E::GatewayStarted { .. } => localized!(language, "started the gateway"),
        E::GatewayStopped {} => localized!(language, "stopped the gateway"),
        E::GatewayProxied { method, path, status: Some(status) } => {
            localized!(language, "sent {method} {path} to the gateway, which answered {status}", method, path, status)
        }
        E::GatewayProxied { method, path, status: None } => {
            localized!(language, "sent {method} {path} to the gateway, which did not answer", method, path)
        }
        E::FingerprintsExpired { count } => {
            localized!(language, "dropped the fingerprints of redacted texts ({count})", count)
        }
        E::ServiceControlled { action } => match action {
            ServiceAction::Install => localized!(language, "installed Studio's service"),
            ServiceAction::Uninstall => localized!(language, "removed Studio's service"),
            ServiceAction::Start => localized!(language, "had Studio's service start"),
            ServiceAction::Stop => localized!(language, "had Studio's service stop"),
            ServiceAction::Restart => localized!(language, "had Studio's service restart"),
            ServiceAction::Enable => localized!(language, "made Studio start at login"),
            ServiceAction::Disable => {
                localized!(language, "stopped Studio starting at login")
            }
        },
    }
}
