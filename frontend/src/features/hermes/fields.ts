// The settings that Hermes 0.19 reads, each with what it takes when the key is absent.

export type Field =
  | { usual: boolean | number | string; choices?: readonly string[] }
  /** One item on each line. */
  | { usual: "list" }
  /** The same, but that commas part them too. */
  | { usual: "names" }
  /** `name: command` on each line. */
  | { usual: "commands" };

export const GROUPS = {
  agent: {
    "agent.max_turns": { usual: 90 },
    "agent.gateway_timeout": { usual: 1800 },
    "agent.tool_use_enforcement": { usual: "auto", choices: ["auto", "true", "false"] },
    "agent.reasoning_effort": { usual: "", choices: ["none", "minimal", "low", "medium", "high", "xhigh"] },
    "platform_toolsets.api_server": { usual: "names" },
    toolsets: { usual: "names" },
    "terminal.timeout": { usual: 180 },
    "code_execution.timeout": { usual: 300 },
    "code_execution.max_tool_calls": { usual: 50 },
  },
  safety: {
    "approvals.mode": { usual: "smart", choices: ["manual", "smart", "off"] },
    "approvals.timeout": { usual: 60 },
    command_allowlist: { usual: "list" },
    "security.redact_secrets": { usual: true },
    "security.tirith_enabled": { usual: true },
    "security.website_blocklist.enabled": { usual: false },
    "security.website_blocklist.domains": { usual: "names" },
  },
  memory: {
    "memory.memory_enabled": { usual: true },
    "memory.user_profile_enabled": { usual: true },
    "memory.memory_char_limit": { usual: 2200 },
    "memory.user_char_limit": { usual: 1375 },
  },
  elsewhere: {
    "session_reset.mode": { usual: "none", choices: ["none", "daily", "idle", "both"] },
    "session_reset.at_hour": { usual: 4 },
    "session_reset.idle_minutes": { usual: 1440 },
    quick_commands: { usual: "commands" },
    "display.personality": { usual: "" },
    "display.skin": { usual: "default" },
    "display.compact": { usual: false },
    "display.streaming": { usual: false },
    "display.show_reasoning": { usual: true },
    "display.show_cost": { usual: false },
  },
  voice: {
    "tts.provider": {
      usual: "edge",
      choices: ["edge", "elevenlabs", "openai", "gemini", "xai", "mistral", "minimax", "piper"],
    },
    "tts.edge.voice": { usual: "en-US-AriaNeural" },
    "tts.elevenlabs.voice_id": { usual: "" },
    "tts.openai.voice": { usual: "alloy" },
    "stt.enabled": { usual: true },
    "stt.provider": { usual: "local", choices: ["local", "openai", "mistral", "elevenlabs"] },
    "stt.local.model": { usual: "base", choices: ["tiny", "base", "small", "medium", "large-v3"] },
  },
} as const satisfies Record<string, Record<string, Field>>;

export type Key = { [Group in keyof typeof GROUPS]: keyof (typeof GROUPS)[Group] }[keyof typeof GROUPS];

/** The gateway reads these only when it starts. */
export const READ_AT_START: readonly Key[] = [
  "agent.gateway_timeout",
  "terminal.timeout",
  "command_allowlist",
  "security.redact_secrets",
  "session_reset.mode",
  "session_reset.at_hour",
  "session_reset.idle_minutes",
  "quick_commands",
];
