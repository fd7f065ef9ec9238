//! Errors of sessions and their turns.

use super::problems;

problems! {
    agent_not_in_room() => "that agent is not in this room";
    bad_room_size(limit) => "a room has two to {limit} agents";
    agent_on_another_machine() => "this session's agent works on another machine",
        en: "This chat's agent works on another machine";
    profiles_need_gateway() => "only the default gateway has profiles";
    database_failed_in_reply() => "Studio's database failed during this reply, and this backend cannot resume one";
    cancelled_by_backend() => "The backend cancelled this turn, as a gateway does when it shuts down";
    did_not_stop() => "The backend was told to stop this turn, and a minute later had not. It may still be running.";
    following_failed() => "Studio failed repeatedly while following this turn. Its log has the details.";
    guidance_unread(why) => "The persona and the corrections could not be read: {why}.";
    attachment_not_stored(path, why) => "An attachment could not be put in {path}: {why}.";
    rules_not_given(why) => "The rules could not be given to Hermes: {why}.";
    output_too_large(term, limit) => "{term} is larger than Studio's limit of {limit} MB, so the turn was stopped.";
    session_gone() => "there is no such session; it may have been deleted",
        en: "There is no such chat; it may have been deleted";
    session_erased() => "this session has been erased, so there is nothing to restore",
        en: "This chat has been erased, so there is nothing to restore";
    session_key_taken() => "a session with this key exists, or once did; choose another";
    bad_session_key(limit) =>
        "a session key is up to {limit} letters, digits and the signs - _ . : and starts with a letter or digit";
    session_not_there_then(n) => "the session was not there at position {n}",
        en: "The chat did not exist at that moment";
    too_many_attachments(n) => "a message takes {n} attachments at most";
    message_too_large(name, n, limit) => "with {name}, this message is {n} MB as sent; the backend's limit for a turn, \
            with its history, is {limit} MB";
    no_such_attachment() => "the run has no such attachment";
    too_many_turns(n, limit) => "too many turns are waiting; the limit is {n} in a session and {limit} in all",
        en: "Too many turns are waiting; the limit is {n} in a chat and {limit} in all";
    snippet_name_taken(name) => "a snippet is called “{name}” already";
    no_audio_server() => "no server is set up for this; add one under Voice in Settings";
    not_a_recording() => "the body must be a recording, with a type such as audio/webm or audio/wav";
    no_transcript(address) => "the server at {address} sent no transcript; check that it is an OpenAI-compatible one";
    no_speech(address) => "the server at {address} sent no audio; check that it is an OpenAI-compatible one";
    nothing_to_summarise() => "there is nothing to summarise yet";
    run_stopping() => "this run is being stopped",
        en: "This turn is being stopped";
    run_ended() => "this run has ended",
        en: "This turn has ended";
    run_held() => "a budget holds this run",
        en: "A budget holds this turn";
    copy_in_attachments(path, why) => "The attachments in {path}: {why}.";
    no_such_agent(id) => "there is no agent {id}; GET /api/agents lists them",
        en: "That agent does not exist; it may have been deleted";
}
