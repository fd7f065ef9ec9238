import { PauseIcon, PlayIcon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { Checkbox } from "~/components/ui/Fields";
import { QueryState } from "~/components/ui/QueryState";
import { SearchField } from "~/components/ui/SearchField";
import { SegmentedControl } from "~/components/ui/SegmentedControl";
import { api, call } from "~/lib/api/client";
import { formatDateTime } from "~/lib/format";

const FILES = ["agent", "gateway", "errors"] as const;
const LEVELS: Record<string, string> = { DEBUG: "text-muted", INFO: "text-(--accent-blue)", WARNING: "text-warning" };

export function Logs({ profile }: { profile?: string }): ReactNode {
  const { t } = useTranslation();
  const [file, setFile] = useState<(typeof FILES)[number]>("agent");
  const box = useRef<HTMLDivElement>(null);
  const [searchText, setSearchText] = useState("");
  const [warningsOnly, setWarningsOnly] = useState(false);
  const [paused, setPaused] = useState(false);

  const query = useQuery({
    queryKey: ["logs", profile, file, warningsOnly],
    queryFn: async () => {
      const query = { profile, file, level: warningsOnly ? ("WARNING" as const) : undefined };
      const { entries } = await call(api.GET("/api/logs", { params: { query } }));
      return entries;
    },
    refetchInterval: !paused && 2000,
    gcTime: 0,
  });

  useLayoutEffect(() => {
    if (query.data && !paused) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [query.data, paused]);

  return (
    <div className="flex min-h-0 flex-1 flex-col gap-3 p-4">
      <div className="flex flex-wrap items-center gap-3">
        <SegmentedControl
          label={t("logs.file")}
          choices={FILES.map((id) => [id, t(`logs.files.${id}`)] as const)}
          value={file}
          onChange={setFile}
        />
        <SearchField label={t("logs.filter")} value={searchText} onChange={setSearchText} className="min-w-32 flex-1" />
        <Checkbox label={t("logs.serious")} checked={warningsOnly} onChange={setWarningsOnly} />
        <Button icon={paused ? PlayIcon : PauseIcon} onClick={() => setPaused(!paused)}>
          {t(paused ? "logs.resume" : "logs.pause")}
        </Button>
      </div>
      <div
        ref={box}
        role="log"
        aria-live="off"
        aria-label={t("screens.logs")}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
        tabIndex={0}
        className="wrap-anywhere min-h-0 flex-1 overflow-y-auto whitespace-pre-wrap rounded-lg border bg-panel p-3 font-mono text-xs leading-5"
      >
        <QueryState query={query}>
          {(entries) => {
            const shown = [...entries.entries()].filter(([, { level, text }]) =>
              `${level} ${text}`.toLowerCase().includes(searchText.toLowerCase()),
            );
            if (shown.length === 0) {
              return <p className="text-muted">{t(entries.length > 0 ? "palette.empty" : "logs.empty")}</p>;
            }
            return shown.map(([index, { at, level, text }]) => (
              <p key={index}>
                <span className="text-muted">{at && formatDateTime(at)}</span>{" "}
                <span className={LEVELS[level] ?? "text-danger"}>{level.padEnd(7)}</span> {text}
              </p>
            ));
          }}
        </QueryState>
      </div>
    </div>
  );
}
