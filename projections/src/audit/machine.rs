//! The events of the Hermes home, the workspace and terminals in words.

use studio_domain::host::{HostEvent, ServiceAction};
use studio_domain::revision::{Kind, Revision};
use studio_domain::trash::{Item, Reason, TrashEvent};

use super::sentence::{Language, quote, say};

fn within(profile: &str, did: String, language: Language) -> String {
    if profile == "default" {
        did
    } else {
        say!(language, "{did} in the profile {profile}", "{did}（配置档 {profile}）")
    }
}

pub fn revision(Revision { lineage: profile, path, kind, restores, .. }: &Revision, language: Language) -> String {
    let did = match kind {
        _ if restores.is_some() => say!(language, "restored an earlier revision of {path}", "恢复了 {path} 的早期修订"),
        Kind::Found => say!(language, "kept {path} as it first found it", "保存了最初见到的 {path}"),
        Kind::Created => say!(language, "created {path}", "创建了 {path}"),
        Kind::Changed => say!(language, "changed {path}", "修改了 {path}"),
        Kind::Deleted => say!(language, "deleted {path}", "删除了 {path}"),
    };
    within(profile, did, language)
}

pub fn trash(event: &TrashEvent, it: &str, language: Language) -> String {
    match event {
        TrashEvent::Added { lineage, item: Item { reason: Reason::Deleted, .. } } => {
            within(lineage, say!(language, "moved {it} to the trash", "将{it}移入了回收站"), language)
        }
        TrashEvent::Added { lineage, .. } => within(
            lineage,
            say!(language, "kept the earlier {it} in the trash", "将原来的{it}保留在回收站中"),
            language,
        ),
        TrashEvent::Restored {} => say!(language, "restored {it} from the trash", "从回收站恢复了{it}"),
        TrashEvent::Purged {} => say!(language, "deleted {it} from the trash for good", "从回收站永久删除了{it}"),
    }
}

pub fn host(event: &HostEvent, language: Language) -> String {
    use HostEvent as E;
    match event {
        E::ConfigChanged { profile, keys, variables } => {
            let names = quote(&[&keys[..], variables].concat().join(", "));
            within(profile, say!(language, "set {names} for Hermes", "为 Hermes 设置了{names}"), language)
        }
        E::ProviderLinked { provider } => {
            say!(language, "signed Hermes in to {provider}", "让 Hermes 登录了 {provider}")
        }
        E::AcpAgentAdded { id } => say!(language, "added the ACP agent {id}", "添加了 ACP 智能体 {id}"),
        E::PluginInstalled {} => {
            say!(language, "installed Studio's plugin in Hermes", "在 Hermes 中安装了 Studio 插件")
        }
        E::PluginRemoved {} => say!(language, "removed Studio's plugin from Hermes", "从 Hermes 中移除了 Studio 插件"),
        E::ProfileCreated { name, copy_of: None } => {
            say!(language, "created the profile {name}", "创建了配置档 {name}")
        }
        E::ProfileCreated { name, copy_of: Some(source) } => {
            say!(language, "copied the profile {source} to {name}", "将配置档 {source} 复制为 {name}")
        }
        E::ProfileRenamed { from, to } => {
            say!(language, "renamed the profile {from} to {to}", "将配置档 {from} 重命名为 {to}")
        }
        E::ProfileActivated { name } => say!(language, "activated the profile {name}", "启用了配置档 {name}"),
        E::ProfileDeleted { name } => {
            say!(language, "moved the profile {name} to the trash", "将配置档 {name} 移入了回收站")
        }
        E::SkillInstalled { profile, skill, source, .. } => within(
            profile,
            say!(language, "installed the skill {skill} from {source}", "从 {source} 安装了技能 {skill}"),
            language,
        ),
        E::SkillSwitched { profile, skill, enabled: true } => {
            within(profile, say!(language, "enabled the skill {skill}", "启用了技能 {skill}"), language)
        }
        E::SkillSwitched { profile, skill, enabled: false } => {
            within(profile, say!(language, "disabled the skill {skill}", "停用了技能 {skill}"), language)
        }
        E::SkillRemoved { profile, skill, .. } => {
            within(profile, say!(language, "uninstalled the skill {skill}", "卸载了技能 {skill}"), language)
        }
        E::FileWritten { path, bytes } => {
            say!(language, "wrote {path} ({bytes} bytes)", "写入了 {path}（{bytes} 字节）")
        }
        E::FolderMade { path } => say!(language, "made the folder {path}", "创建了文件夹 {path}"),
        E::FileRenamed { from, to } => say!(language, "renamed {from} to {to}", "将 {from} 重命名为 {to}"),
        E::FileDeleted { path } => say!(language, "deleted {path}", "删除了 {path}"),
        E::TerminalOpened { command, folder, .. } if command.is_empty() => {
            say!(language, "opened a terminal in {folder}", "在 {folder} 打开了终端")
        }
        E::TerminalOpened { command, folder, .. } => {
            let it = quote(&command.join(" "));
            say!(language, "ran {it} in a terminal in {folder}", "在 {folder} 的终端中运行了{it}")
        }
        E::TerminalClosed { exit_code, .. } => {
            say!(language, "closed a terminal (exit code {exit_code})", "关闭了终端（退出码 {exit_code}）")
        }
        E::HermesInstalled { version } => say!(language, "installed Hermes {version}", "安装了 Hermes {version}"),
        E::GatewayStarted { .. } => say!(language, "started the gateway", "启动了网关"),
        E::GatewayStopped {} => say!(language, "stopped the gateway", "停止了网关"),
        E::GatewayProxied { method, path, status: Some(status) } => {
            say!(
                language,
                "sent {method} {path} to the gateway, which answered {status}",
                "向网关发送了 {method} {path}，得到 {status}"
            )
        }
        E::GatewayProxied { method, path, status: None } => {
            say!(
                language,
                "sent {method} {path} to the gateway, which did not answer",
                "向网关发送了 {method} {path}，未得到回应"
            )
        }
        E::FingerprintsExpired { count } => {
            say!(
                language,
                "dropped the fingerprints of redacted texts ({count})",
                "清除了已脱敏文本的指纹（{count} 个）"
            )
        }
        E::ServiceControlled { action } => match action {
            ServiceAction::Install => say!(language, "installed Studio's service", "安装了 Studio 服务"),
            ServiceAction::Uninstall => say!(language, "removed Studio's service", "移除了 Studio 服务"),
            ServiceAction::Start => say!(language, "had Studio's service start", "启动了 Studio 服务"),
            ServiceAction::Stop => say!(language, "had Studio's service stop", "停止了 Studio 服务"),
            ServiceAction::Restart => say!(language, "had Studio's service restart", "重启了 Studio 服务"),
            ServiceAction::Enable => say!(language, "made Studio start at login", "让 Studio 在登录时启动"),
            ServiceAction::Disable => say!(language, "stopped Studio starting at login", "取消了 Studio 的登录时启动"),
        },
    }
}
