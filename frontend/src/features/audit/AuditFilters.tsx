import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { DateField } from "~/components/ui/DateField";
import { Labelled, Select, TextField } from "~/components/ui/Fields";
import { endOfMinute, toLocalInput } from "~/lib/format";
import { usePerson } from "~/lib/people";
import type { AuditFilter } from "./queries";

const KINDS = {
  messages: "run.requested,message.completed",
  tools: "tool.*",
  approvals: "approval.*,grant.*",
  errors: "tool.failed,run.failed,run.interrupted,approval.delivery_failed,job.delivery_failed,login.failed",
  sessions: "session.*",
  tasks: "task.*",
  agents: "agent.*",
  crews: "crew.*,workflow.*,template.*,dispatch.*,step.*",
  jobs: "job.*,channel.*",
  budgets: "budget.*,run.held,run.released",
  home: "revision.*,skill.*,config.*,profile.*,provider.*,plugin.*",
  machine: "file.*,trash.*,terminal.*,gateway.*,hermes.*,service.*",
  bots: "chat.bound,chat.refused",
  access: "login.*,settings.*,log.*",
  people: "user.*,sharing.*",
  everything: "*",
} as const;
const HOURS = [1, 6, 24, 168] as const;

interface Props {
  filter: AuditFilter;
  sessions: { key: string; title: string }[];
  onChange: (change: AuditFilter) => void;
}

export function AuditFilters({ filter, sessions, onChange }: Props): ReactNode {
  const { t } = useTranslation();
  const { hasPeople } = usePerson();

  const time = (name: "since" | "until"): ReactNode => (
    <Labelled label={t(`audit.${name}`)}>
      <DateField
        type="datetime-local"
        value={toLocalInput(filter[name])}
        onChange={(typed) =>
          onChange({ [name]: (name === "until" ? endOfMinute(typed) : Date.parse(typed)) || undefined })
        }
      />
    </Labelled>
  );

  const isListed = !filter.sessionKey || sessions.some(({ key }) => key === filter.sessionKey);

  return (
    <div className="grid grid-cols-2 gap-3 text-xs sm:grid-cols-3">
      <Labelled label={t("audit.search")}>
        <TextField
          type="search"
          defaultValue={filter.q}
          onChange={(event) => onChange({ q: event.target.value || undefined })}
        />
      </Labelled>
      <Labelled label={t("audit.kind")}>
        <Select value={filter.types ?? ""} onChange={(event) => onChange({ types: event.target.value || undefined })}>
          <option value="">{t("audit.all")}</option>
          {(Object.keys(KINDS) as (keyof typeof KINDS)[])
            .filter((kind) => hasPeople || kind !== "people")
            .map((kind) => (
              <option key={kind} value={KINDS[kind]}>
                {t(`audit.kinds.${kind}`)}
              </option>
            ))}
        </Select>
      </Labelled>
      <Labelled label={t("audit.session")}>
        <Select
          value={filter.sessionKey ?? ""}
          onChange={(event) => onChange({ sessionKey: event.target.value || undefined })}
        >
          <option value="">{t("audit.all")}</option>
          {!isListed && <option>{filter.sessionKey}</option>}
          {sessions.map(({ key, title }) => (
            <option key={key} value={key}>
              {title.slice(0, 60)}
            </option>
          ))}
        </Select>
      </Labelled>
      <Labelled label={t("audit.range")}>
        <Select
          value={filter.since || filter.until ? "custom" : "0"}
          onChange={({ target }) =>
            onChange({
              since: Number(target.value) ? Date.now() - Number(target.value) * 3_600_000 : undefined,
              until: undefined,
            })
          }
        >
          <option value="0">{t("audit.all")}</option>
          <option value="custom" hidden>
            {t("audit.between")}
          </option>
          {HOURS.map((hours) => (
            <option key={hours} value={hours}>
              {t(`audit.last.${hours}`)}
            </option>
          ))}
        </Select>
      </Labelled>
      {time("since")}
      {time("until")}
    </div>
  );
}
