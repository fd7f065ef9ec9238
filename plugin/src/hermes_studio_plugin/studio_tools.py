"""The tools that Studio itself carries out. The plugin only describes them to the model."""

from .channel import Json

TEXT = {"type": "string"}
COLUMN = {"type": "string", "enum": ["backlog", "todo", "in_progress", "review", "done"]}
CARD = {"type": "string", "description": "Its id or whole title. Leave it out for the card that you are working on."}


def _tool(name: str, description: str, required: list[str], /, **properties: object) -> Json:
    parameters = {"type": "object", "properties": properties, "required": required}
    return {"type": "function", "function": {"name": name, "description": description, "parameters": parameters}}


TOOLS = [
    _tool(
        "card_list",
        "List the cards on this project's board in Hermes Studio, up to 100.",
        [],
        column=COLUMN,
        query={"type": "string", "description": "Text in the title or description."},
    ),
    _tool("card_read", "Read a card, with its checklist, latest comments and result.", [], card=CARD),
    _tool(
        "card_create",
        "Add a card to this project's board, for work that outlasts this turn. Its column may start it at once.",
        ["title"],
        title=TEXT,
        description=TEXT,
        column=COLUMN,
        priority={"type": "string", "enum": ["low", "medium", "high", "critical"]},
        assignee={"type": "string", "description": "The name of an agent or a person."},
        due_date={"type": "string", "description": "YYYY-MM-DD"},
        checklist={"type": "array", "items": TEXT},
        depends_on={"type": "array", "items": TEXT, "description": "The cards to be done first, by id or title."},
    ),
    _tool(
        "card_move",
        "Move a card to another column. Your own card goes to review by itself when you finish.",
        ["column"],
        card=CARD,
        column=COLUMN,
    ),
    _tool("card_comment", "Comment on a card, in Markdown.", ["text"], card=CARD, text=TEXT),
    _tool(
        "chat_search",
        "Find a literal phrase in the user's other chats in Hermes Studio. It gives the 20 newest matches.",
        ["query"],
        query=TEXT,
    ),
]
