"""What an answer leaves out when it is worked out from a table file alone, and not from a game."""

from tablesight.tabletop.table import Table


def rules_caveats(table: Table, what: str) -> list[str]:
    """`what` starts the sentence, and is plural: "These points"."""
    if table.rules != "spec-ops":
        return []
    return [f"{what} rest on Spec Ops' default figures. Play uses your corrections, so it may differ."]
