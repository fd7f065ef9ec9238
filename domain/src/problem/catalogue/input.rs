//! Checks of fields and requests that every feature shares.

use super::problems;

problems! {
    too_long(field, n, limit) => "{field} has {n} characters; the limit is {limit}",
        en: "{field} has {n} characters, and the limit is {limit}";
    over_limit {
        over_limit(field, limit) => "{field} is over {limit} characters",
        longer_than(field, limit) => "{field} is longer than {limit} characters",
    }
        en: "{field} is longer than {limit} characters";
    too_many_items {
        too_many_items(field, n, limit) => "{field} has {n} items; the limit is {limit}",
        too_many_entries(field, n, limit) => "{field} has {n} entries; the limit is {limit}",
    }
        en: "{field}: there are {n}, and the limit is {limit}";
    required {
        is_required(field) => "{field} is required",
        required(field) => "{field} required",
        required_for_provider(field) => "{field} is required for this provider",
        required_for_source(field) => "{field} is required for this source",
        required_for_scope(field) => "{field} is required for this scope",
    }
        en: "{field} is required";
    out_of_range(field, limit) => "{field} must be 1 to {limit}",
        en: "{field} must be from 1 to {limit}";
    not_between {
        not_from_to(field, n, limit) => "{field} must be from {n} to {limit}",
        not_between(field, n, limit) => "{field} must be between {n} and {limit}",
        tokens_not_between(field, n, limit) => "{field} must be from {n} to {limit} tokens",
    };
    not_plain_ascii(field, limit) => "{field} must be up to {limit} ASCII characters without spaces";
    not_a_web_address(field) => "{field} must start with http:// or https://";
    bad_address
        text: "{field} is not an address ({detail})",
        en: "{field} is not a web address";
    address_has_extras
        text: "{field} must not have a user, password, query or fragment; give the key as the token";
    not_a_choice(field, id, choices) => "{field}: {id} is none of {choices}",
        en: "{field}: “{id}” is not among {choices}";
    no_choices() => "this backend has none";
    stale_version(term) => "this {term} has changed since it was read; read it again",
        en: "This was changed elsewhere since it was opened";
    in_use(users) => "it is still used by {users}; change that first";
    not_found() => "Not found",
        en: "It does not exist, and may have been deleted";
    no_such_thing {
        no_such_thing(term) => "there is no such {term}",
        thing_not_found(term) => "{term} not found",
    }
        en: "There is no such {term}; it may have been deleted";
    too_large(limit) => "the body is larger than this route's limit of {limit} MB",
        en: "This is larger than the limit of {limit} MB";
    key_reused() => "this Idempotency-Key was used for a different request",
        en: "An earlier try of this was already carried out";
    upload_cut_short {
        body_stalled() => "the rest of the body did not come",
        body_cut_short() => "the body was cut short",
    }
        en: "The upload was cut short. Try again";
    malformed_request {
        no_route() => "there is no such route; /api/openapi.json lists them",
        wrong_method() => "this route does not take that method",
        not_json() => "Content-Type must be application/json",
        idempotency_key_too_long(n) => "Idempotency-Key is longer than {n} bytes",
        body_not_an_object() => "the body must be a JSON object",
        body_not_json(detail) => "the body is not valid JSON: {detail}",
        bad_at(detail) => "at must be a position, or a time such as {detail}",
        bad_stream() => "stream must be type/id",
        channel_kind_required() => "kind is required for a new channel, and cannot be changed",
        member_session_key_required(detail) => "memberSessionKey is required with {detail}",
        bad_since() => "since must be a seq, or a time",
        bad_form(detail) => "the form is malformed: {detail}",
        bad_before(detail) => "before must be the id of {detail}",
        runner_fixed(detail) => "runner cannot be changed here; {detail}",
        bad_from(detail) => "from must be a time such as {detail}",
        passed_on_already(detail) => "this request has been passed on already, {detail}",
        placeholder_session_key(id) => "sessionKey {id} is a placeholder; name the session to delete",
        provider_not_nous() => "provider must be nous",
        archive_not_base64() => "archive is not Base64",
        action_not_toggle() => "action must be toggle",
        after_id_and_position() => "give afterId or position, not both",
        at_and_redo_run_id() => "give at or redoRunId, not both",
        message_without_redo_run_id() => "message needs redoRunId",
        as_version_without_redo_run_id() => "asVersion needs redoRunId",
        prompt_without_step_id() => "prompt needs stepId",
        tasks_not_an_array() => "tasks must be an array",
        bad_last_event_id() => "Last-Event-ID must be a position in the log",
        bad_attachment_content(n, detail) => "attachments[{n}].content {detail}",
        unknown_event_type(name) => "no event has the type {name}",
        position_out_of_range(n) => "position must be within {n} of zero",
        global_budget_with_scope_id() => "a global budget has none",
        crew_usage_too_large(n) => "a crew's usage has at most {n}",
        pattern_without_scope() => "it needs the scope session or always",
        workflow_with_target() => "a workflow names its own members",
        dots_in_path() => "the path cannot have . or .. in it",
        studios_own_run(detail) => "this run is Studio's own; use {detail}",
        unknown_provider(detail) => "provider must be one of those in {detail}",
        bad_log_level(detail) => "level must be one of {detail}",
        bad_skill_id() => "skillId must be a folder inside skills",
        bad_trash_id(id) => "{id} is not the id of an item in the trash",
        bad_session_name(id) => "{id} is not a session's name",
    }
        en: "Studio could not make sense of this request. Reload the page, and try again";
    bad_link(address) => "{address} does not start with http:// or https://";
    bad_date(name) => "{name} is not a date like 2027-01-31";
    bad_timezone {
        bad_timezone() => "timezone must be a name such as Europe/Paris",
        unknown_timezone(name) => "{name} is not a name such as Europe/Paris",
    }
        en: "Give a time zone's name, such as Europe/Paris";
    too_many(n, term) => "there are {n} {term} already; delete one";
}
