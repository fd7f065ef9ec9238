import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { ModelMenu } from "./ModelMenu";
import { backendsQuery } from "./queries";

interface Props {
  /** The backend and the model that answered. */
  backend: string;
  model: string;
  anchor: HTMLElement;
  onChoose: (choice: { backendOverride: string; model: string }) => void;
  onClose: () => void;
}

/** The model picker for running a turn again. Another backend only changes the list, until a model is chosen. */
export function RetryModelMenu({ backend: answeredOn, model, anchor, onChoose, onClose }: Props): ReactNode {
  const [backend, setBackend] = useState(answeredOn);
  const defaultModel = useQuery(backendsQuery).data?.find(({ id }) => id === backend)?.defaultModel ?? "";
  return (
    <ModelMenu
      backend={backend}
      model={backend === answeredOn && model !== defaultModel ? model : ""}
      defaultModel={defaultModel}
      anchor={anchor}
      onChange={({ backendOverride, model }) =>
        backendOverride ? setBackend(backendOverride) : onChoose({ backendOverride: backend, model })
      }
      onClose={onClose}
    />
  );
}
