import { useNavigate, useParams } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { NotFoundPage } from "~/app/ErrorPages";
import { API_REFERENCE_PAGE } from "~/app/navigation";
import { FullHeightPage } from "~/app/shell/Page";
import { ListItem } from "~/components/ui/ListItem";
import { SplitView } from "~/components/ui/SplitView";
import { ApiReference } from "~/features/docs/ApiReference";
import { DocArticle } from "~/features/docs/DocArticle";
import { PAGES } from "~/features/docs/pages";
import { TableOfContents } from "~/features/docs/TableOfContents";

export function DocsPage(): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const { page } = useParams({ strict: false });
  const shown = page ? PAGES.find(({ name }) => name === page) : PAGES[0];
  if (!shown && page !== API_REFERENCE_PAGE) return <NotFoundPage />;

  const contents = (
    <TableOfContents>
      <ListItem to="/docs/$page" params={{ page: API_REFERENCE_PAGE }} label={t("screens.reference")} />
    </TableOfContents>
  );

  return (
    <FullHeightPage title={t(shown ? "screens.docs" : "screens.reference")}>
      <SplitView list={contents} onBack={!!page && (() => void navigate({ to: "/docs" }))}>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
        <div key={page} tabIndex={0} className="relative overflow-y-auto -outline-offset-2">
          <div className="mx-auto grid max-w-4xl grid-cols-1 gap-8 p-4 sm:p-8">
            {shown ? <DocArticle text={shown.text} lang="en" /> : <ApiReference />}
          </div>
        </div>
      </SplitView>
    </FullHeightPage>
  );
}
