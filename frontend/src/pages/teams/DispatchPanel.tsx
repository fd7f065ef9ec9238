import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { QueryState } from "~/components/ui/QueryState";
import { agentsQuery } from "~/features/agents/queries";
import { crewQuery } from "~/features/crews/queries";
import { DispatchHeader } from "~/features/dispatches/DispatchHeader";
import { type Dispatch, dispatchQuery, type Step } from "~/features/dispatches/queries";
import { type StepView, StepViews } from "~/features/dispatches/StepViews";
import { Office } from "~/features/missions/Office";
import { useAsOf } from "~/lib/asOf";
import { useIsReadOnly } from "~/lib/rights";
import { StepApprovals } from "./StepApprovals";

/** The dispatch's steps, drawn with the members and node positions that its crew had when it started. */
export function DispatchSteps({ dispatch, initialView }: { dispatch: Dispatch; initialView?: StepView }): ReactNode {
  const { t } = useTranslation();
  const at = useAsOf();
  const readOnly = useIsReadOnly();
  const agents = useQuery(agentsQuery(at)).data;

  const crewAtStart = useQuery({
    ...crewQuery(dispatch.crewId ?? "", dispatch.position),
    enabled: !!dispatch.crewId,
  }).data;

  const workerOf = ({ memberId, agentId, title }: Step): string => {
    const member = crewAtStart?.crew.members.find(({ id }) => id === memberId);
    if (member) return member.name === title ? t(`crews.roles.${member.role}`) : member.displayName;
    const agent = agents?.find(({ id }) => id === agentId);
    return agent ? `${agent.emoji} ${agent.name}` : "";
  };

  const nameOf = ({ memberId, agentId }: Step): string =>
    crewAtStart?.crew.members.find(({ id }) => id === memberId)?.name ??
    agents?.find(({ id }) => id === agentId)?.name ??
    t("office.worker");

  const positions = dispatch.strategy === "dag" ? crewAtStart?.workflow?.tasks : undefined;
  // A workflow made through the API may have all its nodes at one position. It is then laid out automatically.
  const hasPositions = new Set(positions?.map(({ x, y }) => `${x} ${y}`)).size === positions?.length;

  return (
    <StepViews
      initialView={initialView}
      renderOffice={(steps, isPast) => <Office goal={dispatch.goal} steps={steps} nameOf={nameOf} isPast={isPast} />}
      dispatch={dispatch}
      positions={hasPositions ? positions : undefined}
      workerOf={workerOf}
      readOnly={readOnly}
    />
  );
}

interface PanelProps {
  id: string;
  initialView?: StepView;
  onErased: () => void;
}

export function DispatchPanel({ id, initialView, onErased }: PanelProps): ReactNode {
  const at = useAsOf();
  const readOnly = useIsReadOnly();
  return (
    <QueryState query={useQuery(dispatchQuery(id, at))}>
      {(dispatch) => (
        <div key={dispatch.id} className="grid grid-cols-1 gap-3">
          <DispatchHeader dispatch={dispatch} readOnly={readOnly} onErased={onErased} />
          <StepApprovals dispatch={dispatch} />
          <DispatchSteps dispatch={dispatch} initialView={initialView} />
        </div>
      )}
    </QueryState>
  );
}
