import { useNavigate, useParams } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { ListItem } from "~/components/ListItem";
import { Split } from "~/components/Split";
import { Contents } from "~/features/manual/Contents";
import { Prose } from "~/features/manual/Prose";
import { PAGES } from "~/features/manual/pages";
import { ApiReference } from "~/features/reference/ApiReference";
import { Screen } from "./Page";
import { NotFoundPage } from "./ProblemPages";
import { REFERENCE } from "./screens";

export function DocsPage(): ReactNode {
  const [{ t }, navigate, { page }] = [useTranslation(), useNavigate(), useParams({ strict: false })];
  const shown = page ? PAGES.find(({ name }) => name === page) : PAGES[0];
  if (!shown && page !== REFERENCE) return <NotFoundPage />;
  const contents = (
    <Contents>
      <ListItem to="/docs/$page" params={{ page: REFERENCE }} label={t("screens.reference")} />
    </Contents>
  );
  return (
    <Screen title={t(shown ? "screens.docs" : "screens.reference")}>
      <Split list={contents} onBack={!!page && (() => void navigate({ to: "/docs" }))}>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
        <div key={page} tabIndex={0} className="relative overflow-y-auto -outline-offset-2">
          <div className="mx-auto grid max-w-4xl grid-cols-1 gap-8 p-4 sm:p-8">
            {shown ? <Prose text={shown.text} lang="en" /> : <ApiReference />}
          </div>
        </div>
      </Split>
    </Screen>
  );
}
