import { Shield01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Page } from "~/app/shell/Page";
import { Card } from "~/components/ui/Card";
import { EmptyState } from "~/components/ui/EmptyState";
import { QueryState } from "~/components/ui/QueryState";
import { SectionHeader } from "~/components/ui/SectionHeader";
import {
  pendingApprovalsQuery,
  pendingQuestionsQuery,
  settledApprovalsQuery,
  settledQuestionsQuery,
} from "~/features/approvals/queries";
import { oldestFirst, Requests } from "./Requests";

/** The latest answers. Links to this address are sent about waiting requests, so those come first. */
export function ApprovalsPage(): ReactNode {
  const { t } = useTranslation();
  const pending = oldestFirst(useQuery(pendingApprovalsQuery).data ?? [], useQuery(pendingQuestionsQuery).data ?? []);
  const questions = useQuery(settledQuestionsQuery).data ?? [];

  const rules = (
    <Link to="/settings/$section" params={{ section: "rules" }} className="shrink-0 text-link underline">
      {t("screens.rules")}
    </Link>
  );

  return (
    <Page>
      <Requests requests={pending} />
      <section>
        <SectionHeader title={t("approvals.settled")} action={rules} />
        <Card>
          <QueryState query={useQuery(settledApprovalsQuery)}>
            {(approvals) =>
              approvals.length + questions.length === 0 ? (
                <EmptyState icon={Shield01Icon} title={t("inbox.noAnswers")} description={t("inbox.noAnswersDetail")} />
              ) : (
                <div className="grid grid-cols-1 gap-4">
                  <Requests requests={oldestFirst(approvals, questions).toReversed()} />
                </div>
              )
            }
          </QueryState>
        </Card>
      </section>
    </Page>
  );
}
