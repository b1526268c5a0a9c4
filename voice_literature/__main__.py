"""The `voice-literature` command, and `python -m voice_literature`."""


def start() -> int:
    """Run the CLI. Imports are deferred, so that Ctrl+C during startup prints no traceback."""
    try:
        import signal

        from voice_literature.cli.main import main

        status = main()
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    except KeyboardInterrupt:
        return 0
    return status


if __name__ == "__main__":
    raise SystemExit(start())
