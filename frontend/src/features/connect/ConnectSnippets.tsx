import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Card } from "~/components/ui/Card";
import { CopyButton } from "~/components/ui/CopyButton";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { SegmentedControl } from "~/components/ui/SegmentedControl";
import { studioUrl } from "~/lib/api/client";
import { loginQuery } from "~/lib/people";
import { PROGRAMS, type Program, snippetFor } from "./snippets";

export function ConnectSnippets(): ReactNode {
  const { t } = useTranslation();
  const [program, setProgram] = useState<Program>("commandLine");
  const needsToken = useQuery(loginQuery).data?.authRequired ?? true;
  const snippet = snippetFor(program, studioUrl(".").replace(/\/$/, ""), needsToken);

  return (
    <section aria-label={t("connect.title")}>
      <SectionHeader title={t("connect.title")} subtitle={t("connect.lead")} />
      <Card>
        <div className="grid grid-cols-1 gap-3">
          <div className="flex">
            <SegmentedControl
              label={t("connect.program")}
              choices={PROGRAMS.map((program) => [program, t(`connect.programs.${program}`)])}
              value={program}
              onChange={setProgram}
            />
          </div>
          <div className="flex gap-2 rounded-lg border bg-panel p-3">
            <pre className="wrap-anywhere min-w-0 flex-1 whitespace-pre-wrap text-xs leading-5">{snippet}</pre>
            <CopyButton text={snippet} label={t("connect.copy")} />
          </div>
          <p className="text-muted">
            {needsToken && `${t(`connect.scopes.${program === "mcpStdio" ? "mcp" : program}`)} `}
            <Link
              to="/docs/$page"
              params={{ page: program === "commandLine" ? "command-line" : "connect" }}
              className="underline"
            >
              {t("connect.docs")}
            </Link>
          </p>
        </div>
      </Card>
    </section>
  );
}
