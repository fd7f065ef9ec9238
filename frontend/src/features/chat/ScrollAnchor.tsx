import { Component, type ReactNode, type RefObject } from "react";

interface Props {
  scroller: RefObject<HTMLElement | null>;
  /** Changes when turns are added or dropped above. */
  firstTurnId: string | undefined;
  children: ReactNode;
}

type Anchor = { turn: Element; top: number } | null;

/**
 * Keeps the turns in view still while turns are added or removed above them. Browsers do this themselves, but not
 * Safari and not at the very top. It is a class because only `getSnapshotBeforeUpdate` can measure just before an
 * update.
 */
export class ScrollAnchor extends Component<Props> {
  override getSnapshotBeforeUpdate(before: Props): Anchor {
    const scroller = this.props.scroller.current;
    if (!scroller || before.firstTurnId === this.props.firstTurnId) return null;
    const edge = scroller.getBoundingClientRect().top;
    const turn = [...scroller.querySelectorAll("article")].find((turn) => turn.getBoundingClientRect().bottom > edge);
    return turn ? { turn, top: turn.getBoundingClientRect().top } : null;
  }

  override componentDidUpdate(_: Props, __: unknown, anchor: Anchor): void {
    const moved = anchor?.turn.isConnected && anchor.turn.getBoundingClientRect().top - anchor.top;
    if (moved) this.props.scroller.current?.scrollBy(0, moved);
  }

  override render(): ReactNode {
    return this.props.children;
  }
}
