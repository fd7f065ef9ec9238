import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { RewindPlanView } from "~/components/domain/changes/RewindPlanView";
import type { RewindPlan } from "~/components/domain/changes/rewind";
import { Button } from "~/components/ui/Button";
import { FormDialog } from "~/components/ui/Dialog";

interface Props {
  plan: RewindPlan;
  onChoose: (rewinds: boolean) => void;
  onClose: () => void;
}

export function RewindOfferDialog({ plan, onChoose, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  return (
    <FormDialog
      label={t("rewind.offer")}
      action={t("rewind.andSend")}
      aside={
        <Button ignoreDoubleClick onClick={() => onChoose(false)}>
          {t("rewind.keepAndSend")}
        </Button>
      }
      onSubmit={() => onChoose(true)}
      onClose={onClose}
    >
      <p className="text-muted">{t("rewind.offerDetail", { count: plan.turns })}</p>
      <RewindPlanView plan={plan} />
    </FormDialog>
  );
}
