import { ComputerTerminal01Icon } from "@hugeicons/core-free-icons";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { useAnswerDelay } from "~/components/domain/useAnswerDelay";
import { Button } from "~/components/ui/Button";
import { FormDialog } from "~/components/ui/Dialog";
import { reportFailure } from "~/components/ui/Toasts";
import { api, call } from "~/lib/api/client";
import { revealHiddenChars } from "~/lib/hiddenChars";

function Confirmation(props: { command: string; onConfirm: () => void; onClose: () => void }): ReactNode {
  const { t } = useTranslation();
  const isReady = useAnswerDelay();
  return (
    <FormDialog
      label={t("outside.title")}
      action={t("outside.confirm")}
      danger
      busy={!isReady}
      onSubmit={props.onConfirm}
      onClose={props.onClose}
    >
      <p className="text-muted">{t("outside.effect")}</p>
      <pre
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the dialog then opens at the start of a long command
        tabIndex={0}
        dir="ltr"
        className="wrap-anywhere code-text whitespace-pre-wrap rounded-lg border bg-panel p-3"
      >
        {revealHiddenChars(props.command)}
      </pre>
    </FormDialog>
  );
}

/** Has Studio run a command for an agent that cannot leave its sandbox, once the user has read it. */
export function RunCommandOutside({ session, command }: { session: string; command: string }): ReactNode {
  const { t } = useTranslation();
  const [shown, setShown] = useState<string>();
  const run = useMutation({
    mutationFn: (command: string) =>
      call(
        api.POST("/api/sessions/{key}/run-outside-sandbox", { params: { path: { key: session } }, body: { command } }),
      ),
    onError: (error) => reportFailure(t("outside.failed"), error),
  });

  return (
    <>
      <Button
        variant="quiet"
        icon={ComputerTerminal01Icon}
        className="font-sans text-xs"
        disabled={run.isPending}
        onClick={() => setShown(command)}
      >
        {t(run.isPending ? "outside.running" : "outside.offer")}
      </Button>
      {shown !== undefined && (
        <Confirmation
          command={shown}
          onConfirm={() => {
            setShown(undefined);
            run.mutate(shown);
          }}
          onClose={() => setShown(undefined)}
        />
      )}
    </>
  );
}
