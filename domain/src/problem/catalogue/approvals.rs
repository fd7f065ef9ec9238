//! Errors of approvals, grants, rules and supervision.

use super::problems;

problems! {
    cannot_supervise(why) => "Supervised work cannot start: {why}.",
        zh: "受监督的工作无法开始：{why}";
    gateway_silent() => "the gateway does not answer",
        zh: "网关没有响应";
    supervision_needs_gateway() => "only a Hermes gateway can be made to ask about each tool call",
        zh: "只有 Hermes 网关才能逐一询问每次工具调用";
    plugin_uncheckable() => "this gateway's Hermes home is not on this machine, so Studio's plugin cannot be checked",
        zh: "此网关的 Hermes 主目录不在本机，无法检查 Studio 的插件";
    plugin_missing() => "Studio's plugin is not installed in Hermes; install it in Settings",
        zh: "Hermes 中尚未安装 Studio 的插件，请在“设置”中安装";
    plugin_outdated() => "the plugin in Hermes is not this release's; install it again in Settings",
        zh: "Hermes 中的插件不属于此版本，请在“设置”中重新安装";
    plugin_not_loaded() =>
        "the gateway has not loaded Studio's plugin; restart it in Settings, or with `hermes gateway restart`",
        zh: "网关尚未加载 Studio 的插件；请在“设置”中重启它，或运行 `hermes gateway restart`";
    hermes_stopped_asking() =>
        "Hermes has stopped asking, as one of its cron jobs has run or HERMES_YOLO_MODE is set; restart the gateway",
        zh: "Hermes 已不再询问，因为它的某个定时任务运行过，或设置了 HERMES_YOLO_MODE；请重启网关";
    plugin_cannot_hold() => "this release of Hermes does not let Studio's plugin ask about tool calls",
        zh: "此版本的 Hermes 不允许 Studio 的插件询问工具调用";
    request_approved() => "this request is already approved",
        zh: "此请求已获批准";
    request_denied() => "this request is already denied",
        zh: "此请求已被拒绝";
    request_answered() => "this request is already answered",
        zh: "此请求已得到答复";
    request_expired() => "this request has expired",
        zh: "此请求已过期";
    request_cancelled() => "this request was cancelled with its turn",
        zh: "此请求已随本轮取消";
    request_overtaken() => "this request has expired, or the agent already had another answer",
        zh: "此请求已过期，或智能体已收到另一个答复";
    approve_only_once() => "this request cannot be approved that widely; approve it once",
        zh: "此请求不能批准到这么大的范围，请只批准一次";
    only_commands_widen() => "only a terminal command can be widened",
        zh: "只有终端命令可以放宽";
    pattern_does_not_fit(detail) =>
        "it must fit this command, and a * never stands for .., for a leading / or {detail}",
        en: "It must fit this command, and a * never stands for .., for a leading / or {detail}",
        zh: "它必须匹配此命令，且 * 不能代表 ..、开头的 / 或 ~，也不能代表连接或重定向命令的符号";
    answer_undelivered(why) => "The answer has not reached the agent. {why}",
        zh: "答复尚未送达智能体。{why}";
    answer_pending() => "It is recorded, and will be passed on if the agent is still waiting.",
        zh: "答复已记录，如果智能体仍在等待，就会转达给它";
    grant_gone() => "there is no such grant; it may have been revoked",
        zh: "该授权不存在，可能已被撤销";
    bad_tool_name() => "tool must be a tool's name, such as terminal, or *",
        en: "The tool must be a tool's name, such as terminal, or *",
        zh: "工具须为工具名称（如 terminal）或 *";
    pattern_required() => "pattern required; * matches everything",
        en: "A pattern is required; * matches everything",
        zh: "请填写模式；* 匹配一切";
}
