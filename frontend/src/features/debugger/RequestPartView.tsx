import clsx from "clsx";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Disclosure } from "~/components/ui/Disclosure";
import { ValueList } from "~/components/ui/ValueList";
import type { Schemas } from "~/lib/api/client";
import { formatCount } from "~/lib/format";
import { isRecord, stringsIn } from "~/lib/json";
import { MessageBlocks } from "./MessageBlocks";
import { type Block, readMessage, readTools } from "./requestParts";
import { ToolDefinitions } from "./ToolDefinitions";

const ROLES = ["user", "assistant", "tool", "system", "developer"] as const;
const PREVIEW_LENGTH = 200;

function previewOf(block: Block): string {
  if ("text" in block) return block.text;
  if (block.kind === "call") return block.name;
  return "value" in block ? stringsIn(block.value).join(" · ") : "";
}

interface Props {
  part: Schemas["RequestPart"];
  /** Marks the part as one that the call before did not have. */
  isNew: boolean;
  isRaw: boolean;
  startsOpen: boolean;
}

/** One part of a model call: a line with its tokens, which opens to its content. */
export function RequestPartView({ part: { kind, content, tokens }, isNew, isRaw, startsOpen }: Props): ReactNode {
  const { t } = useTranslation();

  const read = (): { title: string; preview: string; body: ReactNode } => {
    const title = t(`modelCalls.parts.${kind}`);
    if (content == null) {
      return { title, preview: t("modelCalls.erased"), body: <p className="text-muted">{t("modelCalls.erased")}</p> };
    }
    if (kind === "settings") {
      const preview = isRecord(content) ? Object.keys(content).join(", ") : "";
      return { title, preview, body: <ValueList value={content} /> };
    }
    if (kind === "tools") {
      const tools = readTools(content);
      const preview = `${tools.length} · ${tools.map(({ name }) => name).join(", ")}`;
      return {
        title,
        preview,
        body: tools.length > 0 ? <ToolDefinitions tools={tools} /> : <ValueList value={content} />,
      };
    }
    const { role, blocks } = readMessage(content);
    const known = ROLES.find((name) => name === role);
    const speaker = known ? t(`modelCalls.roles.${known}`) : role;
    const preview = blocks.map(previewOf).join(" ");
    return { title: kind === "system" ? title : speaker, preview, body: <MessageBlocks blocks={blocks} /> };
  };

  const { title, preview, body } = read();

  const summary = (
    <>
      <span className="shrink-0 font-medium text-text text-xs">{title}</span>
      <span className="min-w-0 flex-1 truncate text-xs">{preview.slice(0, PREVIEW_LENGTH)}</span>
      {isNew && <span className="shrink-0 font-medium text-success text-xs">{t("modelCalls.new")}</span>}
      {tokens > 0 && (
        <span className="shrink-0 font-mono text-xs">
          {t("modelCalls.tokens", { count: tokens, tokens: formatCount(tokens) })}
        </span>
      )}
    </>
  );

  return (
    <Disclosure
      summary={summary}
      startsOpen={startsOpen}
      className={clsx("rounded-lg border bg-panel", isNew ? "border-success/50" : "border-line-subtle")}
    >
      {isRaw && content != null ? (
        <pre className="wrap-anywhere whitespace-pre-wrap text-xs leading-5">{JSON.stringify(content, null, 2)}</pre>
      ) : (
        body
      )}
    </Disclosure>
  );
}
