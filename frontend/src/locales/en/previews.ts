export const previews = {
  previews: {
    title: "Tried on the past",
    toChat: "Open the chat",
    rule: {
      hint: "Type a command to see the recorded calls that the rule would have matched.",
      noCalls: "There are no recorded calls to try it on.",
      matched_one: "It would have matched {{matched}} of {{tried}} recorded call.",
      matched_other: "It would have matched {{matched}} of {{tried}} recorded calls.",
      latest: "These are the latest {{shown}}.",
    },
    suggestions: {
      title: "Suggested rules",
      lead: "They come from what was approved before. None is added until you save it.",
      saves_one: "It would have saved {{count}} approval.",
      saves_other: "It would have saved {{count}} approvals.",
      review: "Review…",
    },
    budget: {
      hint: "Type a limit to see when it would have stopped work.",
      stops_one: "It would have stopped work {{count}} time.",
      stops_other: "It would have stopped work {{count}} times.",
      noStops: "It would never have stopped work.",
      times: "When it would have stopped work",
      at: "Used up",
      held: "Turns held",
      cost: "Their cost",
      turns: "Turns tried: {{turns}}",
      turnsSince: "Turns tried: {{turns}}, since {{since}}",
    },
  },
} as const;
