import { api, call, type Schemas } from "./client";

/** A turn, with its prompt and attachments, from its id alone. */
export async function fetchTurn(id: string): Promise<Schemas["Turn"] | undefined> {
  const { run } = await call(api.GET("/api/runs/{id}", { params: { path: { id } } }));
  const params = { path: { key: run.sessionKey }, query: { after: run.position - 1, limit: 1 } };
  const { turns } = await call(api.GET("/api/sessions/{key}/turns", { params }));
  return turns.find((turn) => turn.run.id === id);
}
