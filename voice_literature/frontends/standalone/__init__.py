"""The front end of the standalone web app: the shared page, with the game in Pyodide."""
