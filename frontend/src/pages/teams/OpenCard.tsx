import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { QueryState } from "~/components/ui/QueryState";
import { agentsQuery } from "~/features/agents/queries";
import { backendsQuery } from "~/features/backends/queries";
import { dispatchQuery } from "~/features/dispatches/queries";
import { useAttempts } from "~/features/tasks/attempts";
import { CardAttempts } from "~/features/tasks/CardAttempts";
import { CardPanel } from "~/features/tasks/CardPanel";
import { dependenciesQuery } from "~/features/tasks/dependencies";
import { cardProgressQuery, progressQuery, type Task } from "~/features/tasks/queries";
import { TaskActivity } from "~/features/tasks/TaskActivity";
import { TrialDialog } from "~/features/tasks/TrialDialog";
import { useAsOf } from "~/lib/asOf";
import { useProject } from "~/lib/projects";
import { useIsReadOnly } from "~/lib/rights";
import type { MaybeDeleted } from "~/lib/useEditedItem";
import { CardFeed } from "./CardFeed";
import { StepApprovals } from "./StepApprovals";

export function OpenCard({ task, onClose }: { task: MaybeDeleted<Task>; onClose: () => void }): ReactNode {
  const at = useAsOf();
  const { id, dispatchId, assignee } = task;
  const readOnly = useIsReadOnly();
  const agents = useQuery(agentsQuery()).data ?? [];
  const lastDispatch = useQuery({ ...dispatchQuery(dispatchId ?? "", at), enabled: !!dispatchId }).data;
  const dispatch = dispatchId ? lastDispatch : undefined;

  // The board's progress leaves out the older cards in Done.
  const listed = useQuery(progressQuery(at)).data;
  const isUnlisted = !!dispatchId && !!listed && !listed.has(id) && !task.isGone;
  const own = useQuery({ ...cardProgressQuery(id, at), enabled: isUnlisted }).data;
  const progress = isUnlisted ? (own ?? undefined) : listed?.get(id);

  const project = useProject(task.projectId);
  const runner = agents.find(({ id, name }) =>
    assignee ? id === assignee || name.toLowerCase() === assignee.toLowerCase() : id === project?.agentId,
  );
  const attempts = useAttempts(id, !!dispatchId && !task.isGone, at);
  const models = useQuery(backendsQuery).data?.[0]?.models ?? [];
  const dependencies = useQuery(dependenciesQuery(at)).data ?? [];
  const [isTrying, setTrying] = useState(false);

  return (
    <CardPanel
      task={task}
      readOnly={readOnly}
      agentNames={agents.map(({ name }) => name)}
      activity={
        <>
          <TaskActivity
            task={task}
            progress={progress}
            dispatch={dispatch}
            runner={runner?.name}
            readOnly={readOnly}
            requests={dispatch && <StepApprovals dispatch={dispatch} />}
            hasOpenWorktree={attempts.hasOpenWorktree}
            attempts={
              attempts.enabled && (
                <QueryState query={attempts.query}>
                  {(all) => <CardAttempts attempts={all} agents={agents} />}
                </QueryState>
              )
            }
            onTrial={
              project?.isRepository && !project.archived && agents.length > 0 ? () => setTrying(true) : undefined
            }
          />
          {isTrying && (
            <TrialDialog
              taskId={id}
              agents={agents.toSorted((a, b) => +(b === runner) - +(a === runner))}
              models={models}
              onClose={() => setTrying(false)}
            />
          )}
        </>
      }
      feed={<CardFeed task={task} runner={dispatch?.status === "running" ? undefined : runner?.name} />}
      dependentCount={dependencies.filter(({ dependsOn }) => dependsOn === id).length}
      onClose={onClose}
    />
  );
}
