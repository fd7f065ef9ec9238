import i18next from "i18next";
import { reportFailure } from "~/components/ui/Toasts";
import { api, call } from "~/lib/api/client";
import { download } from "~/lib/download";

type Subject = { approvalId: string } | { runId: string } | { since: string; until: string };

/** Saves the signed receipt of an approval, a turn or a period. */
export function downloadReceipt(query: Subject): void {
  call(api.GET("/api/receipt", { params: { query }, parseAs: "blob" })).then(
    (receipt) => download(`receipt-${Object.values(query).join("-").replaceAll(":", "")}.json`, receipt),
    (error: Error) => reportFailure(i18next.t("receipts.failed"), error),
  );
}
