import type { ReactNode } from "react";
import { Page } from "~/app/shell/Page";
import { ActiveAgents } from "~/features/active-agents/ActiveAgents";
import { useAsOf } from "~/lib/asOf";
import { StartWorkButton } from "~/pages/work/StartWorkButton";

export function ActiveAgentsPage(): ReactNode {
  return (
    <Page wide actions={<StartWorkButton />}>
      <ActiveAgents at={useAsOf()} />
    </Page>
  );
}
