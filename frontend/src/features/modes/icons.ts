import {
  Alert02Icon,
  BubbleChatIcon,
  CubeIcon,
  HelpCircleIcon,
  Shield01Icon,
  SquareUnlock02Icon,
  ViewIcon,
} from "@hugeicons/core-free-icons";
import type { IconShape } from "~/components/ui/Icon";
import type { Confinement } from "~/lib/modes";

export const CONFINEMENT_ICONS: Record<Confinement, IconShape> = {
  plan: ViewIcon,
  ask: Shield01Icon,
  workspace: CubeIcon,
  full: SquareUnlock02Icon,
  unconfined: SquareUnlock02Icon,
  refused: Alert02Icon,
  no_tools: BubbleChatIcon,
  unknown: HelpCircleIcon,
};
