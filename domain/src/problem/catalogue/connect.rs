//! Errors of the OpenAI-compatible endpoint, of Studio's MCP server, and of adding an MCP server to Hermes.

use super::problems;

problems! {
    model_not_found(name) => "no agent is called {name}; the agents are the models that Studio lists";
    agent_name_ambiguous(name) => "several agents are called {name}, so give the id of one";
    last_message_not_users() => "the last message must be the user's";
    client_tools_unsupported() => "an agent runs its own tools, and cannot call those of the client";
    one_choice_only() => "an agent gives one reply to a request, and no more";
    reply_format_unsupported() => "an agent's reply cannot be held to a format; ask for the format in the message";
    link_not_fetched() => "Studio fetches no links; send the image or the file itself, as a data URL";
    turn_stopped() => "the turn was stopped before its reply was whole";
    turn_over_budget() => "a budget does not allow this turn, so it was stopped; see Budgets in Studio";
    turn_goes_on_in_chat(id) => "Studio is shutting down, and the turn stays in the chat {id}";
    snippet_not_json(detail) => "the snippet is not JSON: {detail}";
    snippet_without_servers() => "the snippet has no server with a command or a url";
    snippet_field_malformed(name, key) => "in the snippet, the server {name} has a malformed {key}";
    snippet_transport_unknown(name, kind) => "Hermes has no transport {kind}, which the server {name} asks for";
    mcp_test_timed_out(n) => "the server did not list its tools within {n} seconds";
    mcp_tests_busy() => "too many servers are being tested; try again when one is done";
    hermes_python_not_found() => "the Python that runs Hermes was not found; set HERMES_AGENT_PATH to its virtualenv";
}
