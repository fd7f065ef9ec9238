import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Disclosure } from "~/components/ui/Disclosure";
import type { ToolDefinition } from "./requestParts";

/** The tools that a model call offered. */
export function ToolDefinitions({ tools }: { tools: ToolDefinition[] }): ReactNode {
  const { t } = useTranslation();

  return (
    <div>
      {tools.map(({ name, description, parameters }) => (
        <Disclosure
          key={name}
          summary={
            <>
              <span className="max-w-2/3 shrink-0 truncate font-mono text-text text-xs">{name}</span>
              <span className="min-w-0 truncate text-xs">{description}</span>
            </>
          }
        >
          <p className="wrap-anywhere whitespace-pre-wrap">{description}</p>
          <dl className="wrap-anywhere grid gap-2">
            {parameters.map((parameter) => (
              <div key={parameter.name}>
                <dt className="font-mono text-xs">
                  {parameter.name}
                  <span className="ml-2 text-muted">
                    {[parameter.type, parameter.isRequired && t("modelCalls.required")].filter(Boolean).join(" · ")}
                  </span>
                </dt>
                <dd className="whitespace-pre-wrap text-muted">{parameter.description}</dd>
              </div>
            ))}
          </dl>
        </Disclosure>
      ))}
    </div>
  );
}
