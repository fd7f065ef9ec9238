import { BubbleChatIcon, PencilEdit01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Markdown } from "~/components/markdown/Markdown";
import { TextWithWikilinks, Wikilink } from "~/components/markdown/Wikilinks";
import { Button } from "~/components/ui/Button";
import { Notice } from "~/components/ui/Notice";
import { QueryState } from "~/components/ui/QueryState";
import { formatDateTime } from "~/lib/format";
import { WikilinkContext } from "~/lib/wikilinks";
import { MEMORY_PREFIX, pageQuery } from "./queries";

const FIELDS = ["type", "domain", "status", "tags", "created", "updated"] as const;

interface Props {
  profile?: string;
  path: string;
  onOpen: (path: string) => void;
  onEdit: () => void;
  /** Starts a chat with the page attached as a file. */
  onChat: (title: string, page: File) => void;
}

export function PageView({ profile, path, onOpen: open, onEdit, onChat }: Props): ReactNode {
  const { t } = useTranslation();

  const linked = (title: string, targets: string[]): ReactNode =>
    targets.length > 0 && (
      <section
        aria-label={title}
        className="wrap-anywhere flex flex-wrap gap-x-4 gap-y-1 border-line-subtle border-t pt-3"
      >
        <h3 className="w-full text-muted">{title}</h3>
        {targets.map((target) => (
          <Wikilink key={target} target={target}>
            {target.replace(MEMORY_PREFIX, "").replace(/(\.md)?(#.*)?$/i, "")}
          </Wikilink>
        ))}
      </section>
    );

  return (
    <QueryState query={useQuery(pageQuery(profile, path))}>
      {({ page, content, links, backlinks }) => (
        <WikilinkContext value={{ links: [...links, ...backlinks.map((path) => ({ target: path, path }))], open }}>
          <article className="grid grid-cols-1 content-start gap-3 overflow-y-auto p-4">
            <div className="flex flex-wrap items-center gap-2">
              <h2 className="wrap-anywhere min-w-32 flex-1 font-heading font-semibold text-lg">{page.title}</h2>
              {!path.startsWith(MEMORY_PREFIX) && (
                <Button icon={PencilEdit01Icon} onClick={onEdit}>
                  {t("editor.edit")}
                </Button>
              )}
              <Button
                icon={BubbleChatIcon}
                onClick={() =>
                  onChat(
                    page.title,
                    new File([content], `${page.title.replaceAll("/", " ")}.md`, { type: "text/markdown" }),
                  )
                }
              >
                {t("knowledge.chat")}
              </Button>
            </div>
            {page.problem && <Notice tone="error" title={t("knowledge.problem")} detail={page.problem} />}
            {page.summary && (
              <p className="wrap-anywhere text-muted">
                <TextWithWikilinks text={page.summary} />
              </p>
            )}
            <dl className="wrap-anywhere flex flex-wrap gap-x-5 gap-y-1 text-xs">
              {FIELDS.map((field) => {
                const value = [page[field]].flat().join(", ");
                return (
                  value && (
                    <div key={field} className="flex gap-2">
                      <dt className="shrink-0 text-muted">{t(`knowledge.fields.${field}`)}</dt>
                      <dd>{value === page.modified ? formatDateTime(value) : <TextWithWikilinks text={value} />}</dd>
                    </div>
                  )
                );
              })}
            </dl>
            <div className="max-w-chat">
              <Markdown text={content} streaming={false} />
            </div>
            {linked(t("knowledge.links"), [
              ...new Map(links.map(({ target, path }) => [path ?? target, target])).values(),
            ])}
            {linked(t("knowledge.backlinks"), backlinks)}
          </article>
        </WikilinkContext>
      )}
    </QueryState>
  );
}
