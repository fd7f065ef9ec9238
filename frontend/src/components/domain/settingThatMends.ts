// The setting that mends an error. The codes are those of the server's catalogue of problems.

import type { Schemas } from "~/lib/api/client";

export const SETTING_PATHS = {
  connections: "/settings",
  gateway: "/settings/gateway",
  providers: "/settings/providers",
  hermes: "/settings/hermes",
  bots: "/settings/agents",
  sandbox: "/settings/sandbox",
  rules: "/settings/rules",
  channels: "/settings/channels",
  prices: "/settings/prices",
  profiles: "/profiles",
  agents: "/agents",
  crews: "/crews",
  projects: "/projects",
} as const;

export type Setting = keyof typeof SETTING_PATHS;

export const CODES: Record<Setting, string[]> = {
  connections: [
    ...["unreachable", "no_answer_in_time", "key_refused", "key_needed", "not_a_gateway", "bad_gateway_token"],
    ...["backend_removed", "no_such_backend", "backend_address_unusable", "backend_has_no_address", "backend_refused"],
    ...["no_model_routes", "models_unlisted", "other_homes_gateway", "no_scheduler", "project_needs_local_backend"],
  ],
  gateway: ["bad_gateway_host", "gateway_stopped_answering", "gateway_silent", "gateway_lost"],
  providers: ["no_model_set_up", "model_not_offered", "provider_failed"],
  hermes: ["out_of_model_calls"],
  bots: [
    ...["agent_not_listed", "agent_did_not_start", "agent_signed_out", "command_not_found", "command_line_off"],
    ...["command_line_folder", "command_line_script", "command_line_killed", "workspace_not_a_folder"],
    ...["workspace_gone", "no_such_bot"],
  ],
  sandbox: [
    ...["cannot_supervise", "mode_not_enforceable", "plugin_missing", "plugin_missing_elsewhere", "plugin_outdated"],
    ...["plugin_not_loaded", "no_sandbox", "sandbox_needs_landlock", "bad_sandbox_folder"],
  ],
  rules: ["rules_not_given"],
  channels: ["unknown_channel", "channel_deleted", "no_channel_of_kind", "channel_without_address"],
  prices: ["no_price"],
  profiles: ["profile_unusable", "only_default_profile", "profile_key_missing"],
  agents: ["no_such_agent", "agent_model_unusable", "step_agent_deleted", "mission_agents_deleted"],
  crews: ["crew_paused", "no_such_crew", "member_agent_deleted", "step_member_gone", "step_unstaffed"],
  projects: ["project_folder_gone", "project_archived", "no_branch_with_commit"],
};

const BY_CAUSE: Partial<Record<Schemas["FailureCause"], Setting>> = {
  unreachable: "connections",
  key_refused: "connections",
  rejected: "connections",
  provider: "providers",
  disabled: "bots",
  command_not_found: "bots",
  workdir_not_found: "bots",
  script_not_found: "bots",
};

export interface Failure {
  code?: string | null;
  cause?: Schemas["FailureCause"] | null;
}

/** The code is the more exact of the two. An error in a backend's own words has only a cause. */
export function settingThatMends({ code, cause }: Failure): Setting | undefined {
  const byCode = (Object.keys(CODES) as Setting[]).find((setting) => CODES[setting].includes(code ?? ""));
  return byCode ?? (cause ? BY_CAUSE[cause] : undefined);
}
