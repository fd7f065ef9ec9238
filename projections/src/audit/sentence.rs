//! Each event in words. The matches here have no catch-all, so an event without a sentence in every
//! language does not compile.

use serde_json::Value;
pub use studio_domain::Language;
use studio_domain::agent::{AgentEvent, Persona};
use studio_domain::backend::BackendEvent;
use studio_domain::chat::ChatEvent;
use studio_domain::command::CommandEvent;
use studio_domain::copies::{BackendCopy, CopiesEvent};
use studio_domain::grant::GrantEvent;
use studio_domain::login::LoginEvent;
use studio_domain::output::OutputEvent;
use studio_domain::pricing::PricingEvent;
use studio_domain::problem::in_plain_words;
use studio_domain::query::QueryEvent;
use studio_domain::redaction::RedactionEvent;
use studio_domain::revision::RevisionEvent;
use studio_domain::rule::{Effect, RuleEvent, Terms};
use studio_domain::run::{RunEvent, Scope, Verdict};
pub(super) use studio_domain::say;
use studio_domain::session::{SessionEvent, Team};
use studio_domain::settings::{Secret, SettingsEvent};
use studio_domain::task::{Column, Edit, TaskEvent};
use studio_domain::{Event, Price};

use super::{machine, schedule, teamwork};

const QUOTED: usize = 80;

pub(super) fn quote(text: &str) -> String {
    let words = text.split_whitespace().take(QUOTED).collect::<Vec<_>>().join(" ");
    match words.char_indices().nth(QUOTED) {
        Some((end, _)) => format!("“{}…”", &words[..end]),
        None => format!("“{words}”"),
    }
}

