// Each setting, by the label that its row or its heading has on screen.

import { Settings02Icon } from "@hugeicons/core-free-icons";
import { useNavigate } from "@tanstack/react-router";
import { useTranslation } from "react-i18next";
import type { Part } from "~/app/navigation";
import { usePlaces } from "~/app/shell/usePlaces";
import { CONFIG_GROUPS, type ConfigKey } from "~/features/hermes-config/fields";
import { usePerson } from "~/lib/people";
import type { Group } from "./ranking";

export function useSettingEntries(): Group {
  const { t } = useTranslation();
  const { isAdmin } = usePerson();
  const navigate = useNavigate();
  const configKeys = Object.values(CONFIG_GROUPS).flatMap((fields) => Object.keys(fields) as ConfigKey[]);
  const keyOf = new Map<string, string>(configKeys.map((key) => [t(`config.names.${key}`), key]));

  const labels: Partial<Record<Part["name"], string[]>> = {
    connections: [
      ...Object.values(t("connection.fields", { returnObjects: true })).map(({ label }) => label),
      t("backends.title"),
      t("login.password"),
      t("security.title"),
    ],
    preferences: [
      t("appearance.theme"),
      t("appearance.accent"),
      t("appearance.language"),
      ...Object.values(t("preferences.names", { returnObjects: true })),
    ],
    account: [t("passkeys.title"), t("devices.title"), t("tokens.title"), t("connect.title")],
    phone: [t("phone.open"), t("phone.install"), t("push.title")],
    people: [t("accounts.invite")],
    snippets: [...(isAdmin ? [t("titles.byModel")] : []), t("snippets.title")],
    voice: [t("voice.dictation.title"), t("voice.speech.title")],
    bots: [t("assistant.agents"), t("assistant.bots"), t("assistant.commandLine")],
    rules: [t("rules.title"), t("grants.title"), ...(isAdmin ? [t("policy.title")] : [])],
    sandbox: [t("supervision.title"), t("modes.guide.title"), t("sandbox.network"), t("sandbox.folders")],
    learning: [t("learning.switch")],
    checkpoints: [t("checkpoints.used"), t("checkpoints.limit")],
    storage: [t("backups.last"), t("backups.schedule"), t("disk.title"), t("retention.title")],
    gateway: [t("setup.title"), t("service.title")],
    providers: [
      t("providers.model"),
      t("providers.aliases"),
      t("providers.keys"),
      t("providers.messaging"),
      t("skills.registry"),
    ],
    hermes: [...keyOf.keys()],
  };

  const entries = usePlaces()
    .flatMap(({ parts }) => parts)
    .flatMap(({ name, path }) =>
      (labels[name] ?? []).map((label) => ({
        id: `${path} ${label}`,
        label,
        detail: t(`screens.${name}`),
        keywords: keyOf.get(label),
        icon: Settings02Icon,
        run: () => navigate({ to: path, state: { setting: label } }),
      })),
    );

  return { name: t("places.settings"), entries };
}
