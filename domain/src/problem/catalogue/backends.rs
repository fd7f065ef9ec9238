//! Errors of the gateways, servers and programs that take turns.

use super::problems;

problems! {
    file_too_large(path, limit, unit) => "{path} is larger than the limit of {limit} {unit}";
    nothing_written(why) => "nothing was written: {why}";
    unknown_key
        text: "line {n}: {key}: is not a known key; the nearest is {nearest}",
        en: "Line {n}: {key} is not a known key; the nearest is {nearest}";
    unknown_key_unnamed
        text: "line {n}: {key}: has a key that is none of {known}",
        en: "Line {n}: {key} has a key that is none of {known}";
    no_such_backend() => "there is no such backend among those that were added";
    id_taken(id) => "the id {id} is taken",
        en: "The name {id} is taken";
    bad_backend_id(limit) =>
        "id must be 1 to {limit} letters, digits and the signs - _ ., and begin with a letter or digit",
        en: "The name must be 1 to {limit} letters, digits and the signs - _ ., and begin with a letter or digit";
    too_many_backends(n) => "there can be {n} backends at most";
    in_mid_turn(term) => "this {term} is in the middle of a turn; stop it first";
    backend_removed(id) => "The backend {id} has been removed. Choose another for this session.",
        en: "The backend {id} has been removed. Choose another for this chat";
    profile_unusable(name, why) => "The profile {name} cannot be used: {why}.";
    other_homes_gateway() => "the gateway is not this Hermes home's";
    only_default_profile() =>
        "the gateway serves only its default profile; set gateway.multiplex_profiles and restart it";
    bad_gateway_host() => "API_SERVER_HOST in the Hermes home is not a host name.";
    backend_address_unusable(detail) => "This backend's url {detail}.",
        en: "This backend's address {detail}";
    model_not_offered(model, term, choices) => "model {model} is not one that the {term} offers: {choices}",
        en: "The model {model} is not one that the {term} offers: {choices}";
    settings_unread() => "Studio could not read its settings.";
    agent_not_listed(id, path) => "The agent {id} is not in {path}. Choose another backend.";
    backend_has_no_address(id) => "{id} has no address.";
    agent_not_found_here(id) => "{id} is not among the agents that are found and not yet added";
    address_from_environment() => "HERMES_API_URL sets the gateway's address; change it there";
    not_sent_again(why) => "{why}. The prompt was not sent again.";
    unreachable(term, address, why, more) => "The {term} at {address} cannot be reached ({why}). {more}";
    start_the_gateway() => "Start it in Settings, or with `hermes gateway run`.";
    check_the_backend() => "Check it under Backends in Settings.";
    give_the_key() => "Give its API_SERVER_KEY as HERMES_API_TOKEN, or in Settings.";
    no_answer_in_time(term, address) => "The {term} at {address} did not answer in time. It may be overloaded.";
    key_refused(term, address, more) => "The {term} at {address} refused the key. {more}";
    key_needed(term, address, more) => "The {term} at {address} needs a key. {more}";
    backend_full(address, detail) => "The server at {address} is full ({detail}). Try again when a run has ended.";
    backend_refused(address, n, detail) => "The server at {address} answered HTTP {n}: {detail}";
    answer_too_large(term, address, limit) => "The {term} at {address} sent more than the limit of {limit} MB.";
    not_a_gateway(address, detail) => "The server at {address} does not answer like a gateway ({detail}).";
    bad_gateway_token() => "The gateway's token has a character that HTTP forbids.";
    no_model_set_up
        text: "The backend answers, but has no model set up";
    models_unlisted
        text: "This backend does not list its models. Name one in HERMES_DEFAULT_MODEL";
    provider_failed() => "The model's provider failed.";
    reply_cut_off() => "The reply was cut off at the model's limit on length, or because its context window is full.";
    connection_broke(address) => "The connection to {address} broke before the reply was complete.";
    gateway_restarted() => "The gateway restarted during this turn, and lost it.";
    gateway_lost() => "Studio lost touch with the gateway while sending this turn.";
    gateway_stopped_answering(why) => "The gateway stopped answering during this turn. {why}";
    no_reason_given {
        no_reason_given() => "The gateway gave no reason.",
        no_reason_given_for_job() => "The gateway gives no reason.",
    }
        en: "The gateway gave no reason";
    other_kind_of_backend() => "This turn was prepared for another kind of backend.";
    studio_restarted() => "Studio restarted during this reply, and this backend cannot resume one";
    imported_unfinished() => "This turn was had outside Studio, and has no final reply.";
    agent_ended(id, why) => "The agent {id} has ended. {why}";
    agent_did_not_start(id, why) => "The agent {id} did not start. {why}";
    agent_not_running(id) => "The agent {id} is not running.";
    agent_ended_in_turn(id, why) => "The agent {id} ended during this turn. {why}";
    agent_refused(id) => "The agent {id} refused to go on.";
    agent_at_limit(id) => "The agent {id} reached its limit for a turn.";
    agent_cannot_take_turn(id, why) => "The agent {id} could not take this turn. {why}";
    no_agent_session() => "This turn has no session with the agent.";
    process_ended(detail) => "It ended with {detail}";
    process_silent {
        process_silent() => "It did not answer in time.",
        request_unanswered(id) => "It did not answer {id} in time.",
    }
        en: "It did not answer in time";
    process_answered(detail) => "It answered: {detail}";
    process_stopped() => "It was stopped.";
    process_not_connected() => "It could not be connected to.";
    agent_lacks_choice(term, id) => "It has no {term} {id}.";
    command_not_found(name) => "The command {name} is not there, or is not executable.";
    command_line_off() => "The command line backend is off. Set HERMES_CLI_ENABLED=true.";
    command_line_folder(path) => "HERMES_CLI_WORKDIR, {path}, is not a folder.";
    command_line_script(path) => "The script {path} in HERMES_CLI_ARGS does not exist.";
    command_line_too_long(n, limit) => "This turn is {n} kB, and a command line takes {limit} kB at most.";
    command_line_killed(n) => "The command line was killed after HERMES_CLI_TIMEOUT_MS, {n} ms.";
    command_line_lost(why) => "The command line was lost: {why}.";
    command_line_silent(detail) => "The command line gave no reply {detail}";
    workspace_not_a_folder(id, path) => "The workspace {id}, {path}, is not a folder.";
    workspace_gone(id, path) => "The workspace {id} is no longer in {path}.";
    stopped_early(more) => "The agent stopped before it was done. {more}";
    stop_reason(reason) => "Hermes's reason is {reason}.";
    out_of_model_calls() => "The agent used all the model calls that one turn may have, and stopped before it was \
            done. Tell it to go on, or raise that limit in Hermes's settings.";
    gateway_restarted_in_turn() => "The gateway was shut down or restarted during this turn.";
    profile_key_missing() => "this Hermes wants a key for each profile; put an API_SERVER_KEY of 16 or more characters \
            in the profile's .env";
    agent_signed_out(name, said) => "The agent {name} is not signed in. Sign it in with its own command line, or give \
            its API key under env in its entry. {said}";
    no_model_routes() => "it has neither /models nor /chat/completions, with or without /v1";
}
