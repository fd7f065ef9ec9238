import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { FormError } from "~/components/ui/Fields";
import type { Schemas } from "~/lib/api/client";
import { revealHiddenChars } from "~/lib/hiddenChars";
import { fieldsOf } from "~/lib/tools/toolSummary";
import type { Comparison } from "./queries";
import { hasSandbox, startReplay, targetFields, targetOf, useOpenReplay } from "./startReplay";

interface Props {
  comparison: Comparison;
  /** The one that the replay ran on. */
  backend: Schemas["Backend"] | undefined;
  canReplay: boolean;
}

/** The call at which a replay stopped, in full. */
export function Divergence({ comparison, backend, canReplay }: Props): ReactNode {
  const { t } = useTranslation();
  const { original, replay, calls, edit, unrecordedCalls } = comparison;
  const missing = calls.find(({ answer }) => answer?.kind === "missing")?.replay;
  const hadSandbox = unrecordedCalls === "sandbox";

  const runInSandbox = useMutation({
    mutationFn: () =>
      startReplay(original.run.id, {
        ...targetFields(original.run, targetOf(replay.run), backend?.models ?? []),
        edit: edit?.text ? { ...edit, text: edit.text } : undefined,
        unrecordedCalls: "sandbox",
      }),
    onSuccess: useOpenReplay(),
  });

  const lines = Object.entries(fieldsOf(missing?.arguments)).map(
    ([name, value]) => `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`,
  );

  return (
    <section
      aria-label={t("replays.diverged")}
      className="grid grid-cols-1 gap-2 rounded-lg border border-warning/60 bg-card p-4"
    >
      <h2 className="font-heading font-semibold text-base text-warning">{t("replays.diverged")}</h2>
      <p className="text-muted">{t(hadSandbox ? "replays.divergedInSandbox" : "replays.divergedDetail")}</p>
      {missing && (
        <pre
          // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
          tabIndex={0}
          className="wrap-anywhere max-h-64 overflow-auto whitespace-pre-wrap rounded-lg border bg-bg p-3"
        >
          <strong>{revealHiddenChars(missing.name)}</strong>
          {revealHiddenChars(["", ...lines].join("\n"))}
        </pre>
      )}
      {canReplay && hasSandbox(backend) && !hadSandbox && edit?.text !== null && (
        <div className="flex flex-wrap items-center gap-3">
          <Button variant="primary" disabled={runInSandbox.isPending} onClick={() => runInSandbox.mutate()}>
            {t("replays.runInSandbox")}
          </Button>
          <p className="min-w-56 flex-1 text-muted text-xs">{t("replays.sandboxDetail")}</p>
        </div>
      )}
      <FormError>{runInSandbox.error?.message}</FormError>
    </section>
  );
}
