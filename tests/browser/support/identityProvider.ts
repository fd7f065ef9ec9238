// A real OpenID Connect provider on loopback. It signs in whichever account the test has chosen, without a form.

import { once } from "node:events";
import { createServer } from "node:http";
import Provider from "oidc-provider";

interface Account {
  sub: string;
  name: string;
  email: string;
  groups: string[];
}

export class IdentityProvider {
  /** Without one, the provider refuses. */
  account?: Account;
  private readonly server = createServer();
  private issuer = "";

  /** Returns Studio's settings for this provider. */
  async listen() {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    this.issuer = `http://127.0.0.1:${this.server.address().port}`;
    return {
      STUDIO_OIDC_ISSUER: this.issuer,
      STUDIO_OIDC_CLIENT_ID: "studio",
      STUDIO_OIDC_CLIENT_SECRET: "the client's secret",
      STUDIO_OIDC_SCOPES: "profile email groups",
      STUDIO_OIDC_NAME: "Acme",
    };
  }

  /** Studio's address is known only once it has started. */
  admit(studioUrl: string) {
    const provider = new Provider(this.issuer, {
      clients: [
        { client_id: "studio", client_secret: "the client's secret", redirect_uris: [`${studioUrl}/sign-in/callback`] },
      ],
      pkce: { required: () => true },
      claims: { openid: ["sub"], profile: ["name"], email: ["email"], groups: ["groups"] },
      features: { devInteractions: { enabled: false } },
      ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
      findAccount: (_, accountId) => ({ accountId, claims: () => this.account }),
    });
    const serve = provider.callback();

    this.server.on("request", async (request, response) => {
      if (!request.url.startsWith("/interaction/")) return serve(request, response);
      if (!this.account) {
        const refusal = { error: "access_denied", error_description: "The account is locked" };
        return provider.interactionFinished(request, response, refusal);
      }
      const accountId = this.account.sub;
      const grant = new provider.Grant({ accountId, clientId: "studio" });
      grant.addOIDCScope("openid profile email groups");
      const consent = { grantId: await grant.save() };
      await provider.interactionFinished(request, response, { login: { accountId }, consent });
    });
  }

  close() {
    this.server.close();
    this.server.closeAllConnections();
  }
}
