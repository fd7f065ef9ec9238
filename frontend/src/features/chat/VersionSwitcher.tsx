import { ArrowLeft01Icon, ArrowRight01Icon, GitCompareIcon } from "@hugeicons/core-free-icons";
import { useMutation } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { type ReactNode, use } from "react";
import { useTranslation } from "react-i18next";
import { IconButton } from "~/components/ui/Button";
import { reportFailure } from "~/components/ui/Toasts";
import { api, call, type Schemas } from "~/lib/api/client";
import type { Turn } from "./queries";
import { TranscriptContext } from "./transcriptContext";
import { useVersions } from "./useVersions";

interface Props {
  session: string;
  turn: Turn;
  versions: Schemas["TurnVersions"];
}

export function VersionSwitcher({ session, turn, versions: { index, sessionKeys } }: Props): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const { at, onVersion, isOfAnother } = use(TranscriptContext);
  const { show } = useVersions(session, turn);
  const [previous, next] = [sessionKeys[index - 1], sessionKeys[index + 1]];
  const label = t("versions.position", { number: index + 1, total: sessionKeys.length });

  const change = useMutation({
    mutationFn: async ({ key, step }: { key: string; step: string }) => {
      if (at === undefined && !isOfAnother)
        await call(api.POST("/api/sessions/{key}/make-current", { params: { path: { key } } }));
      await show(key, step);
    },
    onError: (error) => reportFailure(t("versions.notShown"), error),
  });

  if (!onVersion) return <p className="text-right text-muted text-xs leading-6">{label}</p>;

  // `disabled` would drop the focus at the first and the last version.
  const arrow = (step: "previous" | "next", key: string | undefined): ReactNode => (
    <IconButton
      icon={step === "previous" ? ArrowLeft01Icon : ArrowRight01Icon}
      label={t(`versions.${step}`)}
      data-version-step={step}
      aria-disabled={!key}
      className="aria-disabled:pointer-events-none aria-disabled:opacity-40"
      onClick={() => {
        if (key && !change.isPending) change.mutate({ key, step });
      }}
    />
  );

  const pair = previous ? { left: previous, right: session } : { left: session, right: next ?? session };

  return (
    <fieldset aria-label={label} className="flex items-center justify-end text-muted text-xs">
      <IconButton
        icon={GitCompareIcon}
        label={t(previous ? "versions.comparePrevious" : "versions.compareNext")}
        onClick={() => navigate({ to: "/compare/$left/$right", params: pair })}
      />
      {arrow("previous", previous)}
      <span className="font-mono">
        {index + 1}/{sessionKeys.length}
      </span>
      {arrow("next", next)}
    </fieldset>
  );
}
