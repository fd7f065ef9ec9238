import { createStore } from "~/lib/store";

/** Set it to a session's key to clear that session's transcript on screen. The history is kept. */
export const sessionToClear = createStore("");
