//! Errors of sessions and their turns.

use super::problems;

problems! {
    agent_not_in_room() => "that agent is not in this room",
        zh: "该智能体不在此多智能体对话中";
    bad_room_size(limit) => "a room has two to {limit} agents",
        zh: "多智能体对话须有 2 到 {limit} 个智能体";
    agent_on_another_machine() => "this session's agent works on another machine",
        en: "This chat's agent works on another machine",
        zh: "此对话的智能体在另一台机器上工作";
    profiles_need_gateway() => "only the default gateway has profiles",
        zh: "只有默认网关才有配置档";
    database_failed_in_reply() => "Studio's database failed during this reply, and this backend cannot resume one",
        zh: "Studio 的数据库在回复期间出错，而此后端无法续接回复";
    cancelled_by_backend() => "The backend cancelled this turn, as a gateway does when it shuts down",
        zh: "后端取消了本轮，网关关闭时就会如此";
    did_not_stop() => "The backend was told to stop this turn, and a minute later had not. It may still be running.",
        zh: "已通知后端停止本轮，但一分钟后仍未停止，它可能还在运行";
    following_failed() => "Studio failed repeatedly while following this turn. Its log has the details.",
        zh: "Studio 在跟踪本轮时多次出错，详情见其日志";
    guidance_unread(why) => "The persona and the corrections could not be read: {why}.",
        zh: "无法读取人设和纠正记录：{why}";
    attachment_not_stored(path, why) => "An attachment could not be put in {path}: {why}.",
        zh: "无法将附件放入 {path}：{why}";
    rules_not_given(why) => "The rules could not be given to Hermes: {why}.",
        zh: "无法将规则交给 Hermes：{why}";
    output_too_large(term, limit) => "{term} is larger than Studio's limit of {limit} MB, so the turn was stopped.",
        zh: "{term}超过了 Studio 的 {limit} MB 上限，本轮已停止";
    session_gone() => "there is no such session; it may have been deleted",
        en: "There is no such chat; it may have been deleted",
        zh: "该对话不存在，可能已被删除";
    session_erased() => "this session has been erased, so there is nothing to restore",
        en: "This chat has been erased, so there is nothing to restore",
        zh: "此对话已被抹除，没有可恢复的内容";
    session_key_taken() => "a session with this key exists, or once did; choose another",
        zh: "使用此键的会话已存在或曾经存在，请另选一个";
    bad_session_key(limit) =>
        "a session key is up to {limit} letters, digits and the signs - _ . : and starts with a letter or digit",
        zh: "会话键最多 {limit} 个字符，只能包含字母、数字和 - _ . : 符号，并以字母或数字开头";
    session_not_there_then(n) => "the session was not there at position {n}",
        en: "The chat did not exist at that moment",
        zh: "该时刻此对话尚不存在";
    too_many_attachments(n) => "a message takes {n} attachments at most",
        zh: "一条消息最多 {n} 个附件";
    message_too_large(name, n, limit) => "with {name}, this message is {n} MB as sent; the backend's limit for a turn, \
            with its history, is {limit} MB",
        zh: "加上 {name} 后，此消息发送时为 {n} MB；后端对单轮（含历史）的上限是 {limit} MB";
    no_such_attachment() => "the run has no such attachment",
        zh: "该轮没有这个附件";
    too_many_turns(n, limit) => "too many turns are waiting; the limit is {n} in a session and {limit} in all",
        en: "Too many turns are waiting; the limit is {n} in a chat and {limit} in all",
        zh: "等待中的轮次过多；每个对话最多 {n} 个，总共最多 {limit} 个";
    snippet_name_taken(name) => "a snippet is called “{name}” already",
        zh: "已有名为“{name}”的片段";
    no_audio_server() => "no server is set up for this; add one under Voice in Settings",
        zh: "尚未为此设置服务器；请在设置的“语音”中添加";
    not_a_recording() => "the body must be a recording, with a type such as audio/webm or audio/wav",
        zh: "请求体必须是录音，类型如 audio/webm 或 audio/wav";
    no_transcript(address) => "the server at {address} sent no transcript; check that it is an OpenAI-compatible one",
        zh: "位于 {address} 的服务器没有返回转写文本；请确认它兼容 OpenAI 接口";
    no_speech(address) => "the server at {address} sent no audio; check that it is an OpenAI-compatible one",
        zh: "位于 {address} 的服务器没有返回音频；请确认它兼容 OpenAI 接口";
    nothing_to_summarise() => "there is nothing to summarise yet",
        zh: "还没有可总结的内容";
    run_stopping() => "this run is being stopped",
        en: "This turn is being stopped",
        zh: "本轮正在停止";
    run_ended() => "this run has ended",
        en: "This turn has ended",
        zh: "本轮已结束";
    run_held() => "a budget holds this run",
        en: "A budget holds this turn",
        zh: "本轮被预算暂缓";
    copy_in_attachments(path, why) => "The attachments in {path}: {why}.",
        zh: "{path} 中的附件：{why}";
    no_such_agent(id) => "there is no agent {id}; GET /api/agents lists them",
        en: "That agent does not exist; it may have been deleted",
        zh: "该智能体不存在，可能已被删除";
}
