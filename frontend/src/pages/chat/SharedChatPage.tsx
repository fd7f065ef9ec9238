import { Unlink01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { useLocation } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useEffect } from "react";
import { useTranslation } from "react-i18next";
import { EmptyState } from "~/components/ui/EmptyState";
import { QueryState } from "~/components/ui/QueryState";
import { SnapshotView } from "~/features/sharing/SnapshotView";
import { api, call, hasStatus } from "~/lib/api/client";
import { formatDateTime } from "~/lib/format";

/** What a read-only link opens. It needs no account. */
export function SharedChatPage(): ReactNode {
  const { t } = useTranslation();
  const hash = useLocation({ select: ({ hash }) => hash });
  const query = useQuery({
    queryKey: ["shared chat", hash],
    queryFn: () => call(api.POST("/api/shared", { body: { token: hash } })),
  });
  const title = query.data?.title;
  useEffect(() => {
    document.title = [title, t("product")].filter(Boolean).join(" · ");
  }, [title, t]);

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <main tabIndex={0} className="relative flex h-full flex-col gap-8 overflow-y-auto p-4 -outline-offset-2 sm:p-8">
      {hasStatus(query.error, 404) ? (
        <EmptyState icon={Unlink01Icon} title={t("links.gone")} description={t("links.goneDetail")} />
      ) : (
        <QueryState query={query}>
          {(snapshot) => (
            <>
              <SnapshotView snapshot={snapshot} />
              {snapshot.expiresAt && (
                <p className="text-center text-muted text-xs">
                  {t("product")} · {t("links.expires", { when: formatDateTime(snapshot.expiresAt) })}
                </p>
              )}
            </>
          )}
        </QueryState>
      )}
    </main>
  );
}
