// A picture or file that a reply names. It is shown only if it is in the folder that the session's agent works in.

import { File01Icon } from "@hugeicons/core-free-icons";
import { type MouseEvent, type ReactNode, use, useState } from "react";
import { useTranslation } from "react-i18next";
import { Icon } from "~/components/ui/Icon";
import { DocumentContext, FileOpenerContext } from "./fileContexts";
import { withoutLine } from "./filePaths";
import { SessionContext } from "./Markdown";
import { sessionFileUrl, useFileType } from "./useFileType";

interface Props {
  path: string;
  /** In place of the file's name. */
  label?: string;
  /** Link to a picture instead of showing it. */
  asLink?: boolean;
  /** Shown while there is no such file. */
  children: ReactNode;
}

/** The file path in an `href`, or undefined if it points to another site or within the page. */
export function localPath(href: string): string | undefined {
  const path = withoutLine(href.replace(/^file:\/\/(?=\/)/, ""));
  if (!path || /^([a-z][\w+.-]*:|\/\/|[#?])/i.test(path)) return undefined;
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

function LinkedFile({
  href,
  sessionKey,
  path,
  label,
  asLink,
  children,
}: Props & { href: string; sessionKey?: string }): ReactNode {
  const { t } = useTranslation();
  const [isBroken, setBroken] = useState(false);
  const opener = use(FileOpenerContext);
  const type = useFileType(href, sessionKey);

  const open = (event: MouseEvent): void => {
    if (!opener) return;
    event.preventDefault();
    opener.open(path);
  };

  if (type === undefined) return children;
  if (type === null) {
    return (
      <span title={t("chat.noSuchFile")}>
        {children}
        {!asLink && <span className="text-muted"> {t("chat.notInWorkspace")}</span>}
      </span>
    );
  }
  const name = label || path.split("/").at(-1);

  return (
    <a href={href} download title={t(opener ? "viewers.open" : "chat.downloadFile", { path })} onClick={open}>
      {type.startsWith("image/") && !asLink && !isBroken ? (
        <img src={href} alt={name} onError={() => setBroken(true)} className="max-h-96 max-w-full rounded-lg border" />
      ) : (
        <>
          <Icon icon={File01Icon} size={14} className="mr-1 inline" />
          {name}
        </>
      )}
    </a>
  );
}

export function AgentFile(props: Props): ReactNode {
  const sessionKey = use(SessionContext);
  const locate = use(DocumentContext);
  const { path } = props;
  if (locate) return <LinkedFile {...props} {...locate(path)} />;
  if (!sessionKey) return props.children;
  return <LinkedFile {...props} sessionKey={sessionKey} href={sessionFileUrl(sessionKey, path)} />;
}
