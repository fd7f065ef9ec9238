// The settings that Hermes 0.19 reads. `fallback` is Hermes's default value, or names the format of a multi-line
// setting.

export type ConfigField =
  | { fallback: boolean | number | string; choices?: readonly string[] }
  /** One item on each line. */
  | { fallback: "list" }
  /** Items separated by line breaks or commas. */
  | { fallback: "names" }
  /** `name: command` on each line. */
  | { fallback: "commands" };

export const CONFIG_GROUPS = {
  agent: {
    "agent.max_turns": { fallback: 90 },
    "agent.gateway_timeout": { fallback: 1800 },
    "agent.tool_use_enforcement": { fallback: "auto", choices: ["auto", "true", "false"] },
    "agent.reasoning_effort": { fallback: "", choices: ["none", "minimal", "low", "medium", "high", "xhigh"] },
    "platform_toolsets.api_server": { fallback: "names" },
    toolsets: { fallback: "names" },
    "terminal.timeout": { fallback: 180 },
    "code_execution.timeout": { fallback: 300 },
    "code_execution.max_tool_calls": { fallback: 50 },
  },
  safety: {
    "approvals.mode": { fallback: "smart", choices: ["manual", "smart", "off"] },
    "approvals.timeout": { fallback: 60 },
    command_allowlist: { fallback: "list" },
    "security.redact_secrets": { fallback: true },
    "security.tirith_enabled": { fallback: true },
    "security.website_blocklist.enabled": { fallback: false },
    "security.website_blocklist.domains": { fallback: "names" },
  },
  memory: {
    "memory.memory_enabled": { fallback: true },
    "memory.user_profile_enabled": { fallback: true },
    "memory.memory_char_limit": { fallback: 2200 },
    "memory.user_char_limit": { fallback: 1375 },
  },
  elsewhere: {
    "session_reset.mode": { fallback: "none", choices: ["none", "daily", "idle", "both"] },
    "session_reset.at_hour": { fallback: 4 },
    "session_reset.idle_minutes": { fallback: 1440 },
    quick_commands: { fallback: "commands" },
    "display.personality": { fallback: "" },
    "display.skin": { fallback: "default" },
    "display.compact": { fallback: false },
    "display.streaming": { fallback: false },
    "display.show_reasoning": { fallback: true },
    "display.show_cost": { fallback: false },
  },
  voice: {
    "tts.provider": {
      fallback: "edge",
      choices: ["edge", "elevenlabs", "openai", "gemini", "xai", "mistral", "minimax", "piper"],
    },
    "tts.edge.voice": { fallback: "en-US-AriaNeural" },
    "tts.elevenlabs.voice_id": { fallback: "" },
    "tts.openai.voice": { fallback: "alloy" },
    "stt.enabled": { fallback: true },
    "stt.provider": { fallback: "local", choices: ["local", "openai", "mistral", "elevenlabs"] },
    "stt.local.model": { fallback: "base", choices: ["tiny", "base", "small", "medium", "large-v3"] },
  },
} as const satisfies Record<string, Record<string, ConfigField>>;

export type ConfigKey = {
  [Group in keyof typeof CONFIG_GROUPS]: keyof (typeof CONFIG_GROUPS)[Group];
}[keyof typeof CONFIG_GROUPS];

/** The gateway reads these only when it starts. */
export const READ_AT_START: readonly ConfigKey[] = [
  "agent.gateway_timeout",
  "terminal.timeout",
  "command_allowlist",
  "security.redact_secrets",
  "session_reset.mode",
  "session_reset.at_hour",
  "session_reset.idle_minutes",
  "quick_commands",
];
