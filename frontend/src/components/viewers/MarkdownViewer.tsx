import type { ReactNode } from "react";
import { DocumentContext } from "~/components/markdown/fileContexts";
import { MAX_PARSED_LENGTH, Markdown } from "~/components/markdown/Markdown";
import { QueryState } from "~/components/ui/QueryState";
import { decodeText } from "./decodeText";
import { downloadUrl, fetchBytes, fetchPreviewUrl, parentOf, type ViewedFile } from "./folderFiles";
import { SourceText } from "./TextViewer";
import { useForFile } from "./useContent";
import { ViewerScroller } from "./ViewerParts";

/** The path in the folder that a document's link names. It cannot climb out of the folder. */
function linkedPath(document: string, link: string): string {
  const parts: string[] = [];
  for (const part of `${link.startsWith("/") ? "" : parentOf(document)}/${link.replace(/#.*/, "")}`.split("/")) {
    if (part === "..") parts.pop();
    else if (part && part !== ".") parts.push(part);
  }
  return parts.join("/");
}

export default function MarkdownViewer({ file }: { file: ViewedFile }): ReactNode {
  const query = useForFile(file, async (signal) => {
    const [bytes, url] = await Promise.all([
      fetchBytes(file, signal),
      file.at === undefined ? fetchPreviewUrl(file) : undefined,
    ]);
    const folderUrl = url?.split("/").slice(0, -file.path.split("/").length).join("/");
    const locate = (link: string) => {
      const path = linkedPath(file.path, link);
      const escaped = path.split("/").map(encodeURIComponent).join("/");
      return { path, href: folderUrl ? `${folderUrl}/${escaped}` : downloadUrl({ ...file, path }) };
    };
    return { text: decodeText(bytes), locate };
  });

  return (
    <QueryState query={query}>
      {({ text, locate }) =>
        text.length > MAX_PARSED_LENGTH ? (
          <SourceText path={file.path} text={text} />
        ) : (
          <ViewerScroller>
            <div className="mx-auto max-w-chat p-4">
              <DocumentContext value={locate}>
                <Markdown text={text} streaming={false} />
              </DocumentContext>
            </div>
          </ViewerScroller>
        )
      }
    </QueryState>
  );
}
