import { InboxIcon, Rocket01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { NotificationPermission } from "~/components/domain/NotificationPermission";
import { StepBadge } from "~/components/domain/StepBadge";
import { Card } from "~/components/ui/Card";
import { EmptyState } from "~/components/ui/EmptyState";
import { ListItem } from "~/components/ui/ListItem";
import { QueryState } from "~/components/ui/QueryState";
import { pendingApprovalsQuery, pendingQuestionsQuery } from "~/features/approvals/queries";
import { missionsQuery } from "~/features/missions/queries";
import { oldestFirst, Requests } from "./Requests";

/** What cannot go on until the user acts: approvals, questions, and missions that wait for a review or a budget. */
export function NeedsYou(): ReactNode {
  const { t } = useTranslation();
  const questions = useQuery(pendingQuestionsQuery);
  const missions =
    useQuery(missionsQuery()).data?.filter(({ waitingFor }) => waitingFor === "review" || waitingFor === "budget") ??
    [];

  const list = (requests: ReturnType<typeof oldestFirst>): ReactNode =>
    requests.length + missions.length === 0 ? (
      <Card padding="none">
        <EmptyState
          icon={InboxIcon}
          title={t("inbox.empty")}
          description={t("inbox.emptyDetail")}
          action={<NotificationPermission />}
        />
      </Card>
    ) : (
      <div className="grid grid-cols-1 gap-4">
        <Requests requests={requests} />
        {missions.map((mission) => (
          <ListItem
            key={mission.id}
            to="/conductor"
            search={{ mission: mission.id }}
            icon={Rocket01Icon}
            label={mission.goal.slice(0, 200).split("\n")[0] ?? ""}
            trailing={<StepBadge of={mission} />}
            className="border border-attention/50 bg-card"
          />
        ))}
      </div>
    );

  return (
    <QueryState query={useQuery(pendingApprovalsQuery)}>
      {(approvals) => <QueryState query={questions}>{(asked) => list(oldestFirst(approvals, asked))}</QueryState>}
    </QueryState>
  );
}