/// `about` names the card, command or permission that the event refers to only by its id.
pub fn sentence(event: &Event, actor: &str, about: &str, language: Language) -> String {
    let who = match actor {
        "user" => say!(language, "You", "你"),
        "agent" => "Hermes".to_owned(),
        "system" => "Studio".to_owned(),
        "schedule" => say!(language, "The schedule", "调度器"),
        "via:disk" => say!(language, "A program outside Studio", "Studio 之外的程序"),
        other if let Some(source) = other.strip_prefix("via:") => {
            say!(language, "Someone on {source}", "{source} 上的用户")
        }
        other => other.to_owned(),
    };
    // Chinese puts a space after a Latin word, and none after a character.
    let who = if who.is_ascii() { who + " " } else { who };
    let it = quote(about);
    let did = match event {
        Event::Agent(event) => agent(event, &it, language),
        Event::Backends(BackendEvent::Saved { id, server }) => {
            let url = &server.url;
            say!(language, "set up the backend {id} at {url}", "设置了位于 {url} 的后端 {id}")
        }
        Event::Backends(BackendEvent::Removed { id }) => say!(language, "removed the backend {id}", "移除了后端 {id}"),
        Event::Rule(RuleEvent::Added { terms: Terms { effect, tool, .. } }) => match effect {
            Effect::Allow => say!(language, "made a rule to allow {it} for {tool}", "添加了规则：允许 {tool} 运行{it}"),
            Effect::Ask => {
                say!(language, "made a rule to ask about {it} for {tool}", "添加了规则：{tool} 运行{it}前须询问")
            }
            Effect::Deny => say!(language, "made a rule to deny {it} for {tool}", "添加了规则：拒绝 {tool} 运行{it}"),
        },
        Event::Rule(RuleEvent::Removed {}) => say!(language, "removed the rule for {it}", "移除了针对{it}的规则"),
        Event::Budget(event) => teamwork::budget(event, language),
        Event::Job(event) => schedule::job(event, &it, language),
        Event::Channel(event) => schedule::channel(event, &it, language),
        Event::Chat(event) => chat(event, language),
        Event::Crew(event) => teamwork::crew(event, &it, language),
        Event::Dispatch(event) => teamwork::dispatch(event, &it, language),
        Event::Template(event) => teamwork::template(event, &it, language),
        Event::TrashEntry(event) => machine::trash(event, &it, language),
        Event::Workflow(event) => teamwork::workflow(event, &it, language),
        Event::Command(CommandEvent::Ignored {}) => {
            say!(language, "sent a command that changed nothing", "发出了一条未产生变更的命令")
        }
        Event::Grant(GrantEvent::Given { session_key: None, .. }) => {
            say!(language, "allowed {it} in every session", "在所有会话中允许了{it}")
        }
        Event::Grant(GrantEvent::Given { .. }) => {
            say!(language, "allowed {it} in this session", "在此会话中允许了{it}")
        }
        Event::Grant(GrantEvent::Revoked {}) => say!(language, "revoked the permission for {it}", "撤销了对{it}的授权"),
        Event::Copies(CopiesEvent::Outdated { .. }) => {
            say!(language, "marked the session's copies on backends for removal", "将会话在后端上的副本标记为待删除")
        }
        Event::Copies(CopiesEvent::Removed { copy: BackendCopy { backend, .. } }) => {
            say!(language, "removed the session's copy on {backend}", "删除了会话在 {backend} 上的副本")
        }
        Event::Login(LoginEvent::Succeeded { address, .. }) => {
            say!(language, "signed in from {address}", "从 {address} 登录")
        }
        Event::Login(LoginEvent::Failed { address }) => {
            return say!(language, "Someone at {address} gave a wrong password", "有人从 {address} 输入了错误的密码");
        }
        Event::Login(LoginEvent::Ended {}) => say!(language, "signed out", "退出了登录"),
        Event::Output(event) => output(event, language),
        Event::Pricing(PricingEvent::Set { model, price: Price { input, output, .. } }) => say!(
            language,
            "priced {model} at ${input} in and ${output} out for a million tokens",
            "将 {model} 的价格设为每百万词元输入 ${input}、输出 ${output}"
        ),
        Event::Pricing(PricingEvent::Removed { model }) => {
            say!(language, "removed the price of {model}", "移除了 {model} 的价格")
        }
        Event::Query(QueryEvent::Saved { name, .. }) => {
            say!(language, "saved the query “{name}”", "保存了查询“{name}”")
        }
        Event::Query(QueryEvent::Deleted {}) => say!(language, "deleted the query {it}", "删除了查询{it}"),
        Event::Redaction(RedactionEvent::Redacted { session_key, dispatch, replacements }) => {
            match (session_key, replacements.len()) {
                (Some(_), count) => say!(
                    language,
                    "erased this session's content (events changed: {count})",
                    "抹除了此会话的内容（改动 {count} 条事件）"
                ),
                (None, count) if dispatch.is_some() => say!(
                    language,
                    "erased a dispatch's content (events changed: {count})",
                    "抹除了一次派遣的内容（改动 {count} 条事件）"
                ),
                (None, count) => {
                    say!(language, "redacted a text (events changed: {count})", "抹除了一段文本（改动 {count} 条事件）")
                }
            }
        }
        Event::Host(event) => machine::host(event, language),
        Event::Revisions(RevisionEvent::Recorded { revision }) => machine::revision(revision, language),
        Event::Run(event) => run(event, &it, language),
        Event::Session(event) => session(event, &it, language),
        Event::Settings(event) => settings(event, language),
        Event::Task(event) => task(event, &it, language),
    };
    who + &did
}

fn agent(event: &AgentEvent, it: &str, language: Language) -> String {
    match event {
        AgentEvent::Created { persona: Persona { name, .. } } => {
            say!(language, "created the agent “{name}”", "创建了智能体“{name}”")
        }
        AgentEvent::Edited { persona: Persona { name, .. } } => {
            say!(language, "changed the agent “{name}”", "修改了智能体“{name}”")
        }
        AgentEvent::Deleted {} => say!(language, "deleted the agent {it}", "删除了智能体{it}"),
    }
}

