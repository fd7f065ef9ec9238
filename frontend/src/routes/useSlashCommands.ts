import { useNavigate } from "@tanstack/react-router";
import { useTranslation } from "react-i18next";
import { reportFailure } from "~/components/Toasts";
import { clearing } from "~/features/chat/Conversation";
import { NEW } from "~/features/chat/queries";
import type { SlashCommand } from "~/features/chat/slash";
import { exportSession, summarise } from "~/features/sessions/queries";
import { THEMES, theme } from "~/lib/appearance";
import { usePreferences } from "~/lib/preferences";

interface Context {
  session: string;
  model: string;
  models: string[];
  chooseModel: (model: string) => void;
  open: (session: string) => void;
}

export function useSlashCommands({ session, model, models, chooseModel, open }: Context): SlashCommand[] {
  const [{ t }, navigate] = [useTranslation(), useNavigate()];
  const fast = usePreferences().preferredBudgetModel;
  const oneOf = <T extends string>(
    choices: readonly T[],
    take: (choice: T) => void,
  ): Pick<SlashCommand, "choices" | "takes" | "run"> => ({
    choices: [...choices],
    takes: t("slash.name"),
    run: (typed) => {
      const choice = choices.find((known) => known.toLowerCase() === typed.toLowerCase());
      if (choice) take(choice);
      else reportFailure(t("slash.unknown", { typed }), new Error(choices.join(", ")));
      return !!choice;
    },
  });
  const refusing = (why: string) => (): boolean => {
    reportFailure(t("slash.cannot"), new Error(why));
    return false;
  };
  const begun: SlashCommand[] = [
    { name: "clear", about: t("slash.clear"), run: () => clearing.set(session) },
    {
      name: "compress",
      about: t("slash.compress"),
      takes: t("slash.topic"),
      run: (topic) => summarise(session, topic),
    },
    {
      name: "debug",
      about: t("debugger.open"),
      run: () => navigate({ to: "/chat/$sessionKey/debug", params: { sessionKey: session } }),
    },
    { name: "save", about: t("sessions.exportMarkdown"), run: () => exportSession(session, "markdown") },
  ];
  return [
    { name: "new", about: t("sessions.new"), run: () => open(NEW) },
    ...begun.map((command) => (session === NEW ? { ...command, run: refusing(t("slash.notBegun")) } : command)),
    ...(models.length > 0 ? [{ name: "model", about: t("slash.model"), ...oneOf(models, chooseModel) }] : []),
    models.includes(fast)
      ? { name: "fast", about: t("slash.fast", { model: fast }), run: () => chooseModel(model === fast ? "" : fast) }
      : { name: "fast", about: t("slash.noFast"), run: refusing(t("slash.noFast")) },
    { name: "skills", about: t("screens.skills"), run: () => navigate({ to: "/skills" }) },
    { name: "skin", about: t("slash.skin"), ...oneOf(THEMES, theme.set) },
    { name: "help", about: t("screens.help"), run: () => navigate({ to: "/help" }) },
  ];
}
