import { PinIcon, PinOffIcon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { IconButton } from "~/components/ui/Button";
import { Select } from "~/components/ui/Fields";
import { setPreferences, usePreferences } from "~/lib/preferences";
import { SHORTCUTS, useShortcut } from "~/lib/shortcuts";
import { backendsQuery, DEFAULT_BACKEND } from "./queries";
import { TypedModelField } from "./TypedModelField";

const SELECT_CLASSES = "grow basis-20 border-transparent text-muted max-sm:px-0 hover:border-line";

/** The value of the option that asks for a typed name. No model is named with a space. */
const ANOTHER_MODEL = " ";

interface Props {
  /** `backend` and `model` are empty for the default. */
  backend: string;
  model: string;
  /** The model that is used when none is chosen, if known. */
  defaultModel: string;
  onChange: (choice: { backendOverride?: string; model: string }) => void;
}

export function ModelPicker({ backend, model, defaultModel, onChange }: Props): ReactNode {
  const { t } = useTranslation();
  const backends = useQuery(backendsQuery).data ?? [];
  const field = useRef<HTMLSelectElement>(null);
  const id = backend || DEFAULT_BACKEND;
  const chosen = backends.find((known) => known.id === id);
  const pinned = usePreferences().pinnedModels.split("\n").filter(Boolean);
  // The session's model stays in the list even if the backend is down or no longer offers it.
  const models = [...new Set([...(chosen?.models ?? []), model].filter(Boolean))];
  const options = (arePinned: boolean): ReactNode[] =>
    models.filter((name) => pinned.includes(name) === arePinned).map((name) => <option key={name}>{name}</option>);
  const isPinned = pinned.includes(model);

  const [typing, setTyping] = useState<"now" | "done">();

  useEffect(() => {
    if (typing === "done" && document.activeElement === document.body) field.current?.focus();
  }, [typing]);

  const onTyped = (typed: string): void => {
    setTyping("done");
    if (typed) onChange({ model: typed });
  };

  useShortcut(SHORTCUTS.chat.model, () => {
    field.current?.focus();
    field.current?.showPicker?.();
  });

  return (
    <>
      {(backends.length > 1 || id !== DEFAULT_BACKEND) && (
        <Select
          aria-label={t("backends.one")}
          value={id}
          onChange={({ target }) => onChange({ backendOverride: target.value, model: "" })}
          className={`max-w-32 ${SELECT_CLASSES}`}
        >
          {!chosen && <option disabled>{id}</option>}
          {backends.map(({ id, selectable }) => (
            <option key={id} value={id} disabled={!selectable}>
              {selectable ? id : t("backends.away", { id })}
            </option>
          ))}
        </Select>
      )}
      {typing === "now" ? (
        <TypedModelField models={models} onDone={onTyped} />
      ) : (
        <Select
          ref={field}
          aria-label={t("chat.model")}
          value={model}
          onChange={({ target }) =>
            target.value === ANOTHER_MODEL ? setTyping("now") : onChange({ model: target.value })
          }
          className={`max-w-48 ${SELECT_CLASSES}`}
        >
          {options(true).length > 0 && <optgroup label={t("sessions.pinned")}>{options(true)}</optgroup>}
          <option value="">
            {defaultModel ? t("chat.namedDefault", { model: defaultModel }) : t("chat.defaultModel")}
          </option>
          {options(false)}
          {chosen?.capabilities.gate && <option value={ANOTHER_MODEL}>{t("chat.anotherModel")}</option>}
        </Select>
      )}
      {model && (
        <IconButton
          icon={isPinned ? PinOffIcon : PinIcon}
          label={t(isPinned ? "chat.unpinModel" : "chat.pinModel")}
          onClick={() =>
            setPreferences({
              pinnedModels: (isPinned ? pinned.filter((name) => name !== model) : [...pinned, model]).join("\n"),
            })
          }
        />
      )}
    </>
  );
}
