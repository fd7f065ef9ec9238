import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog } from "~/components/ui/Dialog";
import { Labelled, TextArea } from "~/components/ui/Fields";
import { useForm } from "~/lib/form";
import { hasKeyboard } from "~/lib/shortcuts";
import type { Snippet } from "./queries";
import { filledIn, variablesIn } from "./variables";

interface Props {
  snippet: Snippet;
  onInsert: (text: string) => void;
  onClose: () => void;
}

/** The prefix keeps a variable such as `constructor` apart from what every object has. */
const fieldOf = (name: string): string => `value of ${name}`;

/** Asks for each of a snippet's variables, and shows the text that they make. */
export function FillSnippetDialog({ snippet, onInsert, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const names = variablesIn(snippet.text);

  const form = useForm<Record<string, string>, void>({
    draft: `snippet/values/${snippet.id}`,
    saved: Object.fromEntries(names.map((name) => [fieldOf(name), ""])),
    save: async ({ values }) => onInsert(filledIn(snippet.text, (name) => values[fieldOf(name)] ?? "")),
    onSaved: onClose,
  });

  return (
    <FormDialog label={snippet.name} action={t("snippets.insert")} form={form} onClose={onClose}>
      {names.map((name, index) => (
        <Labelled key={name} label={name}>
          <TextArea
            name={fieldOf(name)}
            rows={1}
            dir="auto"
            className="field-sizing-content max-h-40 resize-none"
            onKeyDown={(event) => {
              if (event.key !== "Enter" || event.shiftKey || event.ctrlKey || event.metaKey || !hasKeyboard()) return;
              event.preventDefault();
              const next = event.currentTarget.form?.querySelectorAll("textarea")[index + 1];
              if (next) next.focus();
              else form.submit();
            }}
            {...form.bind(fieldOf(name))}
          />
        </Labelled>
      ))}
      <p dir="auto" className="wrap-anywhere line-clamp-12 whitespace-pre-wrap border-l-2 pl-3 text-muted">
        {filledIn(snippet.text, (name) => form.values[fieldOf(name)] || `{{${name}}}`)}
      </p>
    </FormDialog>
  );
}
