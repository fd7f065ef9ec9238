//! The sentences for a turn's record and for the sandbox.

use studio_domain::gate::record::{CallPurpose, RecordEvent, SubagentOutcome};
use studio_domain::gate::sandbox::SandboxEvent;
use studio_domain::replay::matching::ReplayAnswer;

use super::sentence::{Language, localized, quote};

pub(super) fn record(event: &RecordEvent, language: Language) -> String {
    match event {
        RecordEvent::ModelCallStarted { purpose: CallPurpose::Compaction, model, .. } => {
            localized!(language, "asked {model} to compact the chat", "请 {model} 压缩对话")
        }
        RecordEvent::ModelCallStarted { purpose: CallPurpose::Review, model, .. } => {
            localized!(language, "asked {model} what to keep in memory and skills", "请 {model} 整理记忆和技能")
        }
        RecordEvent::ModelCallStarted { model, .. } => {
            localized!(language, "called the model {model}", "调用了模型 {model}")
        }
        RecordEvent::ModelCallFinished { spend: Some(spend), .. } => {
            let tokens = spend.usage.total();
            localized!(language, "got the model's reply, for {tokens} tokens", "收到了模型的回复，用了 {tokens} 个词元")
        }
        RecordEvent::ModelCallFinished { .. } => localized!(language, "got the model's reply", "收到了模型的回复"),
        RecordEvent::ModelCallFailed { error, .. } => {
            let error = quote(error);
            localized!(language, "got no reply from the model: {error}", "未收到模型的回复：{error}")
        }
        RecordEvent::CallRequested { tool, key, .. } if key.is_of_review() => {
            localized!(language, "called {tool} while reviewing memory and skills", "在整理记忆和技能时调用了 {tool}")
        }
        RecordEvent::CallRequested { tool, subagent: Some(_), .. } => {
            localized!(language, "called {tool} from a subagent", "从子智能体调用了 {tool}")
        }
        RecordEvent::CallRequested { tool, .. } => {
            localized!(language, "called {tool} from another call", "从另一个调用中调用了 {tool}")
        }
        RecordEvent::CallAllowed { tool, sandboxed: true, .. } => {
            localized!(language, "ran {tool} in the sandbox", "在沙箱中运行了 {tool}")
        }
        RecordEvent::CallAllowed { tool, .. } => {
            localized!(language, "ran {tool} without the sandbox", "未经沙箱运行了 {tool}")
        }
        RecordEvent::CallFinished { tool, failed: true, .. } => {
            localized!(language, "recorded that {tool} failed", "记录了 {tool} 的失败")
        }
        RecordEvent::CallFinished { tool, .. } => {
            localized!(language, "recorded the result of {tool}", "记录了 {tool} 的结果")
        }
        RecordEvent::CallReplayed { answer: ReplayAnswer::Missing, .. } => {
            localized!(language, "made a call that the replay's record lacks", "发起了一次重放记录中没有的调用")
        }
        RecordEvent::CallReplayed { answer: ReplayAnswer::Sandbox, .. } => {
            localized!(language, "made a call in the replay's copy of the folder", "在重放的文件夹副本中发起了一次调用")
        }
        RecordEvent::CallReplayed { .. } => {
            localized!(language, "had a call answered without running it", "得到了一次调用的结果，但未实际运行")
        }
        RecordEvent::CopyChanged { files } => {
            let count = files.len();
            localized!(
                language,
                "left the replay's copy of the folder (files changed: {count})",
                "用完了重放的文件夹副本（改动 {count} 个文件）"
            )
        }
        RecordEvent::SubagentStarted { goal, .. } => {
            let goal = quote(goal);
            localized!(language, "started a subagent for {goal}", "为{goal}启动了子智能体")
        }
        RecordEvent::SubagentFinished { outcome: SubagentOutcome::Completed, .. } => {
            localized!(language, "got a subagent's result", "收到了子智能体的结果")
        }
        RecordEvent::SubagentFinished { .. } => localized!(language, "saw a subagent fail", "的子智能体失败了"),
    }
}

pub(super) fn sandbox(SandboxEvent::Changed { settings }: &SandboxEvent, language: Language) -> String {
    let network =
        if settings.network { localized!(language, "on", "开启") } else { localized!(language, "off", "关闭") };
    match settings.folders.join(", ") {
        folders if folders.is_empty() => localized!(
            language,
            "set the sandbox's network {network}, with no extra folders",
            "将沙箱的网络设为{network}，没有额外的文件夹"
        ),
        folders => localized!(
            language,
            "set the sandbox's network {network}, and let it write to {folders}",
            "将沙箱的网络设为{network}，并允许其写入 {folders}"
        ),
    }
}
