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
        localized!(language, "{phrase} in the profile {profile}", "{phrase}（配置档 {profile}）")
    }
}

pub fn revision(Revision { lineage: profile, path, kind, restores, .. }: &Revision, language: Language) -> String {
    let phrase = match kind {
        _ if restores.is_some() => {
            localized!(language, "restored an earlier revision of {path}", "恢复了 {path} 的早期修订")
        }
        RevisionKind::Found => localized!(language, "kept {path} as it first found it", "保存了最初见到的 {path}"),
        RevisionKind::Created => localized!(language, "created {path}", "创建了 {path}"),
        RevisionKind::Changed => localized!(language, "changed {path}", "修改了 {path}"),
        RevisionKind::Deleted => localized!(language, "deleted {path}", "删除了 {path}"),
    };
    in_profile(profile, phrase, language)
}

pub fn trash(event: &TrashEvent, subject: &str, language: Language) -> String {
    match event {
        TrashEvent::Added { lineage, item: TrashedFile { reason: TrashReason::Deleted, .. } } => in_profile(
            lineage,
            localized!(language, "moved {subject} to the trash", "将{subject}移入了回收站"),
            language,
        ),
        TrashEvent::Added { lineage, .. } => in_profile(
            lineage,
            localized!(language, "kept the earlier {subject} in the trash", "将原来的{subject}保留在回收站中"),
            language,
        ),
        TrashEvent::Restored {} => localized!(language, "restored {subject} from the trash", "从回收站恢复了{subject}"),
        TrashEvent::Purged {} => {
            localized!(language, "deleted {subject} from the trash for good", "从回收站永久删除了{subject}")
        }
    }
}

pub fn host(event: &HostEvent, language: Language) -> String {
    use HostEvent as E;
    match event {
        E::ConfigChanged { profile, keys, variables } => {
            let names = quote(&[&keys[..], variables].concat().join(", "));
            in_profile(profile, localized!(language, "set {names} for Hermes", "为 Hermes 设置了{names}"), language)
        }
        E::ProviderLinked { provider } => {
            localized!(language, "signed Hermes in to {provider}", "让 Hermes 登录了 {provider}")
        }
        E::AcpAgentAdded { id } => localized!(language, "added the ACP agent {id}", "添加了 ACP 智能体 {id}"),
        E::PluginInstalled {} => {
            localized!(language, "installed Studio's plugin in Hermes", "在 Hermes 中安装了 Studio 插件")
        }
        E::PluginRemoved {} => {
            localized!(language, "removed Studio's plugin from Hermes", "从 Hermes 中移除了 Studio 插件")
        }
        E::ProfileCreated { name, copy_of: None } => {
            localized!(language, "created the profile {name}", "创建了配置档 {name}")
        }
        E::ProfileCreated { name, copy_of: Some(source) } => {
            localized!(language, "copied the profile {source} to {name}", "将配置档 {source} 复制为 {name}")
        }
        E::ProfileRenamed { from, to } => {
            localized!(language, "renamed the profile {from} to {to}", "将配置档 {from} 重命名为 {to}")
        }
        E::ProfileActivated { name } => localized!(language, "activated the profile {name}", "启用了配置档 {name}"),
        E::ProfileDeleted { name } => {
            localized!(language, "moved the profile {name} to the trash", "将配置档 {name} 移入了回收站")
        }
        E::SkillInstalled { profile, skill, source, .. } => in_profile(
            profile,
            localized!(language, "installed the skill {skill} from {source}", "从 {source} 安装了技能 {skill}"),
            language,
        ),
        E::SkillSwitched { profile, skill, enabled: true } => {
            in_profile(profile, localized!(language, "enabled the skill {skill}", "启用了技能 {skill}"), language)
        }
        E::SkillSwitched { profile, skill, enabled: false } => {
            in_profile(profile, localized!(language, "disabled the skill {skill}", "停用了技能 {skill}"), language)
        }
        E::SkillRemoved { profile, skill, .. } => {
            in_profile(profile, localized!(language, "uninstalled the skill {skill}", "卸载了技能 {skill}"), language)
        }
        E::FileWritten { path, bytes } => {
            localized!(language, "wrote {path} ({bytes} bytes)", "写入了 {path}（{bytes} 字节）")
        }
        E::FolderMade { path } => localized!(language, "made the folder {path}", "创建了文件夹 {path}"),
        E::FileRenamed { from, to } => localized!(language, "renamed {from} to {to}", "将 {from} 重命名为 {to}"),
        E::FileDeleted { path } => localized!(language, "deleted {path}", "删除了 {path}"),
        E::TerminalOpened { command, folder, .. } if command.is_empty() => {
            localized!(language, "opened a terminal in {folder}", "在 {folder} 打开了终端")
        }
        E::TerminalOpened { command, folder, .. } => {
            let subject = quote(&command.join(" "));
            localized!(language, "ran {subject} in a terminal in {folder}", "在 {folder} 的终端中运行了{subject}")
        }
        E::TerminalClosed { exit_code, .. } => {
            localized!(language, "closed a terminal (exit code {exit_code})", "关闭了终端（退出码 {exit_code}）")
        }
        E::KanbanChanged { board, card, action } => super::board::kanban(board, card, *action, language),
        E::HermesInstalled { version } => localized!(language, "installed Hermes {version}", "安装了 Hermes {version}"),
        E::GatewayStarted { .. } => localized!(language, "started the gateway", "启动了网关"),
        E::GatewayStopped {} => localized!(language, "stopped the gateway", "停止了网关"),
        E::GatewayProxied { method, path, status: Some(status) } => {
            localized!(
                language,
                "sent {method} {path} to the gateway, which answered {status}",
                "向网关发送了 {method} {path}，得到 {status}"
            )
        }
        E::GatewayProxied { method, path, status: None } => {
            localized!(
                language,
                "sent {method} {path} to the gateway, which did not answer",
                "向网关发送了 {method} {path}，未得到回应"
            )
        }
        E::FingerprintsExpired { count } => {
            localized!(
                language,
                "dropped the fingerprints of redacted texts ({count})",
                "清除了已脱敏文本的指纹（{count} 个）"
            )
        }
        E::ServiceControlled { action } => match action {
            ServiceAction::Install => localized!(language, "installed Studio's service", "安装了 Studio 服务"),
            ServiceAction::Uninstall => localized!(language, "removed Studio's service", "移除了 Studio 服务"),
            ServiceAction::Start => localized!(language, "had Studio's service start", "启动了 Studio 服务"),
            ServiceAction::Stop => localized!(language, "had Studio's service stop", "停止了 Studio 服务"),
            ServiceAction::Restart => localized!(language, "had Studio's service restart", "重启了 Studio 服务"),
            ServiceAction::Enable => localized!(language, "made Studio start at login", "让 Studio 在登录时启动"),
            ServiceAction::Disable => {
                localized!(language, "stopped Studio starting at login", "取消了 Studio 的登录时启动")
            }
        },
    }
}
