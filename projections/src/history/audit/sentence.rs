//! A sentence for each event. The matches here have no catch-all, so an event without a sentence in every language does
//! not compile.

pub use studio_domain::Language;
use studio_domain::access::login::LoginEvent;
use studio_domain::approvals::grant::GrantEvent;
use studio_domain::approvals::rule::{RuleEffect, RuleEvent, RuleSpec};
use studio_domain::backends::backend::BackendEvent;
use studio_domain::backends::settings::{Secret, SettingsEvent};
use studio_domain::bots::bot_chat::BotChatEvent;
use studio_domain::hermes::revision::RevisionEvent;
use studio_domain::history::backend_copies::{BackendCopiesEvent, BackendCopy};
use studio_domain::history::redaction::RedactionEvent;
use studio_domain::history::saved_query::SavedQueryEvent;
pub(super) use studio_domain::localized;
use studio_domain::noop_command::NoopCommandEvent;
use studio_domain::spending::pricing::PricingEvent;
use studio_domain::teams::agent::{AgentEvent, Persona};
use studio_domain::{Event, Price};

use super::{access, board, chat, gate, hermes, jobs, projects, replay, session, storage, teams, triggers, turn};

const MAX_QUOTED_CHARS: usize = 80;

pub(super) fn quote(text: &str, language: Language) -> String {
    let (open, close) = language.quotation_marks();
    let words = text.split_whitespace().take(MAX_QUOTED_CHARS).collect::<Vec<_>>().join(" ");
    match words.char_indices().nth(MAX_QUOTED_CHARS) {
        Some((end, _)) => format!("{open}{}…{close}", &words[..end]),
        None => format!("{open}{words}{close}"),
    }
}

/// Describes an event. `about` names the card, command or permission that the event refers to only by its id.
pub fn sentence(event: &Event, who: String, about: &str, language: Language) -> String {
    let subject = quote(about, language);
    let phrase = match event {
        Event::Agent(event) => agent(event, &subject, language),
        Event::Backends(BackendEvent::Saved { id, server }) => {
            let url = &server.url;
            localized!(language, "set up the backend {id} at {url}", id, url)
        }
        Event::Backends(BackendEvent::Removed { id }) => {
            localized!(language, "removed the backend {id}", id)
        }
        Event::Rule(RuleEvent::Added { spec: RuleSpec { effect, tool, .. }, .. }) => match effect {
            RuleEffect::Allow => {
                localized!(language, "made a rule to allow {subject} for {tool}", subject, tool)
            }
            RuleEffect::Ask => {
                localized!(language, "made a rule to ask about {subject} for {tool}", subject, tool)
            }
            RuleEffect::Deny => {
                localized!(language, "made a rule to deny {subject} for {tool}", subject, tool)
            }
        },
        Event::Rule(RuleEvent::Removed {}) => {
            localized!(language, "removed the rule for {subject}", subject)
        }
        Event::Budget(event) => teams::budget(event, language),
        Event::Job(event) => jobs::job(event, &subject, language),
        Event::Channel(event) => jobs::channel(event, &subject, language),
        Event::Trigger(event) => triggers::trigger(event, &subject, language),
        Event::TriggerDelivery(event) => triggers::trigger_delivery(event, &subject, language),
        Event::Webhook(event) => triggers::webhook(event, &subject, language),
        Event::WebhookDelivery(event) => triggers::webhook_delivery(event, &subject, language),
        Event::BotChat(event) => bot_chat(event, language),
        Event::Crew(event) => teams::crew(event, &subject, language),
        Event::Dispatch(event) => teams::dispatch(event, &subject, language),
        Event::Template(event) => teams::template(event, &subject, language),
        Event::TrashEntry(event) => hermes::trash(event, &subject, language),
        Event::Workflow(event) => teams::workflow(event, &subject, language),
        Event::NoopCommand(NoopCommandEvent::Ignored {}) => {
            localized!(language, "sent a command that changed nothing")
        }
        Event::Grant(GrantEvent::Given { session_key: None, .. }) => {
            localized!(language, "allowed {subject} in every chat", subject)
        }
        Event::Grant(GrantEvent::Given { .. }) => {
            localized!(language, "allowed {subject} in this chat", subject)
        }
        Event::Grant(GrantEvent::Revoked {}) => {
            localized!(language, "revoked the permission for {subject}", subject)
        }
        Event::BackendCopies(BackendCopiesEvent::Outdated { .. }) => {
            localized!(language, "marked the chat's copies on backends for removal")
        }
        Event::BackendCopies(BackendCopiesEvent::Removed { copy: BackendCopy { backend, .. } }) => {
            localized!(language, "removed the chat's copy on {backend}", backend)
        }
        Event::Login(LoginEvent::Succeeded { address, .. }) => {
            localized!(language, "signed in from {address}", address)
        }
        Event::Login(LoginEvent::Failed { address }) => {
            return localized!(language, "Someone at {address} gave a wrong password", address);
        }
        Event::Login(LoginEvent::Ended {}) => localized!(language, "signed out"),
        Event::User(event) => access::user(event, &subject, language),
        Event::ApiToken(event) => access::api_token(event, language),
        Event::Identity(event) => access::identity(event, language),
        Event::PushSubscription(event) => access::push(event, language),
        Event::Sharing(event) => access::sharing(event, &subject, language),
        Event::Output(event) => turn::output(event, language),
        Event::Pricing(PricingEvent::Set { model, price: Price { input, output, .. } }) => localized!(
            language,
            "priced {model} at ${input} in and ${output} out for a million tokens",
            model,
            input,
            output
        ),
        Event::Pricing(PricingEvent::Removed { model }) => {
            localized!(language, "removed the price of {model}", model)
        }
        Event::SavedQuery(SavedQueryEvent::Saved { name, .. }) => {
            localized!(language, "saved the query “{name}”", name)
        }
        Event::SavedQuery(SavedQueryEvent::Deleted {}) => {
            localized!(language, "deleted the query {subject}", subject)
        }
        Event::Backups(event) => storage::backup(event, language),
        Event::Retention(event) => storage::retention(event, language),
        Event::Redaction(RedactionEvent::Redacted { requests_before: Some(_), replacements, .. }) => {
            let count = replacements.len();
            localized!(language, "erased old model requests (events changed: {count})", count)
        }
        Event::Redaction(RedactionEvent::Redacted { session_key, dispatch, replacements, .. }) => {
            match (session_key, replacements.len()) {
                (Some(_), count) => localized!(language, "erased this chat's content (events changed: {count})", count),
                (None, count) if dispatch.is_some() => {
                    localized!(language, "erased a mission's or a crew run's content (events changed: {count})", count)
                }
                (None, count) => {
                    localized!(language, "redacted a text (events changed: {count})", count)
                }
            }
        }
        Event::Host(event) => hermes::host(event, language),
        Event::Revisions(RevisionEvent::Recorded { revision }) => hermes::revision(revision, language),
        Event::Run(event) => turn::run(event, &subject, language),
        Event::Record(event) => gate::record(event, language),
        Event::Sandbox(event) => gate::sandbox(event, language),
        Event::Session(event) => session::session(event, &subject, language),
        Event::Settings(event) => settings(event, language),
        Event::Dismissal(event) => chat::dismissal(event, language),
        Event::ReadMark(event) => chat::read_mark(event, language),
        Event::Snippet(event) => chat::snippet(event, &subject, language),
        Event::Voice(event) => chat::voice(event, language),
        Event::Project(event) => projects::project(event, &subject, language),
        Event::Checkpoints(event) => projects::checkpoint(event, language),
        Event::CheckpointStorage(event) => projects::storage(event, language),
        Event::TurnChanges(event) => projects::turn_changes(event, language),
        Event::Undo(event) => projects::undo(event, language),
        Event::Git(event) => projects::git(event, &subject, language),
        Event::Worktree(event) => projects::worktree(event, &subject, language),
        Event::Check(event) => projects::check(event, language),
        Event::Task(event) => board::task(event, &subject, language),
        Event::Board(event) => board::column(event, language),
        Event::Rating(event) => replay::rating(event, language),
        Event::Suite(event) => replay::suite(event, &subject, language),
        Event::Case(event) => replay::case(event, &subject, language),
        Event::SuiteRun(event) => replay::suite_run(event, &subject, language),
        Event::CaseRun(event) => replay::case_run(event, language),
        Event::Proposal(event) => replay::proposal(event, &subject, language),
    };
    // Chinese puts a space after a Latin word, and none after a character.
    if language == Language::Chinese && !who.ends_with(|last: char| last.is_ascii()) {
        return who + &phrase;
    }
    localized!(language, "{who} {phrase}", who, phrase)
}

