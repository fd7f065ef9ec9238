// The panel beside a chat that shows the session's context use, tool calls and events.

import { Cancel01Icon } from "@hugeicons/core-free-icons";
import { useInfiniteQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { IconButton } from "~/components/ui/Button";
import { Notice } from "~/components/ui/Notice";
import { Tabs } from "~/components/ui/Tabs";
import { AuditTrail } from "~/features/audit/AuditTrail";
import { ContextBar, describeContextUse, useContextUse } from "~/features/chat/ContextBar";
import { isTurnOpen, turnsQuery } from "~/features/chat/queries";
import { ToolRow } from "~/features/chat/ToolRow";
import type { Session } from "~/features/sessions/queries";
import { formatCompact, formatCount } from "~/lib/format";
import { revealHiddenChars } from "~/lib/hiddenChars";

const TOOL_GROUPS = {
  files: /^(read_file|write_file|patch|search_files)$/,
  memory: /^(memory|session_search)$/,
  skills: /^skills?_/,
};

export function Inspector({ session, onClose }: { session: Session; onClose: () => void }): ReactNode {
  const { t } = useTranslation();
  const context = useContextUse(session.key);
  const turns = useInfiniteQuery(turnsQuery(session.key)).data ?? [];

  const calls = turns.flatMap((turn) =>
    turn.replies.flatMap(({ number, tools }) =>
      tools.map((tool) => ({
        key: `${turn.run.id} ${number} ${tool.id}`,
        tool,
        isRunning: isTurnOpen(turn) && tool.result == null,
      })),
    ),
  );

  const list = (matches: (call: (typeof calls)[number]) => boolean, none: string): ReactNode => {
    const rows = calls
      .filter(matches)
      .map(({ key, tool, isRunning }) => (
        <ToolRow key={key} tool={tool} unfinished={isRunning ? "running" : "unknown"} />
      ));
    return rows.length > 0 ? rows.toReversed() : <p className="text-muted">{none}</p>;
  };

  const heading = (title: string): ReactNode => <h3 className="font-medium text-muted text-xs">{title}</h3>;
  const pending = turns.flatMap((turn) => turn.approvals.filter(({ status }) => status === "pending"));

  const questions = turns.flatMap((turn) => turn.questions.filter(({ status }) => status === "pending"));

  const activity = (
    <>
      {heading(t("debugger.pendingApprovals"))}
      {pending.map(({ id, action }) => (
        <Notice
          key={id}
          tone="info"
          title={t("sessions.states.waiting_for_input")}
          detail={revealHiddenChars(action)}
        />
      ))}
      {questions.map(({ id, question }) => (
        <Notice key={id} tone="info" title={t("steps.waits.question")} detail={question} />
      ))}
      {pending.length + questions.length === 0 && <p className="text-muted">{t("grants.empty")}</p>}
      {heading(t("debugger.pendingTools"))}
      {list(({ isRunning }) => isRunning, t("grants.empty"))}
      {heading(t("inspector.finished"))}
      {list(({ isRunning }) => !isRunning, t("grants.empty"))}
    </>
  );

  const ofKind = (kind: keyof typeof TOOL_GROUPS): ReactNode =>
    list(({ tool }) => TOOL_GROUPS[kind].test(tool.name), t(`inspector.none.${kind}`));

  const {
    promptTokens,
    completionTokens: output,
    cacheReadTokens: cacheRead,
    cacheWriteTokens: cacheWrite,
  } = session.usage;

  const tokens = [
    ["input", promptTokens - cacheRead - cacheWrite],
    ["output", output],
    ["cacheRead", cacheRead],
    ["cacheWrite", cacheWrite],
  ] as const;

  return (
    <aside
      aria-label={t("inspector.title")}
      className="flex w-88 max-w-full shrink-0 flex-col border-line-subtle border-l bg-panel max-xl:absolute max-xl:inset-y-0 max-xl:right-0 max-xl:shadow-3"
    >
      <div className="flex h-14 shrink-0 items-center justify-between border-header-line border-b pr-2 pl-4">
        <h2 className="font-heading font-semibold">{t("inspector.title")}</h2>
        <IconButton icon={Cancel01Icon} label={t("common.close")} onClick={onClose} />
      </div>
      <div className="relative min-h-0 overflow-y-auto">
        <div className="grid gap-2 p-3">
          {heading(t("context.title"))}
          {context && <ContextBar context={context} />}
          <p className="text-muted text-xs">{context ? describeContextUse(context) : t("context.unknown")}</p>
          <dl className="grid grid-cols-4 gap-2">
            {tokens.map(([kind, count]) => (
              <div key={kind}>
                <dt className="text-muted text-xs">{t(`prices.kinds.${kind}`)}</dt>
                <dd className="font-mono" title={formatCount(count)}>
                  {session.totalTokens === 0 ? "–" : formatCompact(count)}
                </dd>
              </div>
            ))}
          </dl>
        </div>
        <Tabs
          label={t("inspector.title")}
          tabs={{
            [t("inspector.tabs.activity")]: activity,
            [t("inspector.tabs.files")]: ofKind("files"),
            [t("inspector.tabs.memory")]: ofKind("memory"),
            [t("inspector.tabs.skills")]: ofKind("skills"),
            [t("inspector.tabs.logs")]: <AuditTrail filter={{ sessionKey: session.key, types: "*" }} />,
          }}
        />
      </div>
    </aside>
  );
}