fn chat(event: &ChatEvent, language: Language) -> String {
    match event {
        ChatEvent::Moved { to } => say!(language, "followed a chat to its new id {to}", "跟随聊天迁移到新 ID {to}"),
        ChatEvent::Bound { chat, .. } => say!(language, "began a session in {chat}", "在 {chat} 中开始了一个会话"),
        ChatEvent::Heard { .. } => say!(language, "wrote to a bot", "向机器人发送了消息"),
        ChatEvent::Refused { chat } => {
            say!(language, "was not admitted to a bot in {chat}", "在 {chat} 中未获准使用机器人")
        }
        ChatEvent::Posted { .. } => {
            say!(language, "posted a message in a bot's chat", "在机器人的聊天中发出了一条消息")
        }
        ChatEvent::Delivered { .. } => say!(language, "finished a reply in a bot's chat", "在机器人的聊天中完成了回复"),
    }
}

fn session(event: &SessionEvent, it: &str, language: Language) -> String {
    match event {
        SessionEvent::Created { title: None, .. } => say!(language, "started a session", "开始了一个会话"),
        SessionEvent::Created { title: Some(title), .. } => {
            say!(language, "created the session “{title}”", "创建了会话“{title}”")
        }
        SessionEvent::Forked { at, .. } => {
            say!(language, "forked this session from another at event {at}", "在事件 {at} 处从另一会话分叉出此会话")
        }
        SessionEvent::Renamed { title: None } => say!(language, "cleared the session's name", "清除了会话名称"),
        SessionEvent::Renamed { title: Some(title) } => {
            say!(language, "renamed the session to “{title}”", "将会话重命名为“{title}”")
        }
        SessionEvent::ModelChanged { model: None } => say!(language, "chose the default model", "选择了默认模型"),
        SessionEvent::ModelChanged { model: Some(model) } => {
            say!(language, "chose the model {model}", "选择了模型 {model}")
        }
        SessionEvent::BackendChanged { backend } => {
            let backend = backend.as_deref().unwrap_or(studio_domain::backend::DEFAULT);
            say!(language, "chose the backend {backend}", "选择了后端 {backend}")
        }
        SessionEvent::WorkplaceChanged { workplace } => {
            let [workspace, mode] =
                [&workplace.workspace, &workplace.mode].map(|id| id.as_deref().unwrap_or("default"));
            say!(
                language,
                "chose the workspace {workspace} and the mode {mode}",
                "选择了工作区 {workspace} 和模式 {mode}"
            )
        }
        SessionEvent::Instructed { .. } => say!(language, "gave the session a system prompt", "为会话设置了系统提示词"),
        SessionEvent::PatternsChanged { .. } => say!(language, "changed the session's patterns", "更改了会话的模式"),
        SessionEvent::AgentChanged { agent: None } => say!(language, "chose no agent", "取消了智能体"),
        SessionEvent::AgentChanged { agent: Some(_) } => say!(language, "chose the agent {it}", "选择了智能体{it}"),
        SessionEvent::Joined { team: Team::Crew { .. } } => {
            say!(language, "gave the session to the crew {it}", "将会话交给了团队{it}")
        }
        SessionEvent::Joined { team: Team::Mission { .. } } => {
            say!(language, "gave the session to the mission {it}", "将会话交给了行动{it}")
        }
        SessionEvent::Joined { team: Team::Job { .. } } => {
            say!(language, "gave the session to the job {it}", "将会话交给了定时任务{it}")
        }
        SessionEvent::Pinned {} => say!(language, "pinned the session", "置顶了会话"),
        SessionEvent::Unpinned {} => say!(language, "unpinned the session", "取消了会话置顶"),
        SessionEvent::Archived {} => say!(language, "archived the session", "归档了会话"),
        SessionEvent::Restored {} => say!(language, "took the session out of the archive", "取消了会话归档"),
        SessionEvent::Imported { import } => {
            let source = &import.source;
            say!(language, "imported the turns that Hermes had on {source}", "导入了 Hermes 在 {source} 上的对话")
        }
        SessionEvent::Rejoined { .. } => {
            say!(language, "imported the turns that were added outside Studio", "导入了在 Studio 之外追加的对话")
        }
        SessionEvent::Bound { backend, .. } => {
            say!(language, "tied the session to its copy on {backend}", "将会话关联到 {backend} 上的副本")
        }
        SessionEvent::Deleted {} => say!(language, "deleted the session", "删除了会话"),
        SessionEvent::Undeleted {} => say!(language, "restored the deleted session", "恢复了已删除的会话"),
        SessionEvent::Erased {} => say!(language, "closed the session for good", "永久关闭了会话"),
    }
}

