"""Command-line interface: one thin module per subcommand, plus shared options and startup."""
