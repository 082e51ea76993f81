"""The commands other than `search`. Each module has a COMMAND, which `main.COMMANDS` names."""