fn agent(event: &AgentEvent, subject: &str, language: Language) -> String {
    match event {
        AgentEvent::Created { persona: Persona { name, .. } } => {
            localized!(language, "created the agent “{name}”", name)
        }
        AgentEvent::Edited { persona: Persona { name, .. } } => {
            localized!(language, "changed the agent “{name}”", name)
        }
        AgentEvent::Deleted {} => localized!(language, "deleted the agent {subject}", subject),
    }
}

fn bot_chat(event: &BotChatEvent, language: Language) -> String {
    match event {
        BotChatEvent::DefaultModeAdopted {} => {
            localized!(language, "gave a bot the default mode")
        }
        BotChatEvent::Moved { to } => {
            localized!(language, "followed a chat to its new id {to}", to)
        }
        BotChatEvent::Bound { chat, .. } => {
            localized!(language, "began a new chat in {chat}", chat)
        }
        BotChatEvent::UpdateHandled { .. } => localized!(language, "wrote to a bot"),
        BotChatEvent::Refused { chat } => {
            localized!(language, "was not admitted to a bot in {chat}", chat)
        }
        BotChatEvent::Posted { .. } => {
            localized!(language, "posted a message in a bot's chat")
        }
        BotChatEvent::Delivered { .. } => {
            localized!(language, "finished a reply in a bot's chat")
        }
    }
}

fn settings(event: &SettingsEvent, language: Language) -> String {
    let (secret, is_set) = match event {
        SettingsEvent::GatewayChanged { url: None } => {
            return localized!(language, "cleared the gateway's address");
        }
        SettingsEvent::GatewayChanged { url: Some(url) } => {
            return localized!(language, "set the gateway's address to {url}", url);
        }
        SettingsEvent::ModelTitlesChanged { enabled: true } => {
            return localized!(language, "had the model write chats' titles");
        }
        SettingsEvent::ModelTitlesChanged { enabled: false } => {
            return localized!(language, "had titles cut from the first message");
        }
        SettingsEvent::SecretSet { secret } => (secret, true),
        SettingsEvent::SecretCleared { secret } => (secret, false),
    };
    let secret = match secret {
        Secret::Password => localized!(language, "the password"),
        Secret::SigningKey => localized!(language, "the key that signs receipts"),
        Secret::PushKey => localized!(language, "the key for notifications"),
        Secret::HermesToken => localized!(language, "the gateway's token"),
        Secret::SkillsmpKey => localized!(language, "the key for skillsmp"),
        Secret::HermesApiKey => localized!(language, "the API server key"),
    };
    if is_set { localized!(language, "set {secret}", secret) } else { localized!(language, "removed {secret}", secret) }
}
