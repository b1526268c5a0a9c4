"""Natural language generation: events and answers to a `Message`. No I/O."""
