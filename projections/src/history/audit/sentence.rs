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

use super::{access, board, chat, gate, hermes, jobs, projects, replay, session, teams, triggers, turn};

const MAX_QUOTED_CHARS: usize = 80;

pub(super) fn quote(text: &str) -> String {
    let words = text.split_whitespace().take(MAX_QUOTED_CHARS).collect::<Vec<_>>().join(" ");
    match words.char_indices().nth(MAX_QUOTED_CHARS) {
        Some((end, _)) => format!("“{}…”", &words[..end]),
        None => format!("“{words}”"),
    }
}

/// Describes an event. `about` names the card, command or permission that the event refers to only by its id.
pub fn sentence(event: &Event, who: String, about: &str, language: Language) -> String {
    // Chinese puts a space after a Latin word, and none after a character.
    let who =
        if who.ends_with(|last: char| last.is_ascii()) || language == Language::English { who + " " } else { who };
    let subject = quote(about);
    let phrase = match event {
        Event::Agent(event) => agent(event, &subject, language),
        Event::Backends(BackendEvent::Saved { id, server }) => {
            let url = &server.url;
            localized!(language, "set up the backend {id} at {url}", "设置了位于 {url} 的后端 {id}")
        }
        Event::Backends(BackendEvent::Removed { id }) => {
            localized!(language, "removed the backend {id}", "移除了后端 {id}")
        }
        Event::Rule(RuleEvent::Added { spec: RuleSpec { effect, tool, .. }, .. }) => match effect {
            RuleEffect::Allow => {
                localized!(
                    language,
                    "made a rule to allow {subject} for {tool}",
                    "添加了规则：允许 {tool} 运行{subject}"
                )
            }
            RuleEffect::Ask => {
                localized!(
                    language,
                    "made a rule to ask about {subject} for {tool}",
                    "添加了规则：{tool} 运行{subject}前须询问"
                )
            }
            RuleEffect::Deny => {
                localized!(
                    language,
                    "made a rule to deny {subject} for {tool}",
                    "添加了规则：拒绝 {tool} 运行{subject}"
                )
            }
        },
        Event::Rule(RuleEvent::Removed {}) => {
            localized!(language, "removed the rule for {subject}", "移除了针对{subject}的规则")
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
            localized!(language, "sent a command that changed nothing", "发出了一条未产生变更的命令")
        }
        Event::Grant(GrantEvent::Given { session_key: None, .. }) => {
            localized!(language, "allowed {subject} in every chat", "在所有对话中允许了{subject}")
        }
        Event::Grant(GrantEvent::Given { .. }) => {
            localized!(language, "allowed {subject} in this chat", "在此对话中允许了{subject}")
        }
        Event::Grant(GrantEvent::Revoked {}) => {
            localized!(language, "revoked the permission for {subject}", "撤销了对{subject}的授权")
        }
        Event::BackendCopies(BackendCopiesEvent::Outdated { .. }) => {
            localized!(language, "marked the chat's copies on backends for removal", "将对话在后端上的副本标记为待删除")
        }
        Event::BackendCopies(BackendCopiesEvent::Removed { copy: BackendCopy { backend, .. } }) => {
            localized!(language, "removed the chat's copy on {backend}", "删除了对话在 {backend} 上的副本")
        }
        Event::Login(LoginEvent::Succeeded { address, .. }) => {
            localized!(language, "signed in from {address}", "从 {address} 登录")
        }
        Event::Login(LoginEvent::Failed { address }) => {
            return localized!(
                language,
                "Someone at {address} gave a wrong password",
                "有人从 {address} 输入了错误的密码"
            );
        }
        Event::Login(LoginEvent::Ended {}) => localized!(language, "signed out", "退出了登录"),
        Event::User(event) => access::user(event, &subject, language),
        Event::ApiToken(event) => access::api_token(event, language),
        Event::Identity(event) => access::identity(event, language),
        Event::PushSubscription(event) => access::push(event, language),
        Event::Sharing(event) => access::sharing(event, &subject, language),
        Event::Output(event) => turn::output(event, language),
        Event::Pricing(PricingEvent::Set { model, price: Price { input, output, .. } }) => localized!(
            language,
            "priced {model} at ${input} in and ${output} out for a million tokens",
            "将 {model} 的价格设为每百万词元输入 ${input}、输出 ${output}"
        ),
        Event::Pricing(PricingEvent::Removed { model }) => {
            localized!(language, "removed the price of {model}", "移除了 {model} 的价格")
        }
        Event::SavedQuery(SavedQueryEvent::Saved { name, .. }) => {
            localized!(language, "saved the query “{name}”", "保存了查询“{name}”")
        }
        Event::SavedQuery(SavedQueryEvent::Deleted {}) => {
            localized!(language, "deleted the query {subject}", "删除了查询{subject}")
        }
        Event::Redaction(RedactionEvent::Redacted { session_key, dispatch, replacements }) => {
            match (session_key, replacements.len()) {
                (Some(_), count) => localized!(
                    language,
                    "erased this chat's content (events changed: {count})",
                    "抹除了此对话的内容（改动 {count} 条事件）"
                ),
                (None, count) if dispatch.is_some() => localized!(
                    language,
                    "erased a mission's or a crew run's content (events changed: {count})",
                    "抹除了一次行动或团队运行的内容（改动 {count} 条事件）"
                ),
                (None, count) => {
                    localized!(
                        language,
                        "redacted a text (events changed: {count})",
                        "抹除了一段文本（改动 {count} 条事件）"
                    )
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
    who + &phrase
}

fn agent(event: &AgentEvent, subject: &str, language: Language) -> String {
    match event {
        AgentEvent::Created { persona: Persona { name, .. } } => {
            localized!(language, "created the agent “{name}”", "创建了智能体“{name}”")
        }
        AgentEvent::Edited { persona: Persona { name, .. } } => {
            localized!(language, "changed the agent “{name}”", "修改了智能体“{name}”")
        }
        AgentEvent::Deleted {} => localized!(language, "deleted the agent {subject}", "删除了智能体{subject}"),
    }
}

fn bot_chat(event: &BotChatEvent, language: Language) -> String {
    match event {
        BotChatEvent::DefaultModeAdopted {} => {
            localized!(language, "gave a bot the default mode", "让机器人改用默认模式")
        }
        BotChatEvent::Moved { to } => {
            localized!(language, "followed a chat to its new id {to}", "跟随聊天迁移到新 ID {to}")
        }
        BotChatEvent::Bound { chat, .. } => {
            localized!(language, "began a new chat in {chat}", "在 {chat} 中开始了一个对话")
        }
        BotChatEvent::UpdateHandled { .. } => localized!(language, "wrote to a bot", "向机器人发送了消息"),
        BotChatEvent::Refused { chat } => {
            localized!(language, "was not admitted to a bot in {chat}", "在 {chat} 中未获准使用机器人")
        }
        BotChatEvent::Posted { .. } => {
            localized!(language, "posted a message in a bot's chat", "在机器人的聊天中发出了一条消息")
        }
        BotChatEvent::Delivered { .. } => {
            localized!(language, "finished a reply in a bot's chat", "在机器人的聊天中完成了回复")
        }
    }
}

fn settings(event: &SettingsEvent, language: Language) -> String {
    let (secret, is_set) = match event {
        SettingsEvent::GatewayChanged { url: None } => {
            return localized!(language, "cleared the gateway's address", "清除了网关地址");
        }
        SettingsEvent::GatewayChanged { url: Some(url) } => {
            return localized!(language, "set the gateway's address to {url}", "将网关地址设为 {url}");
        }
        SettingsEvent::ModelTitlesChanged { enabled: true } => {
            return localized!(language, "had the model write chats' titles", "改为由模型撰写对话标题");
        }
        SettingsEvent::ModelTitlesChanged { enabled: false } => {
            return localized!(language, "had titles cut from the first message", "改为从第一条消息截取标题");
        }
        SettingsEvent::SecretSet { secret } => (secret, true),
        SettingsEvent::SecretCleared { secret } => (secret, false),
    };
    let secret = match secret {
        Secret::Password => localized!(language, "the password", "密码"),
        Secret::SigningKey => localized!(language, "the key that signs receipts", "用于签署凭证的密钥"),
        Secret::PushKey => localized!(language, "the key for notifications", "用于通知的密钥"),
        Secret::HermesToken => localized!(language, "the gateway's token", "网关令牌"),
        Secret::SkillsmpKey => localized!(language, "the key for skillsmp", " skillsmp 密钥"),
        Secret::HermesApiKey => localized!(language, "the API server key", " API 服务器密钥"),
    };
    if is_set {
        localized!(language, "set {secret}", "设置了{secret}")
    } else {
        localized!(language, "removed {secret}", "移除了{secret}")
    }
}
