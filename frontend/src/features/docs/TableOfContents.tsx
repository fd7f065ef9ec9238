import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ListItem } from "~/components/ui/ListItem";
import { SearchField } from "~/components/ui/SearchField";
import { PAGES } from "./pages";

/** `children` come after the pages. */
export function TableOfContents({ children }: { children: ReactNode }): ReactNode {
  const { t } = useTranslation();
  const [search, setSearch] = useState("");
  const words = search.toLowerCase().split(/\s+/);
  const found = PAGES.filter(({ text }) => words.every((word) => text.toLowerCase().includes(word)));

  return (
    <>
      <SearchField label={t("manual.search")} value={search} onChange={setSearch} className="shrink-0" />
      <nav aria-label={t("screens.docs")} className="overflow-y-auto">
        {found.length === 0 && <p className="p-3 text-muted">{t("palette.empty")}</p>}
        {found.map(({ name, title, summary }) => (
          <ListItem
            key={name}
            lang="en"
            to="/docs/$page"
            params={{ page: name }}
            label={title}
            description={<span className="truncate">{summary}</span>}
          />
        ))}
        {children}
      </nav>
    </>
  );
}
