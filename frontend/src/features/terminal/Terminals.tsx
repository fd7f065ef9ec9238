import { Add01Icon, Cancel01Icon, ComputerTerminal01Icon } from "@hugeicons/core-free-icons";
import { useMutation, useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { lazy, type ReactNode, Suspense, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button, IconButton } from "~/components/Button";
import { ConfirmDialog } from "~/components/ConfirmDialog";
import { EmptyState } from "~/components/EmptyState";
import { Loaded, Skeleton } from "~/components/Loaded";
import { reportFailure } from "~/components/Toasts";
import { api, call } from "~/lib/api";
import { following, refresh } from "~/lib/queries";
import { recall, remember } from "~/lib/remembered";
import { SHORTCUTS, useShortcut } from "~/lib/shortcuts";

// The terminal measures its font once, so that must be there first.
const Screen = lazy(
  async () => (await Promise.all([import("./Screen"), document.fonts.load('13px "JetBrains Mono Variable"')]))[0],
);
const KEY = ["terminals"];

/** The server's terminals, as tabs. `trailing` ends their row. */
export function Terminals({ trailing }: { trailing?: ReactNode }): ReactNode {
  const [{ t }, [chosen, setChosen], [closing, setClosing]] = [
    useTranslation(),
    useState(recall("terminal")),
    useState<string>(),
  ];
  const query = useQuery({
    queryKey: KEY,
    queryFn: async () => (await call(api.GET("/api/terminals"))).terminals,
    meta: following("terminal."),
  });
  const choose = (id: string): void => {
    remember("terminal", id);
    setChosen(id);
  };
  const open = useMutation({
    mutationFn: () => call(api.POST("/api/terminals", { body: {} })),
    onSuccess: ({ terminal }) => refresh(KEY).then(() => choose(terminal.id)),
    onError: (error) => reportFailure(t("terminal.notOpened"), error),
  });
  useShortcut(SHORTCUTS.terminal.newTerminal, () => open.mutate());
  const all = query.data ?? [];
  const current = (all.find(({ id }) => id === chosen) ?? all.at(-1))?.id;
  const add = (
    <Button look="primary" disabled={open.isPending} onClick={() => open.mutate()}>
      {t("terminal.new")}
    </Button>
  );
  return (
    <div className="flex min-h-0 min-w-0 flex-1 flex-col">
      <div className="flex shrink-0 items-center gap-1 overflow-x-auto border-line-subtle border-b p-1">
        {all.map(({ id, command }, place) => {
          const name = command[0] ?? t("terminal.numbered", { number: place + 1 });
          return (
            <div
              key={id}
              className={clsx("flex shrink-0 items-center rounded-lg", id === current ? "bg-active" : "text-muted")}
            >
              <button
                type="button"
                aria-current={id === current || undefined}
                className="h-8 max-w-40 truncate pl-3"
                onClick={() => choose(id)}
              >
                {name}
              </button>
              <IconButton
                icon={Cancel01Icon}
                label={t("terminal.closeNamed", { name })}
                onClick={() => setClosing(id)}
              />
            </div>
          );
        })}
        <IconButton
          icon={Add01Icon}
          label={t("terminal.newTab")}
          disabled={open.isPending}
          onClick={() => open.mutate()}
        />
        <span className="flex-1" />
        {trailing}
      </div>
      <Loaded query={query}>
        {() =>
          current ? (
            <Suspense fallback={<Skeleton />}>
              <Screen key={current} id={current} />
            </Suspense>
          ) : (
            <EmptyState
              icon={ComputerTerminal01Icon}
              title={t("terminal.empty")}
              description={t("terminal.emptyDetail")}
              action={add}
            />
          )
        }
      </Loaded>
      {closing && (
        <ConfirmDialog
          label={t("terminal.close")}
          action={t("common.close")}
          effect={t("terminal.closeEffect")}
          run={() => call(api.POST("/api/terminal-close", { body: { sessionId: closing } })).then(() => refresh(KEY))}
          onClose={() => setClosing(undefined)}
        />
      )}
    </div>
  );
}
