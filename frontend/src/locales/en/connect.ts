export const connect = {
  connect: {
    title: "Connect a program",
    lead: "Use your agents from a terminal, an OpenAI client or an MCP client.",
    program: "Kind of program",
    programs: {
      commandLine: "Command line",
      openai: "OpenAI client",
      mcp: "MCP by address",
      mcpStdio: "MCP by command",
    },
    copy: "Copy the snippet",
    scopes: {
      commandLine:
        "Replace YOUR_TOKEN with an API token that has read and chat, and approve if it is to answer requests.",
      openai: "Replace YOUR_TOKEN with an API token that has chat. The model is an agent's name.",
      mcp: "Replace YOUR_TOKEN with an API token that has read. With tasks it can change cards, and with chat it can ask agents.",
    },
    docs: "Read the guide",
  },
};
