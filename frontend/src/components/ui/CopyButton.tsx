import { Copy01Icon, Tick02Icon } from "@hugeicons/core-free-icons";
import i18next from "i18next";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { IconButton } from "./Button";
import { reportFailure } from "./Toasts";

/** The clipboard API exists only on localhost and over HTTPS. Elsewhere this falls back to `execCommand`. */
async function writeClipboard(text: string): Promise<void> {
  if (isSecureContext) return navigator.clipboard.writeText(text);
  const fill = (event: ClipboardEvent): void => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  addEventListener("copy", fill);
  const isCopied = document.execCommand("copy");
  removeEventListener("copy", fill);
  if (!isCopied) throw new Error(location.origin);
}

/** On failure, shows a toast and returns false. */
export function copy(text: string): Promise<boolean> {
  return writeClipboard(text).then(
    () => true,
    (error: Error) => {
      reportFailure(i18next.t("errors.copy"), error);
      return false;
    },
  );
}

export function CopyButton({ text, label }: { text: string; label: string }): ReactNode {
  const { t } = useTranslation();
  const [copied, setCopied] = useState(false);
  const onClick = async (): Promise<void> => {
    setCopied(await copy(text));
    setTimeout(() => setCopied(false), 1500);
  };
  return (
    <IconButton icon={copied ? Tick02Icon : Copy01Icon} label={copied ? t("common.copied") : label} onClick={onClick} />
  );
}
