import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import type { Schemas } from "~/lib/api/client";
import { mainArgument } from "~/lib/tools/toolCalls";
import { steer } from "./outbox";
import type { Turn } from "./queries";

interface Props {
  session: string;
  turn: Turn;
  tool: Schemas["Tool"];
}

/** Asks the agent to repeat a call that the sandbox stopped. The repeat then needs an approval. */
export function RunOutsideSandbox({ session, turn, tool }: Props): ReactNode {
  const { t } = useTranslation();
  const [hasAsked, setAsked] = useState(false);
  const argument = mainArgument(tool.arguments);
  const request = t("sandbox.repeatRequest", { tool: tool.name, argument });
  const calls = turn.replies.flatMap((reply) => reply.tools);
  const isRepeated = calls
    .slice(calls.indexOf(tool) + 1)
    .some((later) => later.name === tool.name && mainArgument(later.arguments) === argument);
  if (hasAsked || isRepeated || turn.steers.some(({ text }) => text === request)) return null;

  const ask = (): void => {
    setAsked(true);
    steer(session, request);
  };

  return (
    <div className="flex flex-wrap items-center gap-2 pl-2">
      <p className="min-w-48 flex-1 text-muted text-xs">{t("sandbox.stoppedDetail")}</p>
      <Button ignoreDoubleClick onClick={ask}>
        {t("sandbox.runOutside")}
      </Button>
    </div>
  );
}