fn run(event: &RunEvent, it: &str, language: Language) -> String {
    use RunEvent as E;
    match event {
        E::Requested { prompt, .. } if prompt.summary_through.is_some() => {
            say!(language, "asked for a summary of the earlier turns", "请求总结此前的对话")
        }
        E::Requested { prompt, .. } => {
            let file = prompt.attachments.first().filter(|_| prompt.text.is_empty());
            let said = quote(file.map_or(&prompt.text, |file| &file.name));
            say!(language, "sent {said}", "发送了{said}")
        }
        E::Held { hold } if let Some(model) = &hold.unpriced_model => {
            say!(language, "held the turn back, as {model} has no price", "因 {model} 没有价格而暂缓了本轮")
        }
        E::Held { .. } => say!(language, "held the turn back, as a budget is used up", "因预算用尽而暂缓了本轮"),
        E::Released {} => say!(language, "let the held turn go ahead", "放行了被暂缓的本轮"),
        E::Started { .. } => say!(language, "started the turn", "开始了本轮"),
        E::Prepared { .. } => say!(language, "gathered the history for the turn", "为本轮整理了历史"),
        E::Submitted { .. } => say!(language, "handed the turn to the backend", "将本轮交给了后端"),
        E::TakenOver { .. } => say!(language, "picked the turn up again", "重新接管了本轮"),
        E::StopRequested {} => say!(language, "asked to stop the turn", "请求停止本轮"),
        E::Completed { .. } => say!(language, "finished the turn", "完成了本轮"),
        E::Cancelled { .. } => say!(language, "stopped the turn", "停止了本轮"),
        E::Failed { error, .. } | E::Interrupted { error, .. } => {
            let why = quote(&in_plain_words(error, language));
            say!(language, "could not finish the turn: {why}", "未能完成本轮：{why}")
        }
        E::ApprovalRequested { answered: false, .. } => say!(language, "asked to run {it}", "请求运行{it}"),
        E::ApprovalRequested { answered: true, .. } => {
            say!(language, "checked {it} against the rules and permissions", "按规则与授权核对了{it}")
        }
        E::ApprovalDecided { decision, .. } => match (decision.verdict, decision.scope) {
            (Verdict::Deny, _) => say!(language, "denied {it}", "拒绝了{it}"),
            (_, Scope::Once) => say!(language, "approved {it}", "批准了{it}"),
            (_, Scope::Session) => say!(language, "approved {it} for the session", "在本会话内批准了{it}"),
            (_, Scope::Always) => say!(language, "approved {it} for good", "永久批准了{it}"),
        },
        E::ApprovalDeliveryFailed { .. } => {
            say!(language, "could not pass on the answer to {it}", "未能转达对{it}的答复")
        }
        E::ApprovalRetried { .. } => say!(language, "answered {it} again", "再次答复了{it}"),
        E::ApprovalDelivered { .. } => say!(language, "passed on the answer to {it}", "转达了对{it}的答复"),
        E::ApprovalCancelled { .. } => {
            say!(language, "dropped the request to run {it} with its turn", "随本轮一并取消了运行{it}的请求")
        }
        E::ApprovalExpired { .. } => say!(language, "stopped waiting for an answer to {it}", "不再等待对{it}的答复"),
    }
}

