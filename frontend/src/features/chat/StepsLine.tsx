import { ArrowRight01Icon } from "@hugeicons/core-free-icons";
import clsx from "clsx";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Icon } from "~/components/ui/Icon";
import { StatusDot } from "~/components/ui/StatusBadge";
import type { Schemas } from "~/lib/api/client";
import { revealHiddenChars } from "~/lib/hiddenChars";
import { isStoppedBySandbox } from "~/lib/tools/toolCalls";
import { toolLabel } from "~/lib/tools/toolLabel";
import { subjectOf } from "~/lib/tools/toolSummary";
import { isTurnOpen, type Turn } from "./queries";
import { countByKind } from "./turnSteps";

interface Props {
  turn: Turn;
  steps: Schemas["Tool"][];
  isOpen: boolean;
  onToggle: () => void;
}

/** The line that a turn's steps fold into. While the turn runs it names the current step. */
export function StepsLine({ turn, steps, isOpen, onToggle }: Props): ReactNode {
  const { t } = useTranslation();
  const failed = steps.filter((step) => step.failed || isStoppedBySandbox(step)).length;
  const current = isTurnOpen(turn) ? steps.find(({ result }) => result == null) : undefined;
  const isRunning = turn.run.status === "running";
  const kinds = countByKind(steps).map(([kind, count]) => t(`fold.kinds.${kind}`, { count }));

  return (
    <button
      type="button"
      aria-expanded={isOpen}
      onClick={onToggle}
      className="flex min-h-8 pointer-coarse:min-h-10 min-w-0 items-center gap-2 rounded-lg px-2 text-left text-muted text-xs hover:bg-hover"
    >
      <Icon icon={ArrowRight01Icon} size={14} className={clsx(isOpen && "rotate-90")} />
      <span className="min-w-0 truncate">
        {t("fold.steps", { count: steps.length })}
        {current ? (
          <>
            <span className="text-text">{toolLabel(current)}</span>{" "}
            <span className="font-mono">{revealHiddenChars(subjectOf(current))}</span>
          </>
        ) : (
          kinds.join(t("fold.separator"))
        )}
      </span>{" "}
      {failed > 0 && <span className="shrink-0 text-danger">{t("fold.failed", { count: failed })}</span>}
      {current && (
        <span className="ml-auto flex shrink-0 items-center gap-2">
          {t(isRunning ? "tools.states.running" : "tools.states.waiting")}
          <StatusDot tone={isRunning ? "active" : "idle"} />
        </span>
      )}
    </button>
  );
}
