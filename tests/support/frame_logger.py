"""Run the CLI, and append each frame that it receives as a guest to a file.

python -m tests.support.frame_logger FILE join ...
"""

import sys
from pathlib import Path

from voice_literature.cli.main import main
from voice_literature.multiplayer.network.websocket import WebSocketConnection

if __name__ == "__main__":
    receive = WebSocketConnection.receive_frame

    async def receive_and_copy(connection):
        frame = await receive(connection)
        with Path(sys.argv[1]).open("a", encoding="utf-8") as copy:
            copy.write(frame + "\n")
        return frame

    WebSocketConnection.receive_frame = receive_and_copy
    sys.exit(main(sys.argv[2:]))
