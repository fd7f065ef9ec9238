//! Errors of approvals, grants and rules.

use super::problems;

problems! {
    request_approved() => "this request is already approved";
    request_denied() => "this request is already denied";
    request_answered() => "this request is already answered";
    request_expired() => "this request has expired";
    request_cancelled() => "this request was cancelled with its turn";
    request_overtaken() => "this request has expired, or the agent already had another answer";
    approve_only_once() => "this request cannot be approved that widely; approve it once";
    only_commands_widen() => "only a terminal command can be widened";
    pattern_does_not_fit(detail) =>
        "it must fit this command, and a * never stands for .., for a leading / or {detail}",
        en: "It must fit this command, and a * never stands for .., for a leading / or {detail}";
    answer_undelivered(why) => "The answer has not reached the agent. {why}";
    answer_pending() => "It is recorded, and will be passed on if the agent is still waiting.";
    grant_gone() => "there is no such grant; it may have been revoked",
        en: "There is no such permission; it may have been revoked";
    bad_tool_name() => "tool must be a tool's name, such as terminal, or *",
        en: "The tool must be a tool's name, such as terminal, or *";
    pattern_required() => "pattern required; * matches everything",
        en: "A pattern is required; * matches everything";
}
