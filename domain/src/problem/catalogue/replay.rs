//! Errors of replays and suites, and the reasons for which a check does not pass.

use super::problems;

problems! {
    replay_diverged(id) => "The replay stopped at a call of {id} that the record lacks.";
    replay_repeats_failure(id) => "The replay was stopped, because it kept making a call of {id} that fails.";
    replay_needs_gate() =>
        "only a Hermes gateway with Studio's plugin can keep a replay's tools from running; choose such a backend";
    replay_needs_local_sandbox() => "a copy of the folder needs a gateway on this machine that has the sandbox";
    replay_needs_local_home() => "trying other memory and skills needs a gateway whose Hermes home is on this machine";
    turn_not_replayable() => "only a turn that has ended can be replayed, and not a summary, a title or a judgement";
    session_for_testing() => "this chat exists only for a replay or a test, and takes no messages";
    not_an_own_step() => "only one of the agent's own steps can be changed, and not a subagent's or a compaction";
    edited_text_gone() => "that model call has no such text, or the text has been erased";
    arguments_not_an_object() => "a check's arguments must be an object, with each argument under its name";
    bad_regular_expression(detail) => "the pattern is not a regular expression: {detail}";
    bad_json_schema(detail) => "the schema is not a JSON schema: {detail}";
    bad_json_reference(reference) => "the schema's reference {reference} is no pointer within it, such as #/$defs/name";
    json_schema_too_large() => "with its references written out, the schema is endless, too deep or too large";
    suite_name_taken(name) => "a suite is named {name} already";
    case_name_taken(name) => "this suite has a case named {name} already";
    suite_without_cases() => "this suite has no case that you can run";
    suite_run_too_large(n, limit) => "that would be {n} replays; the limit for one run is {limit}";
    suite_running() => "this suite is running already; wait for that run, or stop it";
    runs_on_change_for_admins() => "only an admin can have a suite run by itself, edit such a suite, or try a suite on earlier memory and skills";
    bad_suite_file(detail) => "the suite's file cannot be read: {detail}";
    in_check(number, why) => "in check {number}: {why}";
    in_case(name, why) => "in the case {name}: {why}";
    nothing_regressed() => "nothing regressed in this run";
    nothing_learned_since() => "no memory file, skill or persona has changed since these cases last passed";
    proposal_settled() => "this change has been accepted or rejected already";
    proposal_needs_gateway() => "only the running gateway, with Studio's plugin, can make this change";
    proposal_not_applied(detail) => "Hermes could not make the change: {detail}";
    replay_stopped() => "the replay was stopped";
    diverged_before_check() => "the replay diverged before this could be seen";
    reply_lacks_text() => "the reply lacks this text";
    reply_has_text() => "the reply has this text";
    reply_does_not_match() => "the reply does not match this pattern";
    reply_not_json() => "the reply has no JSON";
    reply_breaks_schema(detail) => "the reply's JSON does not fit the schema: {detail}";
    tool_not_called(name) => "the agent made no such call of {name}";
    tool_called(name) => "the agent made such a call of {name}";
    tool_needs_approval(name) => "a call of {name} would have waited for a person, or been refused";
    made_calls(n) => "the number of tool calls was {n}";
    cost_was(id) => "the replay cost {id}";
    cost_not_known() => "the replay's cost is not known; give its model a price";
    no_project_check() => "the case is in no project that has a check command";
    project_check_failed(detail) => "the project's check failed: {detail}";
    no_judgement(detail) => "the judging model gave no verdict: {detail}";
}
