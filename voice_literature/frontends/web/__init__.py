"""The browser front end: its controller, HTTP server and page."""