fn output(event: &OutputEvent, language: Language) -> String {
    use OutputEvent as E;
    let said = match event {
        E::Delta { text, .. } | E::Reasoned { text, .. } | E::Completed { text, .. } => quote(text),
        E::ToolStarted { arguments, .. } => {
            let values = arguments.as_object().into_iter().flat_map(|fields| fields.values());
            values
                .chain([arguments])
                .find_map(Value::as_str)
                .map(|gist| format!(" {}", quote(gist)))
                .unwrap_or_default()
        }
        E::ToolFinished { .. } | E::HandedOver {} => String::new(),
    };
    match event {
        E::Delta { .. } => say!(language, "wrote {said}", "写下了{said}"),
        E::Reasoned { .. } => say!(language, "thought {said}", "思考了{said}"),
        E::Completed { text, .. } if text.is_empty() => {
            say!(language, "ended a message without words", "结束了一条没有文字的消息")
        }
        E::Completed { .. } => say!(language, "said {said}", "回复了{said}"),
        E::ToolStarted { name, .. } => say!(language, "called {name}{said}", "调用了 {name}{said}"),
        E::ToolFinished { name, failed: false, .. } => {
            say!(language, "got the result of {name}", "得到了 {name} 的结果")
        }
        E::ToolFinished { name, failed: true, .. } => {
            say!(language, "got an error from {name}", "从 {name} 得到了错误")
        }
        E::HandedOver {} => say!(language, "shut the turn's previous owner out", "阻止了本轮的原节点继续写入"),
    }
}

fn settings(event: &SettingsEvent, language: Language) -> String {
    let (secret, is_set) = match event {
        SettingsEvent::GatewayChanged { url: None } => {
            return say!(language, "cleared the gateway's address", "清除了网关地址");
        }
        SettingsEvent::GatewayChanged { url: Some(url) } => {
            return say!(language, "set the gateway's address to {url}", "将网关地址设为 {url}");
        }
        SettingsEvent::SecretSet { secret } => (secret, true),
        SettingsEvent::SecretCleared { secret } => (secret, false),
    };
    let secret = match secret {
        Secret::Password => say!(language, "the password", "密码"),
        Secret::HermesToken => say!(language, "the gateway's token", "网关令牌"),
        Secret::SkillsmpKey => say!(language, "the key for skillsmp", " skillsmp 密钥"),
        Secret::HermesApiKey => say!(language, "the API server key", " API 服务器密钥"),
    };
    if is_set {
        say!(language, "set {secret}", "设置了{secret}")
    } else {
        say!(language, "removed {secret}", "移除了{secret}")
    }
}

fn task(event: &TaskEvent, it: &str, language: Language) -> String {
    let named = |column: &Column| match column {
        Column::Backlog => say!(language, "Backlog", "待规划"),
        Column::Todo => say!(language, "To Do", "待办"),
        Column::InProgress => say!(language, "In Progress", "进行中"),
        Column::Review => say!(language, "Review", "待审核"),
        Column::Done => say!(language, "Done", "已完成"),
    };
    match event {
        TaskEvent::Created { card, column, .. } => {
            let (it, column) = (quote(&card.title), named(column));
            say!(language, "added {it} to {column}", "将{it}加入{column}")
        }
        TaskEvent::Edited { edit: Edit { title, description, priority, assignee, tags, due_date, source_links } } => {
            let fields = [
                title.as_ref().map(|_| say!(language, "title", "标题")),
                description.as_ref().map(|_| say!(language, "description", "描述")),
                priority.map(|_| say!(language, "priority", "优先级")),
                assignee.as_ref().map(|_| say!(language, "assignee", "负责人")),
                tags.as_ref().map(|_| say!(language, "tags", "标签")),
                due_date.as_ref().map(|_| say!(language, "due date", "截止日期")),
                source_links.as_ref().map(|_| say!(language, "links", "链接")),
            ];
            let fields = fields.into_iter().flatten().collect::<Vec<_>>().join(&say!(language, ", ", "、"));
            match fields.as_str() {
                "" => say!(language, "changed {it}", "修改了{it}"),
                _ => say!(language, "changed the {fields} of {it}", "修改了{it}的{fields}"),
            }
        }
        TaskEvent::Moved { from, column, .. } => match (named(from), named(column)) {
            (from, to) if from == to => say!(language, "moved {it} within {to}", "在{to}中移动了{it}"),
            (from, to) => say!(language, "moved {it} from {from} to {to}", "将{it}从{from}移到{to}"),
        },
        TaskEvent::Linked { .. } => say!(language, "linked {it} to the work on it", "将{it}关联到了相应的工作"),
        TaskEvent::Deleted {} => say!(language, "deleted the card {it}", "删除了卡片{it}"),
    }
}
