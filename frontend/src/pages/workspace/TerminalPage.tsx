import type { ReactNode } from "react";
import { FullHeightPage } from "~/app/shell/Page";
import { Terminals } from "~/features/terminal/Terminals";

export function TerminalPage(): ReactNode {
  return (
    <FullHeightPage>
      <Terminals />
    </FullHeightPage>
  );
}
