//! Sentences for a chat's own events, such as its name and its model.

use studio_domain::backends::backend::{self};
use studio_domain::chat::session::{SessionEvent, Team};

use super::sentence::{Language, localized, quote};

pub fn session(event: &SessionEvent, subject: &str, language: Language) -> String {
    match event {
        SessionEvent::Created { title: None, .. } => localized!(language, "started a chat", "开始了一个对话"),
        SessionEvent::Created { title: Some(title), .. } => {
            localized!(language, "created the chat “{title}”", "创建了对话“{title}”")
        }
        SessionEvent::Forked { at, .. } => {
            localized!(language, "forked this chat from another at event {at}", "在事件 {at} 处从另一对话分叉出此对话")
        }
        SessionEvent::Renamed { title: None } => localized!(language, "cleared the chat's name", "清除了对话名称"),
        SessionEvent::Renamed { title: Some(title) } => {
            localized!(language, "renamed the chat to “{title}”", "将对话重命名为“{title}”")
        }
        SessionEvent::ModelChanged { model: None } => localized!(language, "chose the default model", "选择了默认模型"),
        SessionEvent::ModelChanged { model: Some(model) } => {
            localized!(language, "chose the model {model}", "选择了模型 {model}")
        }
        SessionEvent::BackendChanged { backend } => {
            let backend = backend.as_deref().unwrap_or(backend::DEFAULT);
            localized!(language, "chose the backend {backend}", "选择了后端 {backend}")
        }
        SessionEvent::AcpSettingsChanged { acp_settings } => {
            let [workspace, mode] =
                [&acp_settings.workspace, &acp_settings.mode].map(|id| id.as_deref().unwrap_or("default"));
            localized!(
                language,
                "chose the workspace {workspace} and the mode {mode}",
                "选择了工作区 {workspace} 和模式 {mode}"
            )
        }
        SessionEvent::Instructed { .. } => {
            localized!(language, "gave the chat a system prompt", "为对话设置了系统提示词")
        }
        SessionEvent::PatternsChanged { .. } => {
            localized!(language, "changed the chat's patterns", "更改了对话的模式")
        }
        SessionEvent::ModeChanged { mode: None } => localized!(language, "chose the default mode", "选择了默认模式"),
        SessionEvent::ModeChanged { mode: Some(mode) } => {
            let mode = mode.as_str();
            localized!(language, "chose the mode {mode}", "选择了模式 {mode}")
        }
        SessionEvent::AgentChanged { agent: None } => localized!(language, "chose no agent", "取消了智能体"),
        SessionEvent::AgentChanged { agent: Some(_) } => {
            localized!(language, "chose the agent {subject}", "选择了智能体{subject}")
        }
        SessionEvent::RoomChanged { agents } => match agents.len() {
            0 => localized!(language, "made the room an ordinary chat", "将多智能体对话改回了普通对话"),
            count => localized!(
                language,
                "made the chat a room of {count} agents",
                "将对话设为 {count} 个智能体的多智能体对话"
            ),
        },
        SessionEvent::Joined { team: Team::Crew { .. } } => {
            localized!(language, "gave the chat to the crew {subject}", "将对话交给了团队{subject}")
        }
        SessionEvent::Joined { team: Team::Mission { .. } } => {
            localized!(language, "gave the chat to the mission {subject}", "将对话交给了行动{subject}")
        }
        SessionEvent::Joined { team: Team::Job { .. } } => {
            localized!(language, "gave the chat to the job {subject}", "将对话交给了定时任务{subject}")
        }
        SessionEvent::MadeForTesting { purpose } => super::replay::purpose(purpose, language),
        SessionEvent::Versioned { .. } => {
            localized!(language, "began another version of a turn", "为某一轮新建了一个版本")
        }
        SessionEvent::Superseded { .. } => localized!(language, "left this version of the chat", "离开了对话的此版本"),
        SessionEvent::MadeCurrent {} => {
            localized!(language, "went back to this version of the chat", "回到了对话的此版本")
        }
        SessionEvent::Tagged { tags } if tags.is_empty() => {
            localized!(language, "removed the chat's tags", "移除了对话的标签")
        }
        SessionEvent::Tagged { tags } => {
            let tags = quote(&tags.join(", "));
            localized!(language, "tagged the chat {tags}", "为对话加上了标签{tags}")
        }
        SessionEvent::CommandApproved { command, .. } => {
            let command = quote(command);
            localized!(language, "had {command} run outside the sandbox", "让{command}在沙箱之外运行")
        }
        SessionEvent::Placed { place } => match (&place.project, &place.worktree) {
            (None, _) => localized!(language, "took the chat out of its project", "将对话移出了项目"),
            (Some(_), None) => {
                localized!(language, "put the chat in the project {subject}", "将对话放入了项目{subject}")
            }
            (Some(_), Some(_)) => localized!(
                language,
                "put the chat in a worktree of the project {subject}",
                "将对话放入了项目{subject}的一个工作树"
            ),
        },
        SessionEvent::Pinned {} => localized!(language, "pinned the chat", "置顶了对话"),
        SessionEvent::Unpinned {} => localized!(language, "unpinned the chat", "取消了对话置顶"),
        SessionEvent::Archived {} => localized!(language, "archived the chat", "归档了对话"),
        SessionEvent::Restored {} => localized!(language, "took the chat out of the archive", "取消了对话归档"),
        SessionEvent::Imported { import } => {
            let source = &import.source;
            localized!(language, "imported the turns that Hermes had on {source}", "导入了 Hermes 在 {source} 上的对话")
        }
        SessionEvent::ExternalTurnsImported { .. } => {
            localized!(language, "imported the turns that were added outside Studio", "导入了在 Studio 之外追加的对话")
        }
        SessionEvent::Bound { backend, .. } => {
            localized!(language, "tied the chat to its copy on {backend}", "将对话关联到 {backend} 上的副本")
        }
        SessionEvent::Deleted {} => localized!(language, "deleted the chat", "删除了对话"),
        SessionEvent::Undeleted {} => localized!(language, "restored the deleted chat", "恢复了已删除的对话"),
        SessionEvent::Erased {} => localized!(language, "closed the chat for good", "永久关闭了对话"),
    }
}
