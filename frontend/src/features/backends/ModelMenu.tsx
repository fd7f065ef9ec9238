import { Popover } from "@base-ui/react/popover";
import { PinIcon, PinOffIcon, Tick02Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { Command } from "cmdk";
import i18next from "i18next";
import { type ReactNode, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { Select } from "~/components/ui/Fields";
import { Icon } from "~/components/ui/Icon";
import { api, call, type Schemas } from "~/lib/api/client";
import { formatCompact, formatCost } from "~/lib/format";
import { usePerson } from "~/lib/people";
import { setPreferences, usePreferences } from "~/lib/preferences";
import { hasKeyboard } from "~/lib/shortcuts";
import { backendsQuery, DEFAULT_BACKEND } from "./queries";

const MAX_ROWS = 200;

type ModelFacts = Schemas["ModelOffer"];

/** Fetched each time the menu opens, because a server reports a model's window only once it has loaded it. */
function useModelFacts(id: string): ReadonlyMap<string, ModelFacts> | undefined {
  return useQuery({
    queryKey: ["model facts", id],
    queryFn: async () => {
      const { models } = await call(api.GET("/api/backends/{id}/models", { params: { path: { id } } }));
      return new Map(models.map((offer) => [offer.id ?? "", offer]));
    },
    staleTime: 0,
  }).data;
}

export interface ModelChoice {
  /** `backend` and `model` are empty for the default. */
  backend: string;
  model: string;
  /** The model that is used when none is chosen, if known. */
  defaultModel: string;
  onChange: (choice: { backendOverride?: string; model: string }) => void;
}

interface RowProps {
  value: string;
  label: string;
  facts?: ModelFacts;
  isChosen: boolean;
  onSelect: () => void;
}

function describe({ price, priceSource, contextWindow }: ModelFacts): string {
  const priceText = price
    ? i18next.t("models.price", { input: formatCost(price.input), output: formatCost(price.output) })
    : i18next.t("models.unknownPrice");
  return [
    priceSource === "local" ? i18next.t("models.free") : priceText,
    contextWindow
      ? i18next.t("models.window", { tokens: formatCompact(contextWindow) })
      : i18next.t("models.unknownWindow"),
  ].join(" · ");
}

function ModelRow({ value, label, facts, isChosen, onSelect }: RowProps): ReactNode {
  return (
    <Command.Item
      value={value}
      aria-current={isChosen}
      onSelect={onSelect}
      className="flex cursor-pointer items-center gap-2 rounded-md p-2 aria-selected:bg-active"
    >
      <span className="grid min-w-0 flex-1">
        <span className="wrap-anywhere">{label}</span>
        <span className="min-h-4 font-mono text-[11px] text-muted leading-4">{facts && describe(facts)}</span>
      </span>
      {isChosen && <Icon icon={Tick02Icon} />}
    </Command.Item>
  );
}

/** The row of the default model. No model is named with a space. */
const DEFAULT_ROW = "default model";

export function ModelMenu(props: ModelChoice & { anchor: HTMLElement; onClose: () => void }): ReactNode {
  const { isAdmin } = usePerson();
  const { backend, model, defaultModel, onChange, anchor, onClose } = props;
  const { t } = useTranslation();
  const [search, setSearch] = useState("");
  const field = useRef<HTMLInputElement>(null);
  const popup = useRef<HTMLDivElement>(null);
  const backends = useQuery(backendsQuery).data ?? [];
  const id = backend || DEFAULT_BACKEND;
  const chosen = backends.find((known) => known.id === id);
  const facts = useModelFacts(id);
  const pinned = usePreferences().pinnedModels.split("\n").filter(Boolean);
  const isPinned = pinned.includes(model);

  const typed = search.trim();
  const words = typed.toLowerCase().split(/\s+/);
  const matches = (label: string): boolean => words.every((word) => label.toLowerCase().includes(word));
  // The chat's model stays in the list even if the backend is down or no longer offers it.
  const models = [...new Set([...(chosen?.models ?? []), model].filter(Boolean))];
  const found = models.filter(matches);
  // A whole name comes first, so that Enter takes what was typed.
  const exact = found.filter((name) => name === typed);
  const foundPinned = found.filter((name) => name !== typed && pinned.includes(name));
  const others = found.filter((name) => name !== typed && !pinned.includes(name));
  const defaultLabel = defaultModel ? t("chat.namedDefault", { model: defaultModel }) : t("chat.defaultModel");
  const takesAnyName = !!chosen?.capabilities.gate;
  const offersTyped = takesAnyName && /^\S+$/.test(typed) && exact.length === 0;

  const row = (name: string, label = name): ReactNode => (
    <ModelRow
      key={name}
      value={name || DEFAULT_ROW}
      label={label}
      facts={facts?.get(name || defaultModel) ?? (name ? undefined : facts?.get(""))}
      isChosen={name === model}
      onSelect={() => {
        onClose();
        onChange({ model: name });
      }}
    />
  );

  const togglePin = (): void =>
    setPreferences({
      pinnedModels: (isPinned ? pinned.filter((name) => name !== model) : [...pinned, model]).join("\n"),
    });

  return (
    <Popover.Root
      open
      onOpenChange={(open, { event }) => {
        // A click on the picker's own button closes it there, and must not open it again.
        const isOnButton = event.type !== "keydown" && event.target instanceof Node && anchor.contains(event.target);
        if (!open && !isOnButton) onClose();
      }}
    >
      <Popover.Portal>
        <Popover.Positioner anchor={anchor} side="top" sideOffset={4} align="start" collisionPadding={8}>
          <Popover.Popup
            ref={popup}
            aria-label={t("chat.model")}
            // On a phone the keyboard would cover the list.
            initialFocus={hasKeyboard() ? field : popup}
            finalFocus={() => anchor}
            className="w-[min(22rem,calc(100vw-1rem))] rounded-lg border bg-card shadow-2 outline-none"
          >
            {(backends.length > 1 || id !== DEFAULT_BACKEND) && (
              <div className="flex items-center gap-3 border-b py-2 pr-2 pl-3">
                <span aria-hidden className="text-muted">
                  {t("backends.one")}
                </span>
                <Select
                  aria-label={t("backends.one")}
                  value={id}
                  onChange={({ target }) => onChange({ backendOverride: target.value, model: "" })}
                  className="flex-1"
                >
                  {!chosen && <option disabled>{id}</option>}
                  {backends.map(({ id, selectable, confinement }) => (
                    <option key={id} value={id} disabled={!selectable || (!isAdmin && confinement === "refused")}>
                      {selectable ? id : t("backends.away", { id })}
                    </option>
                  ))}
                </Select>
              </div>
            )}
            <Command
              label={t("models.search")}
              defaultValue={model || DEFAULT_ROW}
              shouldFilter={false}
              vimBindings={false}
              loop
            >
              <Command.Input
                ref={field}
                value={search}
                onValueChange={setSearch}
                placeholder={t(takesAnyName ? "models.searchOrType" : "models.search")}
                className="h-10 w-full border-b px-3 pointer-coarse:text-base outline-none"
              />
              <Command.List label={t("models.list")} className="max-h-[min(20rem,40dvh)] overflow-y-auto p-1">
                <Command.Empty className="p-2 text-muted">{t("models.none")}</Command.Empty>
                {exact.map((name) => row(name))}
                {foundPinned.length > 0 && (
                  <Command.Group
                    heading={<span className="block px-2 py-1 text-muted text-xs">{t("sessions.pinned")}</span>}
                    className="mb-1 border-line-subtle border-b pb-1"
                  >
                    {foundPinned.map((name) => row(name))}
                  </Command.Group>
                )}
                {matches(defaultLabel) && row("", defaultLabel)}
                {others.slice(0, MAX_ROWS).map((name) => row(name))}
                {offersTyped && row(typed, t("models.useTyped", { name: typed }))}
              </Command.List>
            </Command>
            {others.length > MAX_ROWS && (
              <p className="border-t px-3 py-2 text-muted text-xs">
                {t("models.more", { count: others.length - MAX_ROWS })}
              </p>
            )}
            {model && (
              <div className="border-t p-1">
                <Button
                  variant="quiet"
                  icon={isPinned ? PinOffIcon : PinIcon}
                  className="max-w-full"
                  onClick={togglePin}
                >
                  <span className="truncate">{t(isPinned ? "models.unpin" : "models.pin", { name: model })}</span>
                </Button>
              </div>
            )}
          </Popover.Popup>
        </Popover.Positioner>
      </Popover.Portal>
    </Popover.Root>
  );
}
