// One file's diff, unified or split. A line's number is the button that comments on it.

import clsx from "clsx";
import { Fragment, type KeyboardEvent, type ReactNode, useMemo, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { revealHiddenChars } from "~/lib/hiddenChars";
import { CommentField } from "./CommentField";
import { blankComment, type Comments, commentKey, commentPlace } from "./comments";
import { type DiffLine, isCode, parseDiff, splitRows } from "./diffLines";
import { useDiffColours } from "./useDiffColours";

const PAGE_LINES = 500;
const MAX_LINE_LENGTH = 5000;
const BACKGROUNDS: Partial<Record<DiffLine["kind"], string>> = { added: "bg-success/10", removed: "bg-danger/10" };
const SIGNS: Partial<Record<DiffLine["kind"], string>> = { added: "+", removed: "−" };

interface Props {
  path: string;
  diff: string;
  isSplit?: boolean;
  comments?: Comments;
}

/** The lines are one stop for Tab, and the arrow keys move between them. */
function moveFocus(event: KeyboardEvent<HTMLButtonElement>): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const buttons = [...(event.currentTarget.parentElement?.querySelectorAll<HTMLElement>("[data-line]") ?? [])];
  buttons[buttons.indexOf(event.currentTarget) + step]?.focus();
}

export function DiffView({ path, diff, isSplit, comments }: Props): ReactNode {
  const { t } = useTranslation();
  const [limit, setLimit] = useState(PAGE_LINES);
  const [focused, setFocused] = useState(1);
  const [opened, setOpened] = useState<number>();
  const grid = useRef<HTMLDivElement>(null);
  const lines = useMemo(() => parseDiff(diff), [diff]);
  const rows = useMemo(() => (isSplit ? splitRows(lines) : undefined), [lines, isSplit]);
  const shown = useMemo(() => {
    if (!rows) return lines.slice(0, limit);
    const inRows = new Set(rows.slice(0, limit).flatMap(({ left, right }) => [left, right]));
    return lines.filter((line) => inRows.has(line));
  }, [lines, rows, limit]);
  const spansOf = useDiffColours(path, shown);
  const hasMixedEndings = useMemo(
    () => new Set(lines.filter(isCode).map((line) => line.hasCarriageReturn)).size > 1,
    [lines],
  );
  const ownComments = new Map(
    comments?.all.filter((comment) => comment.path === path).map((comment) => [commentKey(comment), comment]),
  );
  const commentOn = (line: DiffLine) =>
    ownComments.size > 0 && isCode(line) ? ownComments.get(commentKey(blankComment(path, line))) : undefined;

  const number = (line: DiffLine | undefined, side: "before" | "after", isButton: boolean): ReactNode => {
    const classes = clsx("flex min-w-8 select-none justify-end px-1.5 text-muted", line && BACKGROUNDS[line.kind]);
    if (!line || !comments || !isButton || !isCode(line)) return <span className={classes}>{line?.[side]}</span>;
    const comment = commentOn(line) ?? blankComment(path, line);
    return (
      <button
        type="button"
        data-line={line.index}
        tabIndex={line.index === (focused <= (shown.at(-1)?.index ?? 0) ? focused : 1) ? 0 : -1}
        aria-label={t("changes.comments.add", { place: commentPlace(comment) })}
        className={clsx(classes, "-outline-offset-2 hover:bg-accent hover:text-on-accent")}
        onFocus={() => setFocused(line.index)}
        onKeyDown={moveFocus}
        onClick={() => {
          comments.save(comment);
          setOpened(line.index);
        }}
      >
        {line[side]}
      </button>
    );
  };

  const code = (line: DiffLine | undefined): ReactNode => {
    if (!line) return <span className="bg-hover" />;
    if (line.kind === "noNewline") return <span className="pl-4 text-muted">{t("changes.noNewline")}</span>;
    const isCut = line.text.length > MAX_LINE_LENGTH;
    const spans = (!isCut && spansOf(line)) || [
      { key: 0, text: line.text.slice(0, MAX_LINE_LENGTH), color: undefined },
    ];
    return (
      <span className={clsx("flex pr-2", BACKGROUNDS[line.kind])}>
        <span className="w-4 shrink-0 select-none text-center text-muted">{SIGNS[line.kind]}</span>
        <span className="wrap-anywhere min-w-0 whitespace-pre-wrap">
          {spans.map(({ key, text, color }) => (
            <span key={key} style={{ color }}>
              {revealHiddenChars(text)}
            </span>
          ))}
          {isCut && <span className="text-muted"> {t("changes.lineCut", { count: line.text.length })}</span>}
          {hasMixedEndings && line.hasCarriageReturn && <span className="select-none text-muted"> CR</span>}
        </span>
      </span>
    );
  };

  const commentField = (line: DiffLine | undefined): ReactNode => {
    const comment = line && commentOn(line);
    if (!line || !comment || !comments) return null;
    return (
      <CommentField
        comment={comment}
        comments={comments}
        takesFocus={opened === line.index}
        onLeave={() => grid.current?.querySelector<HTMLElement>(`[data-line="${line.index}"]`)?.focus()}
      />
    );
  };

  const hunk = ({ index, text }: DiffLine): ReactNode => (
    <span key={index} className="col-span-full bg-hover px-2 text-muted">
      {text}
    </span>
  );

  const unifiedRow = (line: DiffLine): ReactNode => (
    <Fragment key={line.index}>
      {number(line, "before", line.kind === "removed")}
      {number(line, "after", line.kind !== "removed")}
      {code(line)}
      {commentField(line)}
    </Fragment>
  );

  const splitRow = ({ index, left, right }: NonNullable<typeof rows>[number]): ReactNode => (
    <Fragment key={index}>
      {number(left, "before", left !== right)}
      {code(left)}
      {number(right, "after", true)}
      {code(right)}
      {left !== right && commentField(left)}
      {commentField(right)}
    </Fragment>
  );

  return (
    <>
      <div
        ref={grid}
        dir="ltr"
        className={clsx(
          "code-colours grid font-mono text-xs leading-6",
          rows ? "grid-cols-[auto_minmax(0,1fr)_auto_minmax(0,1fr)]" : "grid-cols-[auto_auto_minmax(0,1fr)]",
        )}
      >
        {rows
          ? rows.slice(0, limit).map((row) => (row.left?.kind === "hunk" ? hunk(row.left) : splitRow(row)))
          : shown.map((line) => (line.kind === "hunk" ? hunk(line) : unifiedRow(line)))}
      </div>
      {shown.length < lines.length && (
        <Button className="m-2" onClick={() => setLimit(limit + PAGE_LINES)}>
          {t("changes.moreLines", { count: lines.length - shown.length })}
        </Button>
      )}
    </>
  );
}
