import { type CSSProperties, type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { stepStatusLabel } from "~/components/domain/statusLabel";
import { SegmentedControl } from "~/components/ui/SegmentedControl";
import type { Schemas } from "~/lib/api/client";
import { lastLine } from "~/lib/lastLine";
import { loadUnprefixed, saveUnprefixed } from "~/lib/storage";
import { useNow } from "~/lib/useNow";
import { GridWorker, type OfficeWorker, RoundtableWorker, WarRoomWorker } from "./OfficeWorker";

const LAYOUT_KEY = "hermes-studio:office-layout";
const LAYOUTS = ["grid", "roundtable", "warroom"] as const;
const MAX_WORKERS = 12;
const STALE_MS = 120_000;

interface LayoutProps {
  workers: OfficeWorker[];
  /** The mission's goal and progress, drawn on the table. */
  table: ReactNode;
}

function Grid({ workers }: LayoutProps): ReactNode {
  return (
    <div className="grid grid-cols-1 gap-3 sm:grid-cols-2 xl:grid-cols-4">
      {workers.map((worker) => (
        <GridWorker key={worker.index} worker={worker} />
      ))}
    </div>
  );
}

/** A phone has no room for a circle, so there the seats follow the table. */
function Roundtable({ workers, table }: LayoutProps): ReactNode {
  const seatPosition = (seat: number): CSSProperties => {
    const angle = (2 * Math.PI * seat) / workers.length - (workers.length === 2 ? Math.PI : Math.PI / 2);
    return { left: `${50 + 50 * Math.cos(angle)}%`, top: `${50 + 50 * Math.sin(angle)}%` };
  };

  const size = workers.length > 6 ? "md:h-160 md:max-w-3xl" : "md:h-88 md:max-w-xl";

  return (
    <div className="md:p-20">
      <div className={`relative mx-auto flex flex-wrap justify-center gap-4 ${size}`}>
        <div className="grid w-full place-content-center rounded-[50%] border bg-card px-10 py-6 md:absolute md:inset-x-24 md:inset-y-24 md:w-auto">
          {table}
        </div>
        {workers.map((worker, seat) => (
          <div key={worker.index} style={seatPosition(seat)} className="md:absolute md:-translate-1/2">
            <RoundtableWorker worker={worker} />
          </div>
        ))}
      </div>
    </div>
  );
}

function WarRoom({ workers, table }: LayoutProps): ReactNode {
  const row = (near: boolean): ReactNode => (
    <div className={`flex flex-wrap justify-center gap-2 ${near ? "items-start" : "items-end"}`}>
      {workers
        .filter((_, seat) => seat % 2 === Number(near))
        .map((worker) => (
          <WarRoomWorker key={worker.index} worker={worker} near={near} />
        ))}
    </div>
  );
  return (
    <div className="grid grid-cols-1 gap-3">
      {row(false)}
      <div className="rounded-full border bg-card px-8 py-2">{table}</div>
      {row(true)}
    </div>
  );
}

const LAYOUT_COMPONENTS = { grid: Grid, roundtable: Roundtable, warroom: WarRoom };

interface Props {
  goal: string;
  steps: Schemas["Step"][];
  nameOf: (step: Schemas["Step"]) => string;
  isPast: boolean;
}

/** Draws the workers that have started. At most twelve are shown, and those that finished first are dropped first. */
export function Office({ goal, steps, nameOf, isPast }: Props): ReactNode {
  const { t } = useTranslation();
  const now = useNow(3000);
  const [layout, setLayout] = useState(() => LAYOUTS.find((name) => name === loadUnprefixed(LAYOUT_KEY)) ?? "grid");
  const started = steps.filter(({ sessionKey }) => sessionKey);
  const shownSteps = [...started].sort((a, b) => (b.endedAt ?? now) - (a.endedAt ?? now)).slice(0, MAX_WORKERS);

  const worker = (step: Schemas["Step"]): OfficeWorker => {
    const isStale = !isPast && step.status === "running" && now - (step.lastActiveAt ?? now) > STALE_MS;
    return {
      index: steps.indexOf(step),
      name: nameOf(step),
      task: step.title,
      sessionKey: step.sessionKey ?? "",
      activity: step.error ?? (step.tool ? t("office.using", { tool: step.tool }) : lastLine(step.output)),
      working: step.status === "running" && !isStale,
      status: isStale ? { tone: "warning", text: t("office.stale") } : stepStatusLabel(step),
    };
  };

  const choose = (chosen: typeof layout): void => {
    setLayout(chosen);
    saveUnprefixed(LAYOUT_KEY, chosen);
  };

  const progress = t("office.progress", {
    done: steps.filter(({ status, incomplete }) => status === "completed" && !incomplete).length,
    all: steps.length,
  });

  const table = (
    <p className="text-center">
      <span className="wrap-anywhere line-clamp-2 font-medium">{goal.slice(0, 300).split("\n")[0]}</span>
      <span className="text-muted text-xs">{progress}</span>
    </p>
  );

  const Layout = LAYOUT_COMPONENTS[layout];

  return (
    <section aria-label={t("office.title")} className="grid grid-cols-1 gap-3 rounded-lg border bg-panel p-3">
      <div className="flex flex-wrap items-center gap-3">
        <p className="flex-1 text-muted">{started.length === 0 && t("office.empty")}</p>
        <SegmentedControl
          label={t("office.layout")}
          choices={LAYOUTS.map((name) => [name, t(`office.layouts.${name}`)])}
          value={layout}
          onChange={choose}
        />
      </div>
      <Layout workers={started.filter((step) => shownSteps.includes(step)).map(worker)} table={table} />
    </section>
  );
}
