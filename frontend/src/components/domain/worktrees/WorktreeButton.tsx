import { GitBranchIcon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { lazy, type ReactNode, Suspense, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { useAsOf } from "~/lib/asOf";
import { chatWorktreeQuery } from "./queries";

const WorktreeDialog = lazy(async () => ({ default: (await import("./WorktreeDialog")).WorktreeDialog }));

/** Opens a worktree's review. With `isCompact`, a narrow window shows only its icon. */
export function WorktreeButton({ id, isCompact }: { id: string; isCompact?: boolean }): ReactNode {
  const { t } = useTranslation();
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button icon={GitBranchIcon} className="text-text" title={t("worktrees.review")} onClick={() => setOpen(true)}>
        <span className={clsx(isCompact && "max-xl:sr-only")}>{t("worktrees.review")}</span>
      </Button>
      <Suspense>{isOpen && <WorktreeDialog id={id} onClose={() => setOpen(false)} />}</Suspense>
    </>
  );
}

/** It shows nothing if the chat has no worktree. */
export function ChatWorktreeButton({ sessionKey }: { sessionKey: string }): ReactNode {
  const id = useQuery(chatWorktreeQuery(sessionKey, useAsOf())).data;
  return id && <WorktreeButton id={id} />;
}
