import { Copy01Icon } from "@hugeicons/core-free-icons";
import type { Tokens } from "marked";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { copy } from "~/components/ui/CopyButton";
import { MenuButton } from "~/components/ui/Menu";
import { showToast } from "~/components/ui/Toasts";
import { tableAsCsv, tableAsMarkdown } from "./tableText";

export function TableMenu({ table }: { table: Tokens.Table }): ReactNode {
  const { t } = useTranslation();

  const copyAs = (format: (table: Tokens.Table) => string) => async (): Promise<void> => {
    if (await copy(format(table))) showToast({ title: t("common.copied") }, 1500);
  };

  const actions = [
    { label: t("markdown.copyAsMarkdown"), icon: Copy01Icon, run: copyAs(tableAsMarkdown) },
    { label: t("markdown.copyAsCsv"), icon: Copy01Icon, run: copyAs(tableAsCsv) },
  ];

  return <MenuButton label={t("markdown.copyTable")} actions={actions} className="table-menu" />;
}
