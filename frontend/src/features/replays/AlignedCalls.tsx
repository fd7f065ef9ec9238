import clsx from "clsx";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { ShowMoreList } from "~/components/ui/ShowMoreList";
import type { Schemas } from "~/lib/api/client";
import type { Comparison } from "./queries";
import { ComparisonSection, SIDES, type Side } from "./Sides";

type Pair = Schemas["ComparedCalls"];

/** A tool call as one line, as a chat shows it. */
export type CallView = (props: { tool: Schemas["Tool"]; unfinished: "running" | "unknown" }) => ReactNode;

function AnswerSource({ pair: { answer, needsApproval, replay } }: { pair: Pair }): ReactNode {
  const { t } = useTranslation();
  const source = answer?.kind ?? (replay?.result == null ? undefined : "refused");
  const number = answer?.kind === "recorded" ? answer.index + 1 : 0;
  return (
    <p className={clsx("pr-2 pb-1 pl-7.5 text-xs empty:hidden", source === "missing" ? "text-warning" : "text-muted")}>
      {[source && t(`replays.answers.${source}`, { number }), needsApproval && t("replays.needsApproval")]
        .filter(Boolean)
        .join(" · ")}
    </p>
  );
}

/** The calls of both turns, with those that correspond in one row. */
export function AlignedCalls({ comparison, Call }: { comparison: Comparison; Call: CallView }): ReactNode {
  const { t } = useTranslation();
  const { calls, firstDifference, replay } = comparison;
  const isOpen = replay.run.endedAt == null;

  const cell = (pair: Pair, side: Side): ReactNode => {
    const tool = pair[side];
    const isAwaited = isOpen && side === "replay";
    return (
      <div key={side} className="min-w-0">
        <p className="px-2 text-muted text-xs md:sr-only">{t(`replays.sides.${side}`)}</p>
        {tool ? (
          <Call tool={tool} unfinished={isAwaited ? "running" : "unknown"} />
        ) : (
          <p className="pl-7.5 text-muted text-xs leading-8">{t(isAwaited ? "replays.noCallYet" : "replays.noCall")}</p>
        )}
        {tool && side === "replay" && <AnswerSource pair={pair} />}
      </div>
    );
  };

  const row = ([place, pair]: [number, Pair]): ReactNode => {
    const differs = !pair.isSame && firstDifference !== null && place >= firstDifference;
    return (
      <div
        key={place}
        className={clsx(
          "grid grid-cols-1 gap-x-2 border-t border-t-line-subtle border-l-2 p-1 md:grid-cols-2",
          differs ? "border-l-warning" : "border-l-transparent",
        )}
      >
        {differs && (
          <p
            className={
              place === firstDifference ? "col-span-full px-2 py-1 font-medium text-warning text-xs" : "sr-only"
            }
          >
            {t(place === firstDifference ? "replays.firstDifference" : "replays.differs")}
          </p>
        )}
        {SIDES.map((side) => cell(pair, side))}
      </div>
    );
  };

  return (
    <ComparisonSection title={t("replays.calls")}>
      {calls.length === 0 && <p className="text-muted">{t(isOpen ? "replays.noCallYet" : "replays.noCalls")}</p>}
      {calls.length > 0 && firstDifference === null && !isOpen && (
        <p className="text-muted">{t("replays.sameCalls")}</p>
      )}
      {calls.length > 0 && (
        <div className="overflow-hidden rounded-lg border bg-card">
          <div aria-hidden className="grid grid-cols-2 gap-x-8 px-3 py-1.5 text-muted text-xs max-md:hidden">
            {SIDES.map((side) => (
              <span key={side}>{t(`replays.sides.${side}`)}</span>
            ))}
          </div>
          <ShowMoreList items={[...calls.entries()]}>{row}</ShowMoreList>
        </div>
      )}
    </ComparisonSection>
  );
}
