import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "./Button";

const PAGE_SIZE = 200;

/** A list that may be long, shown a part at a time. */
export function ShowMoreList<T>({ items, children }: { items: T[]; children: (item: T) => ReactNode }): ReactNode {
  const { t } = useTranslation();
  const [shown, setShown] = useState(PAGE_SIZE);
  return (
    <>
      {items.slice(0, shown).map(children)}
      {items.length > shown && (
        <Button className="m-2" onClick={() => setShown(shown + PAGE_SIZE)}>
          {t("common.more")}
        </Button>
      )}
    </>
  );
}
