//! Errors of the log, its queries and erasure.

use super::problems;

problems! {
    past_the_head(n) => "at is past the log's head, {n}",
        en: "That moment is later than anything that has happened";
    no_such_event(n) => "there is no event {n}";
    query_busy() => "other queries are still running; try again shortly";
    query_too_slow(n) => "the query was stopped at the time limit of {n} seconds";
    query_not_a_select() => "only a SELECT can be run here";
    query_has_no_column() => "the query selects no column";
    query_value_too_large() => "a value in the result is too large";
    not_a_view(name) => "{name} is not one of the analytics views";
    not_among_views(name, choices) => "{name} is not one of the analytics views: {choices}";
    not_allowed_in_query {
        function_not_allowed(name) => "the function {name} cannot be used here",
        type_not_allowed(name) => "the type {name} cannot be used here",
        not_allowed_in_query(name) => "{name} cannot be used here",
    }
        en: "{name} cannot be used here";
    removed_content_at_gateway() => "The gateway still has content that was removed from this session, and has not let \
            Studio delete it. The turn was not sent.",
        en: "The gateway still has content that was removed from this chat, and has not let \
            Studio delete it. The turn was not sent";
    nothing_sent() => "nothing was sent for this run",
        en: "Nothing was sent for this turn";
    bad_redaction_text(n, limit, mark) => "text must be {n} to {limit} bytes, and no part of {mark}",
        en: "The text must be {n} to {limit} bytes, and no part of {mark}";
    erase_again {
        restored_during_erasure() => "the session has just been restored; erase it again",
        turn_not_stopped_yet() => "the session is deleted, but its turn has not stopped yet; erase it again",
        dispatch_not_ended_yet() => "the dispatch is being stopped, but has not ended yet; erase it again",
        session_in_another_turn() => "one of its sessions is in the middle of another turn; erase it again after that",
        fork_being_summarised() => "the session is deleted, but a fork of it is being summarised; erase it again",
    }
        en: "It is still in use, so it has not been erased yet. Erase it again in a moment";
    text_in_running_turn() => "a session that has this text is in the middle of a turn; stop it first",
        en: "A chat that has this text is in the middle of a turn; stop it first";
    text_in_running_dispatch() => "a dispatch or mission that has this text is running; stop it first",
        en: "A crew run or a mission that has this text is running; stop it first";
    text_in_rule() => "an ask or deny rule has this text, and would no longer match; remove the rule first";
    named_session(id, name) => "session {id} (“{name}”)",
        en: "“{name}”";
    unnamed_session(id) => "session {id} (no title)",
        en: "the erased or untitled chat";
    copy_pending(subject, id) => "The copy of {subject} on {id}, for now. Studio deletes it as soon as that backend \
            can be reached and the session is between turns.",
        en: "The copy of {subject} on {id}, for now. Studio deletes it as soon as that backend \
            can be reached and the chat is between turns";
    copy_kept_by_agent(subject, id) =>
        "The copy of {subject} on {id}. It keeps its own record, and cannot be told to remove it.";
    copy_in_home_files() => "The files in the Hermes home whose revisions had it. Edit them under Memory or Skills.";
    copy_in_gateway_job(id, name) => "The gateway's own copy of job {id} (“{name}”). Edit or delete that job.",
        en: "The gateway's own copy of the job “{name}”. Edit or delete that job";
    copy_in_cron_output(subject) => "Hermes's file for the job's run that is {subject}, under cron/output in its home.";
    copy_in_original(id) => "The original conversation in Hermes, {id}, as you did not ask to delete it.",
        en: "The original chat in Hermes, {id}, as you did not ask to delete it";
    copy_in_parent(name) => "The earlier turns that it showed from “{name}”, the session that it was forked from.",
        en: "The earlier turns that it showed from “{name}”, the chat that it was forked from";
    copy_in_fork(name) => "The edited message in its fork “{name}”, which may repeat some of the original.";
    copy_in_logs(why) => "Hermes's log files: {why}.";
    copy_in_database_files() =>
        "SQLite's write-ahead files, which another program is reading. They are emptied when it has ended.";
}
