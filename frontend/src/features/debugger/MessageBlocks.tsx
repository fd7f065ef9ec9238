import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { ValueList } from "~/components/ui/ValueList";
import { revealHiddenChars } from "~/lib/hiddenChars";
import type { Block } from "./requestParts";

function BlockView({ block }: { block: Block }): ReactNode {
  const { t } = useTranslation();
  switch (block.kind) {
    case "text":
      return <p className="wrap-anywhere whitespace-pre-wrap leading-relaxed">{revealHiddenChars(block.text)}</p>;
    case "reasoning":
      return (
        <p className="wrap-anywhere whitespace-pre-wrap border-l-2 pl-3 text-muted">
          <span className="block font-medium text-xs">{t("chat.reasoning")}</span>
          {revealHiddenChars(block.text) || t("modelCalls.hiddenReasoning")}
        </p>
      );
    case "call":
      return (
        <div className="grid grid-cols-1 gap-1 border-l-2 pl-3">
          <p className="font-medium text-xs">{t("modelCalls.calls", { tool: block.name })}</p>
          <ValueList value={block.value} />
        </div>
      );
    case "image":
      return <p className="text-muted">{t("modelCalls.image")}</p>;
    default:
      return <ValueList value={block.value} />;
  }
}

/** The content of a message to the model. Text is not rendered as Markdown, so that it reads exactly as it was sent. */
export function MessageBlocks({ blocks }: { blocks: Block[] }): ReactNode {
  return [...blocks.entries()].map(([index, block]) => <BlockView key={index} block={block} />);
}
