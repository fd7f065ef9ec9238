name: hermes-studio
description: Reports the state of MCP servers to Hermes Studio, and gives each profile its own folder and servers.
events: ["gateway:startup"]
