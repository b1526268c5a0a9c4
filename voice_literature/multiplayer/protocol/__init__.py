"""The wire protocol between a table and a remote client, over any `Connection`. It opens no socket."""
