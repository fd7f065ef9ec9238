import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "./Button";

const STEP = 200;

/** A list that may be long, shown a part at a time. */
export function Capped<T>({ items, children }: { items: T[]; children: (item: T) => ReactNode }): ReactNode {
  const [{ t }, [shown, setShown]] = [useTranslation(), useState(STEP)];
  return (
    <>
      {items.slice(0, shown).map(children)}
      {items.length > shown && (
        <Button className="m-2" onClick={() => setShown(shown + STEP)}>
          {t("common.more")}
        </Button>
      )}
    </>
  );
}
