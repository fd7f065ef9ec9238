import { useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { FullHeightPage } from "~/app/shell/Page";
import { Terminals } from "~/features/terminal/Terminals";

export function TerminalPage(): ReactNode {
  const { project } = useSearch({ from: "/terminal" });
  return (
    <FullHeightPage>
      <Terminals projectId={project} />
    </FullHeightPage>
  );
}
