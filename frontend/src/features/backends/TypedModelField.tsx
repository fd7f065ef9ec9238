import { type ReactNode, useId, useState } from "react";
import { useTranslation } from "react-i18next";
import { TextField } from "~/components/ui/Fields";

interface Props {
  /** Offered as the user types. */
  models: string[];
  /** The name is empty if the user typed none, or pressed Escape. */
  onDone: (model: string) => void;
}

/** Takes the place of the model picker while the user types a model's name. */
export function TypedModelField({ models, onDone }: Props): ReactNode {
  const { t } = useTranslation();
  const list = useId();
  const [name, setName] = useState("");

  return (
    <>
      <TextField
        autoFocus
        autoComplete="off"
        spellCheck={false}
        data-own-escape
        list={list}
        aria-label={t("chat.modelName")}
        placeholder={t("chat.modelName")}
        value={name}
        onChange={({ target }) => setName(target.value)}
        onBlur={() => {
          // The user may only have gone to another window, to look the name up.
          if (document.hasFocus()) onDone(name.trim());
        }}
        onKeyDown={(event) => {
          if (event.key !== "Enter" && event.key !== "Escape") return;
          event.preventDefault();
          onDone(event.key === "Enter" ? name.trim() : "");
        }}
        className="max-w-56 grow basis-32"
      />
      <datalist id={list}>
        {models.map((model) => (
          <option key={model} value={model} />
        ))}
      </datalist>
    </>
  );
}
