import { PauseIcon, PlayIcon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { Choices } from "~/components/Choices";
import { Checkbox } from "~/components/Fields";
import { Loaded } from "~/components/Loaded";
import { SearchField } from "~/components/SearchField";
import { api, call } from "~/lib/api";
import { formatMoment } from "~/lib/format";

const FILES = ["agent", "gateway", "errors"] as const;
const LEVELS: Record<string, string> = { DEBUG: "text-muted", INFO: "text-(--accent-blue)", WARNING: "text-warning" };

export function Logs({ profile }: { profile?: string }): ReactNode {
  const [{ t }, [file, setFile]] = [useTranslation(), useState<(typeof FILES)[number]>("agent")];
  const box = useRef<HTMLDivElement>(null);
  const [[words, setWords], [serious, setSerious], [paused, setPaused]] = [
    useState(""),
    useState(false),
    useState(false),
  ];
  const query = useQuery({
    queryKey: ["logs", profile, file, serious],
    queryFn: async () =>
      (
        await call(
          api.GET("/api/logs", { params: { query: { profile, file, level: serious ? "WARNING" : undefined } } }),
        )
      ).entries,
    refetchInterval: !paused && 2000,
    gcTime: 0,
  });
  useLayoutEffect(() => {
    if (query.data && !paused) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [query.data, paused]);
  return (
    <div className="flex min-h-0 flex-1 flex-col gap-3 p-4">
      <div className="flex flex-wrap items-center gap-3">
        <Choices
          label={t("logs.file")}
          choices={FILES.map((id) => [id, t(`logs.files.${id}`)] as const)}
          value={file}
          onChange={setFile}
        />
        <SearchField label={t("logs.filter")} value={words} onChange={setWords} className="min-w-32 flex-1" />
        <Checkbox label={t("logs.serious")} checked={serious} onChange={setSerious} />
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
        <Loaded query={query}>
          {(entries) => {
            const shown = [...entries.entries()].filter(([, { level, text }]) =>
              `${level} ${text}`.toLowerCase().includes(words.toLowerCase()),
            );
            if (shown.length === 0)
              return <p className="text-muted">{t(entries.length > 0 ? "palette.empty" : "logs.empty")}</p>;
            return shown.map(([place, { at, level, text }]) => (
              <p key={place}>
                <span className="text-muted">{at && formatMoment(at)}</span>{" "}
                <span className={LEVELS[level] ?? "text-danger"}>{level.padEnd(7)}</span> {text}
              </p>
            ));
          }}
        </Loaded>
      </div>
    </div>
  );
}
