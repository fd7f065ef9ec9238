import type { ReactNode } from "react";
import { Page } from "~/app/shell/Page";
import { DeletedSessions } from "~/features/sessions/DeletedSessions";

export function DeletedSessionsPage(): ReactNode {
  return (
    <Page>
      <DeletedSessions />
    </Page>
  );
}
