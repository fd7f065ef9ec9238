//! Errors of the gate, its plugin and the sandbox, and the questions that Studio asks about a turn.

use super::problems;

problems! {
    command_outcome_unknown() => "This command was started already, and no result has come back. It is still running, or \
            Studio was restarted meanwhile. It was not run again.",
        zh: "此命令已经启动，但尚无结果。它可能仍在运行，或 Studio 在此期间重启过。未再次运行";
    not_a_program() => "this chat's agent asks by itself to run a call outside the sandbox; tell it to",
        zh: "此对话的智能体会自行请求在沙箱之外运行；请直接告诉它";
    cannot_supervise(why) => "Supervised work cannot start: {why}.",
        zh: "受监督的工作无法开始：{why}";
    mode_not_enforceable(id, why) => "The mode {id} cannot be enforced here: {why}.",
        zh: "此处无法执行模式 {id}：{why}";
    cannot_resume(why) => "The turn cannot go on: {why}.",
        zh: "本轮无法继续：{why}";
    gateway_silent() => "the gateway does not answer",
        zh: "网关没有响应";
    supervision_needs_gateway() => "only a Hermes gateway can be made to ask about each tool call",
        zh: "只有 Hermes 网关才能逐一询问每次工具调用";
    plugin_missing_elsewhere() =>
        "this gateway lacks Studio's plugin, and its Hermes home is not on this machine; run `hermes-studio plugin install` there",
        zh: "此网关没有 Studio 的插件，且其 Hermes 主目录不在本机；请在那台机器上运行 `hermes-studio plugin install`";
    plugin_missing() => "Studio's plugin is not installed in Hermes; install it in Settings",
        zh: "Hermes 中尚未安装 Studio 的插件，请在“设置”中安装";
    plugin_outdated() => "the plugin in Hermes is not this release's; install it again in Settings",
        zh: "Hermes 中的插件不属于此版本，请在“设置”中重新安装";
    plugin_not_loaded() =>
        "the gateway has not loaded Studio's plugin; restart it in Settings, or with `hermes gateway restart`",
        zh: "网关尚未加载 Studio 的插件；请在“设置”中重启它，或运行 `hermes gateway restart`";
    no_sandbox(detail) => "there is no sandbox ({detail})",
        zh: "没有沙箱（{detail}）";
    sandbox_needs_landlock() => "it needs Linux 6.2 or later, with Landlock turned on",
        zh: "需要 Linux 6.2 或更高版本，并启用 Landlock";
    sandbox_needs_other_system() => "only Linux and Mac computers have a sandbox",
        zh: "只有 Linux 和 macOS 提供沙箱";
    sandbox_let_through() => "a confined program reached a file that it must not",
        zh: "受限的程序访问到了不应访问的文件";
    record_incomplete() => "part of its record is missing",
        zh: "其记录有一部分已缺失";
    bad_sandbox_folder(folder) => "{folder} must begin with / or ~/, name a folder below it, and have no .. in it",
        zh: "{folder} 必须是 / 或 ~/ 之下的文件夹，且不能含有 ..";
    reason_needs_gate() => "only a call that waits at Studio's gate can be denied with a reason",
        zh: "只有在 Studio 闸口等待的调用才能附带拒绝理由";
    too_many_steers(limit) => "a turn takes at most {limit} steering messages; queue this one instead",
        zh: "一轮最多接受 {limit} 条引导消息，请改为排队发送";
    no_such_question() => "there is no such question",
        zh: "该问题不存在";
    question_answered() => "this question is already answered",
        zh: "此问题已得到回答";
    question_expired() => "this question has expired",
        zh: "此问题已过期";
    question_cancelled() => "this question was cancelled with its turn",
        zh: "此问题已随本轮取消";
    no_such_model_call() => "there is no such model call",
        zh: "该模型调用不存在";
    waits_for_gateway() => "The gateway was lost. This turn goes on when it is back.",
        zh: "网关已断开。网关恢复后，本轮会继续";
    call_keeps_failing(id, n) => "The same {id} call has failed {n} times. Should the turn go on?",
        zh: "同一个 {id} 调用已失败 {n} 次。要继续本轮吗？";
    resume_after_stop() => "The gateway was stopped in the middle of this turn. Should the turn go on?",
        zh: "网关在本轮进行中被停止。要继续本轮吗？";
    resume_again(n) => "The gateway has been lost {n} times during this turn. Should the turn go on?",
        zh: "本轮期间网关已断开 {n} 次。要继续本轮吗？";
}
