import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Loaded } from "~/components/Loaded";
import { agentsQuery } from "~/features/agents/queries";
import { ApprovalCard } from "~/features/approvals/ApprovalCard";
import { pendingQuery } from "~/features/approvals/queries";
import { crewQuery } from "~/features/crews/queries";
import { DispatchHead } from "~/features/dispatches/DispatchHead";
import { allSteps, type Dispatch, dispatchQuery, type Step } from "~/features/dispatches/queries";
import { RunGraph } from "~/features/dispatches/RunGraph";
import { useAt } from "~/lib/moment";

/** What its steps are waiting to be allowed. */
export function StepApprovals({ dispatch }: { dispatch: Dispatch }): ReactNode {
  const [at, pending = []] = [useAt(), useQuery(pendingQuery).data];
  return allSteps(dispatch).map(({ runId, title }) => {
    const approval = at === undefined && pending.find((approval) => approval.runId === runId);
    return (
      approval && (
        <div key={approval.id} className="grid grid-cols-1 gap-1">
          <p className="truncate font-medium">{title}</p>
          <ApprovalCard approval={approval} />
        </div>
      )
    );
  });
}

/** With the members and the places that its crew had when it began. */
export function Steps({ dispatch }: { dispatch: Dispatch }): ReactNode {
  const [{ t }, at] = [useTranslation(), useAt()];
  const agents = useQuery(agentsQuery(at)).data;
  const then = useQuery({ ...crewQuery(dispatch.crewId ?? "", dispatch.position), enabled: !!dispatch.crewId }).data;
  const workerOf = ({ memberId, agentId, title }: Step): string => {
    const member = then?.crew.members.find(({ id }) => id === memberId);
    if (member) return member.name === title ? t(`crews.roles.${member.role}`) : member.displayName;
    const agent = agents?.find(({ id }) => id === agentId);
    return agent ? `${agent.emoji} ${agent.name}` : "";
  };
  const places = dispatch.strategy === "dag" ? then?.workflow?.tasks : undefined;
  // A script may have given its nodes no places.
  const isPlaced = new Set(places?.map(({ x, y }) => `${x} ${y}`)).size === places?.length;
  return (
    <RunGraph
      dispatch={dispatch}
      places={isPlaced ? places : undefined}
      workerOf={workerOf}
      readOnly={at !== undefined}
    />
  );
}

export function DispatchPanel({ id, onErased }: { id: string; onErased: () => void }): ReactNode {
  const at = useAt();
  return (
    <Loaded query={useQuery(dispatchQuery(id, at))}>
      {(dispatch) => (
        <div key={dispatch.id} className="grid grid-cols-1 gap-3">
          <DispatchHead dispatch={dispatch} readOnly={at !== undefined} onErased={onErased} />
          <StepApprovals dispatch={dispatch} />
          <Steps dispatch={dispatch} />
        </div>
      )}
    </Loaded>
  );
}
