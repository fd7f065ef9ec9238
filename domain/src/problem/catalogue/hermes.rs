//! Errors of the Hermes home, and of the Hermes that runs in it.

use super::problems;

problems! {
    capability_unavailable {
        no_hermes_home() => "there is no Hermes home on this machine; set HERMES_HOME, or install Hermes in Settings",
        hermes_home_missing() => "there is no Hermes home on this machine",
    }
        en: "There is no Hermes home on this machine; set HERMES_HOME, or install Hermes in Settings",
        zh: "本机没有 Hermes 主目录；请设置 HERMES_HOME，或在“设置”中安装 Hermes";
    not_markdown() => "path must end in .md",
        en: "The name must end in .md",
        zh: "名称须以 .md 结尾";
    bad_memory_text() => "text is required, and cannot have a line with only §",
        zh: "请填写内容，且不能有只含 § 的行";
    memory_full(n, limit) => "the agent's notes would have {n} characters, and memory.memory_char_limit is {limit}; \
            shorten them or raise it",
        zh: "智能体的笔记将达到 {n} 个字符，而 memory.memory_char_limit 为 {limit}；请缩短笔记或调高该上限";
    no_such_pattern {
        no_such_pattern() => "there is no such pattern; the agent may have changed it",
        no_such_pattern_in_profile() => "there is no such pattern in the memory of this session's profile",
    }
        en: "There is no such pattern; the agent may have changed it",
        zh: "该模式不存在，智能体可能已修改了它";
    no_such_page(path) => "there is no page {path}",
        zh: "页面 {path} 不存在";
    home_gone {
        home_gone() => "the Hermes home that it came from is gone",
        profile_gone() => "the profile that had this file is gone",
    }
        en: "The profile that it came from is gone",
        zh: "它原来所在的配置档已不存在";
    revision_erased() => "this revision has been erased",
        zh: "此修订已被抹除";
    would_remove_config() => "that would remove the config, and its secrets with it",
        zh: "那会连同其中的机密一起删除配置";
    would_lose_secrets(names, detail) => "this would empty or remove the secrets {names}; {detail}",
        en: "This would empty or remove the secrets {names}",
        zh: "这会清空或移除以下机密：{names}";
    unsafe_setting(name, path) => "{name} in {path} cannot be changed safely; edit it yourself",
        zh: "无法安全地修改 {path} 中的 {name}，请手动编辑";
    keeps_changing(path) => "{path} keeps changing; try again",
        zh: "{path} 一直在变化，请重试";
    not_settings(path) => "{path} is not a mapping of settings",
        zh: "{path} 不是设置的键值映射";
    bad_yaml_at
        text: "{path} is not valid YAML at line {n}, column {column}",
        zh: "{path} 第 {n} 行第 {column} 列不是有效的 YAML";
    bad_yaml
        text: "{path} is not valid YAML",
        zh: "{path} 不是有效的 YAML";
    bad_variable_name(name) => "{name} is not a variable's name",
        zh: "{name} 不是有效的变量名";
    bad_variable(name) => "{name} must be one line of up to 10,000 characters",
        zh: "{name} 须为单行，且不超过 10,000 个字符";
    only_a_mask(name) => "{name} is only a mask; give the secret again",
        zh: "{name} 只是掩码，请重新输入机密";
    auth_file_damaged() => "auth.json in the Hermes home is damaged; mend or remove it",
        zh: "Hermes 主目录中的 auth.json 已损坏，请修复或删除它";
    name_reserved(name) => "the name {name} is reserved",
        zh: "名称 {name} 是保留名称";
    profile_exists(name) => "there is a profile {name} already",
        zh: "配置档 {name} 已存在";
    default_profile_fixed() => "the default profile cannot be renamed or deleted",
        zh: "默认配置档不能重命名或删除";
    profile_active() => "the active profile cannot be deleted; activate another first",
        zh: "不能删除当前启用的配置档，请先启用另一个";
    bad_profile_name(limit) => "a profile's name is up to {limit} letters, digits and the signs _ and -",
        zh: "配置档名称最多 {limit} 个字符，只能包含字母、数字、_ 和 -";
    no_such_profile(name) => "there is no profile {name}",
        zh: "配置档 {name} 不存在";
    skill_file_outside(path) => "the skill has a file outside its folder: {path}",
        zh: "该技能有文件位于其文件夹之外：{path}";
    skill_has_link(path) => "the skill has a link, which could lead anywhere: {path}",
        zh: "该技能包含可能指向任何位置的链接：{path}";
    not_a_skill() => "this is not a ZIP file, a tar file or a SKILL.md",
        zh: "这不是 ZIP 文件、tar 文件或 SKILL.md";
    archive_damaged(why) => "the archive is damaged: {why}",
        zh: "压缩包已损坏：{why}";
    no_skill_file() => "there is no SKILL.md in it",
        zh: "其中没有 SKILL.md";
    several_skills(n) => "there are {n} skills in it; give one of their folders",
        zh: "其中有 {n} 个技能，请指定其中一个的文件夹";
    skill_unusable(why) => "SKILL.md cannot be used: {why}",
        zh: "SKILL.md 无法使用：{why}";
    skill_front_matter(field, limit) => "its front matter needs a {field} of up to {limit} characters",
        zh: "其头部信息需要不超过 {limit} 个字符的{field}";
    skill_too_large(n, limit) => "a skill has {n} files and {limit} MB at most, unpacked",
        zh: "技能解压后最多 {n} 个文件、{limit} MB";
    skill_other_platform(names) => "Hermes offers it only on {names}",
        zh: "Hermes 只在 {names} 上提供它";
    skill_file_name(name) => "Hermes reads only a file named {name}, in these letters",
        zh: "Hermes 只读取名为 {name} 的文件（区分大小写）";
    skill_encoding() => "Hermes reads only UTF-8; save it again in the editor",
        zh: "Hermes 只读取 UTF-8，请在编辑器中重新保存";
    bad_github_address(example) => "githubUrl must be like {example}",
        en: "The address must be like {example}",
        zh: "地址格式应为 {example}";
    repository_too_large() => "that repository is too large to list; download the skill and upload it",
        zh: "该仓库太大，无法列出；请下载技能后再上传";
    no_such_skill(name) => "there is no skill {name}",
        zh: "技能 {name} 不存在";
    skill_installed(name) => "a skill named {name} is installed already",
        zh: "已安装名为 {name} 的技能";
    skill_changed() => "its files have changed since they were shown; look at them again",
        zh: "其文件在显示之后已有变化，请重新查看";
    mcp_server_incomplete(name, field) => "the server {name} needs a {field}",
        zh: "服务器 {name} 需要{field}";
    mcp_name_taken {
        mcp_name_twice(name) => "two servers have the name {name}",
        mcp_name_taken(name) => "there is a server named {name} already",
    }
        en: "There is a server named {name} already",
        zh: "已有名为 {name} 的服务器";
    skill_link(name) => "{name} is a link to something other than a Markdown file",
        zh: "{name} 是链接，且指向的不是 Markdown 文件";
    variable_reference(name) => "Hermes would take a part of {name} for the name of a variable, and leave it out",
        zh: "Hermes 会把 {name} 的一部分当作变量名并将其丢弃";
    variable_backslash(name) => "{name} needs quotes, and Hermes cannot read a backslash before the closing one",
        zh: "{name} 需要加引号，而 Hermes 无法读取结束引号前的反斜杠";
    hook_not_installed(why) => "Studio's hook could not be installed: {why}.",
        zh: "无法安装 Studio 的钩子：{why}";
    undo_conflict() => "a later change touched the same lines; undo that one first, or restore an earlier revision",
        zh: "之后的更改改动了相同的行；请先撤销那次更改，或恢复更早的修订";
    page_not_listed(name) => "a page under the name {name} would not be listed",
        zh: "名为 {name} 的页面不会被列出";
    installer_silent() => "the installer has no output",
        zh: "安装程序没有任何输出";
    first_revision() => "this is the file as it was first found, and not a change",
        zh: "这是文件最初被发现时的样子，不是一次更改";
    earlier_revision_erased() => "the revision before it has been erased",
        zh: "它之前的修订已被抹除";
    setting_not_names(key) => "{key} must be a list of names",
        zh: "{key} 必须是名称列表";
    setting_not_text(key) => "{key} must be a text",
        zh: "{key} 必须是文本";
    setting_too_small(key, n) => "{key} must be a whole number of {n} or more",
        zh: "{key} 必须是不小于 {n} 的整数";
    setting_out_of_range(key, n, limit) => "{key} must be a whole number from {n} to {limit}",
        zh: "{key} 必须是 {n} 到 {limit} 之间的整数";
    setting_not_section(key) => "{key} must be a mapping of settings",
        zh: "{key} 必须是一组设置";
    several_names(name) => "Hermes would take “{name}” for one name; list each alone",
        zh: "Hermes 会把“{name}”当作一个名称；请逐个列出";
    no_such_toolset(name, nearest) => "there is no toolset {name}; the nearest is {nearest}",
        zh: "没有名为 {name} 的工具集；最接近的是 {nearest}";
    not_comparable(path) => "{path} as it is now cannot be compared with its revisions",
        zh: "{path} 现在的内容无法与其修订比较";
    skill_not_in_repository(repository, name) => "{repository} has no skill {name}",
        zh: "{repository} 中没有技能 {name}";
    skill_read_only(path) => "Studio does not change the skill in {path}; change it there, or disable it",
        zh: "Studio 不会更改 {path} 中的技能；请在那里修改，或将其停用";
    skill_name_shared(path) => "The skill in {path} has the same name; rename one of them",
        zh: "{path} 中的技能与它同名；请重命名其中一个";
    file_already_so(path) => "{path} is like that already",
        zh: "{path} 已经是这样了";
    file_deleted_since(path) => "{path} has been deleted since; undo that first",
        zh: "{path} 之后已被删除；请先撤销那次删除";
    change_gone(path) => "{path} no longer has this change",
        zh: "{path} 已不再包含这项更改";
    registry_timeout(service) => "{service} did not answer in time; try again later",
        zh: "{service} 未及时响应；请稍后再试";
    mcp_not_connected() => "Hermes has not connected to it",
        zh: "Hermes 尚未连接到它";
    mcp_command_missing
        text: "the command {name} was not found",
        zh: "找不到命令 {name}";
    mcp_settings_refused
        text: "Hermes refused its settings; see the gateway's log",
        zh: "Hermes 拒绝了它的设置；请查看网关日志";
    mcp_extra_missing
        text: "Hermes was installed without its mcp extra",
        zh: "安装 Hermes 时未包含 mcp 扩展";
    gateway_in_mid_turn() => "the gateway is in the middle of a turn; wait for it or stop it first",
        zh: "网关有一轮正在进行，请等待或先停止";
    hermes_not_installed() => "Hermes is not installed; install it in Settings, or set HERMES_AGENT_PATH",
        zh: "尚未安装 Hermes；请在“设置”中安装，或设置 HERMES_AGENT_PATH";
    hermes_installed(path) => "Hermes is installed already, at {path}",
        zh: "Hermes 已安装在 {path}";
    no_python() => "Hermes needs Python 3.11 to 3.13 with its venv module, and none is on the PATH",
        zh: "Hermes 需要带 venv 模块的 Python 3.11 至 3.13，但 PATH 中没有";
    installation_failed(why) => "the installation failed: {why}",
        zh: "安装失败：{why}";
    gateway_elsewhere() => "the gateway does not run beside Studio; stop it where it runs",
        zh: "网关不在 Studio 所在的机器上运行，请到其运行处停止";
    gateway_starting() => "the gateway is still starting; try again",
        zh: "网关仍在启动，请重试";
    gateway_does_not_stop() => "the gateway does not stop; it may belong to another user",
        zh: "网关没有停止，它可能属于另一个用户";
    gateway_ended(detail) => "The gateway ended at once. {detail}",
        zh: "网关刚启动就退出了。{detail}";
    gateway_not_restarted() => "The gateway did not start again.",
        zh: "网关未能重新启动";
    alias_too_long(limit) => "a model's alias has {limit} characters at most",
        zh: "模型别名最多 {limit} 个字符";
    key_without_provider() => "apiKey needs the provider or the baseUrl that it is for",
        en: "A key needs the provider or the address that it is for",
        zh: "请为密钥指定对应的提供商或地址";
    provider_needs_address(name, id) => "{name} needs an address, as {id}",
        en: "{name} needs an address",
        zh: "{name} 需要一个地址";
    address_overridden(name) => "{name} in Hermes's .env would be used in place of this address; remove it first",
        zh: "Hermes 的 .env 中的 {name} 会取代此地址，请先移除它";
    address_ignored(name) => "Hermes does not send {name}'s prompts to that address; leave it empty, or choose Custom",
        zh: "Hermes 不会把 {name} 的提示词发往该地址；请留空，或选择“自定义”";
    route_without_address(name) =>
        "{name} has no address in Hermes's settings, so the prompt would go to another provider",
        zh: "Hermes 的设置中没有 {name} 的地址，提示词会被发往其他提供商";
    route_with_other_key(model, address) =>
        "The model {model} has no key of its own, so another provider's would go to {address}",
        zh: "模型 {model} 没有自己的密钥，其他提供商的密钥会被发往 {address}";
    route_without_key(name) => "Hermes has no key for {name}, so the prompt would go to the default model's provider",
        zh: "Hermes 没有 {name} 的密钥，提示词会被发往默认模型的提供商";
    mend_in_settings(why) => "{why}. Put that right in Hermes's settings.",
        zh: "{why}。请在 Hermes 的设置中更正";
    removed_key_in_gateway(name) => "{name} has been removed, but the gateway would send it until it restarts. Set \
            another key, or restart the gateway.",
        zh: "{name} 已被移除，但网关在重启前仍会发送它。请设置另一把密钥，或重启网关";
    removed_key_in_agent() =>
        "This agent still has a key that was removed. Send it again when its other turns have ended.",
        zh: "此智能体仍持有已移除的密钥。请在它的其他轮次结束后再发送";
    settings_unchecked(why) => "Hermes's settings could not be checked: {why}.",
        zh: "无法检查 Hermes 的设置：{why}";
    not_sent(why) => "The prompt was not sent. {why}",
        zh: "提示词未发送。{why}";
    service_unreachable(name, why) => "{name} cannot be reached: {why}",
        zh: "无法连接 {name}：{why}";
    service_rate_limited(name, detail) => "{name} has had too many requests; try again {detail}",
        en: "{name} has had too many requests; try again later",
        zh: "对 {name} 的请求过多，请稍后重试";
    service_answer_too_large(name, limit) => "{name} sent more than the limit of {limit} MB",
        zh: "{name} 发送的内容超过了 {limit} MB 的上限";
    service_refused(name, n, detail) => "{name} answered HTTP {n}: {detail}",
        zh: "{name} 返回了 HTTP {n}：{detail}";
    service_garbled(name) => "{name} did not answer with JSON",
        en: "{name} sent an answer that cannot be read",
        zh: "无法读取 {name} 的应答";
    bad_service_address(address) => "{address} is not a web address",
        zh: "{address} 不是网址";
    profile_needs_restart() => "The prompt was not sent. Until the gateway has been restarted, it would give this \
            profile the default's folder and none of its own MCP servers.",
        zh: "提示词未发送。在网关重启之前，它会让此配置档使用默认配置档的文件夹，且不加载它自己的 MCP 服务器";
}
