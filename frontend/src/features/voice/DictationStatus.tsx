import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { AdminsOnly } from "~/components/domain/RoleGates";
import { Button } from "~/components/ui/Button";
import { Notice } from "~/components/ui/Notice";
import { StatusDot } from "~/components/ui/StatusBadge";
import type { Dictation } from "./useDictation";

/** What dictation is doing and where the audio goes, or why it failed. */
export function DictationStatus({
  dictation,
  linksToSettings,
}: {
  dictation: Dictation;
  linksToSettings?: boolean;
}): ReactNode {
  const { t } = useTranslation();
  const { state, destination, retry, cancel } = dictation;
  if (state.phase === "idle") return null;

  if (state.phase === "failed") {
    const { error, recording } = state;
    const actions = (
      <>
        {/* Leaving the page would drop the recording. */}
        {linksToSettings && (
          <AdminsOnly>
            <Link
              to="/settings/$section"
              params={{ section: "voice" }}
              target={recording ? "_blank" : undefined}
              className="self-center px-1 text-link underline"
            >
              {t("voice.settings")}
            </Link>
          </AdminsOnly>
        )}
        <Button onClick={cancel}>{t(recording ? "forms.discard" : "common.close")}</Button>
        {recording && <Button onClick={() => retry(recording)}>{t("voice.resend")}</Button>}
      </>
    );
    return (
      <Notice
        tone="error"
        title={t(recording ? "voice.notTranscribed" : "voice.notDictated")}
        detail={error.message}
        actions={actions}
      />
    );
  }

  return (
    <div className="flex flex-wrap items-center gap-2 rounded-lg border bg-card p-2 pl-3">
      <div role="status" className="wrap-anywhere min-w-48 flex-1">
        <p className="flex items-center gap-2 font-medium">
          <StatusDot tone={state.phase === "listening" ? "active" : "idle"} />
          {t(`voice.phases.${state.phase}`)}
        </p>
        <p className="text-muted text-xs">{destination}</p>
      </div>
      <Button variant="quiet" onClick={cancel}>
        {t("common.cancel")}
      </Button>
      {state.phase === "listening" && <Button onClick={state.stop}>{t("voice.done")}</Button>}
      {state.phase === "listening" && state.words && (
        <p dir="auto" className="wrap-anywhere w-full text-muted">
          {state.words.slice(-300)}
        </p>
      )}
    </div>
  );
}
