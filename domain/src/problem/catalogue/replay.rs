//! Errors of replays and suites, and the reasons for which a check does not pass.

use super::problems;

problems! {
    replay_diverged(id) => "The replay stopped at a call of {id} that the record lacks.",
        zh: "重放在一次记录中没有的 {id} 调用处停止";
    replay_repeats_failure(id) => "The replay was stopped, because it kept making a call of {id} that fails.",
        zh: "重放已停止，因为它反复发起一个会失败的 {id} 调用";
    replay_needs_gate() =>
        "only a Hermes gateway with Studio's plugin can keep a replay's tools from running; choose such a backend",
        zh: "只有装有 Studio 插件的 Hermes 网关才能阻止重放真正运行工具；请选择这样的后端";
    replay_needs_local_sandbox() => "a copy of the folder needs a gateway on this machine that has the sandbox",
        zh: "使用文件夹副本需要本机上具备沙箱的网关";
    replay_needs_local_home() => "trying other memory and skills needs a gateway whose Hermes home is on this machine",
        zh: "试用其他记忆和技能需要 Hermes 主目录在本机的网关";
    turn_not_replayable() => "only a turn that has ended can be replayed, and not a summary, a title or a judgement",
        zh: "只有已结束的轮次才能重放，摘要、标题和评判不能重放";
    session_for_testing() => "this chat exists only for a replay or a test, and takes no messages",
        zh: "此对话仅用于重放或测试，不能接收消息";
    not_an_own_step() => "only one of the agent's own steps can be changed, and not a subagent's or a compaction",
        zh: "只能修改智能体自己的步骤，不能修改子智能体的步骤或压缩";
    edited_text_gone() => "that model call has no such text, or the text has been erased",
        zh: "该模型调用中没有这段文本，或文本已被抹除";
    arguments_not_an_object() => "a check's arguments must be an object, with each argument under its name",
        zh: "检查的参数必须是一个对象，每个参数以其名称为键";
    bad_regular_expression(detail) => "the pattern is not a regular expression: {detail}",
        zh: "该模式不是有效的正则表达式：{detail}";
    bad_json_schema(detail) => "the schema is not a JSON schema: {detail}",
        zh: "该结构不是有效的 JSON Schema：{detail}";
    bad_json_reference(reference) => "the schema's reference {reference} is no pointer within it, such as #/$defs/name",
        zh: "Schema 中的引用 {reference} 不是其内部的指针（如 #/$defs/name）";
    json_schema_too_large() => "with its references written out, the schema is endless, too deep or too large",
        zh: "展开引用后，该 Schema 无穷无尽、层级过深或过大";
    suite_name_taken(name) => "a suite is named {name} already",
        zh: "已有名为 {name} 的测试集";
    case_name_taken(name) => "this suite has a case named {name} already",
        zh: "此测试集中已有名为 {name} 的用例";
    suite_without_cases() => "this suite has no case that you can run",
        zh: "此测试集中没有你可以运行的用例";
    suite_run_too_large(n, limit) => "that would be {n} replays; the limit for one run is {limit}",
        zh: "这将产生 {n} 次重放，单次运行的上限是 {limit}";
    suite_running() => "this suite is running already; wait for that run, or stop it",
        zh: "此测试集已在运行；请等待该次运行结束，或将其停止";
    runs_on_change_for_admins() => "only an admin can have a suite run by itself, edit such a suite, or try a suite on earlier memory and skills",
        zh: "只有管理员才能让测试集自动运行、编辑这样的测试集，或在以前的记忆和技能上试运行";
    bad_suite_file(detail) => "the suite's file cannot be read: {detail}",
        zh: "无法读取测试集文件：{detail}";
    in_check(number, why) => "in check {number}: {why}",
        zh: "第 {number} 项检查：{why}";
    in_case(name, why) => "in the case {name}: {why}",
        zh: "用例 {name}：{why}";
    nothing_regressed() => "nothing regressed in this run",
        zh: "此次运行没有出现退步";
    nothing_learned_since() => "no memory file, skill or persona has changed since these cases last passed",
        zh: "自这些用例上次通过以来，记忆文件、技能和角色都没有变化";
    proposal_settled() => "this change has been accepted or rejected already",
        zh: "此变更已被接受或拒绝";
    proposal_needs_gateway() => "only the running gateway, with Studio's plugin, can make this change",
        zh: "只有装有 Studio 插件且正在运行的网关才能应用此变更";
    proposal_not_applied(detail) => "Hermes could not make the change: {detail}",
        zh: "Hermes 无法应用此变更：{detail}";
    replay_stopped() => "the replay was stopped",
        zh: "重放已被停止";
    diverged_before_check() => "the replay diverged before this could be seen",
        zh: "重放在能够判断此项之前已偏离";
    reply_lacks_text() => "the reply lacks this text",
        zh: "回复中没有这段文本";
    reply_has_text() => "the reply has this text",
        zh: "回复中含有这段文本";
    reply_does_not_match() => "the reply does not match this pattern",
        zh: "回复与此模式不匹配";
    reply_not_json() => "the reply has no JSON",
        zh: "回复中没有 JSON";
    reply_breaks_schema(detail) => "the reply's JSON does not fit the schema: {detail}",
        zh: "回复中的 JSON 不符合该结构：{detail}";
    tool_not_called(name) => "the agent made no such call of {name}",
        zh: "智能体没有这样调用 {name}";
    tool_called(name) => "the agent made such a call of {name}",
        zh: "智能体这样调用了 {name}";
    tool_needs_approval(name) => "a call of {name} would have waited for a person, or been refused",
        zh: "一次 {name} 调用本会等待人工批准或被拒绝";
    made_calls(n) => "the number of tool calls was {n}",
        zh: "智能体进行了 {n} 次工具调用";
    cost_was(id) => "the replay cost {id}",
        zh: "此次重放花费了 {id}";
    cost_not_known() => "the replay's cost is not known; give its model a price",
        zh: "此次重放的费用未知；请为其模型设置价格";
    no_project_check() => "the case is in no project that has a check command",
        zh: "此用例不属于任何设有检查命令的项目";
    project_check_failed(detail) => "the project's check failed: {detail}",
        zh: "项目的检查未通过：{detail}";
    no_judgement(detail) => "the judging model gave no verdict: {detail}",
        zh: "评判模型没有给出结论：{detail}";
}
