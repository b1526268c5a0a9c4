"""A club: many tables in one server process, and the visitors who choose among them."""
