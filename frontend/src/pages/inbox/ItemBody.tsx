// What an item says, and the buttons that settle it.

import { useMutation, useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { AnswerButton } from "~/components/domain/AnswerButton";
import { MissingPriceActions } from "~/components/domain/MissingPriceActions";
import { QuestionCard } from "~/components/domain/QuestionCard";
import { AdminsOnly, MembersOnly } from "~/components/domain/RoleGates";
import { MendLink } from "~/components/domain/SettingLink";
import { Markdown, SessionContext } from "~/components/markdown/Markdown";
import { Button } from "~/components/ui/Button";
import { FormError } from "~/components/ui/Fields";
import { KeyHint } from "~/components/ui/KeyHint";
import { QueryState } from "~/components/ui/QueryState";
import { agentsQuery } from "~/features/agents/queries";
import { ApprovalCard } from "~/features/approvals/ApprovalCard";
import { BudgetDialog } from "~/features/budgets/BudgetDialog";
import type { Budget } from "~/features/budgets/queries";
import { spentText } from "~/features/budgets/spentText";
import { dispatchQuery } from "~/features/dispatches/queries";
import { dismiss } from "~/features/inbox/dismissal";
import type { InboxItem } from "~/features/inbox/queries";
import { ResultText } from "~/features/inbox/ResultText";
import { PlanReview } from "~/features/missions/PlanReview";
import { ReviewOrOpenCard } from "~/features/tasks/ReviewOrOpenCard";
import { api, call, type Schemas } from "~/lib/api/client";
import { useDraft } from "~/lib/drafts";
import { SHORTCUTS } from "~/lib/shortcuts";
import { workAddress } from "~/lib/workAddress";
import { retry } from "./retry";

const KEYS = SHORTCUTS.inbox;

function Actions({ item, children }: { item: InboxItem; children?: ReactNode }): ReactNode {
  const { t } = useTranslation();
  const { mutate, isPending } = useMutation({ mutationFn: () => dismiss([item]) });
  return (
    <div className="flex flex-wrap items-center gap-2">
      <MembersOnly>
        {children}
        <AnswerButton
          keys={KEYS.dismiss}
          variant="quiet"
          className="-mr-3 ml-auto"
          disabled={isPending}
          onClick={() => mutate()}
        >
          {t("inbox.dismiss")}
        </AnswerButton>
      </MembersOnly>
    </div>
  );
}

function ReadButton({
  isOpen,
  label,
  onChange,
}: {
  isOpen: boolean;
  label: string;
  onChange: (isOpen: boolean) => void;
}): ReactNode {
  const { t } = useTranslation();
  return (
    <Button aria-expanded={isOpen} onClick={() => onChange(!isOpen)}>
      {isOpen ? t("inbox.showLess") : label}
      <KeyHint keys={KEYS.read} />
    </Button>
  );
}

function Failure({ item }: { item: InboxItem }): ReactNode {
  const { t } = useTranslation();
  const again = useMutation({ mutationFn: () => retry(item) });
  return (
    <>
      <p className="wrap-anywhere line-clamp-4 whitespace-pre-line text-muted">{item.error}</p>
      <FormError>{again.error?.message}</FormError>
      <Actions item={item}>
        <AnswerButton keys={KEYS.retry} disabled={again.isPending || again.isSuccess} onClick={() => again.mutate()}>
          {t("common.retry")}
        </AnswerButton>
        <MendLink code={item.code} cause={item.cause} />
      </Actions>
    </>
  );
}

function Result({ item }: { item: InboxItem }): ReactNode {
  const { t } = useTranslation();
  const [isOpen, setOpen] = useState(false);
  const { kind, work, text, dispatchId } = item;
  return (
    <>
      <ResultText item={item} isOpen={isOpen} />
      <Actions item={item}>
        {kind === "review" && work && <ReviewOrOpenCard id={work.id} hasRun={!!dispatchId} />}
        {text && <ReadButton isOpen={isOpen} label={t("inbox.read")} onChange={setOpen} />}
      </Actions>
    </>
  );
}

function PlanEditor({ id }: { id: string }): ReactNode {
  const agents = useQuery(agentsQuery()).data ?? [];
  return (
    <QueryState query={useQuery(dispatchQuery(id))}>
      {(mission) => <PlanReview mission={mission} agents={agents} />}
    </QueryState>
  );
}

function Plan({ item, id }: { item: InboxItem; id: string }): ReactNode {
  const { t } = useTranslation();
  const [isOpen, setOpen] = useState(false);
  // A plan that the user has begun to edit must not be approved without those edits.
  const isEdited = useDraft(`plan/${id}`) !== undefined;
  const approve = useMutation({
    mutationFn: () => call(api.POST("/api/missions/{id}/approve", { params: { path: { id } }, body: {} })),
  });

  return (
    <>
      {isOpen || isEdited ? <PlanEditor id={id} /> : <Markdown text={item.text ?? ""} streaming={false} />}
      <FormError>{approve.error?.message}</FormError>
      <Actions item={item}>
        {!isOpen && !isEdited && (
          <AnswerButton
            keys={KEYS.accept}
            variant="attention"
            disabled={approve.isPending || approve.isSuccess}
            onClick={() => approve.mutate()}
          >
            {t("conductor.approve")}
          </AnswerButton>
        )}
        {!isEdited && <ReadButton isOpen={isOpen} label={t("inbox.editPlan")} onChange={setOpen} />}
      </Actions>
    </>
  );
}

function BudgetAlert({ item, budget }: { item: InboxItem; budget: Budget }): ReactNode {
  const { t } = useTranslation();
  const [isEditing, setEditing] = useState(false);
  const { unpricedModel } = item;
  return (
    <>
      <p className="text-muted">
        {unpricedModel ? t("budgets.untilPriced") : `${spentText(budget)} · ${t(`budgets.periods.${budget.period}`)}`}
      </p>
      <Actions item={item}>
        {unpricedModel ? (
          <MissingPriceActions model={unpricedModel} />
        ) : (
          <AdminsOnly>
            <AnswerButton keys={KEYS.raiseBudget} onClick={() => setEditing(true)}>
              {t("inbox.raise")}
            </AnswerButton>
          </AdminsOnly>
        )}
      </Actions>
      {isEditing && <BudgetDialog budget={budget} targets={[]} onClose={() => setEditing(false)} />}
    </>
  );
}

/** A suite's regression or a change that waits for review, which is settled on its own screen. */
function TestNews({ item, work }: { item: InboxItem; work: Schemas["Work"] }): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const isRegression = work.kind === "suite";
  return (
    <>
      {isRegression && <p className="text-muted">{t("inbox.regressedDetail")}</p>}
      <Actions item={item}>
        <Button onClick={() => navigate(workAddress(work))}>
          {t(isRegression ? "inbox.seeRegression" : "inbox.reviewChange")}
        </Button>
      </Actions>
    </>
  );
}

