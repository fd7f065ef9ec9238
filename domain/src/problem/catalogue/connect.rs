//! Errors of the OpenAI-compatible endpoint, of Studio's MCP server, and of adding an MCP server to Hermes.

use super::problems;

problems! {
    model_not_found(name) => "no agent is called {name}; the agents are the models that Studio lists",
        zh: "没有名为 {name} 的智能体；Studio 列出的模型就是各个智能体";
    agent_name_ambiguous(name) => "several agents are called {name}, so give the id of one",
        zh: "有多个智能体名为 {name}，请改用其中一个的 ID";
    last_message_not_users() => "the last message must be the user's",
        zh: "最后一条消息必须来自用户";
    client_tools_unsupported() => "an agent runs its own tools, and cannot call those of the client",
        zh: "智能体只运行自己的工具，无法调用客户端的工具";
    one_choice_only() => "an agent gives one reply to a request, and no more",
        zh: "智能体对每个请求只给出一个回复";
    reply_format_unsupported() => "an agent's reply cannot be held to a format; ask for the format in the message",
        zh: "无法强制智能体按某种格式回复；请在消息中说明格式";
    link_not_fetched() => "Studio fetches no links; send the image or the file itself, as a data URL",
        zh: "Studio 不会抓取链接；请以 data URL 的形式发送图片或文件本身";
    turn_stopped() => "the turn was stopped before its reply was whole",
        zh: "该轮次在回复完成前已被停止";
    turn_over_budget() => "a budget does not allow this turn, so it was stopped; see Budgets in Studio",
        zh: "预算不允许此轮次继续，因此已将其停止；请查看 Studio 中的“预算”";
    turn_goes_on_in_chat(id) => "Studio is shutting down, and the turn stays in the chat {id}",
        zh: "Studio 正在关闭，该轮次保留在对话 {id} 中";
    snippet_not_json(detail) => "the snippet is not JSON: {detail}",
        zh: "该片段不是有效的 JSON：{detail}";
    snippet_without_servers() => "the snippet has no server with a command or a url",
        zh: "该片段中没有带 command 或 url 的服务器";
    snippet_field_malformed(name, key) => "in the snippet, the server {name} has a malformed {key}",
        zh: "片段中服务器 {name} 的 {key} 格式不正确";
    snippet_transport_unknown(name, kind) => "Hermes has no transport {kind}, which the server {name} asks for",
        zh: "服务器 {name} 需要的传输方式 {kind} 不受 Hermes 支持";
    mcp_test_timed_out(n) => "the server did not list its tools within {n} seconds",
        zh: "服务器未能在 {n} 秒内列出其工具";
    mcp_tests_busy() => "too many servers are being tested; try again when one is done",
        zh: "正在测试的服务器过多；请等其中一个完成后再试";
    hermes_python_not_found() => "the Python that runs Hermes was not found; set HERMES_AGENT_PATH to its virtualenv",
        zh: "找不到运行 Hermes 的 Python；请将 HERMES_AGENT_PATH 设为它的虚拟环境";
}
