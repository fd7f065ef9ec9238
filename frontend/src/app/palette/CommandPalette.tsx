import { Command } from "cmdk";
import { type ReactNode, useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { Icon } from "~/components/ui/Icon";
import { type Entry, type Group, rank } from "./ranking";
import { useCommands } from "./useCommands";
import { useObjects } from "./useObjects";
import { useSettingEntries } from "./useSettingEntries";

function firstOf(group: Group, count: number): Group {
  return { ...group, entries: group.entries.slice(0, count) };
}

export function CommandPalette({ onRun }: { onRun: () => void }): ReactNode {
  const { t } = useTranslation();
  const [typed, setTyped] = useState("");
  const search = typed.trim();
  const { actions, places, parts, openChat, appearance } = useCommands();
  const settings = useSettingEntries();
  const { chats, others, isLoading, error } = useObjects(search);

  // The chats of a card or a job have its name, so they come after it.
  const groups = rank(
    search
      ? [places, parts, actions, openChat, ...others, chats, appearance, settings]
      : [firstOf(actions, 4), places, firstOf(chats, 5), openChat, appearance],
    search,
  );

  // Results arrive at different times, and Enter must open the best of them.
  const best = groups[0]?.entries[0]?.id ?? "";
  const [selected, setSelected] = useState(best);
  useEffect(() => setSelected(best), [best]);

  const item = ({ id, label, detail, icon, run }: Entry): ReactNode => (
    <Command.Item
      key={id}
      value={id}
      onSelect={() => {
        onRun();
        run();
      }}
      className="flex cursor-pointer items-center gap-3 rounded-lg p-2 text-sm text-text aria-selected:bg-active"
    >
      <Icon icon={icon} className="text-muted" />
      <span className="flex min-w-0 flex-1 flex-wrap items-baseline justify-between gap-x-3">
        <span className="max-w-full truncate">{label}</span>
        {detail && <span className="max-w-full truncate text-muted text-xs">{detail}</span>}
      </span>
    </Command.Item>
  );

  return (
    <Command
      label={t("palette.open")}
      shouldFilter={false}
      vimBindings={false}
      loop
      value={selected}
      onValueChange={setSelected}
    >
      <Command.Input
        autoFocus
        maxLength={1000}
        value={typed}
        onValueChange={setTyped}
        placeholder={t("palette.placeholder")}
        className="h-12 w-full border-b px-4 outline-none pointer-coarse:text-base"
      />
      <Command.List label={t("palette.results")} className="max-h-[60dvh] overflow-y-auto p-2">
        <Command.Empty className="p-4 text-center text-muted">
          {t(isLoading ? "common.loading" : "palette.empty")}
        </Command.Empty>
        {groups.map(({ name, entries }) => (
          <Command.Group key={name} heading={<span className="block p-2 text-muted text-xs">{name}</span>}>
            {entries.map(item)}
          </Command.Group>
        ))}
      </Command.List>
      {error && (
        <p role="status" className="wrap-anywhere border-t px-4 py-2 text-muted text-xs">
          {t("palette.incomplete", { reason: error.message })}
        </p>
      )}
    </Command>
  );
}
