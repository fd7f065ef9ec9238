//! Errors of approvals, grants and rules.

use super::problems;

problems! {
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
        en: "There is no such permission; it may have been revoked",
        zh: "该授权不存在，可能已被撤销";
    bad_tool_name() => "tool must be a tool's name, such as terminal, or *",
        en: "The tool must be a tool's name, such as terminal, or *",
        zh: "工具须为工具名称（如 terminal）或 *";
    pattern_required() => "pattern required; * matches everything",
        en: "A pattern is required; * matches everything",
        zh: "请填写模式；* 匹配一切";
}
