import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Markdown } from "~/components/markdown/Markdown";
import { Disclosure } from "~/components/ui/Disclosure";
import { ValueList } from "~/components/ui/ValueList";
import type { Schemas } from "~/lib/api/client";
import { formatDateTime } from "~/lib/format";

function ToolLine({ tool }: { tool: Schemas["SnapshotTool"] }): ReactNode {
  const { t } = useTranslation();
  const summary = (
    <span className="text-xs">
      <code>{tool.name}</code> {tool.failed && <span className="text-danger">{t("steps.states.failed")}</span>}
    </span>
  );
  if (tool.arguments === undefined) return <p className="text-muted">{summary}</p>;
  // It starts open, so that a preview hides nothing that the link gives away.
  return (
    <Disclosure summary={summary} startsOpen className="-mx-2">
      <ValueList value={tool.arguments} />
      {tool.result && <ValueList value={tool.result} />}
    </Disclosure>
  );
}

function TurnText({
  turn: { author, speaker, text, attachments, steers, replies },
}: {
  turn: Schemas["SnapshotTurn"];
}): ReactNode {
  return (
    <article className="grid grid-cols-1 gap-2">
      <div className="flex min-w-0 flex-col items-end gap-1 pl-8">
        {author && (text || !speaker) && <p className="text-muted text-xs">{author}</p>}
        {[...[text, ...steers].filter(Boolean).entries()].map(([number, message]) => (
          <p
            key={number}
            dir="auto"
            className="wrap-anywhere max-w-full whitespace-pre-wrap rounded-xl bg-card2 px-4 py-2 leading-relaxed"
          >
            {message}
          </p>
        ))}
        {attachments.length > 0 && (
          <p className="wrap-anywhere font-mono text-muted text-xs">{attachments.join(", ")}</p>
        )}
      </div>
      {speaker && <p className="font-medium">{speaker}</p>}
      {[...replies.entries()].map(([number, reply]) => (
        <div key={number} className="grid grid-cols-1 gap-1">
          {reply.text && <Markdown text={reply.text} streaming={false} />}
          {[...reply.tools.entries()].map(([index, tool]) => (
            <ToolLine key={index} tool={tool} />
          ))}
        </div>
      ))}
    </article>
  );
}

/** What a link shows. The preview and the public page are both this. */
export function SnapshotView({ snapshot }: { snapshot: Schemas["Snapshot"] }): ReactNode {
  const { t } = useTranslation();
  return (
    <div className="mx-auto grid w-full max-w-chat grid-cols-1 gap-6">
      <header>
        <h1 className="wrap-anywhere font-heading font-semibold text-xl">{snapshot.title}</h1>
        <p className="text-muted text-xs">{t("links.takenAt", { when: formatDateTime(snapshot.takenAt) })}</p>
      </header>
      {snapshot.hasEarlierTurns && <p className="text-muted">{t("links.cut")}</p>}
      {snapshot.turns.length === 0 && <p className="text-muted">{t("links.noTurns")}</p>}
      {[...snapshot.turns.entries()].map(([index, turn]) => (
        <TurnText key={index} turn={turn} />
      ))}
    </div>
  );
}
