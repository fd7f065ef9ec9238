//! Errors of jobs, their schedules and their channels.

use super::problems;

problems! {
    gateway_refused(detail) => "the gateway refused it: {detail}",
        zh: "网关拒绝了：{detail}";
    no_such_crew(id) => "there is no crew {id}",
        en: "That crew does not exist; it may have been deleted",
        zh: "该团队不存在，可能已被删除";
    crew_paused() => "the crew is paused",
        zh: "团队已暂停";
    job_time_passed() => "its time has passed; give it another, or run it now",
        zh: "其时间已过，请另设时间或立即运行";
    job_running() => "the job is running; a job never overlaps itself",
        zh: "定时任务正在运行，同一任务不会重叠运行";
    time_passed(time) => "{time} has passed",
        en: "That time has passed",
        zh: "该时间已经过去";
    bad_interval(name) => "“{name}” is not a span from a minute to ten years, such as 30m, 2h or 1d",
        zh: "“{name}”不是一分钟到十年之间的时长，例如 30m、2h 或 1d";
    schedule_required(more) => "it is required; {more}",
        zh: "此项必填；{more}";
    schedule_not_understood(name, more) => "“{name}” is not understood; {more}",
        zh: "无法理解“{name}”；{more}";
    schedule_forms() => "give a phrase (every weekday at 7am), five cron fields (0 9 * * MON), an interval (every 30m) \
        or a time (2030-01-31T09:00)",
        zh: "请填写一句话（每个工作日早上7点）、五个 cron 字段（0 9 * * MON）、间隔（every 30m）或时间（2030-01-31T09:00）";
    no_such_time() => "there is no such time of day",
        zh: "不存在这样的时刻";
    ambiguous_hour(n) => "{n} o'clock could be in the morning or in the evening; add am or pm",
        zh: "{n} 点可能是上午，也可能是晚上；请写明";
    time_of_day_missing() => "say at what time, such as at 7am",
        zh: "请写明几点，例如早上7点";
    minutes_differ() => "the times of one job must have the same minutes; make a job for each",
        zh: "同一个定时任务的各个时刻，分钟数必须相同；请为每个时刻各建一个";
    no_such_date() => "there is no such date",
        zh: "不存在这样的日期";
    cron_field_count(n) => "it has {n} fields, and cron has five: minute, hour, day, month, weekday",
        zh: "它有 {n} 个字段，而 cron 需要五个：分、时、日、月、星期";
    bad_cron_field(term, name, range) => "the {term} is “{name}”; it takes {range}, with * , / and ranges that rise",
        zh: "{term}字段为“{name}”；其取值范围是 {range}，可使用 * , / 和递增的区间";
    repeat_too_small() => "repeat must be 1 or more",
        en: "The number of runs must be 1 or more",
        zh: "运行次数须至少为 1";
    crew_has_own_workers() => "a crew brings its own backends, models, agents and skills",
        zh: "团队自带后端、模型、智能体和技能";
    unknown_channel(name, detail) => "{name} is not local, a channel from /api/channels, or one of {detail}",
        en: "There is no channel {name}; it may have been deleted",
        zh: "渠道 {name} 不存在，可能已被删除";
    job_finished_at_gateway() => "the gateway has finished this job; move it to Studio to use it again",
        zh: "网关已完成此任务；如需再次使用，请将其移到 Studio";
    job_running_at_gateway() => "the gateway is running this job; move it when that run has ended",
        zh: "网关正在运行此任务，请在该次运行结束后再移动";
    only_for_studio_jobs() => "only a job on Studio's scheduler can set it",
        zh: "只有由 Studio 调度的任务才能设置此项";
    job_paused_at_gateway() => "the gateway would resume this job to run it; resume it first, or move it to Studio",
        zh: "网关需要先恢复此任务才能运行；请先恢复，或将其移到 Studio";
    gateway_cannot_stop_job() => "the gateway cannot stop a job's run",
        zh: "网关无法停止任务的运行";
    job_uses_hermes_feature(name) => "this job uses Hermes's {name}, and would not do the same on Studio's scheduler",
        zh: "此任务使用了 Hermes 的 {name}，在 Studio 的调度器上行为会不同";
    job_channel_unclear(name, detail) => "this job delivers to {name}, and Studio has {detail} such channels; set up \
            one, or change where the job delivers",
        zh: "此任务发送到 {name}，但 Studio 中没有唯一对应的渠道；请设置一个，或更改任务的发送去向";
    job_would_differ(detail) => "Studio's scheduler would not do the same; change its {detail}",
        zh: "Studio 的调度器行为会不同，请修改：{detail}";
    no_scheduler(address) => "The server at {address} has no scheduler.",
        zh: "位于 {address} 的服务器没有调度器";
    script_lost() => "Studio stopped while the job's script was running. The script was not run again.",
        zh: "任务脚本运行期间 Studio 停止了。脚本没有重新运行";
    script_failed(why) => "The job's script failed. {why}",
        zh: "任务脚本运行失败。{why}";
    script_timed_out() => "The job's script did not end in time.",
        zh: "任务脚本没有按时结束";
    job_could_not_start(why) => "The job could not start: {why}.",
        zh: "任务无法开始：{why}";
    channel_without_bot() => "the id of a Telegram bot is required",
        en: "Choose a Telegram bot",
        zh: "请选择一个 Telegram 机器人";
    bad_chat_number() => "recipient must be a chat's number",
        en: "The recipient must be a chat's number",
        zh: "收件方须为聊天编号";
    channel_without_number() => "a phone number or group:ID is required",
        zh: "请填写电话号码或 group:ID";
    bad_channel_address(limit) => "url must begin with https:// or http://, and have at most {limit} characters",
        en: "The address must begin with https:// or http://, and have at most {limit} characters",
        zh: "地址须以 https:// 或 http:// 开头，且不超过 {limit} 个字符";
    channel_name_taken(name) => "there is a channel called {name} already",
        zh: "已有名为 {name} 的渠道";
    no_such_bot(id, path) => "there is no Telegram bot {id} in {path}",
        zh: "{path} 中没有 Telegram 机器人 {id}";
    channel_deleted() => "The channel has been deleted.",
        zh: "该渠道已被删除";
    no_channel_of_kind(id) => "No {id} channel is set up.",
        zh: "尚未设置 {id} 渠道";
    cannot_be_sent {
        cannot_be_sent_as(why) => "It cannot be sent, as {why}.",
        cannot_be_sent(why) => "It cannot be sent: {why}.",
    }
        en: "It cannot be sent: {why}",
        zh: "无法发送：{why}";
    channel_without_address() => "The channel has no address. Give it again.",
        zh: "该渠道没有地址，请重新填写";
}
