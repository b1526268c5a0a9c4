"""Fixtures for the built app in Chromium. A module that uses them cannot also call `asyncio.run`."""

import pytest

from scripts.simulation.browser import get_fake_microphone_flags, launch_chromium
from scripts.simulation.speech import get_model_directory
from scripts.simulation.web_app import AppClient, serve_directory
from scripts.web_app.site import build_site


@pytest.fixture(scope="session")
def site_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("site")
    build_site(directory, get_model_directory())
    return directory


@pytest.fixture
def server(site_directory):
    with serve_directory(site_directory) as file_server:
        yield file_server


@pytest.fixture
def open_app(server, tmp_path):
    """Open the app on a phone whose microphone plays `microphone.wav`. An error on its page fails the test."""
    clients = []
    with launch_chromium(*get_fake_microphone_flags(tmp_path / "microphone.wav")) as browser:

        def open_client(**options):
            clients.append(AppClient(browser, server.url, **options))
            return clients[-1]

        yield open_client
    assert [error for client in clients for error in client.errors] == []
