"""Games: dice, the game record, and one sub-package for each rule set."""
