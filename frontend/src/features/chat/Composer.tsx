import { ArrowUp02Icon, Attachment01Icon, StopIcon } from "@hugeicons/core-free-icons";
import { useMutation } from "@tanstack/react-query";
import { type KeyboardEvent, type ReactNode, useEffect, useId, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button, IconButton } from "~/components/Button";
import { submitting } from "~/components/Fields";
import { reportFailure } from "~/components/Toasts";
import { api, call } from "~/lib/api";
import { SHORTCUTS, useShortcut } from "~/lib/shortcuts";
import { attach, DraftFiles } from "./DraftFiles";
import { BLANK, getDraft, setDraft, useDraft } from "./drafts";
import { type Choice, send } from "./outbox";
import { commandIn, type Offer, offersFor, type SlashCommand } from "./slash";

interface Props {
  session: string;
  isBusy: boolean;
  /** For the session that the first message will start. */
  choice?: Choice;
  commands: SlashCommand[];
  /** True if the key was for something else, and should not stop the reply. */
  onEscape: () => boolean;
  /** Beside the button for files. */
  children: ReactNode;
}

const hasKeyboard = (): boolean => !matchMedia("(pointer: coarse)").matches;

export function Composer({ session, isBusy, choice, commands, onEscape, children }: Props): ReactNode {
  const [{ t }, draft, menu] = [useTranslation(), useDraft(session), useId()];
  const [field, picker] = [useRef<HTMLTextAreaElement>(null), useRef<HTMLInputElement>(null)];
  // Nothing while the menu is dismissed.
  const [place, setPlace] = useState<number | undefined>(0);
  const offers = place === undefined ? [] : offersFor(draft.text, commands);
  const stop = useMutation({
    mutationFn: () => call(api.POST("/api/sessions/{key}/stop", { params: { path: { key: session } } })),
    onError: (error) => reportFailure(t("errors.stop"), error),
  });
  useShortcut(SHORTCUTS.chat.stop, () => onEscape() || (isBusy && stop.mutate()));

  useEffect(() => {
    // On a phone this would bring up the keyboard over what the user came to read.
    if (session && hasKeyboard()) field.current?.focus();
  }, [session, field]);

  const write = (text: string): void => {
    setDraft(session, { ...getDraft(session), text });
    setPlace(0);
  };
  const submit = (): void => {
    // Read afresh: a second Enter can come before the next render.
    const message = getDraft(session);
    const command = commandIn(message.text, commands);
    if (command) {
      if (command() !== false) write("");
    } else if (message.text.trim() || message.files.length > 0) {
      setDraft(session, BLANK);
      send(session, message, choice);
    }
  };
  const take = ({ text, isWhole }: Offer): void => {
    write(isWhole ? text : `${text} `);
    if (isWhole) submit();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const offer = offers[place ?? 0];
    const step = (by: number) => () => setPlace(((place ?? 0) + by + offers.length) % offers.length);
    const keys: Record<string, (() => void) | false> = offer
      ? {
          ArrowDown: step(1),
          ArrowUp: step(-1),
          Escape: () => setPlace(undefined),
          Tab: () => write(`${offer.text} `),
          Enter: () => take(offer),
        }
      : // A phone's keyboard has no Shift+Enter.
        { Enter: hasKeyboard() && submit };
    const act = !event.shiftKey && keys[event.key];
    if (!act) return;
    event.preventDefault();
    act();
  };

  return (
    <form
      onSubmit={submitting(submit)}
      onDragOver={(event) => event.dataTransfer.types.includes("Files") && event.preventDefault()}
      onDrop={(event) => attach(session, event.dataTransfer.files) && event.preventDefault()}
      className="relative grid grid-cols-1 gap-2 rounded-xl border bg-input p-2 shadow-1 has-[textarea:focus]:border-accent-line"
    >
      {offers.length > 0 && (
        <div
          id={menu}
          role="listbox"
          aria-label={t("slash.title")}
          className="absolute inset-x-0 bottom-full mb-2 rounded-lg border bg-card p-1 shadow-2"
        >
          {offers.slice(0, 12).map((offer, index) => (
            <button
              key={offer.text}
              id={`${menu}-${index}`}
              type="button"
              role="option"
              tabIndex={-1}
              aria-selected={index === place}
              onMouseDown={(event) => event.preventDefault()}
              onClick={() => take(offer)}
              className="flex w-full items-baseline gap-3 rounded-md p-2 text-left hover:bg-hover aria-selected:bg-active"
            >
              <code className="shrink-0">{offer.text}</code>
              <span className="truncate text-muted text-xs">{offer.hint}</span>
            </button>
          ))}
        </div>
      )}
      {draft.files.length > 0 && <DraftFiles session={session} files={draft.files} />}
      <textarea
        ref={field}
        aria-label={t("chat.message")}
        aria-controls={offers.length > 0 ? menu : undefined}
        aria-activedescendant={offers.length > 0 ? `${menu}-${place}` : undefined}
        placeholder={isBusy ? t("chat.placeholderBusy") : t("chat.placeholder")}
        rows={2}
        value={draft.text}
        onChange={(event) => write(event.target.value)}
        onBlur={() => setPlace(undefined)}
        onKeyDown={onKeyDown}
        // Office programs put a picture of the text beside the text.
        onPaste={(event) =>
          event.clipboardData.types.includes("text/plain") || attach(session, event.clipboardData.files)
        }
        className="field-sizing-content max-h-[35dvh] min-h-8 w-full min-w-0 resize-none px-2 py-1 pointer-coarse:text-base outline-none"
      />
      <div className="flex min-w-0 items-center gap-1">
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          onChange={(event) => {
            attach(session, event.target.files);
            event.target.value = "";
          }}
        />
        <IconButton icon={Attachment01Icon} label={t("chat.attach")} onClick={() => picker.current?.click()} />
        <div className="flex min-w-0 flex-1 flex-wrap items-center gap-x-1">{children}</div>
        {isBusy && (
          <Button once icon={StopIcon} disabled={stop.isPending} onClick={() => stop.mutate()}>
            <span className="max-sm:sr-only">{t("chat.stop")}</span>
          </Button>
        )}
        <IconButton
          type="submit"
          look="primary"
          icon={ArrowUp02Icon}
          label={t("chat.send")}
          disabled={!draft.text.trim() && draft.files.length === 0}
        />
      </div>
    </form>
  );
}
