import { useQuery } from "@tanstack/react-query";
import { Navigate, useNavigate, useParams } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { Page } from "~/app/shell/Page";
import { dispatchQuery } from "~/features/dispatches/queries";
import { useAsOf } from "~/lib/asOf";
import { StartWorkButton } from "~/pages/work/StartWorkButton";
import { DispatchPanel } from "./DispatchPanel";

/** Any dispatch by its id, such as a card's. */
export function DispatchPage(): ReactNode {
  const { id } = useParams({ from: "/dispatches/$id" });
  const navigate = useNavigate();
  if (useQuery(dispatchQuery(id, useAsOf())).data?.phase) {
    return <Navigate to="/conductor" search={{ mission: id }} replace />;
  }
  return (
    <Page wide actions={<StartWorkButton />}>
      <DispatchPanel id={id} onErased={() => navigate({ to: "/conductor" })} />
    </Page>
  );
}
