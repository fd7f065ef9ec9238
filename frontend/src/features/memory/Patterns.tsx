import { Cancel01Icon, Delete02Icon, Idea01Icon } from "@hugeicons/core-free-icons";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { IconButton } from "~/components/ui/Button";
import { Card } from "~/components/ui/Card";
import { EmptyState } from "~/components/ui/EmptyState";
import { FormError, Select } from "~/components/ui/Fields";
import { QueryState } from "~/components/ui/QueryState";
import { SearchField } from "~/components/ui/SearchField";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { api, call, type Schemas } from "~/lib/api/client";
import { formatCount } from "~/lib/format";
import { PATTERN_KINDS } from "./PatternDialog";
import { patternsQuery } from "./queries";

export interface SessionWithPatterns {
  key: string;
  title: string;
  patterns: string[];
}

function PatternSessions({ id, sessions }: { id: string; sessions: SessionWithPatterns[] }): ReactNode {
  const { t } = useTranslation();

  const change = useMutation({
    mutationFn: ([key, method]: [string, "put" | "delete"]) =>
      call(api.request(method, "/api/sessions/{key}/patterns/{id}", { params: { path: { key, id } } })),
  });

  const others = sessions.filter(({ patterns }) => !patterns.includes(id));

  return (
    <div className="mt-2 flex flex-wrap items-center gap-2">
      {sessions
        .filter(({ patterns }) => patterns.includes(id))
        .map(({ key, title }) => (
          <span key={key} className="flex max-w-64 items-center rounded-lg border pl-2">
            <Link to="/chat/$sessionKey" params={{ sessionKey: key }} className="truncate hover:underline">
              {title}
            </Link>
            <IconButton
              icon={Cancel01Icon}
              label={t("patterns.withdraw", { title })}
              onClick={() => change.mutate([key, "delete"])}
            />
          </span>
        ))}
      <Select
        aria-label={t("patterns.apply")}
        value=""
        disabled={others.length === 0}
        className="max-w-56"
        onChange={({ target }) => change.mutate([target.value, "put"])}
      >
        <option value="">{t("patterns.apply")}</option>
        {others.map(({ key, title }) => (
          <option key={key} value={key}>
            {title}
          </option>
        ))}
      </Select>
      <FormError>{change.error?.message}</FormError>
    </div>
  );
}

export function Patterns({
  profile,
  sessions,
  add,
}: {
  profile?: string;
  sessions: SessionWithPatterns[];
  add: ReactNode;
}): ReactNode {
  const { t } = useTranslation();
  const [searchText, setSearchText] = useState("");
  const [deleting, setDeleting] = useState<string>();

  const section = (kind: Schemas["PatternKind"], all: Schemas["Pattern"][]): ReactNode => {
    const found = all.filter(
      (pattern) => pattern.kind === kind && pattern.text.toLowerCase().includes(searchText.toLowerCase()),
    );

    return (
      <section key={kind} className="grid grid-cols-1 gap-2">
        <SectionHeader title={t(`patterns.all.${kind}`)} subtitle={t(`patterns.about.${kind}`)} />
        {found.length === 0 && <p className="text-muted">{t(searchText ? "palette.empty" : "patterns.none")}</p>}
        {found.map(({ id, text }) => (
          <Card key={id} role="article">
            <div className="flex gap-2">
              <p className="wrap-anywhere min-w-0 flex-1 self-center whitespace-pre-wrap">{text}</p>
              <IconButton icon={Delete02Icon} label={t("common.delete")} onClick={() => setDeleting(id)} />
            </div>
            {kind === "pattern" && <PatternSessions id={id} sessions={sessions} />}
          </Card>
        ))}
      </section>
    );
  };

  return (
    <QueryState query={useQuery(patternsQuery(profile))}>
      {({ patterns, used, limit }) =>
        patterns.length === 0 ? (
          <EmptyState
            icon={Idea01Icon}
            title={t("patterns.empty")}
            description={t("patterns.emptyDetail")}
            action={add}
          />
        ) : (
          <>
            <div className="flex flex-wrap items-center justify-between gap-2">
              <SearchField label={t("patterns.search")} value={searchText} onChange={setSearchText} />
              <p className="text-muted">{t("patterns.room", { used: formatCount(used), limit: formatCount(limit) })}</p>
            </div>
            {PATTERN_KINDS.map((kind) => section(kind, patterns))}
            {deleting && (
              <ConfirmDialog
                label={t("patterns.delete")}
                action={t("common.delete")}
                effect={t("memory.deleteEffect")}
                run={() =>
                  call(api.DELETE("/api/patterns/{id}", { params: { path: { id: deleting }, query: { profile } } }))
                }
                onClose={() => setDeleting(undefined)}
              />
            )}
          </>
        )
      }
    </QueryState>
  );
}
