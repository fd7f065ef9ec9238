// The steps that install Hermes, choose a model and start the gateway. Each step runs only when the user clicks it.

import { Tick02Icon } from "@hugeicons/core-free-icons";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { RestartButton } from "~/components/domain/Restart";
import { Button } from "~/components/ui/Button";
import { Card } from "~/components/ui/Card";
import { Disclosure } from "~/components/ui/Disclosure";
import { FormError } from "~/components/ui/Fields";
import { Icon } from "~/components/ui/Icon";
import { Notice } from "~/components/ui/Notice";
import { QueryState } from "~/components/ui/QueryState";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { StatusBadge } from "~/components/ui/StatusBadge";
import { api, call, type Schemas } from "~/lib/api/client";
import { refresh, refreshFor } from "~/lib/api/queries";
import { ModelForm } from "./ModelForm";
import { setupQuery } from "./queries";

const TONES = { stopped: "idle", starting: "active", running: "complete" } as const;
const SHOWN_LINES = 6;

function Step({
  number,
  title,
  done,
  children,
}: {
  number: number;
  title: string;
  done: boolean;
  children: ReactNode;
}): ReactNode {
  return (
    <Card role="group" aria-label={title}>
      <div className="flex gap-3">
        <span className="grid size-6 shrink-0 place-items-center rounded-full border font-mono text-xs">
          {done ? <Icon icon={Tick02Icon} className="text-success" /> : number}
        </span>
        <div className="wrap-anywhere grid min-w-0 flex-1 grid-cols-1 gap-2">
          <h3 className="font-medium leading-6">{title}</h3>
          {children}
        </div>
      </div>
    </Card>
  );
}

function CommandOutput({ text }: { text?: string }): ReactNode {
  return text && <pre className="whitespace-pre-wrap rounded-lg border bg-panel p-2 text-muted text-xs">{text}</pre>;
}

function Install({
  setup: { program, canInstall, installation, installVersion: version, installFolder: folder },
}: {
  setup: Schemas["Setup"];
}): ReactNode {
  const { t } = useTranslation();

  const install = useMutation({
    mutationFn: () => call(api.POST("/api/setup/install")),
    onSuccess: () => refresh(setupQuery.queryKey),
  });

  if (program) return <p className="text-muted">{t("setup.found", { program })}</p>;
  if (!canInstall) return <p className="text-muted">{t("setup.noPython")}</p>;

  return (
    <>
      <p className="text-muted">{t("setup.installEffect", { version, folder })}</p>
      {installation?.running ? (
        <div role="status">
          <StatusBadge tone="active">{t("setup.installing")}</StatusBadge>
        </div>
      ) : (
        <Button
          variant="primary"
          className="justify-self-start"
          disabled={install.isPending}
          onClick={() => install.mutate()}
        >
          {t("setup.install")}
        </Button>
      )}
      <CommandOutput
        text={installation?.lines
          .slice(-SHOWN_LINES)
          .map((line) => line.slice(0, 110))
          .join("\n")}
      />
      <FormError>{install.error?.message ?? installation?.error}</FormError>
    </>
  );
}

function Steps({ setup, savedAddress }: { setup: Schemas["Setup"]; savedAddress?: string | null }): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const [stopping, setStopping] = useState(false);
  const { program, gateway, servers, model, home, supervised } = setup;
  const isPrepared = setup.hasKey && !!model;
  const connectTo = (hermesUrl: string): Promise<unknown> => call(api.PATCH("/api/settings", { body: { hermesUrl } }));

  const toChat = (): void => {
    refreshFor();
    void navigate({ to: "/chat" });
  };

  const connect = useMutation({ mutationFn: connectTo, onSuccess: toChat });

  const start = useMutation({
    mutationFn: async () => {
      // If Studio was connected straight to a local model server, clear that address so that it uses the gateway.
      if (servers.some(({ url }) => url === savedAddress)) await connectTo("");
      return call(api.POST("/api/start-hermes"));
    },
    onSettled: () => refresh(setupQuery.queryKey),
  });

  const form = <ModelForm setup={setup} isNext={!!program && !isPrepared} />;

  return (
    <>
      {gateway !== "running" &&
        servers
          .filter(({ url }) => url !== savedAddress)
          .map(({ url, models }) => (
            <Notice
              key={url}
              tone="info"
              title={t("setup.serverFound", { url })}
              detail={t("setup.serverDetail", { models: models.slice(0, 5).join(", ") })}
              actions={<Button onClick={() => connect.mutate(url)}>{t("setup.connect")}</Button>}
            />
          ))}
      <FormError>{connect.error?.message}</FormError>
      <Step number={1} title={t("setup.steps.install")} done={!!program}>
        <Install setup={setup} />
      </Step>
      <Step number={2} title={t("setup.steps.model")} done={isPrepared}>
        {isPrepared ? (
          <Disclosure summary={t("setup.prepared", { model, home })} className="-ml-2">
            {form}
          </Disclosure>
        ) : (
          form
        )}
      </Step>
      <Step number={3} title={t("setup.steps.start")} done={gateway === "running"}>
        <p className="text-muted">
          {t(supervised || gateway === "stopped" ? "gateway.supervised" : "gateway.unsupervised")}
        </p>
        <div className="flex flex-wrap items-center gap-2">
          <span role="status">
            <StatusBadge tone={TONES[gateway]}>{t(`gateway.states.${gateway}`)}</StatusBadge>
          </span>
          {gateway === "stopped" && (
            <Button
              variant={program && isPrepared ? "primary" : "plain"}
              disabled={!program || !isPrepared || start.isPending}
              onClick={() => start.mutate()}
            >
              {t("gateway.start")}
            </Button>
          )}
          {gateway === "running" && (
            <Button variant="primary" onClick={toChat}>
              {t("shell.toChat")}
            </Button>
          )}
          {gateway !== "stopped" && program && <RestartButton />}
          {(supervised || (gateway !== "stopped" && program)) && (
            <Button variant="quiet" onClick={() => setStopping(true)}>
              {t("gateway.stop")}
            </Button>
          )}
        </div>
        <FormError>{gateway === "stopped" && start.error?.message}</FormError>
        <CommandOutput text={setup.lastWords} />
      </Step>
      {stopping && (
        <ConfirmDialog
          label={t("gateway.stop")}
          action={t("gateway.stopNow")}
          effect={t("gateway.stopEffect")}
          run={() => call(api.POST("/api/stop-hermes"))}
          onClose={() => setStopping(false)}
        />
      )}
    </>
  );
}

export function Setup({ savedAddress }: { savedAddress?: string | null }): ReactNode {
  const { t } = useTranslation();
  return (
    <section className="grid grid-cols-1 gap-3">
      <SectionHeader title={t("setup.title")} subtitle={t("setup.about")} />
      <QueryState query={useQuery(setupQuery)}>{(setup) => <Steps {...{ setup, savedAddress }} />}</QueryState>
    </section>
  );
}
