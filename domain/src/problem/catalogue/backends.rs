//! Errors of the gateways, servers and programs that take turns.

use super::problems;

problems! {
    file_too_large(path, limit, unit) => "{path} is larger than the limit of {limit} {unit}",
        zh: "{path} 超过了 {limit} {unit} 的上限";
    nothing_written(why) => "nothing was written: {why}",
        zh: "未写入任何内容：{why}";
    unknown_key
        text: "line {n}: {key}: is not a known key; the nearest is {nearest}",
        en: "Line {n}: {key} is not a known key; the nearest is {nearest}",
        zh: "第 {n} 行：{key} 不是已知的键；最接近的是 {nearest}";
    unknown_key_unnamed
        text: "line {n}: {key}: has a key that is none of {known}",
        en: "Line {n}: {key} has a key that is none of {known}",
        zh: "第 {n} 行：{key} 中有一个键不属于 {known}";
    no_such_backend() => "there is no such backend among those that were added",
        zh: "已添加的后端中没有这一个";
    id_taken(id) => "the id {id} is taken",
        en: "The name {id} is taken",
        zh: "名称 {id} 已被占用";
    bad_backend_id(limit) =>
        "id must be 1 to {limit} letters, digits and the signs - _ ., and begin with a letter or digit",
        en: "The name must be 1 to {limit} letters, digits and the signs - _ ., and begin with a letter or digit",
        zh: "名称须为 1 到 {limit} 个字母、数字或 - _ . 符号，并以字母或数字开头";
    too_many_backends(n) => "there can be {n} backends at most",
        zh: "最多只能有 {n} 个后端";
    in_mid_turn(term) => "this {term} is in the middle of a turn; stop it first",
        zh: "此{term}有一轮正在进行，请先停止";
    backend_removed(id) => "The backend {id} has been removed. Choose another for this session.",
        en: "The backend {id} has been removed. Choose another for this chat",
        zh: "后端 {id} 已被移除，请为此对话另选一个";
    profile_unusable(name, why) => "The profile {name} cannot be used: {why}.",
        zh: "配置档 {name} 无法使用：{why}";
    other_homes_gateway() => "the gateway is not this Hermes home's",
        zh: "该网关不属于此 Hermes 主目录";
    only_default_profile() =>
        "the gateway serves only its default profile; set gateway.multiplex_profiles and restart it",
        zh: "网关只服务其默认配置档；请设置 gateway.multiplex_profiles 并重启";
    bad_gateway_host() => "API_SERVER_HOST in the Hermes home is not a host name.",
        zh: "Hermes 主目录中的 API_SERVER_HOST 不是主机名";
    backend_address_unusable(detail) => "This backend's url {detail}.",
        en: "This backend's address {detail}",
        zh: "此后端的地址无效（{detail}）";
    model_not_offered(model, term, choices) => "model {model} is not one that the {term} offers: {choices}",
        en: "The model {model} is not one that the {term} offers: {choices}",
        zh: "{term}不提供模型 {model}。可用的有：{choices}";
    settings_unread() => "Studio could not read its settings.",
        zh: "Studio 无法读取其设置";
    agent_not_listed(id, path) => "The agent {id} is not in {path}. Choose another backend.",
        zh: "{path} 中没有智能体 {id}，请另选后端";
    backend_has_no_address(id) => "{id} has no address.",
        zh: "{id} 没有地址";
    agent_not_found_here(id) => "{id} is not among the agents that are found and not yet added",
        zh: "{id} 不在已发现且尚未添加的智能体之中";
    address_from_environment() => "HERMES_API_URL sets the gateway's address; change it there",
        zh: "网关地址由 HERMES_API_URL 设定，请在那里修改";
    not_sent_again(why) => "{why}. The prompt was not sent again.",
        zh: "{why}。提示词没有重新发送";
    unreachable(term, address, why, more) => "The {term} at {address} cannot be reached ({why}). {more}",
        zh: "无法连接位于 {address} 的{term}（{why}）。{more}";
    start_the_gateway() => "Start it in Settings, or with `hermes gateway run`.",
        zh: "请在“设置”中启动它，或运行 `hermes gateway run`";
    check_the_backend() => "Check it under Backends in Settings.",
        zh: "请在“设置”的“后端”中检查";
    give_the_key() => "Give its API_SERVER_KEY as HERMES_API_TOKEN, or in Settings.",
        zh: "请将其 API_SERVER_KEY 设为 HERMES_API_TOKEN，或在“设置”中填写";
    no_answer_in_time(term, address) => "The {term} at {address} did not answer in time. It may be overloaded.",
        zh: "位于 {address} 的{term}没有及时响应，可能负载过高";
    key_refused(term, address, more) => "The {term} at {address} refused the key. {more}",
        zh: "位于 {address} 的{term}拒绝了密钥。{more}";
    key_needed(term, address, more) => "The {term} at {address} needs a key. {more}",
        zh: "位于 {address} 的{term}需要密钥。{more}";
    backend_full(address, detail) => "The server at {address} is full ({detail}). Try again when a run has ended.",
        zh: "位于 {address} 的服务器已满（{detail}）。请在某次运行结束后重试";
    backend_refused(address, n, detail) => "The server at {address} answered HTTP {n}: {detail}",
        zh: "位于 {address} 的服务器返回了 HTTP {n}：{detail}";
    answer_too_large(term, address, limit) => "The {term} at {address} sent more than the limit of {limit} MB.",
        zh: "位于 {address} 的{term}发送的内容超过了 {limit} MB 的上限";
    not_a_gateway(address, detail) => "The server at {address} does not answer like a gateway ({detail}).",
        zh: "位于 {address} 的服务器的应答不像网关（{detail}）";
    bad_gateway_token() => "The gateway's token has a character that HTTP forbids.",
        zh: "网关令牌包含 HTTP 不允许的字符";
    no_model_set_up
        text: "The backend answers, but has no model set up",
        zh: "后端有响应，但尚未配置模型";
    models_unlisted
        text: "This backend does not list its models. Name one in HERMES_DEFAULT_MODEL",
        zh: "此后端不列出其模型，请在 HERMES_DEFAULT_MODEL 中指定一个";
    provider_failed() => "The model's provider failed.",
        zh: "模型提供商出错了";
    reply_cut_off() => "The reply was cut off at the model's limit on length, or because its context window is full.",
        zh: "回复因达到模型的长度上限或上下文窗口已满而被截断";
    connection_broke(address) => "The connection to {address} broke before the reply was complete.",
        zh: "回复尚未完成，与 {address} 的连接就中断了";
    gateway_restarted() => "The gateway restarted during this turn, and lost it.",
        zh: "网关在本轮期间重启，丢失了本轮";
    gateway_lost() => "Studio lost touch with the gateway while sending this turn.",
        zh: "Studio 在发送本轮时与网关失去了联系";
    gateway_stopped_answering(why) => "The gateway stopped answering during this turn. {why}",
        zh: "网关在本轮期间停止了响应。{why}";
    no_reason_given {
        no_reason_given() => "The gateway gave no reason.",
        no_reason_given_for_job() => "The gateway gives no reason.",
    }
        en: "The gateway gave no reason",
        zh: "网关没有说明原因";
    other_kind_of_backend() => "This turn was prepared for another kind of backend.",
        zh: "本轮是为另一类后端准备的";
    studio_restarted() => "Studio restarted during this reply, and this backend cannot resume one",
        zh: "Studio 在回复期间重启，而此后端无法续接回复";
    imported_unfinished() => "This turn was had outside Studio, and has no final reply.",
        zh: "本轮发生在 Studio 之外，没有最终回复";
    agent_ended(id, why) => "The agent {id} has ended. {why}",
        zh: "智能体 {id} 已退出。{why}";
    agent_did_not_start(id, why) => "The agent {id} did not start. {why}",
        zh: "智能体 {id} 未能启动。{why}";
    agent_not_running(id) => "The agent {id} is not running.",
        zh: "智能体 {id} 未在运行";
    agent_ended_in_turn(id, why) => "The agent {id} ended during this turn. {why}",
        zh: "智能体 {id} 在本轮期间退出了。{why}";
    agent_refused(id) => "The agent {id} refused to go on.",
        zh: "智能体 {id} 拒绝继续";
    agent_at_limit(id) => "The agent {id} reached its limit for a turn.",
        zh: "智能体 {id} 达到了单轮上限";
    agent_cannot_take_turn(id, why) => "The agent {id} could not take this turn. {why}",
        zh: "智能体 {id} 无法处理本轮。{why}";
    no_agent_session() => "This turn has no session with the agent.",
        zh: "本轮没有与该智能体的会话";
    process_ended(detail) => "It ended with {detail}",
        zh: "它已退出：{detail}";
    process_silent {
        process_silent() => "It did not answer in time.",
        request_unanswered(id) => "It did not answer {id} in time.",
    }
        en: "It did not answer in time",
        zh: "它没有及时响应";
    process_answered(detail) => "It answered: {detail}",
        zh: "它回答：{detail}";
    process_stopped() => "It was stopped.",
        zh: "它已被停止";
    process_not_connected() => "It could not be connected to.",
        zh: "无法连接到它";
    agent_lacks_choice(term, id) => "It has no {term} {id}.",
        zh: "它没有{term} {id}";
    command_not_found(name) => "The command {name} is not there, or is not executable.",
        zh: "命令 {name} 不存在，或不可执行";
    command_line_off() => "The command line backend is off. Set HERMES_CLI_ENABLED=true.",
        zh: "命令行后端已关闭，请设置 HERMES_CLI_ENABLED=true";
    command_line_folder(path) => "HERMES_CLI_WORKDIR, {path}, is not a folder.",
        zh: "HERMES_CLI_WORKDIR（{path}）不是文件夹";
    command_line_script(path) => "The script {path} in HERMES_CLI_ARGS does not exist.",
        zh: "HERMES_CLI_ARGS 中的脚本 {path} 不存在";
    command_line_too_long(n, limit) => "This turn is {n} kB, and a command line takes {limit} kB at most.",
        zh: "本轮有 {n} kB，而命令行最多只能容纳 {limit} kB";
    command_line_killed(n) => "The command line was killed after HERMES_CLI_TIMEOUT_MS, {n} ms.",
        zh: "命令行超过 HERMES_CLI_TIMEOUT_MS（{n} 毫秒），已被终止";
    command_line_lost(why) => "The command line was lost: {why}.",
        zh: "命令行已失联：{why}";
    command_line_silent(detail) => "The command line gave no reply {detail}",
        zh: "命令行没有给出回复 {detail}";
    workspace_not_a_folder(id, path) => "The workspace {id}, {path}, is not a folder.",
        zh: "工作区 {id}（{path}）不是文件夹";
    workspace_gone(id, path) => "The workspace {id} is no longer in {path}.",
        zh: "{path} 中已没有工作区 {id}";
    stopped_early(more) => "The agent stopped before it was done. {more}",
        zh: "智能体在完成前就停止了。{more}";
    stop_reason(reason) => "Hermes's reason is {reason}.",
        zh: "Hermes 给出的原因是 {reason}";
    out_of_model_calls() => "The agent used all the model calls that one turn may have, and stopped before it was \
            done. Tell it to go on, or raise that limit in Hermes's settings.",
        zh: "智能体用完了一轮允许的全部模型调用，未完成就停止了。请让它继续，或在 Hermes 设置中提高该上限";
    gateway_restarted_in_turn() => "The gateway was shut down or restarted during this turn.",
        zh: "网关在本轮期间被关闭或重启";
    profile_key_missing() => "this Hermes wants a key for each profile; put an API_SERVER_KEY of 16 or more characters \
            in the profile's .env",
        zh: "此 Hermes 要求每个配置档有自己的密钥；请在该配置档的 .env 中写入至少 16 个字符的 API_SERVER_KEY";
    agent_signed_out(name, said) => "The agent {name} is not signed in. Sign it in with its own command line, or give \
            its API key under env in its entry. {said}",
        zh: "智能体 {name} 尚未登录。请用它自己的命令行登录，或在其条目的 env 下提供 API 密钥。{said}";
    no_model_routes() => "it has neither /models nor /chat/completions, with or without /v1",
        zh: "无论是否带 /v1，它都没有 /models 或 /chat/completions";
}
