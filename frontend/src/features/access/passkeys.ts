// Adding a passkey and signing in with one. Each is two requests, with the browser's own prompt between them.

import type {
  PublicKeyCredentialCreationOptionsJSON,
  PublicKeyCredentialRequestOptionsJSON,
} from "@simplewebauthn/browser";
import i18next from "i18next";
import { api, call } from "~/lib/api/client";

/** Why passkeys cannot be used on this page, if they cannot. */
export function passkeyObstacle(): "insecure" | "numericHost" | "unsupported" | undefined {
  if (!isSecureContext) return "insecure";
  if (/^[\d.]+$|^\[/.test(location.hostname)) return "numericHost";
  return "PublicKeyCredential" in window ? undefined : "unsupported";
}

function explain(error: Error): never {
  if (error.name === "NotAllowedError") throw new Error(i18next.t("passkeys.cancelled"));
  if (error.name === "InvalidStateError") throw new Error(i18next.t("passkeys.exists"));
  throw error;
}

export async function addPasskey(label: string): Promise<void> {
  const { startRegistration } = await import("@simplewebauthn/browser");
  const { options, state } = await call(api.POST("/api/me/passkeys/options"));
  const optionsJSON = options as unknown as PublicKeyCredentialCreationOptionsJSON;
  const credential = await startRegistration({ optionsJSON }).catch(explain);
  await call(api.POST("/api/me/passkeys", { body: { state, label, credential: { ...credential } } }));
}

export async function signInWithPasskey(): Promise<void> {
  const { startAuthentication } = await import("@simplewebauthn/browser");
  const { options, state } = await call(api.POST("/api/auth/passkey/options"));
  const optionsJSON = options as unknown as PublicKeyCredentialRequestOptionsJSON;
  const credential = await startAuthentication({ optionsJSON }).catch(explain);
  await call(api.POST("/api/auth/passkey", { body: { state, credential: { ...credential } } }));
}
