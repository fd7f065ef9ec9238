import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { composerToFocus, getMessageDraft, setMessageDraft } from "~/features/chat/drafts";
import type { SlashCommand } from "~/features/chat/slashCommands";
import { withCommandNames } from "~/features/snippets/commandNames";
import { type Snippet, snippetsQuery } from "~/features/snippets/queries";
import { variablesIn } from "~/features/snippets/variables";
import { lazyComponent } from "~/lib/lazyComponent";

const FillSnippetDialog = lazyComponent(
  async () => (await import("~/features/snippets/FillSnippetDialog")).FillSnippetDialog,
);

/** The snippets as commands beside `others`, and the dialog to render while one asks for its variables. */
export function useSnippetCommands(
  chat: string,
  others: SlashCommand[],
): { commands: SlashCommand[]; dialog: ReactNode } {
  const snippets = useQuery(snippetsQuery).data ?? [];
  const [filling, setFilling] = useState<Snippet>();

  const insert = (text: string): void => {
    setMessageDraft(chat, { ...getMessageDraft(chat), text });
    composerToFocus.set(chat);
  };

  const taken = others.map(({ name }) => name);
  const commands = withCommandNames(snippets, taken).map(
    ([name, snippet]): SlashCommand => ({
      name,
      description: snippet.text.slice(0, 200),
      kind: "snippet",
      run: () => {
        if (variablesIn(snippet.text).length > 0) return setFilling(snippet);
        insert(snippet.text);
        return false;
      },
    }),
  );

  return {
    commands,
    dialog: filling && <FillSnippetDialog snippet={filling} onInsert={insert} onClose={() => setFilling(undefined)} />,
  };
}
