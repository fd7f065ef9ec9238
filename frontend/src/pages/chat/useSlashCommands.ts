import { useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { useTranslation } from "react-i18next";
import { reportFailure } from "~/components/ui/Toasts";
import { useBeginsWithSlash } from "~/features/chat/drafts";
import { NEW_SESSION } from "~/features/chat/queries";
import { sessionToClear } from "~/features/chat/sessionToClear";
import { skillCommandName, usableSkillsQuery } from "~/features/chat/skills";
import type { SlashCommand } from "~/features/chat/slashCommands";
import { exportSession, summarise } from "~/features/sessions/actions";
import { THEMES, theme } from "~/lib/appearance";
import { usePreferences } from "~/lib/preferences";

interface Context {
  session: string;
  chat: string;
  backend: string;
  model: string;
  models: string[];
  chooseModel: (model: string) => void;
  open: (session: string) => void;
}

export function useSlashCommands({
  session,
  chat,
  backend,
  model,
  models,
  chooseModel,
  open,
}: Context): SlashCommand[] {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const fast = usePreferences().preferredBudgetModel;

  const skills = useQuery({ ...usableSkillsQuery(backend), enabled: useBeginsWithSlash(chat) }).data ?? [];

  const oneOf = <T extends string>(
    choices: readonly T[],
    apply: (choice: T) => void,
  ): Pick<SlashCommand, "choices" | "argumentHint" | "run"> => ({
    choices: [...choices],
    argumentHint: t("slash.name"),
    run: (typed) => {
      const choice = choices.find((known) => known.toLowerCase() === typed.toLowerCase());
      if (choice) apply(choice);
      else reportFailure(t("slash.unknown", { typed }), new Error(choices.join(", ")));
      return !!choice;
    },
  });

  const failWith = (why: string) => (): boolean => {
    reportFailure(t("slash.cannot"), new Error(why));
    return false;
  };

  const sessionCommands: SlashCommand[] = [
    { name: "clear", description: t("slash.clear"), run: () => sessionToClear.set(session) },
    {
      name: "compress",
      description: t("slash.compress"),
      argumentHint: t("slash.topic"),
      run: (topic) => summarise(session, topic),
    },
    {
      name: "debug",
      description: t("debugger.open"),
      run: () => navigate({ to: "/chat/$sessionKey/debug", params: { sessionKey: session } }),
    },
    { name: "save", description: t("sessions.exportMarkdown"), run: () => exportSession(session, "markdown") },
  ];

  const builtIn: SlashCommand[] = [
    { name: "new", description: t("sessions.new"), run: () => open(NEW_SESSION) },
    ...sessionCommands.map((command) =>
      session === NEW_SESSION ? { ...command, run: failWith(t("slash.notBegun")) } : command,
    ),
    ...(models.length > 0 ? [{ name: "model", description: t("slash.model"), ...oneOf(models, chooseModel) }] : []),
    models.includes(fast)
      ? {
          name: "fast",
          description: t("slash.fast", { model: fast }),
          run: () => chooseModel(model === fast ? "" : fast),
        }
      : { name: "fast", description: t("slash.noFast"), run: failWith(t("slash.noFast")) },
    { name: "skills", description: t("screens.skills"), run: () => navigate({ to: "/skills" }) },
    { name: "skin", description: t("slash.skin"), ...oneOf(THEMES, theme.set) },
    { name: "help", description: t("screens.help"), run: () => navigate({ to: "/help" }) },
  ];

  const skillCommands = skills
    .map((skill) => ({ name: skillCommandName(skill), description: skill.description, kind: "skill" as const }))
    .filter(({ name }, index, all) => all.findIndex((other) => other.name === name) === index)
    .filter(({ name }) => builtIn.every((command) => command.name !== name));

  return [...builtIn, ...skillCommands];
}
