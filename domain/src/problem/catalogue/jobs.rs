//! Errors of jobs, their schedules and their channels.

use super::problems;

problems! {
    gateway_refused(detail) => "the gateway refused it: {detail}";
    no_such_crew(id) => "there is no crew {id}",
        en: "That crew does not exist; it may have been deleted";
    crew_paused() => "the crew is paused";
    job_time_passed() => "its time has passed; give it another, or run it now";
    job_running() => "the job is running; a job never overlaps itself";
    time_passed(time) => "{time} has passed",
        en: "That time has passed";
    bad_interval(name) => "“{name}” is not a span from a minute to ten years, such as 30m, 2h or 1d";
    schedule_required(more) => "it is required; {more}";
    schedule_not_understood(name, more) => "“{name}” is not understood; {more}";
    schedule_forms() => "give a phrase (every weekday at 7am), five cron fields (0 9 * * MON), an interval (every 30m) \
        or a time (2030-01-31T09:00)";
    no_such_time() => "there is no such time of day";
    ambiguous_hour(n) => "{n} o'clock could be in the morning or in the evening; add am or pm";
    time_of_day_missing() => "say at what time, such as at 7am";
    minutes_differ() => "the times of one job must have the same minutes; make a job for each";
    no_such_date() => "there is no such date";
    cron_field_count(n) => "it has {n} fields, and cron has five: minute, hour, day, month, weekday";
    bad_cron_field(term, name, range) => "the {term} is “{name}”; it takes {range}, with * , / and ranges that rise";
    repeat_too_small() => "repeat must be 1 or more",
        en: "The number of runs must be 1 or more";
    crew_has_own_workers() => "a crew brings its own backends, models, agents and skills";
    unknown_channel(name, detail) => "{name} is not local, a channel from /api/channels, or one of {detail}",
        en: "There is no channel {name}; it may have been deleted";
    job_finished_at_gateway() => "the gateway has finished this job; move it to Studio to use it again";
    job_running_at_gateway() => "the gateway is running this job; move it when that run has ended";
    only_for_studio_jobs() => "only a job on Studio's scheduler can set it";
    job_paused_at_gateway() => "the gateway would resume this job to run it; resume it first, or move it to Studio";
    gateway_cannot_stop_job() => "the gateway cannot stop a job's run";
    job_uses_hermes_feature(name) => "this job uses Hermes's {name}, and would not do the same on Studio's scheduler";
    job_channel_unclear(name, detail) => "this job delivers to {name}, and Studio has {detail} such channels; set up \
            one, or change where the job delivers";
    job_would_differ(detail) => "Studio's scheduler would not do the same; change its {detail}";
    no_scheduler(address) => "The server at {address} has no scheduler.";
    script_lost() => "Studio stopped while the job's script was running. The script was not run again.";
    script_failed(why) => "The job's script failed. {why}";
    script_timed_out() => "The job's script did not end in time.";
    job_could_not_start(why) => "The job could not start: {why}.";
    channel_without_bot() => "the id of a Telegram bot is required",
        en: "Choose a Telegram bot";
    bad_chat_number() => "recipient must be a chat's number",
        en: "The recipient must be a chat's number";
    channel_without_number() => "a phone number or group:ID is required";
    bad_channel_address(limit) => "url must begin with https:// or http://, and have at most {limit} characters",
        en: "The address must begin with https:// or http://, and have at most {limit} characters";
    channel_name_taken(name) => "there is a channel called {name} already";
    no_such_bot(id, path) => "there is no Telegram bot {id} in {path}";
    channel_deleted() => "The channel has been deleted.";
    no_channel_of_kind(id) => "No {id} channel is set up.";
    cannot_be_sent {
        cannot_be_sent_as(why) => "It cannot be sent, as {why}.",
        cannot_be_sent(why) => "It cannot be sent: {why}.",
    }
        en: "It cannot be sent: {why}";
    channel_without_address() => "The channel has no address. Give it again.";
}
