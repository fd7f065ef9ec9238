// The trip to an OpenID Connect provider and back. Only the tab that set out can finish it.

import i18next from "i18next";
import { api, call, studioUrl } from "~/lib/api/client";

const PENDING = "hermes-studio.single-sign-on.pending";
const RETURN_TO = "hermes-studio.single-sign-on.return-to";

/** Leaves for the provider. With `link`, the account there is linked to the person who is signed in. */
export async function startSingleSignOn({ link }: { link: boolean }): Promise<void> {
  const { url, pending } = await call(api.POST("/api/auth/oidc/start", { body: { link } }));
  sessionStorage.setItem(PENDING, pending);
  sessionStorage.setItem(RETURN_TO, location.origin + location.pathname + location.search);
  location.assign(url);
}

/** The page on which the trip began. */
export function returnAddress(): string {
  return sessionStorage.getItem(RETURN_TO) ?? studioUrl("inbox");
}

/** `answer` is the query with which the provider has sent the browser back. */
export async function finishSingleSignOn(answer: URLSearchParams): Promise<void> {
  const pending = sessionStorage.getItem(PENDING);
  sessionStorage.removeItem(PENDING);
  // Anyone can write an address, so its words are shown only to a tab that is waiting for them.
  if (!pending) throw new Error(i18next.t("signIn.notStartedHere"));
  const [state, code] = [answer.get("state"), answer.get("code")];
  if (!state || !code) {
    const reason = answer.get("error_description") ?? answer.get("error");
    throw new Error(reason ? i18next.t("signIn.providerRefused", { reason }) : i18next.t("signIn.notStartedHere"));
  }
  await call(api.POST("/api/auth/oidc/finish", { body: { pending, state, code } }));
}
