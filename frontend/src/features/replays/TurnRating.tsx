import { ThumbsDownIcon, ThumbsUpIcon } from "@hugeicons/core-free-icons";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button, IconButton } from "~/components/ui/Button";
import { offerUndo, reportFailure } from "~/components/ui/Toasts";
import type { Schemas } from "~/lib/api/client";
import { lazyComponent } from "~/lib/lazyComponent";
import { useUsers } from "~/lib/people";
import type { Run } from "./queries";
import { type Rating, rate, useRatings } from "./useRatings";

const RatingNoteDialog = lazyComponent(async () => (await import("./RatingNoteDialog")).RatingNoteDialog);

const THUMBS = [
  ["up", ThumbsUpIcon],
  ["down", ThumbsDownIcon],
] as const;

const LINE = "wrap-anywhere order-last flex basis-full flex-wrap items-center";

function OthersRating({ rating: { userId, thumb, note } }: { rating: Rating }): ReactNode {
  const { t } = useTranslation();
  const name = useUsers().find(({ id }) => id === userId)?.name ?? "";
  return (
    <p className={`${LINE} px-2 py-1`}>{[t(`ratings.by.${thumb}`, { name }), note].filter(Boolean).join(" · ")}</p>
  );
}

/** The thumbs in a turn's row of actions. What follows from a rating goes on a line below that row. */
export function TurnRating({ run, onSaveAsTest }: { run: Run; onSaveAsTest: () => void }): ReactNode {
  const { t } = useTranslation();
  const { own, others } = useRatings(run);
  const [isWriting, setWriting] = useState(false);
  const send = useMutation({
    mutationFn: (rating: Schemas["NewRating"]) => rate(run, rating),
    onError: (error) => reportFailure(t("ratings.notSaved"), error),
  });

  const press = (thumb: Schemas["Thumb"]): void => {
    const note = own?.note;
    if (own?.thumb !== thumb) {
      send.mutate({ thumb, note });
      return;
    }
    const onSuccess = () => note && offerUndo(t("ratings.takenBack"), () => send.mutate({ thumb, note }));
    send.mutate({ thumb: null }, { onSuccess });
  };

  return (
    <>
      {THUMBS.map(([thumb, icon]) => (
        <IconButton
          key={thumb}
          icon={icon}
          label={t(`ratings.thumbs.${thumb}`)}
          aria-pressed={own?.thumb === thumb}
          className="aria-pressed:bg-hover aria-pressed:text-text"
          onClick={({ detail }) => detail <= 1 && press(thumb)}
        />
      ))}
      {own && (
        <div className={LINE}>
          {own.note && <q className="min-w-0 whitespace-pre-wrap px-2 py-1">{own.note}</q>}
          <Button variant="quiet" onClick={() => setWriting(true)}>
            {t(own.note ? "ratings.editNote" : "ratings.addNote")}
          </Button>
          <Button variant="quiet" onClick={onSaveAsTest}>
            {t("saveAsTest.title")}
          </Button>
        </div>
      )}
      {others.map((rating) => (
        <OthersRating key={rating.userId} rating={rating} />
      ))}
      {own && isWriting && <RatingNoteDialog run={run} rating={own} onClose={() => setWriting(false)} />}
    </>
  );
}
