import { AiBrain01Icon, ArrowLeft01Icon, ArrowRight01Icon } from "@hugeicons/core-free-icons";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button, IconButton } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { Select } from "~/components/ui/Fields";
import { QueryState } from "~/components/ui/QueryState";
import { api, call, type Schemas } from "~/lib/api/client";
import { formatCost } from "~/lib/format";
import { ModelCallPage } from "./ModelCallPage";

type ModelCall = Schemas["ModelCall"];

interface CallList {
  runId: string;
  at: number;
  calls: ModelCall[];
}

/** Shows the latest call, until the user picks another at this point in time. */
function CallBrowser({
  runId,
  at,
  calls,
  initialCall,
  actionFor,
}: CallList & Pick<Props, "initialCall" | "actionFor">): ReactNode {
  const { t } = useTranslation();
  const [picked, setPicked] = useState<{ at: number; index: number }>();
  const linked = calls.findIndex(({ number }) => number === initialCall);
  const unpicked = linked < 0 ? calls.length - 1 : linked;
  const index = picked?.at === at ? picked.index : unpicked;
  const shown = calls[index];
  const subagents = [...new Set(calls.flatMap(({ subagent }) => subagent ?? []))];
  const pick = (index: number): void => setPicked({ at, index });

  const titleOf = ({ number, subagent, purpose }: ModelCall): string =>
    [
      t("modelCalls.one", { number }),
      subagent && t("modelCalls.subagent", { number: subagents.indexOf(subagent) + 1 }),
      purpose !== "step" && t(`modelCalls.purposes.${purpose}`),
    ]
      .filter(Boolean)
      .join(" · ");

  return (
    shown && (
      <>
        <div className="mx-auto flex w-full max-w-chat items-center gap-1 px-4 pt-2">
          <Select
            aria-label={t("modelCalls.pick")}
            value={index}
            onChange={({ target }) => pick(Number(target.value))}
            className="flex-1"
          >
            {calls.map((listed, position) => (
              <option key={listed.number} value={position}>
                {[
                  titleOf(listed),
                  listed.error && t("tools.states.failed"),
                  listed.costUsd !== null && formatCost(listed.costUsd),
                ]
                  .filter(Boolean)
                  .join(" · ")}
              </option>
            ))}
          </Select>
          <IconButton
            icon={ArrowLeft01Icon}
            label={t("modelCalls.previous")}
            disabled={index === 0}
            onClick={() => pick(index - 1)}
          />
          <IconButton
            icon={ArrowRight01Icon}
            label={t("modelCalls.next")}
            disabled={index === calls.length - 1}
            onClick={() => pick(index + 1)}
          />
        </div>
        <ModelCallPage
          runId={runId}
          at={at}
          modelCall={shown}
          title={titleOf(shown)}
          action={actionFor(runId, shown)}
        />
      </>
    )
  );
}

interface Props {
  spans: Schemas["Span"][];
  position: number;
  /** The number of the call to show first, in place of the latest. */
  initialCall?: number;
  /** What can be done with the call that is shown. */
  actionFor: (runId: string, call: ModelCall) => ReactNode;
  /** Without a position, it goes to the latest event. */
  onGo: (position?: number) => void;
}

/** The model calls that the current turn had made by a position in the log. */
export function ModelCalls({ spans, position, initialCall, actionFor, onGo }: Props): ReactNode {
  const { t } = useTranslation();
  const turns = spans.filter(({ start }) => start.kind === "message");
  const begun = turns.filter(({ start }) => start.position <= position);
  // A later message may be queued behind the turn that runs.
  const turn = begun.find(({ end }) => !end || end.position >= position) ?? begun.at(-1) ?? turns[0];
  const runId = turn?.runId ?? "";

  const query = useQuery({
    queryKey: ["model calls", runId, position],
    queryFn: async (): Promise<CallList> => {
      const params = { path: { id: runId }, query: { at: String(position) } };
      const calls = begun.length > 0 ? (await call(api.GET("/api/runs/{id}/calls", { params }))).calls : [];
      return { runId, at: position, calls };
    },
    placeholderData: keepPreviousData,
    gcTime: 5000,
  });

  const isOver = !!turn?.end && turn.end.position <= position;

  const emptyState = (
    <EmptyState
      icon={AiBrain01Icon}
      title={t(isOver ? "modelCalls.none" : "modelCalls.noneYet")}
      description={isOver ? t("modelCalls.noneDetail") : undefined}
      action={turn && !isOver && <Button onClick={() => onGo(turn.end?.position)}>{t("modelCalls.toEnd")}</Button>}
    />
  );

  return (
    <div className="relative min-h-0 flex-1 overflow-y-auto">
      {turns.length > 1 && (
        <div className="mx-auto grid max-w-chat grid-cols-1 px-4 pt-2">
          <Select
            aria-label={t("modelCalls.turn")}
            value={runId}
            onChange={({ target }) => onGo(turns[target.selectedIndex]?.end?.position)}
          >
            {turns.map(({ runId, label }, index) => (
              <option key={runId} value={runId}>
                {t("modelCalls.turnNamed", { number: index + 1, label })}
              </option>
            ))}
          </Select>
        </div>
      )}
      <QueryState query={query}>
        {(list) =>
          list.calls.length > 0 ? <CallBrowser {...list} initialCall={initialCall} actionFor={actionFor} /> : emptyState
        }
      </QueryState>
    </div>
  );
}
