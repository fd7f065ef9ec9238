name: hermes-studio
version: "2"
description: Asks Hermes Studio before each model call and tool call of Studio's own turns, and runs their tools in its sandbox.
