name: hermes-studio
version: "1"
description: Asks Hermes Studio before each tool call that is supervised, or that one of its rules names.
provides_hooks: [pre_tool_call, post_approval_response, pre_llm_call, subagent_start]
