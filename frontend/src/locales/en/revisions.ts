export const revisions = {
  revisions: {
    title: "Revisions",
    empty: "Nothing has changed since Studio began to watch.",
    erased: "This revision has been erased.",
    restore: "Restore this revision",
    restored: "{{path}} is restored",
    undo: "Undo this change",
    cannotUndo: "It cannot be undone now: {{why}}",
    undone: "The change to {{path}} is undone",
    notRestored: "Nothing was changed",
    losesSecrets: "Restore, and lose these secrets?",
    losesSecretsDetail:
      "They would be left empty or taken out of the file. A copy of the file as it is now goes to trash in the Hermes home.",
    restoreAnyway: "Restore without them",
    session: "Open the chat that wrote it",
    actors: { user: "you", agent: "the agent", system: "Studio", other: "another program" },
    kinds: {
      found: "As {{who}} first found it",
      created: "Created by {{who}}",
      changed: "Changed by {{who}}",
      deleted: "Deleted by {{who}}",
      restored: "Restored by {{who}}",
    },
  },
} as const;
