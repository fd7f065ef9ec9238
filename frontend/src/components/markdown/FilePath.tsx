import { type ReactNode, use, useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { FileOpenerContext } from "./fileContexts";
import { sessionFileUrl, useFileType } from "./useFileType";

/** While a path is streaming, looking it up waits for a pause of this length. */
const SETTLE_MS = 150;

interface Props {
  path: string;
  children: ReactNode;
}

function PathButton({
  path,
  children,
  sessionKey,
  open,
}: Props & { sessionKey: string; open: (path: string) => void }): ReactNode {
  const { t } = useTranslation();
  const [settled, setSettled] = useState<string>();
  const type = useFileType(sessionFileUrl(sessionKey, path), sessionKey, settled === path);

  useEffect(() => {
    const timer = setTimeout(() => setSettled(path), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [path]);

  if (!type) return children;
  return (
    <button
      type="button"
      title={t("viewers.open", { path })}
      className="wrap-anywhere select-text text-left text-link underline underline-offset-2"
      onClick={() => open(path)}
    >
      {children}
    </button>
  );
}

/** Makes its children open a file, if the chat's folder has that file. */
export function FilePath(props: Props): ReactNode {
  const opener = use(FileOpenerContext);
  return opener ? <PathButton {...opener} {...props} /> : props.children;
}
