import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { DiffLines } from "~/components/ui/Diff";
import { Disclosure } from "~/components/ui/Disclosure";
import { ValueList } from "~/components/ui/ValueList";
import { ClampedText } from "./ClampedText";
import type { Approval } from "./queries";

/** What an approval would let run. For a write, that is its diff. */
export function RequestedCall({ approval, toolArguments }: { approval: Approval; toolArguments?: unknown }): ReactNode {
  const { t } = useTranslation();
  const { tool, action, context, diff, screened } = approval;
  const allArguments = diff ? (toolArguments ?? action) : !screened && toolArguments;

  return (
    <>
      {screened && <p className="wrap-anywhere font-mono font-semibold">{tool}</p>}
      {diff ? (
        <ClampedText text={diff}>
          <DiffLines text={diff} />
        </ClampedText>
      ) : (
        <ClampedText text={action} />
      )}
      {context &&
        (screened ? (
          <ClampedText text={context} />
        ) : (
          <p className="wrap-anywhere whitespace-pre-line">{t("approvals.reason", { reason: context })}</p>
        ))}
      {tool && !!allArguments && (
        <Disclosure summary={t("approvals.arguments", { tool })} className="-mx-2 -my-1">
          <ValueList value={allArguments} />
        </Disclosure>
      )}
    </>
  );
}
