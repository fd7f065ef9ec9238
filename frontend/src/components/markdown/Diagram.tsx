// A Mermaid diagram. It is shown as an image, in which nothing can run or load.

import { useQuery } from "@tanstack/react-query";
import mermaid from "mermaid";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Disclosure } from "~/components/ui/Disclosure";
import { resolvedTheme } from "~/lib/appearance";
import { useStore } from "~/lib/store";
import { ZoomableImage } from "./ZoomableImage";

async function draw(code: string, isDark: boolean): Promise<{ src: string; width: number; height: number }> {
  const config = { securityLevel: "strict", theme: isDark ? "dark" : "neutral" } as const;
  const { svg, width, height } = await mermaid.render("diagram", code, { config });
  return { src: `data:image/svg+xml,${encodeURIComponent(svg)}`, width, height };
}

/** `children` show the source. */
export default function Diagram({ code, children }: { code: string; children: ReactNode }): ReactNode {
  const { t } = useTranslation();
  const isDark = useStore(resolvedTheme) !== "hermes-light";

  const { data, error } = useQuery({
    queryKey: ["diagram", code, isDark],
    queryFn: () => draw(code, isDark),
  });

  if (!data) {
    return (
      <div>
        {children}
        {error && <p className="line-clamp-2 text-warning text-xs">{t("chat.notDrawn", { why: error.message })}</p>}
      </div>
    );
  }

  return (
    <figure className="rounded-lg border bg-panel">
      <ZoomableImage {...data} alt={t("chat.diagram")} />
      <Disclosure summary={t("chat.diagramSource")} className="text-xs">
        {children}
      </Disclosure>
    </figure>
  );
}
