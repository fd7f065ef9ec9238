export const connect = {
  connect: {
    title: "连接其他程序",
    lead: "在终端、OpenAI 客户端或 MCP 客户端中使用你的智能体。",
    program: "程序类型",
    programs: {
      commandLine: "命令行",
      openai: "OpenAI 客户端",
      mcp: "MCP（地址）",
      mcpStdio: "MCP（命令）",
    },
    copy: "复制片段",
    scopes: {
      commandLine: "请将 YOUR_TOKEN 换成具有 read 和 chat 权限范围的 API 令牌；如需答复审批，还需要 approve。",
      openai: "请将 YOUR_TOKEN 换成具有 chat 权限范围的 API 令牌。模型名就是智能体的名称。",
      mcp: "请将 YOUR_TOKEN 换成具有 read 权限范围的 API 令牌。加上 tasks 可修改卡片，加上 chat 可向智能体提问。",
    },
    docs: "阅读指南",
  },
};
