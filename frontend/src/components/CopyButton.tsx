import { Copy01Icon, Tick02Icon } from "@hugeicons/core-free-icons";
import i18next from "i18next";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { IconButton } from "./Button";
import { reportFailure } from "./Toasts";

/** Browsers give the clipboard only to localhost and HTTPS. Elsewhere, the old way still works. */
async function write(text: string): Promise<void> {
  if (isSecureContext) return navigator.clipboard.writeText(text);
  const fill = (copy: ClipboardEvent): void => {
    copy.clipboardData?.setData("text/plain", text);
    copy.preventDefault();
  };
  addEventListener("copy", fill);
  const isCopied = document.execCommand("copy");
  removeEventListener("copy", fill);
  if (!isCopied) throw new Error(location.origin);
}

/** False if it failed, which it has reported. */
export function copy(text: string): Promise<boolean> {
  return write(text).then(
    () => true,
    (error: Error) => {
      reportFailure(i18next.t("errors.copy"), error);
      return false;
    },
  );
}

export function CopyButton({ text, label }: { text: string; label: string }): ReactNode {
  const [{ t }, [copied, setCopied]] = [useTranslation(), useState(false)];
  const onClick = async (): Promise<void> => {
    setCopied(await copy(text));
    setTimeout(() => setCopied(false), 1500);
  };
  return (
    <IconButton icon={copied ? Tick02Icon : Copy01Icon} label={copied ? t("common.copied") : label} onClick={onClick} />
  );
}
