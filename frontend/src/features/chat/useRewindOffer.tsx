// Before a turn is sent again, asks whether to take back what it and the turns after it changed.

import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { fetchRewindPlan, hasChanges, type RewindPlan } from "~/components/domain/changes/rewind";
import { reportFailure } from "~/components/ui/Toasts";
import { hasStatus } from "~/lib/api/client";
import { lazyComponent } from "~/lib/lazyComponent";
import type { Turn } from "./queries";

const RewindOfferDialog = lazyComponent(async () => (await import("./RewindOfferDialog")).RewindOfferDialog);

type Send = (rewinds: boolean) => void;

interface RewindOffer {
  /** Calls `send` without asking if nothing was changed, and not at all if the user cancels. */
  offer: (send: Send) => void;
  isChecking: boolean;
  dialog: ReactNode;
}

export function useRewindOffer(session: string, turn: Turn): RewindOffer {
  const { t } = useTranslation();
  const [question, setQuestion] = useState<{ plan: RewindPlan; send: Send }>();
  const isUnderWay = useRef(false);

  const check = useMutation({
    mutationFn: async (send: Send) => {
      // Nothing can be rewound while a later turn goes on, but the turn can still be sent again.
      const plan = await fetchRewindPlan(session, { redoRunId: turn.run.id }).catch((error: Error) =>
        hasStatus(error, 409) ? undefined : Promise.reject(error),
      );
      if (plan && hasChanges(plan)) setQuestion({ plan, send });
      else send(false);
    },
    onError: (error) => reportFailure(t("versions.notMade"), error),
    onSettled: () => {
      isUnderWay.current = false;
    },
  });

  const offer = (send: Send): void => {
    if (!isUnderWay.current) check.mutate(send);
    isUnderWay.current = true;
  };

  const choose = (rewinds: boolean): void => {
    setQuestion(undefined);
    question?.send(rewinds);
  };

  return {
    offer,
    isChecking: check.isPending,
    dialog: question && (
      <RewindOfferDialog plan={question.plan} onChoose={choose} onClose={() => setQuestion(undefined)} />
    ),
  };
}
