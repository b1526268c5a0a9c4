"""The main menu, first-run setup and the settings dialogue. No I/O."""
