import { Cancel01Icon, Delete02Icon, Idea01Icon } from "@hugeicons/core-free-icons";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { IconButton } from "~/components/Button";
import { Card } from "~/components/Card";
import { Choices } from "~/components/Choices";
import { ConfirmDialog } from "~/components/ConfirmDialog";
import { FormDialog } from "~/components/Dialog";
import { EmptyState } from "~/components/EmptyState";
import { FormError, Labelled, Select, TextArea } from "~/components/Fields";
import { Loaded } from "~/components/Loaded";
import { SearchField } from "~/components/SearchField";
import { SectionHeader } from "~/components/SectionHeader";
import { api, call, type Schemas } from "~/lib/api";
import { useForm } from "~/lib/form";
import { formatCount } from "~/lib/format";
import { patternsQuery } from "./queries";

const KINDS = ["correction", "pattern"] as const;

export function PatternDialog({ profile, onClose }: { profile?: string; onClose: () => void }): ReactNode {
  const form = useForm({
    draft: `pattern/${profile ?? ""}`,
    saved: { kind: "correction" as Schemas["PatternKind"], text: "" },
    save: ({ values: body, headers }) =>
      call(api.POST("/api/patterns", { params: { query: { profile } }, headers, body })),
    onSaved: onClose,
  });
  const [{ t }, { kind }] = [useTranslation(), form.values];
  return (
    <FormDialog label={t("patterns.new")} action={t("common.save")} form={form} onClose={onClose}>
      <Choices
        label={t("patterns.kind")}
        choices={KINDS.map((kind) => [kind, t(`patterns.one.${kind}`)] as const)}
        value={kind}
        onChange={(kind) => form.set({ kind })}
      />
      <p className="text-muted">{t(`patterns.about.${kind}`)}</p>
      <Labelled label={t("patterns.text")}>
        <TextArea rows={5} required {...form.bind("text")} />
      </Labelled>
    </FormDialog>
  );
}

export interface Conversation {
  key: string;
  title: string;
  patterns: string[];
}

function Applied({ id, sessions }: { id: string; sessions: Conversation[] }): ReactNode {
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
  sessions: Conversation[];
  add: ReactNode;
}): ReactNode {
  const [{ t }, [words, setWords], [deleting, setDeleting]] = [useTranslation(), useState(""), useState<string>()];
  const section = (kind: Schemas["PatternKind"], all: Schemas["Pattern"][]): ReactNode => {
    const found = all.filter(
      (pattern) => pattern.kind === kind && pattern.text.toLowerCase().includes(words.toLowerCase()),
    );
    return (
      <section key={kind} className="grid grid-cols-1 gap-2">
        <SectionHeader title={t(`patterns.all.${kind}`)} subtitle={t(`patterns.about.${kind}`)} />
        {found.length === 0 && <p className="text-muted">{t(words ? "palette.empty" : "patterns.none")}</p>}
        {found.map(({ id, text }) => (
          <Card key={id} role="article">
            <div className="flex gap-2">
              <p className="wrap-anywhere min-w-0 flex-1 self-center whitespace-pre-wrap">{text}</p>
              <IconButton icon={Delete02Icon} label={t("common.delete")} onClick={() => setDeleting(id)} />
            </div>
            {kind === "pattern" && <Applied id={id} sessions={sessions} />}
          </Card>
        ))}
      </section>
    );
  };
  return (
    <Loaded query={useQuery(patternsQuery(profile))}>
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
              <SearchField label={t("patterns.search")} value={words} onChange={setWords} />
              <p className="text-muted">{t("patterns.room", { used: formatCount(used), limit: formatCount(limit) })}</p>
            </div>
            {KINDS.map((kind) => section(kind, patterns))}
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
    </Loaded>
  );
}