function FailedBackup({ item, work }: { item: InboxItem; work: Schemas["Work"] }): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  return (
    <>
      <p className="wrap-anywhere text-muted">{item.error}</p>
      <Actions item={item}>
        <Button onClick={() => navigate(workAddress(work))}>{t("backups.open")}</Button>
      </Actions>
    </>
  );
}

export function ItemBody({ item, isCurrent }: { item: InboxItem; isCurrent: boolean }): ReactNode {
  const { kind, approval, question, budget, work, text } = item;

  if (approval || question) {
    return (
      <>
        {text && (
          <SessionContext value={item.sessionKey}>
            <Markdown text={text} streaming={false} />
          </SessionContext>
        )}
        {approval && <ApprovalCard approval={approval} hasCursor={isCurrent} />}
        {question && <QuestionCard question={question} />}
      </>
    );
  }
  if (budget) return <BudgetAlert item={item} budget={budget} />;
  if (work?.kind === "suite" || work?.kind === "proposal") return <TestNews item={item} work={work} />;
  if (work?.kind === "backups") return <FailedBackup item={item} work={work} />;
  if (kind === "failure") return <Failure item={item} />;
  return kind === "review" && work?.kind === "mission" ? <Plan item={item} id={work.id} /> : <Result item={item} />;
}
