"""The `UserInterface` protocol and the dialogue behavior shared by all activities. No I/O."""
