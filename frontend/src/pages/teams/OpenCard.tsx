import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { agentsQuery } from "~/features/agents/queries";
import { AuditTrail } from "~/features/audit/AuditTrail";
import { dispatchQuery } from "~/features/dispatches/queries";
import { CardPanel } from "~/features/tasks/CardPanel";
import { cardProgressQuery, progressQuery, type Task } from "~/features/tasks/queries";
import { TaskActivity } from "~/features/tasks/TaskActivity";
import { useAsOf } from "~/lib/asOf";
import type { MaybeDeleted } from "~/lib/useEditedItem";
import { StepApprovals } from "./StepApprovals";

export function OpenCard({ task, onClose }: { task: MaybeDeleted<Task>; onClose: () => void }): ReactNode {
  const at = useAsOf();
  const { id, dispatchId, assignee } = task;
  const readOnly = at !== undefined;
  const agents = useQuery(agentsQuery()).data ?? [];
  const lastDispatch = useQuery({ ...dispatchQuery(dispatchId ?? "", at), enabled: !!dispatchId }).data;
  const dispatch = dispatchId ? lastDispatch : undefined;

  // The board's progress leaves out the older cards in Done.
  const listed = useQuery(progressQuery(at)).data;
  const isUnlisted = !!dispatchId && !!listed && !listed.has(id) && !task.isGone;
  const own = useQuery({ ...cardProgressQuery(id, at), enabled: isUnlisted }).data;
  const progress = isUnlisted ? (own ?? undefined) : listed?.get(id);

  const runner = agents.find((agent) => agent.id === assignee || agent.name.toLowerCase() === assignee?.toLowerCase());

  return (
    <CardPanel
      task={task}
      readOnly={readOnly}
      agentNames={agents.map(({ name }) => name)}
      activity={
        <TaskActivity
          task={task}
          progress={progress}
          dispatch={dispatch}
          runner={runner?.name}
          readOnly={readOnly}
          requests={dispatch && <StepApprovals dispatch={dispatch} />}
        />
      }
      history={<AuditTrail filter={{ stream: `task/${id}`, at: at?.toString() }} />}
      onClose={onClose}
    />
  );
}
