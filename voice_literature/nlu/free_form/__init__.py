"""The free-form parser: keyword and slot spotting for input that matches no template."""
