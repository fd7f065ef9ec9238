// Who has been let into a chat, and what the signed-in person may do in it.

import { queryOptions, useQuery } from "@tanstack/react-query";
import type { Schemas } from "~/lib/api/client";
import { api, call } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";
import type { Person } from "./people";
import { usePerson } from "./people";

export interface ChatRights {
  /** Sending messages, and answering requests. */
  canTakePart: boolean;
  /** Renaming, sharing and deleting it, and choosing its mode. */
  canManage: boolean;
}

export function sharingQuery(key: string) {
  return queryOptions({
    queryKey: ["sharing", key],
    queryFn: () => call(api.GET("/api/sessions/{key}/sharing", { params: { path: { key } } })),
    meta: refetchOn("sharing."),
  });
}

export function rightsIn(access: Schemas["ShareAccess"], { canAct }: Person): ChatRights {
  return { canTakePart: canAct && access !== "read", canManage: canAct && access === "manage" };
}

/** For where only the chat's key is at hand. It has no rights while they load. Without a key, it is a new chat's. */
export function useChatRights(key: string | undefined): ChatRights & { isLoading: boolean } {
  const person = usePerson();
  const enabled = person.hasPeople && !!key;
  const { data, isLoading } = useQuery({ ...sharingQuery(key ?? ""), enabled });
  return { ...rightsIn(enabled ? (data?.access ?? "read") : "manage", person), isLoading };
}
