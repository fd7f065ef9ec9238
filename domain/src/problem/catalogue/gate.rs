//! Errors of the gate, its plugin and the sandbox, and the questions that Studio asks about a turn.

use super::problems;

problems! {
    command_outcome_unknown() => "This command was started already, and no result has come back. It is still running, or \
            Studio was restarted meanwhile. It was not run again.";
    not_a_program() => "this chat's agent asks by itself to run a call outside the sandbox; tell it to";
    cannot_supervise(why) => "Supervised work cannot start: {why}.";
    mode_not_enforceable(id, why) => "The mode {id} cannot be enforced here: {why}.";
    cannot_resume(why) => "The turn cannot go on: {why}.";
    gateway_silent() => "the gateway does not answer";
    supervision_needs_gateway() => "only a Hermes gateway can be made to ask about each tool call";
    plugin_missing_elsewhere() =>
        "this gateway lacks Studio's plugin, and its Hermes home is not on this machine; run `hermes-studio plugin install` there";
    plugin_missing() => "Studio's plugin is not installed in Hermes; install it in Settings";
    plugin_outdated() => "the plugin in Hermes is not this release's; install it again in Settings";
    plugin_not_loaded() =>
        "the gateway has not loaded Studio's plugin; restart it in Settings, or with `hermes gateway restart`";
    no_sandbox(detail) => "there is no sandbox ({detail})";
    sandbox_needs_landlock() => "it needs Linux 6.2 or later, with Landlock turned on";
    sandbox_needs_other_system() => "only Linux and Mac computers have a sandbox";
    sandbox_let_through() => "a confined program reached a file that it must not";
    record_incomplete() => "part of its record is missing";
    bad_sandbox_folder(folder) => "{folder} must begin with / or ~/, name a folder below it, and have no .. in it";
    reason_needs_gate() => "only a call that waits at Studio's gate can be denied with a reason";
    too_many_steers(limit) => "a turn takes at most {limit} steering messages; queue this one instead";
    no_such_question() => "there is no such question";
    question_answered() => "this question is already answered";
    question_expired() => "this question has expired";
    question_cancelled() => "this question was cancelled with its turn";
    no_such_model_call() => "there is no such model call";
    waits_for_gateway() => "The gateway was lost. This turn goes on when it is back.";
    call_keeps_failing(id, n) => "The same {id} call has failed {n} times. Should the turn go on?";
    resume_after_stop() => "The gateway was stopped in the middle of this turn. Should the turn go on?";
    resume_again(n) => "The gateway has been lost {n} times during this turn. Should the turn go on?";
}
