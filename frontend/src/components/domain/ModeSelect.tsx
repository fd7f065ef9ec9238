import i18next from "i18next";
import { type ReactNode, useId } from "react";
import { useTranslation } from "react-i18next";
import { Labelled, Select } from "~/components/ui/Fields";
import type { Schemas } from "~/lib/api/client";
import { asMode, confinementOn, MODES, type Mode } from "~/lib/modes";
import { useAllowedModes } from "~/lib/rights";

interface Props {
  /** Null for the default. */
  value: Mode | null;
  /** Where the work will run, if that is known. */
  backend?: Schemas["Backend"];
  /** A member cannot choose a looser mode than this project's. */
  projectId?: string | null;
  /** One of the modes must be chosen. */
  hasNoDefault?: boolean;
  onChange: (mode: Mode | null) => void;
}

/** A form's field for the mode of an agent, a crew, a card, a mission, a job or a trigger. */
export function ModeSelect({ value, backend, projectId, hasNoDefault, onChange }: Props): ReactNode {
  const { t } = useTranslation();
  const hint = useId();
  const allowed = useAllowedModes(projectId);
  const holds = backend && confinementOn(backend, value);
  const fallsShort = holds === "unconfined" || holds === "refused" || (holds === "ask" && value === "workspace");

  const explanation = (): string => {
    if (!holds || holds === "unknown") {
      return value ? `${t(`modes.about.${value}`)} ${t("modes.whereEnforced")}` : t("modes.defaultAbout");
    }
    return [t(`modes.about.${holds}`), fallsShort && backend?.confinementReason].filter(Boolean).join(" ");
  };

  return (
    <div className="grid grid-cols-1 gap-1">
      <Labelled label={t("modes.title")}>
        <Select aria-describedby={hint} value={value ?? ""} onChange={({ target }) => onChange(asMode(target.value))}>
          {!hasNoDefault && <option value="">{t("modes.default")}</option>}
          {MODES.filter((mode) => allowed.includes(mode) || mode === value).map((mode) => (
            <option
              key={mode}
              value={mode}
              disabled={!allowed.includes(mode) || (backend && confinementOn(backend, mode) === "refused")}
            >
              {t(`modes.names.${mode}`)}
            </option>
          ))}
        </Select>
      </Labelled>
      <p id={hint} className={fallsShort ? "text-warning text-xs" : "text-muted text-xs"}>
        {explanation()}
      </p>
    </div>
  );
}

/** Describes the field in a form's conflict. */
export function describeMode(mode: Mode | null | undefined): { label: string; text: string } {
  return { label: i18next.t("modes.title"), text: i18next.t(mode ? `modes.names.${mode}` : "modes.default") };
}
