// A picture or file that a reply names. It is shown only if it is in the folder that the session's agent works in.

import { File01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, use, useState } from "react";
import { useTranslation } from "react-i18next";
import { Icon } from "~/components/ui/Icon";
import { studioUrl } from "~/lib/api/client";
import { SessionContext } from "./Markdown";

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
  const path = href.replace(/^file:\/\/(?=\/)/, "");
  if (!path || /^([a-z][\w+.-]*:|\/\/|[#?])/i.test(path)) return undefined;
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

function SessionFile({ sessionKey, path, label, asLink, children }: Props & { sessionKey: string }): ReactNode {
  const { t } = useTranslation();
  const [isBroken, setBroken] = useState(false);
  const href = studioUrl(`api/sessions/${encodeURIComponent(sessionKey)}/file?${new URLSearchParams({ path })}`);

  const { data: type } = useQuery({
    queryKey: ["agent-file", href],
    queryFn: async () => {
      const reply = await fetch(href, { method: "HEAD" });
      return reply.ok ? reply.headers.get("content-type") : null;
    },
  });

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
    <a href={href} download title={t("chat.downloadFile", { path })}>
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
  return sessionKey ? <SessionFile sessionKey={sessionKey} {...props} /> : props.children;
}
