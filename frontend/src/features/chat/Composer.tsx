import { ArrowUp02Icon, Attachment01Icon, BookmarkAdd02Icon, StopIcon } from "@hugeicons/core-free-icons";
import { useMutation } from "@tanstack/react-query";
import { type ClipboardEvent, type KeyboardEvent, type ReactNode, useEffect, useId, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { useTranslation } from "react-i18next";
import { Button, IconButton } from "~/components/ui/Button";
import { submitHandler } from "~/components/ui/Fields";
import { reportFailure } from "~/components/ui/Toasts";
import { api, call } from "~/lib/api/client";
import { hasKeyboard, keysLabel, SHORTCUTS, useShortcut } from "~/lib/shortcuts";
import { attach, attachLongPaste, DraftFiles } from "./DraftFiles";
import {
  composerToFocus,
  EMPTY_DRAFT,
  getMessageDraft,
  setMessageDraft,
  useMessageDraft,
  useSharedDraft,
} from "./drafts";
import { mentionAt, useFileSuggestions } from "./fileMentions";
import { type SessionSettings, send, steer } from "./outbox";
import { NEW_SESSION, useCanSteer } from "./queries";
import { SlashMenu } from "./SlashMenu";
import { beginsWithSkill, commandIn, type SlashCommand, type Suggestion, suggestionsFor } from "./slashCommands";
import { useRecall } from "./useRecall";

interface Props {
  session: string;
  /** The key that the draft is kept under, which all versions of a chat share. */
  chat: string;
  backend: string;
  isBusy: boolean;
  /** Settings for the new session that the first message creates. */
  newSessionSettings?: SessionSettings;
  commands: SlashCommand[];
  /** In a room, the agents that can be mentioned. */
  mentionable: { name: string; hint: string }[];
  /** Returns true if it handled Escape, which then does not stop the reply. */
  onEscape: () => boolean;
  /** Controls shown beside the attach button. */
  children: ReactNode;
  /** Shown beside the send button. */
  meter: ReactNode;
  dictateButton: ReactNode;
  onSaveSnippet: (text: string) => void;
}

export function Composer({
  session,
  chat,
  backend,
  isBusy,
  newSessionSettings,
  commands,
  mentionable,
  onEscape,
  children,
  meter,
  dictateButton,
  onSaveSnippet,
}: Props): ReactNode {
  const { t } = useTranslation();
  const draft = useMessageDraft(chat);
  useSharedDraft(session, chat);
  const canSteer = useCanSteer(session);
  const recall = useRecall(session);
  // A paste event does not say which keys made it.
  const isPlainPaste = useRef(false);
  const menuId = useId();
  const field = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  // The highlighted suggestion, or undefined while the menu is dismissed.
  const [highlighted, setHighlighted] = useState<number | undefined>(0);
  const [caret, setCaret] = useState(0);
  const mention = highlighted === undefined ? undefined : mentionAt(draft.text, caret);
  const folder =
    session === NEW_SESSION ? { projectId: newSessionSettings?.projectId || undefined } : { sessionKey: session };
  const files = useFileSuggestions(mention, folder);
  const agents = mentionable
    .filter(({ name }) => mention && name.toLowerCase().startsWith(mention.typed.toLowerCase()))
    .map(({ name, hint }) => ({ text: `@${name}`, hint, runsAtOnce: false }));
  const suggestions = highlighted === undefined ? [] : [...suggestionsFor(draft.text, commands), ...agents, ...files];

  const stop = useMutation({
    mutationFn: () => call(api.POST("/api/sessions/{key}/stop", { params: { path: { key: session } } })),
    onError: (error) => reportFailure(t("errors.stop"), error),
  });

  useShortcut(SHORTCUTS.chat.stop, () => {
    const isHandled = onEscape();
    if (!isHandled && isBusy) stop.mutate();
  });

  useEffect(() => {
    // On a phone this would bring up the keyboard over what the user came to read.
    if (chat && hasKeyboard()) field.current?.focus();
  }, [chat]);

  useEffect(() => {
    const focusAtEnd = (): void => {
      const box = field.current;
      if (!box || composerToFocus.get() !== chat) return;
      box.focus();
      box.setSelectionRange(box.value.length, box.value.length);
      box.scrollTop = box.scrollHeight;
    };
    // By the next frame the text is in the field, and a menu that has closed has given the focus back to its button.
    return composerToFocus.subscribe(() => requestAnimationFrame(focusAtEnd));
  }, [chat]);

  // A steering message is only text, so neither files nor a skill can go with it.
  const mustQueue = draft.files.length > 0 || beginsWithSkill(draft.text, commands);

  const setText = (text: string): void => {
    setMessageDraft(chat, { ...getMessageDraft(chat), text });
    setHighlighted(0);
  };

  const submit = (how: "send" | "steer" = "send"): void => {
    // Read the draft from its store, because a second Enter can arrive before the next render.
    const message = getMessageDraft(chat);
    const command = commandIn(message.text, commands);
    if (command) {
      if (command() !== false) setText("");
    } else if (how === "steer") {
      if (!message.text.trim() || mustQueue) return;
      setMessageDraft(chat, EMPTY_DRAFT);
      steer(session, message.text);
    } else if (message.text.trim() || message.files.length > 0) {
      setMessageDraft(chat, EMPTY_DRAFT);
      send(session, { ...message, backend }, newSessionSettings);
    }
  };

  const complete = ({ text }: Suggestion): void => {
    const { start, end } = mention ?? { start: 0, end: draft.text.length };
    const head = `${draft.text.slice(0, start)}${text} `;
    // The caret can be placed only once the text is in the field.
    flushSync(() => setText(head + draft.text.slice(end).replace(/^ /, "")));
    field.current?.setSelectionRange(head.length, head.length);
    setCaret(head.length);
  };

  const acceptSuggestion = (suggestion: Suggestion): void => {
    if (suggestion.runsAtOnce) {
      setText(suggestion.text);
      submit();
    } else complete(suggestion);
  };

  const onArrow = (event: KeyboardEvent<HTMLTextAreaElement>): void => {
    const hasModifier = event.shiftKey || event.ctrlKey || event.metaKey || event.altKey;
    if (hasModifier || event.nativeEvent.isComposing) return;
    const text = recall(event.currentTarget, event.key === "ArrowUp" ? 1 : -1);
    if (text === undefined) return;
    event.preventDefault();
    setText(text);
    setHighlighted(undefined);
  };

  const onPaste = (event: ClipboardEvent): void => {
    const { clipboardData } = event;
    // Office programs copy a picture of the text along with the text. Paste only the text then.
    if (!clipboardData.types.includes("text/plain")) attach(chat, clipboardData.files);
    else if (!isPlainPaste.current && attachLongPaste(chat, clipboardData.getData("text/plain")))
      event.preventDefault();
    isPlainPaste.current = false;
  };

  const onKeyDown = (event: KeyboardEvent<HTMLTextAreaElement>): void => {
    isPlainPaste.current = event.shiftKey && (event.ctrlKey || event.metaKey) && event.code === "KeyV";
    const suggestion = suggestions[highlighted ?? 0];
    if (!suggestion && (event.key === "ArrowUp" || event.key === "ArrowDown")) onArrow(event);
    const step = (by: number) => () =>
      setHighlighted(((highlighted ?? 0) + by + suggestions.length) % suggestions.length);
    const keys: Record<string, (() => void) | false> = suggestion
      ? {
          ArrowDown: step(1),
          ArrowUp: step(-1),
          Escape: () => setHighlighted(undefined),
          Tab: () => complete(suggestion),
          Enter: () => acceptSuggestion(suggestion),
        }
      : // A phone's keyboard has no Shift+Enter.
        { Enter: hasKeyboard() && (() => submit(canSteer && (event.ctrlKey || event.metaKey) ? "steer" : "send")) };
    const handler = !event.shiftKey && keys[event.key];
    if (!handler) return;
    event.preventDefault();
    handler();
  };

  const mentionsTitle = agents.length > 0 ? "rooms.mentions" : "changes.mentions";
  const isEmpty = !draft.text.trim() && draft.files.length === 0;

  const placeholder = (): string => {
    if (!isBusy && mentionable.length > 0) return t("rooms.placeholder");
    if (!canSteer) return t(isBusy ? "chat.placeholderBusy" : "chat.placeholder");
    const keys = SHORTCUTS.chat.steer.map(keysLabel).join();
    const namesKeys = hasKeyboard() && matchMedia("(min-width: 40rem)").matches;
    return namesKeys ? t("steer.placeholderWithKeys", { keys }) : t("steer.placeholder");
  };

  return (
    <form
      onSubmit={submitHandler(() => submit())}
      onDragOver={(event) => {
        if (event.dataTransfer.types.includes("Files")) event.preventDefault();
      }}
      onDrop={(event) => {
        const hadFiles = attach(chat, event.dataTransfer.files);
        if (hadFiles) event.preventDefault();
      }}
      data-steering={canSteer || undefined}
      className="group @container relative grid grid-cols-1 gap-2 rounded-xl border bg-input p-2 shadow-1 has-[textarea:focus]:border-accent-line"
    >
      {suggestions.length > 0 && (
        <SlashMenu
          id={menuId}
          label={t(mention ? mentionsTitle : "slash.title")}
          suggestions={suggestions}
          highlighted={highlighted ?? 0}
          onChoose={acceptSuggestion}
        />
      )}
      {draft.files.length > 0 && <DraftFiles session={chat} files={draft.files} />}
      <div className="relative flex">
        <textarea
          ref={field}
          aria-label={t("chat.message")}
          aria-controls={suggestions.length > 0 ? menuId : undefined}
          aria-activedescendant={suggestions.length > 0 ? `${menuId}-${highlighted}` : undefined}
          placeholder={placeholder()}
          rows={2}
          value={draft.text}
          onChange={({ target }) => {
            setText(target.value);
            setCaret(target.selectionStart);
          }}
          onSelect={({ currentTarget }) => setCaret(currentTarget.selectionStart)}
          onBlur={() => setHighlighted(undefined)}
          onKeyDown={onKeyDown}
          onPaste={onPaste}
          dir="auto"
          className="field-sizing-content max-h-[35dvh] min-h-8 w-full min-w-0 resize-none py-1 pr-10 pl-2 pointer-coarse:text-base outline-none"
        />
        {draft.text.trim() && suggestions.length === 0 && (
          <IconButton
            icon={BookmarkAdd02Icon}
            label={t("snippets.saveThis")}
            className="absolute -top-1 right-0"
            onClick={() => onSaveSnippet(draft.text)}
          />
        )}
      </div>
      {canSteer && mustQueue && <p className="px-2 text-muted text-xs">{t("steer.textOnly")}</p>}
      <div className="flex min-w-0 items-center @md:gap-1">
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          onChange={(event) => {
            attach(chat, event.target.files);
            event.target.value = "";
          }}
        />
        <IconButton icon={Attachment01Icon} label={t("chat.attach")} onClick={() => picker.current?.click()} />
        {children}
        <div className="ml-auto flex shrink-0 items-center gap-1 @max-md:group-data-steering:*:px-2">
          <div className="empty:hidden @max-md:group-data-steering:hidden">{meter}</div>
          <div className="flex @max-md:group-data-steering:hidden">{dictateButton}</div>
          {isBusy && (
            <Button ignoreDoubleClick icon={StopIcon} disabled={stop.isPending} onClick={() => stop.mutate()}>
              <span className="@max-lg:sr-only">{t("chat.stop")}</span>
            </Button>
          )}
          {canSteer ? (
            <>
              <Button title={t("steer.about")} disabled={isEmpty || mustQueue} onClick={() => submit("steer")}>
                {t("steer.steer")}
              </Button>
              <Button type="submit" variant="primary" title={t("steer.queueAbout")} disabled={isEmpty}>
                {t("steer.queue")}
              </Button>
            </>
          ) : (
            <IconButton
              type="submit"
              variant="primary"
              icon={ArrowUp02Icon}
              label={t("chat.send")}
              disabled={isEmpty}
            />
          )}
        </div>
      </div>
    </form>
  );
}
