import { Copy01Icon, Tick02Icon } from "@hugeicons/core-free-icons";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { IconButton } from "./Button";
import { reportFailure } from "./Toasts";

/** Browsers give the clipboard only to localhost and HTTPS, so elsewhere there is no button. */
export function CopyButton({ text, label }: { text: string; label: string }): ReactNode {
  const { t } = useTranslation();
  const [copied, setCopied] = useState(false);
  const copy = (): void => {
    navigator.clipboard.writeText(text).then(
      () => {
        setCopied(true);
        setTimeout(() => setCopied(false), 1500);
      },
      (error: Error) => reportFailure(t("errors.copy"), error),
    );
  };
  if (!isSecureContext) return null;
  return (
    <IconButton icon={copied ? Tick02Icon : Copy01Icon} label={copied ? t("common.copied") : label} onClick={copy} />
  );
}
