//! Errors of the log, its queries and erasure.

use super::problems;

problems! {
    past_the_head(n) => "at is past the log's head, {n}",
        en: "That moment is later than anything that has happened",
        zh: "该时刻晚于所有已发生的事件";
    no_such_event(n) => "there is no event {n}",
        zh: "不存在事件 {n}";
    query_busy() => "other queries are still running; try again shortly",
        zh: "还有其他查询在运行，请稍后重试";
    query_too_slow(n) => "the query was stopped at the time limit of {n} seconds",
        zh: "查询达到 {n} 秒时限，已被停止";
    query_not_a_select() => "only a SELECT can be run here",
        zh: "这里只能运行 SELECT";
    query_has_no_column() => "the query selects no column",
        zh: "查询没有选择任何列";
    query_value_too_large() => "a value in the result is too large",
        zh: "结果中有一个值过大";
    not_a_view(name) => "{name} is not one of the analytics views",
        zh: "{name} 不是分析视图";
    not_among_views(name, choices) => "{name} is not one of the analytics views: {choices}",
        zh: "{name} 不是分析视图。可用的有：{choices}";
    not_allowed_in_query {
        function_not_allowed(name) => "the function {name} cannot be used here",
        type_not_allowed(name) => "the type {name} cannot be used here",
        not_allowed_in_query(name) => "{name} cannot be used here",
    }
        en: "{name} cannot be used here",
        zh: "这里不能使用 {name}";
    removed_content_at_gateway() => "The gateway still has content that was removed from this session, and has not let \
            Studio delete it. The turn was not sent.",
        en: "The gateway still has content that was removed from this chat, and has not let \
            Studio delete it. The turn was not sent",
        zh: "网关上仍有已从此对话移除的内容，且 Studio 未能将其删除。本轮未发送";
    nothing_sent() => "nothing was sent for this run",
        en: "Nothing was sent for this turn",
        zh: "本轮没有发送任何内容";
    bad_redaction_text(n, limit, mark) => "text must be {n} to {limit} bytes, and no part of {mark}",
        en: "The text must be {n} to {limit} bytes, and no part of {mark}",
        zh: "文本须为 {n} 到 {limit} 字节，且不能是 {mark} 的一部分";
    erase_again {
        restored_during_erasure() => "the session has just been restored; erase it again",
        turn_not_stopped_yet() => "the session is deleted, but its turn has not stopped yet; erase it again",
        dispatch_not_ended_yet() => "the dispatch is being stopped, but has not ended yet; erase it again",
        session_in_another_turn() => "one of its sessions is in the middle of another turn; erase it again after that",
        fork_being_summarised() => "the session is deleted, but a fork of it is being summarised; erase it again",
    }
        en: "It is still in use, so it has not been erased yet. Erase it again in a moment",
        zh: "它仍在使用中，因此尚未抹除。请稍后再抹除一次";
    text_in_running_turn() => "a session that has this text is in the middle of a turn; stop it first",
        en: "A chat that has this text is in the middle of a turn; stop it first",
        zh: "含有此文本的对话有一轮正在进行，请先停止";
    text_in_running_dispatch() => "a dispatch or mission that has this text is running; stop it first",
        en: "A crew run or a mission that has this text is running; stop it first",
        zh: "含有此文本的团队运行或行动正在运行，请先停止";
    text_in_rule() => "an ask or deny rule has this text, and would no longer match; remove the rule first",
        zh: "有询问或拒绝规则含有此文本，抹除后将不再匹配；请先移除该规则";
    named_session(id, name) => "session {id} (“{name}”)",
        en: "“{name}”",
        zh: "“{name}”";
    unnamed_session(id) => "session {id} (no title)",
        en: "the erased or untitled chat",
        zh: "已抹除或未命名的对话";
    copy_pending(subject, id) => "The copy of {subject} on {id}, for now. Studio deletes it as soon as that backend \
            can be reached and the session is between turns.",
        en: "The copy of {subject} on {id}, for now. Studio deletes it as soon as that backend \
            can be reached and the chat is between turns",
        zh: "{subject}在 {id} 上的副本暂时还在。等该后端可以连接且对话空闲时，Studio 就会删除它";
    copy_kept_by_agent(subject, id) =>
        "The copy of {subject} on {id}. It keeps its own record, and cannot be told to remove it.",
        zh: "{subject}在 {id} 上的副本。它自行保存记录，且无法令其删除";
    copy_in_home_files() => "The files in the Hermes home whose revisions had it. Edit them under Memory or Skills.",
        zh: "Hermes 主目录中修订含有该内容的文件。请在“记忆”或“技能”中编辑";
    copy_in_gateway_job(id, name) => "The gateway's own copy of job {id} (“{name}”). Edit or delete that job.",
        en: "The gateway's own copy of the job “{name}”. Edit or delete that job",
        zh: "网关自己保存的定时任务“{name}”。请编辑或删除该任务";
    copy_in_cron_output(subject) => "Hermes's file for the job's run that is {subject}, under cron/output in its home.",
        zh: "Hermes 主目录的 cron/output 下，对应于{subject}的定时任务运行文件";
    copy_in_original(id) => "The original conversation in Hermes, {id}, as you did not ask to delete it.",
        en: "The original chat in Hermes, {id}, as you did not ask to delete it",
        zh: "Hermes 中的原始对话 {id}，因为你没有要求删除它";
    copy_in_parent(name) => "The earlier turns that it showed from “{name}”, the session that it was forked from.",
        en: "The earlier turns that it showed from “{name}”, the chat that it was forked from",
        zh: "它所显示的、来自分叉源对话“{name}”的较早轮次";
    copy_in_fork(name) => "The edited message in its fork “{name}”, which may repeat some of the original.",
        zh: "其分叉“{name}”中编辑过的消息，可能重复了部分原文";
    copy_in_logs(why) => "Hermes's log files: {why}.",
        zh: "Hermes 的日志文件：{why}";
    copy_in_database_files() =>
        "SQLite's write-ahead files, which another program is reading. They are emptied when it has ended.",
        zh: "SQLite 的预写文件，另一个程序正在读取。该程序结束后即会清空";
}
