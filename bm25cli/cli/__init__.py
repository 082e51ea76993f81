"""The command line: commands, the option table and output formats."""
