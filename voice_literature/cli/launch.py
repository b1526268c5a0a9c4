"""Runs an activity in the local terminal user interface."""

import argparse
import asyncio
from pathlib import Path

from voice_literature.app.context import Activity
from voice_literature.app.session import StartupConfig, create_session, run_session
from voice_literature.cli.browser_guests import create_web_guests
from voice_literature.cli.event_loop import run_until_stopped
from voice_literature.frontends.terminal.frontend import open_terminal_platform
from voice_literature.nlg.messages import Message


def run_app(arguments: argparse.Namespace, first_activity: Activity, greeting: Message | None = None) -> int:
    """Run a session starting with `first_activity`. `arguments` needs the options of `add_ui_arguments`."""
    config = StartupConfig.load_from_disk(text=arguments.text, model=arguments.model)
    browser_requested = asyncio.Event()

    async def run_in_terminal() -> None:
        with open_terminal_platform(config.settings, is_text_only=config.is_text_only, model=config.model) as platform:
            app = create_session(
                platform,
                config.settings_file.save_changes,
                browser_gateway=create_web_guests(config),
                open_browser=browser_requested.set,
            )
            await run_session(app, config, first_activity, greeting)

    run_until_stopped(run_in_terminal())
    return _run_in_browser(arguments.model) if browser_requested.is_set() else 0


def _run_in_browser(model: Path | None) -> int:
    # Imported only now, since the web server is slow to load.
    from voice_literature.cli import web

    parser = argparse.ArgumentParser()
    web.add_arguments(parser)
    return web.run(parser.parse_args([f"--model={model}"] if model else []))
