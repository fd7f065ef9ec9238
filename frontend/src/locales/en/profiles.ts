export const profiles = {
  profiles: {
    about:
      "Each profile is a Hermes of its own, with its settings, memory and skills. The active one is what Hermes's command line and the file browser use.",
    one: "Profile",
    "new": "New profile",
    name: "Name: letters, digits, _ and -",
    copy: "Copy settings and keys from",
    blank: "Nothing",
    active: "Active",
    activate: "Activate",
    unknown: "unknown",
    renameEffect: "Chats and crew members that use it must choose it again.",
    deleteEffect: "Its folder moves to trash in the Hermes home.",
    unserved: "The gateway serves only the default profile, so you cannot chat with the others",
    serve: "Serve all profiles",
    restart: "The other profiles can be used once the gateway has restarted",
  },
} as const;
