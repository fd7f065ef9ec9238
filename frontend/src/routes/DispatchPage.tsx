import { useQuery } from "@tanstack/react-query";
import { Navigate, useNavigate, useParams } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { dispatchQuery } from "~/features/dispatches/queries";
import { useAt } from "~/lib/moment";
import { DispatchPanel } from "./DispatchPanel";
import { Page } from "./Page";

/** Any dispatch by its id, such as a card's. */
export function DispatchPage(): ReactNode {
  const [{ t }, { id }, navigate] = [useTranslation(), useParams({ from: "/dispatches/$id" }), useNavigate()];
  if (useQuery(dispatchQuery(id, useAt())).data?.phase)
    return <Navigate to="/conductor" search={{ mission: id }} replace />;
  return (
    <Page wide title={t("dispatches.one")}>
      <DispatchPanel id={id} onErased={() => navigate({ to: "/operations" })} />
    </Page>
  );
}
