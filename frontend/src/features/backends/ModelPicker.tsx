import { ArrowDown01Icon } from "@hugeicons/core-free-icons";
import { type ReactNode, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { Icon } from "~/components/ui/Icon";
import { lazyComponent } from "~/lib/lazyComponent";
import { SHORTCUTS, useShortcut } from "~/lib/shortcuts";
import type { ModelChoice } from "./ModelMenu";
import { DEFAULT_BACKEND } from "./queries";

const ModelMenu = lazyComponent(async () => (await import("./ModelMenu")).ModelMenu);

/** Names a chat's model, and opens the list of backends and models. */
export function ModelPicker(props: ModelChoice): ReactNode {
  const { t } = useTranslation();
  const button = useRef<HTMLButtonElement>(null);
  const [anchor, setAnchor] = useState<HTMLElement | null>(null);
  const { backend, model, defaultModel } = props;
  const name =
    [backend !== DEFAULT_BACKEND && backend, model || defaultModel].filter(Boolean).join(" · ") ||
    t("chat.defaultModel");

  const change: ModelChoice["onChange"] = (choice) => {
    if (choice.backendOverride || choice.model !== model) props.onChange(choice);
  };

  useShortcut(SHORTCUTS.chat.model, () => setAnchor(button.current));

  return (
    <>
      <button
        ref={button}
        type="button"
        aria-haspopup="dialog"
        aria-expanded={!!anchor}
        aria-label={t("models.current", { name })}
        title={name}
        onClick={() => setAnchor(anchor ? null : button.current)}
        className="flex h-8 pointer-coarse:h-10 min-w-8 max-w-64 items-center gap-1 rounded-lg @max-md:px-1 px-2 text-muted hover:bg-hover"
      >
        <span className="truncate">{name}</span>
        <Icon icon={ArrowDown01Icon} size={14} />
      </button>
      {anchor && <ModelMenu {...props} onChange={change} anchor={anchor} onClose={() => setAnchor(null)} />}
    </>
  );
}
